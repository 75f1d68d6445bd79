package render

import (
	"bytes"
	"image/png"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/rules"
)

func TestLargeJobSaysWhatItLeftOut(t *testing.T) {
	s := largeJob(100, 1000, 50_000)
	pictures := painter.Report(s, rules.Diagnose(s, diagnose.Settings{}))

	alts := map[string]string{}
	for _, p := range pictures {
		alts[p.Name] = p.Alt
		size, err := png.DecodeConfig(bytes.NewReader(p.PNG))
		require.NoError(t, err)
		assert.LessOrEqual(t, size.Height, size.Width*8/5, "%s would shrink in a preview", p.Name)
		assert.LessOrEqual(t, utf8.RuneCountInString(p.Alt), maxAlt)
		assert.Contains(t, p.Alt, "Synthetic data")
	}
	assert.Regexp(t, `\d+ calls under 1% each are not drawn`, alts["flame-graph.png"])
	assert.Regexp(t, `bottleneck is GroupAggregate\[100\].* Shows the \d+ of 100 vertices`, alts["job-graph.png"])
	assert.Contains(t, alts["subtask-load.png"], "The busiest of 1000 subtasks is subtask 1:")
}
