package rules

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/flink-bp/flink-bp/diagnose"
)

// randomJob is a synthetic job of any shape, with loads that need not be consistent.
// Every name starts with prefix.
func randomJob(seed uint64, prefix string) *testJob {
	r := rand.New(rand.NewPCG(seed, 0))
	pick := func(values ...float64) []float64 {
		picked := make([]float64, 1+r.IntN(6))
		for i := range picked {
			picked[i] = values[r.IntN(len(values))]
		}
		return picked
	}
	ships := []string{"FORWARD", "HASH", "HASH", "REBALANCE", "RESCALE", "BROADCAST", "GLOBAL", "CUSTOM"}
	var vertices []*testVertex
	for i := range 1 + r.IntN(10) {
		// Names sort against the ids, so an order that leans on either shows.
		names := []string{fmt.Sprint(prefix, 99-i), fmt.Sprint(prefix, 199-i), fmt.Sprint(prefix, 299-i)}
		if prefix == "" {
			names = []string{fmt.Sprint("n", i), fmt.Sprint("n", 100+i), fmt.Sprint("n", 200+i)}
		}
		v := chainOf(1+r.IntN(6), names[:1+r.IntN(3)]...).rates(pick(0, 1, 100, 100, 5000, math.NaN())...).
			busy(pick(0, 0.3, 0.85, 1, 1, math.NaN())...).backpressured(pick(0, 0, 0, 0.05, 0.3, 1)...)
		v.ID, v.MaxParallelism = fmt.Sprint("v", r.IntN(1e6), "-", i), []int{0, 1, 7, 128}[r.IntN(4)]
		for range min(i, r.IntN(3)) {
			v.from(vertices[r.IntN(i)].ID, ships[r.IntN(len(ships))])
		}
		if len(v.Inputs) == 0 && r.IntN(2) == 0 {
			v.lag(pick(0, 1e6)[0], pick(-50, 0, 500)[0])
		}
		if r.IntN(2) == 0 {
			v.minuteRates(pick(0, 100, 5000)...)
		}
		vertices = append(vertices, v)
	}
	s := snapshotOf(vertices...)
	s.Window = diagnose.Millis(pick(0, 10_000, 10_000)[0])
	s.Cluster.TaskManagers[0].GC = diagnose.Measured(pick(0, 0, 0.6)[0])
	leaves := []string{
		sleepFrame, socketRead, sinkFrame, "com.acme.A.map:1", "org.rocksdb.RocksDB.get:-2",
		"org.apache.flink.AsyncWaitOperator.addToWorkQueue:1",
	}
	for i, v := range s.Vertices {
		if r.IntN(2) == 0 {
			frames := append(slices.Repeat([]string{hopFrame}, r.IntN(4)), leaves[r.IntN(len(leaves))])
			s.sampled(v.ID, r.IntN(v.Parallelism), stackOf(r.IntN(2)*50, r.IntN(2)*50, append([]string{inputFrame}, frames...)...))
		}
		if r.IntN(8) == 0 {
			s.Vertices[i].Subtasks = nil
		}
	}
	phase := func() diagnose.Millis { return diagnose.Millis(pick(0, 100, 70_000)[0]) }
	s.checkpointed(diagnose.SubtaskCheckpoint{StartDelay: phase(), Alignment: phase(), Sync: phase(), Async: phase()},
		[]int64{100, 200, 300, 400, 500}[:r.IntN(6)]...)
	holder := s.Vertices[r.IntN(len(s.Vertices))].ID
	for _, c := range s.Checkpoints.Recent {
		c.Vertices[0].VertexID = holder
	}
	return s.thenFailed(slices.Repeat([]string{"expired"}, r.IntN(3))...)
}

func asJSON(t *testing.T, v any) string {
	text, err := json.Marshal(v)
	require.NoError(t, err)
	return string(text)
}

func forRandomJobs(check func(seed uint64)) {
	for seed := range uint64(800) {
		check(seed)
	}
}

func TestAVictimIsNeverTheBottleneck(t *testing.T) {
	found := 0
	forRandomJobs(func(seed uint64) {
		s := randomJob(seed, "")
		for _, b := range s.report().Bottlenecks {
			found++
			v := s.Vertex(b.VertexID)
			if len(b.Subtasks) == 0 {
				require.LessOrEqual(t, v.Peak.Backpressured.Value, 0.1, "seed %d", seed)
			}
			for _, i := range b.Subtasks {
				require.LessOrEqual(t, v.Subtasks[i].Backpressured.Value, 0.1, "seed %d", seed)
			}
		}
	})
	require.Greater(t, found, 150, "the random jobs must have bottlenecks to judge")
}

func TestTheReportDoesNotDependOnVertexOrder(t *testing.T) {
	forRandomJobs(func(seed uint64) {
		s := randomJob(seed, "")
		want := asJSON(t, s.report())
		rand.New(rand.NewPCG(seed, 1)).Shuffle(len(s.Vertices), func(i, k int) {
			s.Vertices[i], s.Vertices[k] = s.Vertices[k], s.Vertices[i]
		})
		require.Equal(t, want, asJSON(t, s.report()), "seed %d", seed)
	})
}

func TestTheReportDoesNotDependOnNames(t *testing.T) {
	name := regexp.MustCompile(`\b(n|hot key sink )\d+`)
	forRandomJobs(func(seed uint64) {
		plain, renamed := asJSON(t, randomJob(seed, "").report()), asJSON(t, randomJob(seed, "hot key sink ").report())
		require.Equal(t, name.ReplaceAllString(plain, "?"), name.ReplaceAllString(renamed, "?"), "seed %d", seed)
	})
}

func TestASavedSnapshotReplaysToTheSameReport(t *testing.T) {
	forRandomJobs(func(seed uint64) {
		s, loaded := randomJob(seed, ""), new(testJob)
		require.NoError(t, json.Unmarshal([]byte(asJSON(t, s)), loaded))
		require.Equal(t, asJSON(t, s.report()), asJSON(t, loaded.report()), "seed %d", seed)
	})
}

func TestSymptomsFollowTheirCause(t *testing.T) {
	forRandomJobs(func(seed uint64) {
		var cause diagnose.Finding
		for _, f := range randomJob(seed, "").report().Findings {
			if f.CausedBy == "" {
				cause = f
				continue
			}
			require.Equal(t, cause.Rule, f.CausedBy, "seed %d", seed)
			require.GreaterOrEqual(t, cause.Severity.Rank(), f.Severity.Rank(), "seed %d", seed)
		}
	})
}
