package flink

import (
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/render"
)

// The answers are a recording's, without the fields that Flink 1.16 added.
func TestAnOldFlinkIsCalledTooOld(t *testing.T) {
	recording, added := recorded(t, "station"), regexp.MustCompile(`"(accumulated-[a-z-]+|status-duration)":`)
	for _, answers := range recording.Answers {
		for i := range answers {
			answers[i].Body = added.ReplaceAll(answers[i].Body, []byte(`"absent":`))
		}
	}
	_, report := diagnoseThrough(t, recording, untroubled)
	assert.Equal(t, diagnose.Unknown, report.Health)
	assert.Contains(t, render.In(render.English).Say(report.Verdict), "too old to measure")
}
