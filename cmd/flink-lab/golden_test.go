package main

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/flink-bp/flink-bp/diagnose/render"
	"github.com/flink-bp/flink-bp/diagnose/render/rendertest"
	"github.com/flink-bp/flink-bp/diagnose/render/rendertest/golden"
)

func TestGoldenReports(t *testing.T) {
	for _, r := range recorded(t) {
		t.Run(r.Version+"/"+r.Scenario.Name, func(t *testing.T) {
			report := r.Report()
			rendertest.CheckNotes(t, report, r.Snapshot.Gaps)

			var text strings.Builder
			require.NoError(t, render.In(render.English).Document(r.Snapshot, report).WriteText(&text, render.Terminal{}))
			golden.Check(t, filepath.Join("testdata", r.Version, r.Scenario.Name+".txt"), text.String())
		})
	}
}

func TestNoGoldenOutlivesItsSnapshot(t *testing.T) {
	goldens, err := filepath.Glob("testdata/*/*.txt")
	require.NoError(t, err)
	for _, path := range goldens {
		assert.FileExists(t, strings.TrimSuffix(path, ".txt")+".json.gz")
	}
}
