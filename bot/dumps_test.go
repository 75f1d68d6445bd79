package bot

import (
	"net/http"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/flink-bp/flink-bp/bot/internal/slacktest"
	"github.com/flink-bp/flink-bp/diagnose/flink/flinktest"
)

const takeDumps = "Take thread dumps"

// largeHeapJob is a recorded job whose TaskManagers are edited to have 4 GiB of heap in use.
func largeHeapJob(t *testing.T) *flinktest.Recording {
	job := recorded(t, "station-thread-dumps", "orders", 1)
	heap := regexp.MustCompile(`(Heap\.(?:Used|Max)","value":")\d+`)
	for _, answers := range job.Answers {
		for i := range answers {
			answers[i].Body = heap.ReplaceAll(answers[i].Body, []byte("${1}4294967296"))
		}
	}
	return job
}

func largeHeapRig(t *testing.T) (r *rig, dumps *atomic.Int32) {
	r, dumps = newRig(t, largeHeapJob(t)), new(atomic.Int32)
	r.onFlink(func(req *http.Request) (*http.Response, error) {
		if strings.HasSuffix(req.URL.Path, "/thread-dump") {
			dumps.Add(1)
		}
		return nil, nil
	})
	return r.start(), dumps
}

func TestCostlyThreadDumpsWaitForTheButton(t *testing.T) {
	r, dumps := largeHeapRig(t)
	root := r.command("C1", "orders")[0]
	assert.Contains(t, shown(r.command("C1", "flame orders")), "rest.flamegraph.enabled: true")
	r.command("C1", "diagnose orders thread-dumps")
	require.Zero(t, dumps.Load())
	assert.Contains(t, shown([]slacktest.Message{root}), "rest.flamegraph.enabled: true")
	assert.Contains(t, shown([]slacktest.Message{root}), "about 3 s each: 15 s in all")

	// Forced dumps follow the second reading. In the recording they looked up the subtasks before it.
	job := largeHeapJob(t)
	for path, answers := range job.Answers {
		if strings.Contains(path, "/vertices/") && strings.Count(path, "/") == 4 {
			job.Answers[path] = []flinktest.Answer{answers[0], answers[len(answers)-1]}
		}
	}
	r.flink.Set(job)
	forced := r.click(root, takeDumps)
	assert.NotZero(t, dumps.Load())
	assert.Contains(t, shown(forced), "of 5 thread dumps")
	assert.NotContains(t, forced[0].Controls(), takeDumps)
}

func TestAClusterCanForbidThreadDumps(t *testing.T) {
	r, dumps := largeHeapRig(t)
	earlier := r.command("C1", "orders")[0]
	r.stop()
	r.configure("clusters: [{name: prod, url: 'http://flink.invalid:8081', thread_dumps: false}]").start()

	r.flink.Set(largeHeapJob(t))
	thread := r.command("C1", "orders")
	assert.Contains(t, shown(thread), "thread_dumps: false")
	assert.NotContains(t, thread[0].Controls(), takeDumps)
	assert.Contains(t, shown(r.click(earlier, takeDumps)), "thread_dumps: false")
	assert.Zero(t, dumps.Load())
}
