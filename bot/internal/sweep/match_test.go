package sweep

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/flink-bp/flink-bp/bot/internal/baseline"
	"github.com/flink-bp/flink-bp/diagnose"
)

func TestEachRecordFollowsItsJob(t *testing.T) {
	// Each sweep lists running jobs as id=name. The outcome is id=the id that its
	// record began with, or id=status for one that has gone.
	for name, c := range map[string]struct {
		sweeps []string
		want   string
	}{
		"a new id":                      {[]string{"1=a", "2=a"}, "2=1"},
		"a new version":                 {[]string{"1=a-v1", "2=a-v2"}, "2=1"},
		"back after vanishing":          {[]string{"1=a", "", "", "2=a"}, "2=1"},
		"another shard":                 {[]string{"1=a-1 2=a-2", "2=a-2 3=a-3", "2=a-2 3=a-3"}, "1=vanished 2=2 3=3"},
		"twins":                         {[]string{"1=a 2=a"}, "1=1 2=2"},
		"one twin is redeployed":        {[]string{"1=a 2=a", "1=a 3=a"}, "1=1 3=2"},
		"one twin vanishes":             {[]string{"1=a 2=a", "2=a", "2=a"}, "1=vanished 2=2"},
		"both twins are redeployed":     {[]string{"1=a 2=a", "3=a 4=a"}, "1=finished 2=finished 3=3 4=4"},
		"two versions run side by side": {[]string{"1=a-v1 2=a-v2", "3=a-v2 4=a-v1"}, "4=1 3=2"},
		"the new one starts first":      {[]string{"1=a-v1", "1=a-v1 2=a-v2", "2=a-v2"}, "2=1"},
	} {
		t.Run(name, func(t *testing.T) {
			withRig(t, func(t *testing.T, r *rig) {
				jobs, ids, began := map[string]*fakeJob{}, map[string]string{}, map[string]string{}
				for _, listing := range c.sweeps {
					for _, job := range jobs {
						job.state = ""
					}
					for job := range strings.FieldsSeq(listing) {
						id, name, _ := strings.Cut(job, "=")
						if jobs[id] == nil {
							jobs[id] = r.prod.submit(name, "enrich")
						}
						jobs[id].state, ids[jobs[id].id] = "RUNNING", id
					}
					r.sweeps(1)
					for _, job := range r.cluster().Jobs {
						if began[job.Key] == "" {
							began[job.Key] = ids[job.Job.ID]
						}
					}
				}
				var got []string
				for _, job := range r.cluster().Jobs {
					if job.Gone() {
						began[job.Key] = string(job.Status)
					}
					got = append(got, ids[job.Job.ID]+"="+began[job.Key])
				}
				assert.Equal(t, c.want, strings.Join(got, " "))
			})
		})
	}
}

func TestBaselinesMoveBetweenBlueAndGreen(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		r.configure("clusters: [{name: app-blue, url: 'http://prod.invalid'}, {name: app-green, url: 'http://spare.invalid'}]")
		require.NoError(t, r.Fleet.Reload(r.cfg.Load()))
		sweep := func(n int) {
			for range n {
				time.Sleep(sweepEvery)
				r.prod.advance(sweepEvery)
				r.spare.advance(sweepEvery)
				r.Sweep(t.Context())
				r.background.Wait()
			}
		}
		old, samples := r.prod.submit("app-blue", "enrich"), 0
		sweep(15)
		for _, next := range []struct {
			name  string
			flink *fakeFlink
		}{{"app-green", r.spare}, {"app-blue", r.prod}, {"app-green", r.spare}} {
			job := next.flink.submit(next.name, "enrich")
			sweep(3)
			old.state, old = "CANCELED", job
			sweep(2)
			r.restartBot()
			sweep(2)

			var all []Job
			for _, c := range r.Results() {
				all = append(all, c.Jobs...)
			}
			require.Len(t, all, 1)
			assert.Equal(t, next.name, all[0].Job.Cluster)
			assert.Equal(t, Clear, all[0].Status)
			history, err := r.History(&diagnose.Snapshot{Job: all[0].Job})
			require.NoError(t, err)
			assert.Greater(t, history.Samples, max(samples, 14))
			samples = history.Samples
		}
		for _, results := range r.swept {
			for _, c := range results {
				for _, job := range c.Jobs {
					assert.NotEqual(t, Vanished, job.Status)
				}
			}
		}
	})
}

func TestAGoneJobKeepsItsHistoryEvenIfItWasLearning(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		job := r.learned("orders")
		require.NoError(t, r.Reset(r.job().Job))
		job.state = "CANCELED"
		r.sweeps(2)
		run := r.job().Job

		time.Sleep(baseline.Retention - time.Hour)
		r.Sweep(t.Context())
		history, err := r.History(&diagnose.Snapshot{Job: run})
		require.NoError(t, err)
		assert.NotEmpty(t, history.Series)

		time.Sleep(2 * time.Hour)
		r.Sweep(t.Context())
		_, err = r.History(&diagnose.Snapshot{Job: run})
		assert.ErrorIs(t, err, ErrNoHistory)
	})
}

func TestManyShortJobsDoNotPushOutALongHistory(t *testing.T) {
	c := Cluster{At: epoch}
	gone := func(key string, first, last time.Duration) {
		c.Jobs = append(c.Jobs, Job{Key: key, Status: Finished, Counters: counters{First: epoch.Add(-first), Last: epoch.Add(-last)}})
	}
	gone("long", 30*day, 20*day)
	for n := range maxGone {
		gone(fmt.Sprint(n), time.Duration(n)*time.Minute, time.Duration(n)*time.Minute)
	}
	assert.Equal(t, []string{fmt.Sprint(maxGone - 1)}, c.expire())
	assert.Len(t, c.Jobs, maxGone)
}
