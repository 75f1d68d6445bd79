package main

import (
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/render"
	"github.com/flink-bp/flink-bp/diagnose/rules"
)

// A rule that passes a name to a message in a way that is not shortened fails here.
func TestLongNamesAreShortenedInEveryReport(t *testing.T) {
	const column = "order_id, "
	padding, tooLong := "("+strings.Repeat(column, 500)+")", strings.Repeat(column, 13)
	words := render.In(render.English)
	for _, r := range recorded(t) {
		s := r.Snapshot
		for i := range s.Vertices {
			v := &s.Vertices[i]
			v.Name += padding
			for j := range v.Operators {
				v.Operators[j].Name += padding
			}
		}
		report := r.Report()
		document, observed := words.Document(s, report), rules.Observe(s, diagnose.Settings{})
		var text strings.Builder
		for _, d := range []interface {
			WriteText(io.Writer, render.Terminal) error
		}{
			document,
			words.Plan(s, rules.Plan(s, diagnose.Settings{}, 3)),
			words.Comparison(rules.Compare(observed, observed, diagnose.Settings{}, 0)),
		} {
			require.NoError(t, d.WriteText(&text, render.Terminal{}))
		}
		for line := range strings.Lines(text.String()) {
			assert.NotContains(t, line, tooLong, r.Scenario.Name)
		}
		for _, b := range document.Bottlenecks {
			assert.Contains(t, b.Vertex, padding, "JSON has the whole name")
		}
	}
}
