package flink

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/flink/flinktest"
	"github.com/flink-bp/flink-bp/diagnose/render"
	"github.com/flink-bp/flink-bp/diagnose/rules"
)

// ruleOfFault is the rule that must lead the report on each synthetic fault.
var ruleOfFault = map[flinktest.Fault]diagnose.RuleID{
	flinktest.SlowCall: "code/blocking-call", flinktest.HotKey: "skew/hot-key",
	flinktest.SlowSink: "sink/slow", flinktest.SlowSource: "code/cpu",
}

// diagnosis is one collection of a synthetic job, and when each stage of it came.
type diagnosis struct {
	look, final *diagnose.Snapshot
	// hotLine is nil if none was shown before the confirmed report.
	first, hotLine, confirmed     *diagnose.Report
	toFirst, toHotLine, toConfirm time.Duration
}

func diagnoseSynthetic(t testing.TB, c *Client, jobID string) (d diagnosis) {
	began := time.Now()
	var err error
	d.final, err = c.Collect(t.Context(), jobID, CollectOptions{
		FirstLook: func(look *diagnose.Snapshot) {
			d.look, d.first = look, rules.Diagnose(look, diagnose.Settings{})
			d.toFirst = time.Since(began)
		},
		Sampled: func(sampled *diagnose.Snapshot) bool {
			d.hotLine, d.toHotLine = rules.WithHotLine(sampled, diagnose.Settings{}), time.Since(began)
			return d.hotLine != nil
		},
	})
	require.NoError(t, err)
	d.confirmed = rules.Diagnose(d.final, diagnose.Settings{})
	d.toConfirm = time.Since(began)
	return d
}

func clientOf(t testing.TB, flink http.RoundTripper) *Client {
	c, err := New(Options{Name: "synthetic", URLs: []string{"http://flink.test"}, Transport: flink})
	require.NoError(t, err)
	return c
}

func assertCause(t testing.TB, job flinktest.SyntheticJob, r *diagnose.Report) {
	t.Helper()
	if job.Fault == flinktest.NoFault {
		assert.Equal(t, diagnose.Healthy, r.Health, "%+v: %v", job, r.Verdict)
		return
	}
	if assert.NotEmpty(t, r.Findings, "%+v", job) && assert.Len(t, r.Bottlenecks, 1, "%+v", job) {
		assert.Equal(t, ruleOfFault[job.Fault], r.Findings[0].Rule, "%+v", job)
		assert.Equal(t, job.FaultVertex(), r.Findings[0].VertexID, "%+v", job)
		assert.Equal(t, flinktest.HotLine, r.Bottlenecks[0].Frame, "%+v", job)
	}
}

// inBubble runs a test on a clock of its own.
func inBubble(t *testing.T, name string, test func(t *testing.T)) {
	t.Run(name, func(t *testing.T) {
		synctest.Test(t, func(t *testing.T) {
			test(t)
			time.Sleep(time.Minute) // lets a shared thread dump end
		})
	})
}

var (
	faults = []flinktest.Fault{flinktest.SlowCall, flinktest.HotKey, flinktest.SlowSink, flinktest.SlowSource}
	shapes = []flinktest.Shape{flinktest.Chain, flinktest.FanOut, flinktest.Join, flinktest.Mixed}
)

// drawJob takes each shape with each fault in turn. The fault is a minute old, at a vertex that the seed decides.
func drawJob(seed, vertices, parallelism int) flinktest.SyntheticJob {
	return flinktest.SyntheticJob{
		Vertices: vertices, Parallelism: parallelism, Shape: shapes[seed%len(shapes)], Fault: faults[seed/len(shapes)%len(faults)],
		At: rand.New(rand.NewPCG(uint64(seed), 1)).IntN(vertices), FaultAge: time.Minute, Seed: uint64(seed),
	}
}

func assertFirstLookFinds(t testing.TB, job flinktest.SyntheticJob, d diagnosis) {
	t.Helper()
	if assert.Len(t, d.first.Bottlenecks, 1, "%+v", job) {
		assert.Equal(t, job.FaultVertex(), d.first.Bottlenecks[0].VertexID, "%+v", job)
	}
}

