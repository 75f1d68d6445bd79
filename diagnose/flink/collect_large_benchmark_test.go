package flink

import (
	"runtime"
	"runtime/metrics"
	"sync"
	"testing"
	"time"

	"github.com/flink-bp/flink-bp/diagnose/flink/flinktest"
)

// cost is what diagnosing some jobs took at worst.
type cost struct{ first, confirmed, requests, megabytes float64 }

// measureCold diagnoses each job on a synthetic cluster of its own that nobody has asked before, and
// checks its cause. The jobs overlap, since they mostly wait, but no two first looks do.
func measureCold(b *testing.B, jobs ...flinktest.SyntheticJob) (worst cost) {
	const apart = 3300 * time.Millisecond
	stop := watchHeap(&worst.megabytes)
	var mu sync.Mutex
	var wg sync.WaitGroup
	for i, job := range jobs {
		wg.Go(func() {
			time.Sleep(time.Duration(i) * apart)
			flink := flinktest.NewSynthetic(job)
			d := diagnoseSynthetic(b, clientOf(b, flink), flink.JobID(0))
			assertCause(b, job, d.confirmed)
			if job.Fault != flinktest.NoFault && job.Vertices <= 100 {
				assertFirstLookFinds(b, job, d)
			}
			mu.Lock()
			defer mu.Unlock()
			worst.first, worst.confirmed = max(worst.first, d.toFirst.Seconds()), max(worst.confirmed, d.toConfirm.Seconds())
			worst.requests = max(worst.requests, float64(flink.Traffic().Total()))
		})
	}
	wg.Wait()
	stop()
	return worst
}

// watchHeap keeps the most that survives a garbage collection in megabytes, until stop returns.
func watchHeap(megabytes *float64) (stop func()) {
	runtime.GC()
	done := make(chan struct{})
	var wg sync.WaitGroup
	wg.Go(func() {
		live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		for {
			select {
			case <-done:
				return
			case <-time.After(10 * time.Millisecond):
				metrics.Read(live)
				*megabytes = max(*megabytes, float64(live[0].Value.Uint64())/1e6)
			}
		}
	})
	return func() {
		close(done)
		wg.Wait()
	}
}

// BenchmarkLargeCollection diagnoses synthetic jobs at parallelism 1,000 in real time, from cold, at 150
// to 200 ms a request. It sets 100 vertices, in every shape with every fault and healthy, against 4 vertices.
// It also sets 1,000 vertices against 100. The heap includes the synthetic cluster's answers.
func BenchmarkLargeCollection(b *testing.B) {
	const parallelism = 1000
	for b.Loop() {
		jobs := []flinktest.SyntheticJob{{Vertices: 100, Parallelism: parallelism, Shape: flinktest.Mixed}}
		for seed := range len(shapes) * len(faults) {
			jobs = append(jobs, drawJob(seed, 100, parallelism))
		}
		four := measureCold(b, drawJob(0, 4, parallelism))
		all := measureCold(b, jobs...)
		hundred := measureCold(b, drawJob(7, 100, parallelism))
		thousand := measureCold(b, drawJob(7, 1000, parallelism))
		for unit, v := range map[string]float64{
			"ns/op": 0, "4-confirmed-s": four.confirmed, "4-requests": four.requests,
			"100-first-verdict-s": all.first, "100/4-confirmed": all.confirmed / four.confirmed, "100-requests": all.requests,
			"1000-first-verdict-s": thousand.first, "1000/100-confirmed": thousand.confirmed / hundred.confirmed,
			"1000/100-requests": thousand.requests / hundred.requests,
			"100-heap-MB":       hundred.megabytes, "1000/100-heap": thousand.megabytes / hundred.megabytes,
		} {
			b.ReportMetric(v, unit)
		}
	}
}
