package bot

import (
	"bytes"
	"fmt"
	"log/slog"
	"net/http"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/flink/flinktest"
)

// crowd sends n commands at once, each from another user, and returns how long
// their acknowledgements took, quickest first.
func (r *rig) crowd(n int, command func(i int) (channel, text string)) []time.Duration {
	acks := make([]time.Duration, n)
	var sent sync.WaitGroup
	for i := range n {
		sent.Go(func() {
			channel, text := command(i)
			acks[i] = r.slack.CommandFrom(fmt.Sprint("U", i), channel, text).Acked
		})
	}
	sent.Wait()
	slices.Sort(acks)
	return acks
}

func (r *rig) count(text string) (n int) {
	for _, m := range r.slack.Messages() {
		if strings.Contains(m.Text, text) {
			n++
		}
	}
	return n
}

func TestTwoHundredCommandsForOneJobShareOneCollection(t *testing.T) {
	t.Parallel()
	r := stationRig(t).overSocket().start()
	release := r.holdSampling()
	var collections atomic.Int32
	r.app.investigations.Suspects = func(diagnose.Job) []string {
		collections.Add(1)
		return nil
	}
	r.crowd(200, func(i int) (string, string) { return fmt.Sprint("C", i%4), "station-calls" })
	r.slack.Until("everyone to be waiting", func() bool { return r.count(working) == 4 && r.count("has just asked the same") == 196 })
	release()
	r.slack.Until("everyone to have the verdict", func() bool { return r.count("StationJob$Describe.map") >= 200 })
	r.stop()

	assert.EqualValues(t, 1, collections.Load())
	for i := range 4 {
		assert.Len(t, r.slack.Roots(fmt.Sprint("C", i)), 1)
	}
}

// listedJobs returns jobs that a cluster lists and knows nothing else about.
func listedJobs(n int) (jobs []*flinktest.Recording) {
	for i := range n {
		name := fmt.Sprint("job-", i)
		overview := fmt.Sprintf(`{"jobs":[{"jid":%q,"name":%q,"state":"RUNNING","start-time":1}]}`, jobID(name, 1), name)
		jobs = append(jobs, &flinktest.Recording{JobID: jobID(name, 1), Answers: map[string][]flinktest.Answer{
			"/jobs/overview": {{Status: http.StatusOK, Body: []byte(overview)}},
		}})
	}
	return jobs
}

// stallCollections holds each before its first request, which leaves Flink free for listings.
func (r *rig) stallCollections() (release func()) {
	released := make(chan struct{})
	r.app.investigations.Suspects = func(diagnose.Job) []string {
		<-released
		return nil
	}
	return sync.OnceFunc(func() { close(released) })
}

func TestTwoHundredCommandsForTwoHundredJobsAreAllQueuedAndToldTheirPlace(t *testing.T) {
	t.Parallel()
	r := newRig(t, listedJobs(200)...).start()
	release := r.stallCollections()
	defer release()
	r.crowd(200, func(i int) (string, string) { return ops, fmt.Sprint("job-", i) })
	const waiting = 200 - 8
	r.slack.Until("every command to have its place", func() bool { return r.count(" in the queue") == waiting })
	for place := 1; place <= waiting; place++ {
		assert.Equal(t, 1, r.count(fmt.Sprint("is number ", place, " in the queue")), place)
	}
	_, metrics := r.get("/metrics")
	assert.Contains(t, metrics, fmt.Sprint("flink_bp_queue_depth ", waiting))
	release()
	r.stop()
	assert.Len(t, r.slack.Roots(ops), 200)
	assert.Equal(t, 200, r.count("no diagnosis could be made"), "the cluster only lists these jobs")
}