func TestTheHotLineComesBeforeTheSecondReading(t *testing.T) {
	for _, fault := range faults {
		for _, flameGraphs := range []bool{false, true} {
			inBubble(t, fmt.Sprint(fault, "/", flameGraphs), func(t *testing.T) {
				job := flinktest.SyntheticJob{Vertices: 4, Parallelism: 8, Fault: fault, At: 2, FaultAge: time.Minute}
				flink := flinktest.NewSynthetic(job)
				flink.FlameGraphs = flameGraphs
				d := diagnoseSynthetic(t, clientOf(t, flink), flink.JobID(0))
				assertCause(t, job, d.confirmed)
				require.NotNil(t, d.hotLine)
				assert.Less(t, d.toHotLine, 10*time.Second, "on the test's own clock")
				assert.Equal(t, flinktest.HotLine, d.hotLine.Bottlenecks[0].Frame)
				assert.Equal(t, d.first.Verdict, d.hotLine.Verdict)
				assert.False(t, d.hotLine.Confirmed)
				assert.Zero(t, d.hotLine.Brief.Now)
				assert.Zero(t, d.hotLine.Brief.Later)
			})
		}
	}
}

func TestAFaultAnywhereInALargeJob(t *testing.T) {
	for seed := range len(shapes) * len(faults) {
		inBubble(t, fmt.Sprint(seed), func(t *testing.T) {
			job := drawJob(seed, 100, 16)
			flink := flinktest.NewSynthetic(job)
			flink.FlameGraphs = seed > 1
			d := diagnoseSynthetic(t, clientOf(t, flink), flink.JobID(0))
			assertFirstLookFinds(t, job, d)
			assertCause(t, job, d.confirmed)
			assert.Less(t, d.toFirst, 3*time.Second, "on the test's own clock")
		})
	}
}

// Flink's one-minute averages hardly show such a fault, so the first look does not read its vertex.
func TestAFaultThatBeganSecondsAgo(t *testing.T) {
	for _, seed := range []int{7001, 7007, 7010, 7012} {
		inBubble(t, fmt.Sprint(seed), func(t *testing.T) {
			job := drawJob(seed, 100, 32)
			job.FaultAge = 5 * time.Second
			flink := flinktest.NewSynthetic(job)
			flink.FlameGraphs = true
			assertCause(t, job, diagnoseSynthetic(t, clientOf(t, flink), flink.JobID(0)).confirmed)
		})
	}
}

func TestAHealthyJobWithManySourcesIsJudged(t *testing.T) {
	inBubble(t, "", func(t *testing.T) {
		job := flinktest.SyntheticJob{Vertices: 200, Parallelism: 4, Shape: flinktest.Join}
		flink := flinktest.NewSynthetic(job)
		assertCause(t, job, diagnoseSynthetic(t, clientOf(t, flink), flink.JobID(0)).confirmed)
	})
}

func TestAHealthyLargeJobIsHealthyAndHasItsRates(t *testing.T) {
	for _, shape := range shapes {
		inBubble(t, string(shape), func(t *testing.T) {
			job := flinktest.SyntheticJob{Vertices: 100, Parallelism: 16, Shape: shape}
			flink := flinktest.NewSynthetic(job)
			d := diagnoseSynthetic(t, clientOf(t, flink), flink.JobID(0))
			assertCause(t, job, d.first)
			assertCause(t, job, d.confirmed)
			for _, v := range d.final.Vertices {
				assert.InEpsilon(t, 5000*16*max(len(v.Inputs), 1), v.Total.In.Value, 0.02, v.Name)
				assert.True(t, v.Total.Busy.Above(0.04), v.Name)
			}
		})
	}
}

