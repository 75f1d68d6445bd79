package bot

import (
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/flink-bp/flink-bp/bot/internal/baseline"
	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/flink"
	"github.com/flink-bp/flink-bp/store"
)

// deployed is a synthetic deployment: some sweeps of a recorded job, with its traffic and cost scaled.
type deployed struct {
	id            string
	sweeps        int
	traffic, cost float64
}

// sweptBefore starts a bot whose sweeps have seen the deployments. The one without an id is the present one.
func sweptBefore(t *testing.T, deployments ...deployed) *rig {
	t.Parallel()
	r := newRig(t, recorded(t, "station", "orders", 1)).configure("sweep: {schedule: '@every 1h'}").start()
	r.eventually("a sweep", func() bool { return len(r.app.sweeps.Jobs()) > 0 })
	record := r.app.sweeps.Jobs()[0]
	job := record.Job
	original, err := r.app.fleet.Cluster("prod").Client.Collect(t.Context(), job.ID, flink.CollectOptions{})
	require.NoError(t, err)

	track, stacks, at := new(baseline.Track), baseline.References{}, job.Started.Add(-24*time.Hour)
	for _, d := range deployments {
		s := *original
		if d.id != "" {
			s.Job.ID, s.Job.Started = d.id, at
		}
		s.Vertices = slices.Clone(s.Vertices)
		for i := range s.Vertices {
			v := &s.Vertices[i]
			v.Total.In.Value *= d.traffic
			v.Total.Busy = diagnose.Measured(v.Total.Busy.Value * d.traffic * d.cost)
			v.Total.Backpressured, v.Peak.Backpressured = diagnose.Measured(0), diagnose.Measured(0)
		}
		for range d.sweeps {
			at = at.Add(5 * time.Minute)
			s.Taken = at
			require.True(t, track.Add(&s, baseline.Options{}))
			require.NoError(t, track.Settle(nil, time.Time{}, baseline.Options{MinSamples: 100}))
		}
		if d.id != "" && d.sweeps > 1 {
			stacks.Update(track, []diagnose.Reference{{JobID: d.id, Taken: at, Profile: original.Profiles[0]}})
		}
	}
	packed, err := track.Pack()
	require.NoError(t, err)
	require.NoError(t, r.app.db.Update(func(tx *store.Tx) error { return packed.Save(tx, record.Key) }))
	require.NoError(t, stacks.Save(r.app.db, record.Key))
	return r
}

func TestCompareCatchesACostlierDeployment(t *testing.T) {
	r := sweptBefore(t, deployed{"older", 8, 0.5, 2}, deployed{"earlier", 40, 0.5, 1}, deployed{"botched", 1, 0.5, 9},
		deployed{"", 6, 0.5, 1.5})
	// The recording has the stacks of the hot subtask, which stand in for those of all.
	r.onFlink(func(req *http.Request) (*http.Response, error) {
		if isSampling(req) {
			req.URL.RawQuery += "&subtaskindex=1"
		}
		return nil, nil
	})
	messages := r.command(ops, "compare orders")
	assert.Equal(t, []string{"flame-graph-diff.png"}, fileNames(messages))
	answer := shown(messages)
	assert.Regexp(t, `:x: \*orders \(prod\): .* takes 1.5x as long for a record`, answer)
	assert.Contains(t, answer, "earlier, 24 readings")
	assert.Contains(t, shown(r.command(ops, "对比 orders")), "是原来的 1.5 倍")
}

func TestCompareDoesNotBlameTraffic(t *testing.T) {
	r := sweptBefore(t, deployed{"earlier", 8, 0.4, 1}, deployed{"", 6, 0.8, 1})
	answer := shown(r.command(ops, "compare orders"))
	assert.Contains(t, answer, ":white_check_mark: *orders (prod): a record costs 1x what it did")
	assert.Contains(t, answer, "The job reads 2x as much as it did.")
}

func TestCompareNeedsAnEarlierDeployment(t *testing.T) {
	r := sweptBefore(t, deployed{"", 6, 1, 1})
	assert.Contains(t, shown(r.command(ops, "compare orders")), "nothing to compare with")
}
