package sweep

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/flink-bp/flink-bp/bot/internal/baseline"
	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/store"
)

// The tests of what is kept need package evidence, which imports this one, so they are outside it.

const SweepEvery = sweepEvery

var (
	OpenStore = openStore
)

// Simulation is a synthetic job that is judged as sweeps judge one, on a clock of its own.
type Simulation struct {
	*simulatedJob
	watched
}

// Simulate returns a job that has bursts, restarts, redeploys and gaps unless it is calm.
func Simulate(key string, index, vertices int, calm bool) *Simulation {
	j := newSimulatedJob(1, index, vertices, 1)
	j.calm, j.now, j.started, j.restarted = calm, epoch, epoch.Add(-time.Hour), epoch.Add(-time.Hour)
	return &Simulation{j, watched{job: Job{Key: key, Counters: counters{First: epoch}}}}
}

func (s *Simulation) Now() time.Time { return s.now }
func (s *Simulation) Record() Job    { return s.job }
func (s *Simulation) Redeploy()      { s.redeploy() }
func (s *Simulation) Miss(n int)     { s.gapLeft = n }

// Slow multiplies the cost of a record in the vertex step-1, and Traffic the input.
func (s *Simulation) Slow(factor float64)    { s.slowdown = factor }
func (s *Simulation) Traffic(factor float64) { s.traffic = factor }

// Live judges the sweeps of some time.
func (s *Simulation) Live(t testing.TB, d time.Duration) {
	for range d / sweepEvery {
		if sample := s.advance(); sample != nil {
			require.NoError(t, s.detect(withVertexState(sample)))
		}
	}
}

func (s *Simulation) Save(t testing.TB, in *store.Tx) {
	packed, err := s.track.Pack()
	require.NoError(t, err)
	require.NoError(t, packed.Save(in, s.job.Key))
}

func (s *Simulation) History(t testing.TB) *diagnose.History {
	h, err := s.track.Trend(defaults)
	require.NoError(t, err)
	return h
}

// KeepReferences stores a profile as the healthy one of every vertex.
func (s *Simulation) KeepReferences(t testing.TB, db *store.DB, profile diagnose.Profile) {
	var fresh []diagnose.Reference
	for _, profile.VertexID = range vertexNames[:len(s.vertices)] {
		fresh = append(fresh, diagnose.Reference{JobID: s.job.Job.ID, Cost: 1, Profile: profile})
	}
	references := baseline.References{}
	references.Update(&s.track, fresh)
	require.NoError(t, references.Save(db, s.job.Key))
}

func SaveResult(in store.Scope, c Cluster) error { return results.Put(in, c.Name, c) }