func TestQueuedCommandsOfEveryKindAreToldTheirPlaceInTheirLanguage(t *testing.T) {
	t.Parallel()
	r := newRig(t, listedJobs(11)...).start()
	release := r.stallCollections()
	defer release()
	r.crowd(8, func(i int) (string, string) { return ops, fmt.Sprint("job-", i) })
	r.slack.Until("the queue to be busy", func() bool { return len(r.slack.Roots(ops)) == 8 })
	for _, c := range []struct{ command, told string }{
		{"job-8", "job-8 (prod) is number 1 in the queue"},
		{"flame job-9", "job-9 (prod) is number 2 in the queue"},
		{"job-10 --lang zh", "job-10 (prod) 排在第 3 位"},
	} {
		r.slack.Command(ops, c.command)
		r.slack.Until(c.told, func() bool { return r.count(c.told) == 1 })
	}
}

// finishedCommands is a log that only counts finished commands.
type finishedCommands struct{ sync.WaitGroup }

func (f *finishedCommands) Write(line []byte) (int, error) {
	if bytes.Contains(line, []byte(" msg=command ")) {
		f.Done()
	}
	return len(line), nil
}

func (r *rig) countCommands() *finishedCommands {
	finished := new(finishedCommands)
	r.options.Log = slog.New(slog.NewTextHandler(finished, nil))
	return finished
}

// BenchmarkAcks reports the worst of its rounds of 200 simultaneous commands, as
// a share of the 3 s that Slack allows. The senders share the bot's processors.
func BenchmarkAcks(b *testing.B) {
	for _, transport := range []string{"http", "socket"} {
		b.Run(transport, func(b *testing.B) {
			r := stationRig(b)
			if transport == "socket" {
				r.overSocket()
			}
			finished := r.countCommands()
			r.start()
			var p99, slowest time.Duration
			for b.Loop() {
				finished.Add(200)
				acks := r.crowd(200, func(i int) (string, string) { return fmt.Sprint("C", i%20), "station-calls" })
				p99, slowest = max(p99, acks[197]), max(slowest, acks[199])
				finished.Wait()
				r.slack.Forget()
			}
			b.ReportMetric(p99.Seconds()*1000, "p99-ms")
			b.ReportMetric(slowest.Seconds()/3, "slowest/limit")
		})
	}
}

// BenchmarkSoak runs whole investigations, eight at a time, of which one in 40
// finds a fault and uploads pictures. It compares the end with the halfway point.
// Run it with -benchtime 10000x.
func BenchmarkSoak(b *testing.B) {
	const width = 8
	jobs := []*flinktest.Recording{recorded(b, "station", "job-0", 1)}
	for i := range width {
		jobs = append(jobs, recorded(b, "healthy", fmt.Sprint("job-", i+1), 1))
	}
	r := newRig(b, jobs...).overSocket()
	finished := r.countCommands()
	r.start()
	footprint := func() (heap, goroutines float64) {
		r.app.chat.Close()
		time.Sleep(100 * time.Millisecond) // Lets the idle connections' goroutines end.
		runtime.GC()
		runtime.GC() // The first only ages the pools.
		var m runtime.MemStats
		runtime.ReadMemStats(&m)
		return float64(m.HeapAlloc), float64(runtime.NumGoroutine())
	}
	var halfHeap, halfGoroutines float64
	b.ResetTimer()
	for done := 0; done < b.N; done += width {
		finished.Add(width)
		r.crowd(width, func(i int) (string, string) {
			if (done+i)%40 == 0 {
				return ops, "job-0"
			}
			return ops, fmt.Sprint("job-", i+1)
		})
		finished.Wait()
		if roots := r.slack.Roots(ops); len(roots) != width || r.count("Measured over") != width {
			b.Fatalf("after %d investigations:\n%s", done, r.slack.Transcript())
		}
		r.slack.Forget()
		if halfHeap == 0 && done >= b.N/2-width {
			halfHeap, halfGoroutines = footprint()
		}
	}
	heap, goroutines := footprint()
	b.ReportMetric(heap/(1<<20), "heap-MiB")
	b.ReportMetric(heap/halfHeap, "heap/halfway")
	b.ReportMetric(goroutines, "goroutines")
	b.ReportMetric(goroutines/halfGoroutines, "goroutines/halfway")
}
