package capacity

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/flink-bp/flink-bp/bot/internal/words"
	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/render"
	"github.com/flink-bp/flink-bp/diagnose/rules"
)

// pipeline is a synthetic job whose vertices are each half busy.
func pipeline(vertices int) *diagnose.Snapshot {
	s := &diagnose.Snapshot{
		Synthetic: true, Window: 60_000, Job: diagnose.Job{ID: "1", Name: "orders", State: "RUNNING"},
		Cluster: diagnose.Cluster{Version: "1.20.1"},
	}
	load := diagnose.Load{
		Busy: diagnose.Measured(0.5), Backpressured: diagnose.Measured(0), In: diagnose.Measured(100), Out: diagnose.Measured(100),
	}
	for i := range vertices {
		v := diagnose.Vertex{
			ID: fmt.Sprintf("%032x", i), Name: "step", State: "RUNNING", Parallelism: 1, MaxParallelism: 128, Age: 600_000,
			Operators: []diagnose.Operator{{Name: "step"}}, Total: load, Peak: load, Subtasks: []diagnose.Subtask{{Load: load}},
		}
		if i > 0 {
			v.Inputs = []diagnose.Input{{From: s.Vertices[i-1].ID, Ship: "REBALANCE"}}
		}
		s.Vertices = append(s.Vertices, v)
	}
	return s
}

func TestOverridesCanBeCopiedInOnePiece(t *testing.T) {
	w := words.In(render.English, time.UTC)
	for vertices, wantFiles := range map[int]int{3: 0, 70: 0, 100: 1} {
		s := pipeline(vertices)
		plan := rules.Plan(s, diagnose.Settings{}, 3)
		require.Contains(t, plan.Overrides, s.Vertices[vertices-1].ID, w.Plan(s, plan).Sections())
		messages, files := sectionMessages(w, w.Plan(s, plan).Sections())
		require.Len(t, files, wantFiles)
		var pieces string
		for _, m := range messages {
			for _, page := range m.Pages() {
				pieces += fmt.Sprintln(page.Blocks)
			}
		}
		for _, file := range files {
			assert.Contains(t, pieces, file.Name)
			pieces += string(file.Data)
		}
		assert.Contains(t, pieces, plan.Overrides, vertices)
	}
}