func TestAHealthyVerdictSaysWhatWasNotRead(t *testing.T) {
	diagnoseHealthy := func(t *testing.T, shape flinktest.Shape, delay time.Duration) diagnosis {
		flink := flinktest.NewSynthetic(flinktest.SyntheticJob{Vertices: 100, Parallelism: 8, Shape: shape})
		flink.Fastest, flink.Slowest = delay, delay
		return diagnoseSynthetic(t, clientOf(t, flink), flink.JobID(0))
	}
	inBubble(t, "slow", func(t *testing.T) {
		d := diagnoseHealthy(t, flinktest.FanOut, 300*time.Millisecond)
		root := render.In(render.English).Document(d.final, d.confirmed).Root()
		assert.Contains(t, root.Headline, "healthy, as far as it was read")
		assert.Equal(t, []string{"In part of the job: watermarks, late records, lost commits."}, root.Fields[len(root.Fields)-1].Lines)
		assert.Contains(t, d.confirmed.NotChecked, diagnose.Skipped{Rule: "sink/lost-commits", Reason: notRead})
		assert.False(t, rules.Plan(d.final, diagnose.Settings{}, 1).Judged, "an unread vertex may have a hot key")
	})
	inBubble(t, "event time comes first", func(t *testing.T) {
		d := diagnoseHealthy(t, flinktest.Chain, 300*time.Millisecond)
		source, next := d.final.Vertices[0].Subtasks, d.final.Vertices[1].Subtasks
		require.NotEmpty(t, source)
		require.NotEmpty(t, next)
		assert.True(t, source[0].WatermarkOut.Advances())
		assert.True(t, next[0].WatermarkIn.Advances())
	})
	inBubble(t, "fast", func(t *testing.T) {
		d := diagnoseHealthy(t, flinktest.FanOut, 5*time.Millisecond)
		assert.Equal(t, "verdict.healthy", d.confirmed.Verdict.ID)
		assert.Empty(t, d.confirmed.Brief.Unread)
	})
}

func TestRequestsGrowFarSlowerThanTheJob(t *testing.T) {
	var requests []int
	for _, vertices := range []int{20, 1000} {
		inBubble(t, fmt.Sprint(vertices), func(t *testing.T) {
			job := drawJob(0, vertices, 8)
			flink := flinktest.NewSynthetic(job)
			flink.FlameGraphs = true
			assertCause(t, job, diagnoseSynthetic(t, clientOf(t, flink), flink.JobID(0)).confirmed)
			requests = append(requests, flink.Traffic().Total())
		})
	}
	assert.Less(t, requests[1], 2*requests[0])
}

// With 300 sources, not all are asked, and only counters over a short time show where to look.
func TestCountersShowAFaultThatTheSearchMisses(t *testing.T) {
	job := flinktest.SyntheticJob{Vertices: 600, Parallelism: 8, Shape: flinktest.Join, Fault: flinktest.HotKey, At: 344, FaultAge: time.Minute}
	inBubble(t, "those of the second reading", func(t *testing.T) {
		flink := flinktest.NewSynthetic(job)
		d := diagnoseSynthetic(t, clientOf(t, flink), flink.JobID(0))
		assert.Equal(t, diagnose.Unknown, d.first.Health)
		assertCause(t, job, d.confirmed)
	})
	inBubble(t, "those of the last sweep", func(t *testing.T) {
		flink := flinktest.NewSynthetic(job)
		flink.Fastest, flink.Slowest = 0, 0
		c, cursor := clientOf(t, flink), new(Cursor)
		_, err := c.Sample(t.Context(), flink.JobID(0), cursor)
		require.NoError(t, err)
		// Someone else's visit replaces Flink's own copy of those counters.
		time.Sleep(time.Minute)
		_, err = clientOf(t, flink).Graph(t.Context(), flink.JobID(0))
		require.NoError(t, err)
		time.Sleep(2 * time.Second)
		flink.Fastest, flink.Slowest = 150*time.Millisecond, 200*time.Millisecond
		assertFirstLookFinds(t, job, diagnoseSynthetic(t, c, flink.JobID(0)))
		runtime.KeepAlive(cursor)
	})
}

func TestRatesAreRightWheneverInARefreshACollectionBegins(t *testing.T) {
	for _, ago := range []time.Duration{2 * time.Second, 6 * time.Second, 8 * time.Second, 9200 * time.Millisecond} {
		inBubble(t, ago.String(), func(t *testing.T) {
			job := flinktest.SyntheticJob{Vertices: 30, Parallelism: 8, Fault: flinktest.SlowCall, At: 28}
			flink := flinktest.NewSynthetic(job)
			flink.FlameGraphs = true
			_, err := clientOf(t, flink).Graph(t.Context(), flink.JobID(0))
			require.NoError(t, err)
			time.Sleep(ago)
			d := diagnoseSynthetic(t, clientOf(t, flink), flink.JobID(0))
			assertCause(t, job, d.confirmed)
			for _, v := range d.final.Vertices {
				assert.False(t, v.OneReading && v.ID == job.FaultVertex())
				assert.InEpsilon(t, 1500*8, v.Total.In.Value, 0.03, v.Name)
				if in := v.Operators[1].In; in.Known {
					assert.InEpsilon(t, 1500*8, in.Value, 0.03, v.Name)
				}
			}
		})
	}
}

