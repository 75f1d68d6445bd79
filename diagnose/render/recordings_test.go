package render

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/flink"
	"github.com/flink-bp/flink-bp/diagnose/rules"
)

func TestOnlyPicturesThatHelpAreDrawn(t *testing.T) {
	for name, want := range map[string][]string{
		"2.2.0/healthy":            {"job-graph.png"},
		"2.2.0/station":            {"flame-graph.png", "job-graph.png", "subtask-load.png"},
		"2.2.0/checkpoints-expire": {"flame-graph.png", "job-graph.png", "subtask-load.png", "checkpoint-phases.png"},
	} {
		s := recorded(t, name, flink.CollectOptions{})
		pictures := painter.Report(s, rules.Diagnose(s, diagnose.Settings{}))
		assert.Equal(t, want, namesOf(pictures), name)
		for _, p := range pictures {
			assert.Empty(t, p.Warning)
			assert.True(t, strings.HasPrefix(p.Alt, p.Title))
			assert.NotContains(t, p.Alt, "picture.", "a message is missing")
			assert.Greater(t, area(t, p, ink), 100, "%s has no text", p.Name)
		}
	}
}
