package investigate

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/flink-bp/flink-bp/bot/internal/words"
	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/render"
	"github.com/flink-bp/flink-bp/diagnose/rules"
)

func TestCheckpointsShowsTheStateBehindThem(t *testing.T) {
	assert.Subset(t, rules.IDs(), checkpointCauses)
	s := &diagnose.Snapshot{
		Synthetic: true, Taken: time.Unix(1e9, 0), Job: diagnose.Job{State: "RUNNING"}, Cluster: diagnose.Cluster{Version: "2.2.0"},
		Checkpoints: &diagnose.Checkpoints{Enabled: true, Interval: 10_000, Timeout: 600_000, Backend: "EmbeddedRocksDBStateBackend"},
	}
	for i := range 8 {
		s.Checkpoints.Recent = append(s.Checkpoints.Recent, diagnose.Checkpoint{
			Status: diagnose.CheckpointCompleted, Triggered: s.Taken.Add(time.Duration(i-8) * 10 * time.Second),
			Duration: 5500, Size: 20 << 30, Written: 20 << 30,
		})
	}
	e := &Evidence{Snapshot: s, Report: rules.Diagnose(s, diagnose.Settings{})}
	shown := func(topic diagnose.Topic) string {
		w := &writer{Request: Request{Words: words.In(render.English, time.UTC), Topic: topic}}
		return fmt.Sprint(w.topic(e))
	}
	assert.Contains(t, shown(diagnose.TopicCheckpoints), "execution.checkpointing.incremental")
	assert.NotContains(t, shown(diagnose.TopicSkew), "execution.checkpointing.incremental")
}
