package sweep

import (
	"bytes"
	"compress/gzip"
	"flag"
	"io"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/flink-bp/flink-bp/bot/internal/baseline"
	"github.com/flink-bp/flink-bp/bot/internal/config"
	"github.com/flink-bp/flink-bp/bot/internal/fleet"
	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/store"
)

// liveThrough judges a simulated job for some days. It stores the history under
// each key as sweeps would, but only every so many of them.
func liveThrough(t testing.TB, db *store.DB, j *simulatedJob, w *watched, days, every int, keys ...string) {
	for sweep := range days * sweepsPerDay {
		if s := j.advance(); s != nil {
			require.NoError(t, w.detect(withVertexState(s)))
		}
		if (sweep+1)%every == 0 {
			packed, err := w.track.Pack()
			require.NoError(t, err)
			require.NoError(t, db.Update(func(tx *store.Tx) error {
				for _, key := range keys {
					require.NoError(t, packed.Save(tx, key))
				}
				return nil
			}))
		}
	}
}

// withVertexState gives every vertex the measures that a checkpoint has for it.
func withVertexState(s *diagnose.Snapshot) *diagnose.Snapshot {
	for _, v := range s.Vertices {
		c := &s.Checkpoints.Recent[0]
		c.Vertices = append(c.Vertices, diagnose.VertexCheckpoint{VertexID: v.ID, Duration: c.Duration, Size: c.Size / 10})
	}
	return s
}

func openStore(t testing.TB, path string) *store.DB {
	db, err := store.Open(path)
	require.NoError(t, err)
	t.Cleanup(func() { db.Close() })
	return db
}

func TestOldHoursExpire(t *testing.T) {
	t.Parallel()
	db, j, w := openStore(t, filepath.Join(t.TempDir(), "db")), newSimulatedJob(1, 0, 10, 1), new(watched)
	liveThrough(t, db, j, w, 42, sweepsPerDay, "prod/a", "prod/b", "prod/c")
	days, err := store.Table[[]byte]("history.days").Keys(db, "prod/b")
	require.NoError(t, err)
	assert.Len(t, days, 36, "35 days and today")

	stored, err := baseline.Load(db, "prod/b")
	require.NoError(t, err)
	want, err := w.track.Trend(defaults)
	require.NoError(t, err)
	got, err := stored.Trend(defaults)
	require.NoError(t, err)
	assert.JSONEq(t, string(encoded(want)), string(encoded(got)), "storing loses nothing")
}

var writeFixture = flag.Bool("write-format-1", false, "make testdata/format-1.db.gz; never again once it has been released")

const fixture = "testdata/format-1.db.gz"

// The fixture holds a simulated job: 16 healthy days, and then a day at 1.5 times the cost.
func makeFixture(t *testing.T) {
	dir := t.TempDir()
	db, j, w := openStore(t, filepath.Join(dir, "db")), newSimulatedJob(1, 0, 2, 1), &watched{job: Job{Key: "prod/orders"}}
	liveThrough(t, db, j, w, 16, sweepsPerDay, w.job.Key)
	references := baseline.References{}
	references.Update(&w.track, []diagnose.Reference{{
		JobID: w.job.Job.ID, Cost: 1, Profile: diagnose.Profile{VertexID: vertexNames[worked], Root: diagnose.Frame{OnCPU: 9}},
	}})
	require.NoError(t, references.Save(db, w.job.Key))
	j.slowdown = 1.5
	j.redeploy()
	liveThrough(t, db, j, w, 1, sweepsPerDay, w.job.Key)
	require.NoError(t, results.Put(db, "prod", Cluster{Name: "prod", At: j.now, Jobs: []Job{w.job}}))
	require.NoError(t, db.Backup(filepath.Join(dir, "copy"), 1))
	data, err := os.ReadFile(filepath.Join(dir, "copy"))
	require.NoError(t, err)
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	_, err = packer.Write(data)
	require.NoError(t, err)
	require.NoError(t, packer.Close())
	require.NoError(t, os.WriteFile(fixture, packed.Bytes(), 0o600))
}

func TestAFormat1StoreStillOpens(t *testing.T) {
	if *writeFixture {
		makeFixture(t)
	}
	// The second is the same simulation, as commit a50f2fa stored it.
	for _, path := range []string{fixture, "testdata/a50f2fa.db.gz"} {
		t.Run(filepath.Base(path), func(t *testing.T) { checkFixture(t, path) })
	}
}

func checkFixture(t *testing.T, fixture string) {
	packed, err := os.ReadFile(fixture)
	require.NoError(t, err)
	reader, err := gzip.NewReader(bytes.NewReader(packed))
	require.NoError(t, err)
	data, err := io.ReadAll(reader)
	require.NoError(t, err)
	path := filepath.Join(t.TempDir(), "db")
	require.NoError(t, os.WriteFile(path, data, 0o600))

	none, err := fleet.New(config.Default(), fleet.Options{})
	require.NoError(t, err)
	s := newSweeper(t, Options{DB: openStore(t, path), Fleet: none, Config: config.Default})
	run := diagnose.Job{Cluster: "prod", Name: "orders"}
	job, err := s.Status(run)
	require.NoError(t, err)
	assert.Equal(t, Troubled, job.Status)
	assert.Contains(t, said(t, job.Troubles[0].Summary), "step-1 got slower after the redeploy")

	h, err := s.History(&diagnose.Snapshot{Job: run})
	require.NoError(t, err)
	assert.Equal(t, diagnose.Weekly, h.Pattern)
	assert.InDelta(t, 1.5, h.Shifts[0].After/h.Shifts[0].Before, 0.15)
	assert.Equal(t, 9, h.Reference("step-1").Profile.Root.Samples())
	cost := h.Find(diagnose.MeasureCost, "step-1").Points
	assert.Greater(t, h.Updated.Sub(cost[0].At), 6*24*time.Hour)
	assert.InEpsilon(t, cost[0].Baseline.Usual, cost[0].Value, 0.15)

	past, err := s.Past(run, diagnose.Period{From: h.Updated.Add(-day), To: h.Updated})
	require.NoError(t, err)
	assert.True(t, past.Samples[0].Hourly)
	assert.False(t, past.Samples[len(past.Samples)-30].Hourly)
}
