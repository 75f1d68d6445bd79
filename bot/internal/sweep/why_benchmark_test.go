package sweep_test

import (
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/flink-bp/flink-bp/bot"
	"github.com/flink-bp/flink-bp/bot/internal/baseline"
	"github.com/flink-bp/flink-bp/bot/internal/config"
	"github.com/flink-bp/flink-bp/bot/internal/evidence"
	"github.com/flink-bp/flink-bp/bot/internal/sweep"
	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/render"
	"github.com/flink-bp/flink-bp/store"
)

// Each week has an hour of trouble, with this many snapshots.
const week, snapshotsEach = 7 * day, 4

// labSnapshot is a real one with stacks. Copies of its vertices make them ten.
func labSnapshot(b *testing.B) *diagnose.Snapshot {
	file, err := os.Open("../../../cmd/flink-lab/testdata/1.20.1/row-explosion.json.gz")
	require.NoError(b, err)
	defer file.Close()
	text, err := gzip.NewReader(file)
	require.NoError(b, err)
	s := new(diagnose.Snapshot)
	require.NoError(b, json.NewDecoder(text).Decode(s))
	for i := 0; len(s.Vertices) < 10; i++ {
		v := s.Vertices[i]
		v.ID = fmt.Sprint("copy-", i)
		s.Vertices = append(s.Vertices, v)
	}
	return s
}

// liveFleet stores every sweep of some jobs for a time, and prunes hourly. It returns when the last trouble began.
func liveFleet(b *testing.B, db *store.DB, jobs []*sweep.Simulation, d time.Duration) (troubled time.Time) {
	snapshot := labSnapshot(b)
	for range d / sweep.SweepEvery {
		now := jobs[0].Now()
		intoTrouble := now.Sub(now.Truncate(week).Add(3 * day))
		slow := intoTrouble >= 0 && intoTrouble < time.Hour
		if intoTrouble == 0 {
			troubled = now
		}
		require.NoError(b, db.Update(func(tx *store.Tx) error {
			for _, job := range jobs {
				job.Slow(map[bool]float64{false: 1, true: 12}[slow])
				job.Live(b, sweep.SweepEvery)
				job.Save(b, tx)
			}
			return nil
		}))
		for _, job := range jobs {
			if slow && intoTrouble%(time.Hour/snapshotsEach) == 0 {
				job.KeepReferences(b, db, snapshot.Profiles[0])
				snapshot.History = job.History(b)
				snapshot.History.References = []diagnose.Reference{{Profile: snapshot.Profiles[0]}}
				require.NoError(b, evidence.Save(db, job.Record().Key, job.Now(), snapshot))
			}
		}
		if now.Minute() == 0 {
			require.NoError(b, evidence.Prune(db, config.Default().Evidence, now))
		}
	}
	return troubled
}

func megabytes(b *testing.B, path string) float64 {
	info, err := os.Stat(path)
	require.NoError(b, err)
	return float64(info.Size()) / 1e6
}

// BenchmarkDisk reports the size of a backup, which has the store's free pages too, for each ten-vertex job.
func BenchmarkDisk(b *testing.B) {
	for b.Loop() {
		dir := b.TempDir()
		db, backup := sweep.OpenStore(b, filepath.Join(dir, "db")), filepath.Join(dir, "backup")
		var jobs []*sweep.Simulation
		for n := range 10 {
			jobs = append(jobs, sweep.Simulate(fmt.Sprintf("prod/job-%d#%032d@1772409600000", n, n), n, 10, false))
		}
		lived := time.Duration(0)
		for _, until := range []time.Duration{week, baseline.Retention, 7 * week, 10 * week} {
			liveFleet(b, db, jobs, until-lived)
			lived = until
			require.NoError(b, db.Backup(backup, 1))
			b.ReportMetric(megabytes(b, backup)/float64(len(jobs)), fmt.Sprintf("MB/job@day%02d", lived/day))
		}
	}
}

// BenchmarkWhy opens a store, answers and draws, as the command line does. The store has
// 1,000 copies of one job's 35 days, and the comparison is a store with that job alone.
func BenchmarkWhy(b *testing.B) {
	const copies, clusters = 1000, 50
	alone, crowded := filepath.Join(b.TempDir(), "db"), filepath.Join(b.TempDir(), "db")
	job, from, to := sweep.Simulate("KEY", 0, 10, false), sweep.OpenStore(b, alone), sweep.OpenStore(b, crowded)
	troubled := liveFleet(b, from, []*sweep.Simulation{job}, baseline.Retention)
	require.NoError(b, sweep.SaveResult(from, sweep.Cluster{Name: "prod", Jobs: []sweep.Job{job.Record()}}))
	for c := range clusters {
		require.NoError(b, to.Update(func(tx *store.Tx) error {
			cluster := sweep.Cluster{Name: fmt.Sprint("c", c)}
			for n := range copies / clusters {
				record := job.Record()
				record.Job.Cluster, record.Job.Name = cluster.Name, fmt.Sprint("job-", n)
				record.Key = fmt.Sprintf("c%d/job-%d#%032d@1772409600000", c, n, n)
				cluster.Jobs = append(cluster.Jobs, record)
				for _, table := range []store.Table[[]byte]{
					"history.tracks", "history.days", "history.references", baseline.Samples, "evidence.snapshots",
				} {
					rows, err := table.List(from, "")
					require.NoError(b, err)
					for _, row := range rows {
						require.NoError(b, table.Put(tx, strings.Replace(row.Key, "KEY", record.Key, 1), row.Value))
					}
				}
			}
			return sweep.SaveResult(tx, cluster)
		}))
	}
	began := time.Now()
	require.NoError(b, evidence.Prune(to, config.Default().Evidence, job.Now().Add(time.Hour)))
	pruning := time.Since(began)
	require.NoError(b, from.Close())
	require.NoError(b, to.Close())
	began = time.Now()
	require.NoError(b, sweep.OpenStore(b, crowded).Close())
	opening := time.Since(began)

	archive, err := bot.OpenArchive("", "")
	require.NoError(b, err)
	ask := func(path, name string) (answered, drawn time.Duration) {
		began, words := time.Now(), render.In(render.English)
		e, err := archive.FromStore(b.Context(), path, bot.Question{Job: name, Period: diagnose.Period{From: troubled, To: troubled}})
		require.NoError(b, err)
		require.NotNil(b, e.Report)
		require.NoError(b, words.Episode(e).WriteText(io.Discard, render.Terminal{}))
		answered = time.Since(began)
		require.Greater(b, len(render.Painter{Words: words}.Episode(e)), 1, "a trend and a flame graph")
		return answered, time.Since(began)
	}
	var ofAlone, ofCrowded, slowest time.Duration
	for i := 0; b.Loop(); i++ {
		small, _ := ask(alone, "orders")
		large, drawn := ask(crowded, fmt.Sprintf("c%d/job-%d", i%clusters, i%(copies/clusters)))
		ofAlone, ofCrowded, slowest = ofAlone+small, ofCrowded+large, max(slowest, drawn)
	}
	b.ReportMetric(ofCrowded.Seconds()/float64(b.N), "s/answer")
	b.ReportMetric(slowest.Seconds(), "s-slowest-with-pictures")
	b.ReportMetric(ofCrowded.Seconds()/ofAlone.Seconds(), "x-one-job")
	b.ReportMetric(pruning.Seconds(), "s/prune")
	b.ReportMetric(opening.Seconds(), "s/start")
	b.ReportMetric(megabytes(b, crowded), "store-MB")
	b.ReportMetric(0, "ns/op")
}
