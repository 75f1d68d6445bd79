package sweep

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"runtime/debug"
	runtimemetrics "runtime/metrics"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/flink-bp/flink-bp/bot/internal/config"
	"github.com/flink-bp/flink-bp/bot/internal/fleet"
	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/store"
)

const benchmarkClusters = 50

// MeasureSweeps sweeps ten-vertex jobs with mature baselines, beside a bare client
// that fetches the same answers, four at a time from each cluster. Over loopback,
// both ends of HTTP share this machine's cores.
func MeasureSweeps(b *testing.B, listen func(*testing.B, *Sweeper)) {
	for _, c := range []struct {
		way  string
		jobs int
	}{{"memory", 1000}, {"memory", 10_000}, {"loopback", 1000}} {
		b.Run(fmt.Sprint(c.way, "-", c.jobs), func(b *testing.B) {
			var inMemory network
			bare := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 4}}
			if c.way == "memory" {
				inMemory = network{}
				bare.Transport = inMemory
			}
			clusters, s := benchmarkFleet(b, c.jobs, inMemory)
			listen(b, s)
			// The first sweep has no rates yet.
			s.Sweep(b.Context())
			var swept, fetched time.Duration
			var memory uint64
			inFlight := 0
			for b.Loop() {
				for _, f := range clusters {
					f.advance(sweepEvery)
					f.requests, f.mostInFlight = nil, 0
				}
				debug.FreeOSMemory()
				began := time.Now()
				memory = max(memory, peakMemory(func() { s.Sweep(b.Context()) }))
				swept += time.Since(began)
				for _, f := range clusters {
					inFlight = max(inFlight, f.mostInFlight)
				}
				began = time.Now()
				fetchAgain(b, bare, clusters)
				fetched += time.Since(began)
			}
			for _, c := range s.Results() {
				for _, job := range c.Jobs {
					require.True(b, job.Status == Clear && !job.Learning, "%+v", job)
				}
			}
			b.ReportMetric(swept.Seconds()/float64(b.N), "s/sweep")
			b.ReportMetric(swept.Seconds()/fetched.Seconds(), "x-fetch")
			b.ReportMetric(float64(memory)/1e6, "peak-MB")
			b.ReportMetric(float64(inFlight), "in-flight")
			b.ReportMetric(0, "ns/op")
		})
	}
}

// benchmarkFleet puts the clusters on inMemory, or on loopback if that is nil.
func benchmarkFleet(b *testing.B, jobs int, inMemory network) (map[string]*fakeFlink, *Sweeper) {
	db := openStore(b, filepath.Join(b.TempDir(), "db"))
	j, w := newSimulatedJob(1, 0, 10, 1), new(watched)
	j.calm, j.swing, j.weekend, j.now = true, 0, 1, time.Now().Add(-35*day)
	j.restarted = j.now
	liveThrough(b, db, j, w, 35, 36*sweepsPerDay)
	withArchive, err := w.track.Pack()
	require.NoError(b, err)

	clusters, yaml := map[string]*fakeFlink{}, "channel: C0OPS\nclusters:\n"
	var options fleet.Options
	for c := range benchmarkClusters {
		f := &fakeFlink{now: time.Now(), latency: 20 * time.Millisecond}
		host := fmt.Sprintf("c%d.invalid", c)
		url := "http://" + host
		if inMemory != nil {
			inMemory[host], options.Transport = f, inMemory
		} else {
			server := httptest.NewServer(f)
			b.Cleanup(server.Close)
			url = server.URL
		}
		clusters[url] = f
		yaml += fmt.Sprintf("- {name: c%d, url: %q}\n", c, url)
		require.NoError(b, db.Update(func(tx *store.Tx) error {
			swept := Cluster{Name: fmt.Sprint("c", c)}
			for n := range jobs / benchmarkClusters {
				job, key := f.submit(fmt.Sprint("job-", n), vertexNames[1:]...), fmt.Sprintf("c%d/job-%d", c, n)
				run := diagnose.Job{ID: job.id, Name: job.name, Cluster: swept.Name, State: job.state, Started: job.started}
				swept.Jobs = append(swept.Jobs, Job{Key: key, Job: run, Status: Pending, Counters: counters{First: now(), Last: now()}})
				job.rate = j.rate
				for i, v := range job.vertices {
					v.cost = j.vertices[i].perRecord / 2
				}
				if n > 0 {
					job.like, job.vertices, job.answers = f.jobs[0], nil, nil
				}
				// One job in 72 refits in each sweep, and only those read their archive.
				w.track.Refit = time.Now().Add(time.Hour).UnixMilli()
				if (c*jobs/benchmarkClusters+n)%72 == 0 {
					require.NoError(b, withArchive.Save(tx, key))
					w.track.Refit = 0
				}
				packed, err := w.track.Pack()
				require.NoError(b, err)
				require.NoError(b, packed.Save(tx, key))
			}
			return results.Put(tx, swept.Name, swept)
		}))
		f.advance(time.Hour)
	}
	cfg, err := config.Parse("benchmark.yaml", []byte(yaml))
	require.NoError(b, err)
	all, err := fleet.New(cfg, options)
	require.NoError(b, err)
	return clusters, newSweeper(b, Options{DB: db, Fleet: all, Config: func() *config.Config { return cfg }})
}

func fetchAgain(b *testing.B, client *http.Client, clusters map[string]*fakeFlink) {
	var wg sync.WaitGroup
	for url, f := range clusters {
		requests := f.requests
		wg.Go(func() {
			var group errgroup.Group
			group.SetLimit(4)
			for _, path := range requests {
				group.Go(func() error {
					resp, err := client.Get(url + path)
					if err != nil {
						return err
					}
					defer resp.Body.Close()
					_, err = io.Copy(io.Discard, resp.Body)
					return err
				})
			}
			if err := group.Wait(); err != nil {
				b.Error(err)
			}
		})
	}
	wg.Wait()
}

// peakMemory is the most that the Go runtime held while work ran. It includes the fake clusters.
func peakMemory(work func()) (peak uint64) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		work()
	}()
	samples := []runtimemetrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	for {
		runtimemetrics.Read(samples)
		peak = max(peak, samples[0].Value.Uint64()-samples[1].Value.Uint64())
		select {
		case <-done:
			return peak
		case <-time.After(20 * time.Millisecond):
		}
	}
}
