package flink

import (
	"net/http"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/flink-bp/flink-bp/diagnose"
)

func TestAWindowKeepsEachRefresh(t *testing.T) {
	simulate(t, func(t *testing.T, _ *simulated, c *Client) {
		var told []time.Duration
		s, err := c.Collect(t.Context(), "ours", CollectOptions{
			Window: 2 * time.Minute, Progress: func(elapsed time.Duration) { told = append(told, elapsed) },
		})
		require.NoError(t, err)
		assert.InDelta(t, 120_000, int64(s.Window), 5000)
		assert.InDelta(t, 200, s.Vertices[0].Total.In.Value, 1)
		assert.NotEmpty(t, s.Profiles)
		require.Len(t, s.Refreshes, 12)
		assert.Len(t, told, 12)
		var covered diagnose.Millis
		for _, r := range s.Refreshes {
			covered += r.Length
			assert.InDelta(t, 200, r.Part("v").Total.In.Value, 1)
			assert.InDelta(t, 0.95, r.Part("v").Total.Busy.Value, 0.01)
		}
		assert.Equal(t, s.Window, covered)
	})
}

func TestAWindowKeepsFlinksAverages(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		flink := &replica{started: time.Now().Add(-time.Hour)}
		var mu sync.Mutex
		c := wiredClient(t, func(r *http.Request) (*http.Response, error) {
			mu.Lock()
			defer mu.Unlock()
			if strings.HasSuffix(r.URL.Path, "/config") && !strings.Contains(r.URL.Path, "/checkpoints") {
				return answers(http.StatusOK, "[]")(r)
			}
			return answers(http.StatusOK, flink.answer(r))(r)
		})
		s, err := c.Collect(t.Context(), "ours", CollectOptions{Window: 30 * time.Second})
		require.NoError(t, err)
		require.Len(t, s.Refreshes, 3)
		for _, r := range s.Refreshes {
			for _, id := range []string{"source", "map"} {
				assert.InDelta(t, 0.95, r.Part(id).Minute.Busy.Value, 0.001, id)
				assert.Equal(t, diagnose.Measured(100), r.Part(id).Minute.In, id)
			}
		}
		time.Sleep(time.Minute) // lets a shared profile end
	})
}

func TestAWindowEndsWithARestart(t *testing.T) {
	simulate(t, func(t *testing.T, flink *simulated, c *Client) {
		time.AfterFunc(35*time.Second, func() {
			flink.mu.Lock()
			defer flink.mu.Unlock()
			flink.started = time.Now().Add(-time.Second)
			flink.refreshes = nil
		})
		s, err := c.Collect(t.Context(), "ours", CollectOptions{Window: 10 * time.Minute})
		require.NoError(t, err)
		assert.Len(t, s.Refreshes, 4)
		assert.Equal(t, "gap.restarted", s.Gap(diagnose.DataMetrics).ID)
	})
}

func TestAWindowKeepsTheCheckpointsThatFlinkForgets(t *testing.T) {
	read := func(now int64, ids ...int64) *reading {
		r := &reading{refresh: refresh{job: &jobDetail{Now: now}}, checkpoints: new(diagnose.Checkpoints)}
		for _, id := range ids {
			r.checkpoints.Recent = append(r.checkpoints.Recent, diagnose.Checkpoint{
				ID: id, Status: diagnose.CheckpointCompleted, Triggered: time.UnixMilli(id * 1000), Duration: 100,
			})
		}
		return r
	}
	w := newWindow(read(2500, 1, 2))
	w.add(read(4500, 2, 3, 4), diagnose.Refresh{})
	w.add(read(6500, 4, 5, 6), diagnose.Refresh{})
	var ids []int64
	for _, c := range (&collection{Client: new(Client)}).windowSnapshot(w).Checkpoints.InWindow {
		ids = append(ids, c.ID)
	}
	assert.Equal(t, []int64{3, 4, 5, 6}, ids)
}