func TestRatesAreRightWhenReadingsOutlastARefresh(t *testing.T) {
	for _, ago := range []time.Duration{time.Minute, 3 * time.Second, 5 * time.Second, 8 * time.Second} {
		inBubble(t, ago.String(), func(t *testing.T) {
			var jobs []flinktest.SyntheticJob
			for i := range 12 {
				jobs = append(jobs, flinktest.SyntheticJob{Vertices: 10, Parallelism: 4, Fault: flinktest.SlowCall, At: i})
			}
			flink := flinktest.NewSynthetic(jobs...)
			flink.FlameGraphs = true
			c := clientOf(t, flink)
			_, err := c.Graph(t.Context(), flink.JobID(0))
			require.NoError(t, err)
			time.Sleep(ago)
			var wg sync.WaitGroup
			for i, job := range jobs {
				wg.Go(func() {
					d := diagnoseSynthetic(t, c, flink.JobID(i))
					assertCause(t, job, d.confirmed)
					assert.Zero(t, d.final.Gap(diagnose.DataMetrics))
					for _, v := range d.final.Vertices {
						assert.InEpsilon(t, 1500*4, v.Total.In.Value, 0.05, v.Name)
					}
					assert.InEpsilon(t, 3500*4, d.final.Vertices[0].Backlog.Growth.Value, 0.05)
					if gc := d.final.Cluster.TaskManagers[0].GC; gc.Known {
						assert.InEpsilon(t, 0.01, gc.Value, 0.05)
					}
				})
			}
			wg.Wait()
		})
	}
}

func TestTheConfirmedReportKnowsWhatTheFirstLookDid(t *testing.T) {
	for _, failing := range []string{"/vertices/", "/subtasks/metrics", "/backpressure", "/checkpoints", "/exceptions", "/taskmanagers/"} {
		inBubble(t, failing, func(t *testing.T) {
			job := flinktest.SyntheticJob{Vertices: 30, Parallelism: 8, Fault: flinktest.HotKey, At: 25, FaultAge: time.Minute}
			flink, began := flinktest.NewSynthetic(job), time.Now()
			flink.FlameGraphs = true
			var failed atomic.Int32
			d := diagnoseSynthetic(t, clientOf(t, wire(func(r *http.Request) (*http.Response, error) {
				if time.Since(began) > 9*time.Second && strings.Contains(r.URL.Path, failing) {
					failed.Add(1)
					return answers(http.StatusBadRequest, `{"errors":["refused"]}`)(r)
				}
				return flink.RoundTrip(r)
			})), flink.JobID(0))
			require.Positive(t, failed.Load())
			assert.Equal(t, "summary.hot-key", d.first.Verdict.ID)
			assertCause(t, job, d.confirmed)
			assert.NotNil(t, d.final.Checkpoints)
			assert.NotNil(t, d.final.Failures)
			assert.NotNil(t, d.final.Vertices[0].Backlog)
		})
	}
}

func TestAWindowReadsEveryVertex(t *testing.T) {
	inBubble(t, "", func(t *testing.T) {
		flink := flinktest.NewSynthetic(flinktest.SyntheticJob{Vertices: 100, Parallelism: 8, Shape: flinktest.Join})
		flink.FlameGraphs = true
		s, err := clientOf(t, flink).Collect(t.Context(), flink.JobID(0), CollectOptions{Window: 20 * time.Second})
		require.NoError(t, err)
		for _, v := range s.Vertices {
			assert.True(t, v.Peak.In.Known || v.IsSource(), v.Name)
			assert.InEpsilon(t, 5000*8, v.Operators[1].In.Value, 0.03, v.Name)
		}
		assert.False(t, slices.ContainsFunc(s.Vertices, func(v diagnose.Vertex) bool { return v.Unread || v.OneReading }))
	})
}
