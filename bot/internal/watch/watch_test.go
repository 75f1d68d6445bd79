package watch

import (
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/flink-bp/flink-bp/bot/internal/config"
	"github.com/flink-bp/flink-bp/bot/internal/fleet"
	"github.com/flink-bp/flink-bp/bot/internal/lineage"
	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/store"
)

// world is a List beside a synthetic cluster whose jobs all have one graph.
type world struct {
	*List
	t       *testing.T
	fleet   *fleet.Fleet
	running map[string]diagnose.Job
}

func inWorld(t *testing.T, test func(*testing.T, *world)) {
	synctest.Test(t, func(t *testing.T) {
		w, log := &world{t: t, running: map[string]diagnose.Job{}}, slog.New(slog.DiscardHandler)
		db, err := store.Open(filepath.Join(t.TempDir(), "test.db"))
		require.NoError(t, err)
		defer db.Close()
		cfg, err := config.Parse("test.yaml", []byte("clusters: [{name: prod, url: 'http://flink.invalid'}]"))
		require.NoError(t, err)
		w.fleet, err = fleet.New(cfg, fleet.Options{Transport: w})
		require.NoError(t, err)
		runs, err := lineage.New(db, w.fleet, log)
		require.NoError(t, err)
		w.List, err = New(db, runs, log)
		require.NoError(t, err)
		test(t, w)
	})
}

func (w *world) RoundTrip(*http.Request) (*http.Response, error) {
	var jobs []string
	for _, job := range w.running {
		jobs = append(jobs,
			fmt.Sprintf(`{"jid":%q,"name":%q,"state":"RUNNING","start-time":%d}`, job.ID, job.Name, job.Started.UnixMilli()))
	}
	answer := httptest.NewRecorder()
	fmt.Fprintf(answer, `{"jobs":[%s],"vertices":[{"id":"a","name":"Source: binlog -> Sink: lake"}]}`, strings.Join(jobs, ","))
	return answer.Result(), nil
}

// deploy stops some jobs, starts one, and lists the cluster a minute later.
func (w *world) deploy(name string, stop ...diagnose.Job) diagnose.Job {
	time.Sleep(time.Second)
	for _, job := range stop {
		delete(w.running, job.ID)
	}
	job := diagnose.Job{ID: fmt.Sprint(time.Now().Unix()), Name: name, Cluster: "prod", State: "RUNNING", Started: time.Now().UTC()}
	w.running[job.ID] = job
	w.pass(time.Minute)
	return job
}

func (w *world) pass(d time.Duration) {
	time.Sleep(d)
	require.Empty(w.t, w.fleet.Jobs(w.t.Context(), nil).Failed)
}

func (w *world) muteFor(d time.Duration, job diagnose.Job) {
	require.NoError(w.t, w.setMute(w.t.Context(), job, &mute{Job: job, Name: job.Name, Since: time.Now(), Until: time.Now().Add(d)}))
}

func (w *world) muted(job diagnose.Job) bool {
	_, muted := w.Muted(job, time.Now())
	return muted
}

func TestAMuteFollowsARedeploy(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		first := w.deploy("orders20261225")
		w.muteFor(time.Hour, first)
		second := w.deploy("orders20261226", first)
		assert.True(t, w.muted(second))
		assert.False(t, w.muted(w.deploy("orders-archive")))
		require.NoError(t, w.setMute(t.Context(), second, nil))
		assert.False(t, w.muted(second))

		w.muteFor(time.Hour, second)
		w.pass(time.Hour)
		assert.False(t, w.muted(second))
	})
}

func TestAMuteSparesANeighbour(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		chosen, neighbour := w.deploy("sync-mysql-5.7"), w.deploy("sync-mysql-8.0")
		w.muteFor(day, chosen)
		assert.False(t, w.muted(neighbour))
		neighbour = w.deploy("sync-mysql-8.0", neighbour)
		assert.False(t, w.muted(neighbour), "redeployed")
		assert.False(t, w.muted(w.deploy("sync-mysql-8.4")), "new")
		assert.True(t, w.muted(chosen))
		assert.False(t, w.muted(w.deploy("sync-mysql-8.0", chosen, neighbour)), "redeployed as the muted job stops")
	})
}

func TestAMuteSparesAJobThatWasAlreadyRunning(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		chosen := w.deploy("sync-mysql-5.7")
		w.pass(day)
		younger := w.deploy("sync-mysql-8.0")
		w.muteFor(day, chosen)
		delete(w.running, chosen.ID)
		w.pass(time.Minute)
		assert.False(t, w.muted(younger))
	})
}

func TestAMuteWithOnlyANameStillApplies(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		for _, name := range []string{"orders-v1", "sync-mysql-5.7"} {
			key := "prod\x00" + lineage.Stem(name) + "\x00" + name
			require.NoError(t, mutes.Put(w.db, key, mute{Name: name, Since: time.Now(), Until: time.Now().Add(day)}))
		}
		require.NoError(t, w.load())
		assert.True(t, w.muted(w.deploy("orders-v2")), "it was redeployed before the upgrade")
		assert.True(t, w.muted(w.deploy("sync-mysql-5.7")))
		assert.False(t, w.muted(w.deploy("sync-mysql-8.0")))
	})
}

func TestAWatchOutlivesTheRecordOfItsFirstRun(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		job, watcher := w.deploy("shard-1-b0"), Watcher{"U1", "C1"}
		neighbour := w.deploy("shard-2-b0")
		w.pass(day)
		require.NoError(t, w.setWatch(t.Context(), job, watcher.User, &watch{watcher, job}))
		for n := range 10 {
			job, neighbour = w.deploy(fmt.Sprint("shard-1-b", n+1), job), w.deploy(fmt.Sprint("shard-2-b", n+1), neighbour)
			require.NoError(t, w.Advance())
			w.pass(10 * day)
			require.NoError(t, w.lineage.Save())
		}
		assert.Equal(t, []Watcher{watcher}, w.Watchers(job))
		assert.Empty(t, w.Watchers(neighbour))
		require.NoError(t, w.setWatch(t.Context(), job, watcher.User, nil))
		assert.Empty(t, w.Watched())
	})
}
