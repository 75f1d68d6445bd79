package flink

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/rules"
)

func TestTheOldestCheckpointMayBeForgottenMeanwhile(t *testing.T) {
	col := &collection{jobID: "j", Client: wiredClient(t, func(r *http.Request) (*http.Response, error) {
		if strings.HasSuffix(r.URL.Path, "/details/1") {
			return answers(http.StatusNotFound, `{"errors":["Could not find checkpointing statistics for checkpoint 1."]}`)(r)
		}
		return answers(http.StatusOK, fmt.Sprintf(`{"status":%q,"tasks":{"v":{"state_size":7}}}`, diagnose.CheckpointCompleted))(r)
	})}
	all := new(diagnose.Checkpoints)
	for id := range int64(4) {
		all.Recent = append(all.Recent, diagnose.Checkpoint{ID: id + 1, Status: diagnose.CheckpointCompleted, Triggered: time.UnixMilli(0)})
	}
	r := &reading{checkpoints: all}
	col.readCheckpointDetails(t.Context(), r)
	all = r.checkpoints
	assert.Empty(t, r.gaps)
	require.NotNil(t, all.Recent[1].Part("v"))
	assert.Nil(t, all.Recent[2].Part("v"), "one old checkpoint is enough")
}

func TestCheckpointsAreRetainedOnlyIfCancellingKeepsThem(t *testing.T) {
	for setting, want := range map[string]bool{
		`{"enabled":true,"delete_on_cancellation":false}`: true,
		`{"enabled":true,"delete_on_cancellation":true}`:  false,
		`{"enabled":false,"delete_on_cancellation":true}`: false,
		`null`: false,
	} {
		c := wiredClient(t, answers(http.StatusOK, `{"interval":60000,"counts":{},"externalization":`+setting+`}`))
		checkpoints, err := c.checkpointSummary(t.Context(), "j", 0)
		require.NoError(t, err)
		assert.Equal(t, want, checkpoints.Retained, setting)
	}
}

func TestASavepointIsNotAStopOfCheckpoints(t *testing.T) {
	const now = 3600_000
	stopped := func(savepoint string) bool {
		c := wiredClient(t, func(r *http.Request) (*http.Response, error) {
			if strings.HasSuffix(r.URL.Path, "/config") {
				return answers(http.StatusOK, `{"interval":60000,"timeout":600000,"max_concurrent":1}`)(r)
			}
			return answers(http.StatusOK, `{"counts":{"completed":1},"history":[{"id":2,"is_savepoint":true,`+savepoint+
				`},{"id":1,"status":"COMPLETED","trigger_timestamp":3000000,"end_to_end_duration":100}]}`)(r)
		})
		checkpoints, err := c.checkpointSummary(t.Context(), "j", now)
		require.NoError(t, err)
		report := rules.Diagnose(&diagnose.Snapshot{
			Taken: time.UnixMilli(now), Job: diagnose.Job{State: "RUNNING", Started: time.UnixMilli(0)}, Checkpoints: checkpoints,
			Vertices: []diagnose.Vertex{{ID: "v", State: "RUNNING", Parallelism: 1, Age: now}},
		}, diagnose.Settings{})
		return slices.ContainsFunc(report.Findings, func(f diagnose.Finding) bool { return f.Rule == "checkpoint/stopped" })
	}
	assert.False(t, stopped(`"status":"IN_PROGRESS","trigger_timestamp":3010000,"end_to_end_duration":50`))
	assert.False(t, stopped(`"status":"COMPLETED","trigger_timestamp":3010000,"end_to_end_duration":580000`))
	assert.True(t, stopped(`"status":"COMPLETED","trigger_timestamp":3010000,"end_to_end_duration":50`), "it ended long ago")
}
