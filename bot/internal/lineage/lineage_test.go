package lineage

import (
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/flink-bp/flink-bp/bot/internal/baseline"
	"github.com/flink-bp/flink-bp/bot/internal/config"
	"github.com/flink-bp/flink-bp/bot/internal/fleet"
	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/store"
)

const day = 24 * time.Hour

// world has synthetic jobs on a fake clock. The clusters prod-1, prod-2 and staging
// are configured. Any other is discovered for as long as it has a running job.
type world struct {
	*Registry
	t    *testing.T
	dir  string
	jobs []*fakeJob
}

type fakeJob struct {
	diagnose.Job
	operators []string
}

var configured = []string{"prod-1", "prod-2", "staging"}

func inWorld(t *testing.T, name string, test func(*testing.T, *world)) {
	t.Run(name, func(t *testing.T) {
		t.Parallel()
		synctest.Test(t, func(t *testing.T) {
			w := &world{t: t, dir: t.TempDir()}
			db, err := store.Open(filepath.Join(w.dir, "db"))
			require.NoError(t, err)
			defer db.Close()
			w.open(db)
			test(t, w)
		})
	})
}

func clusterList(names []string) string {
	var entries []string
	for _, name := range names {
		entries = append(entries, fmt.Sprintf("{name: %s, url: 'http://%[1]s'}", name))
	}
	return "clusters: [" + strings.Join(entries, ", ") + "]\n"
}

func (w *world) open(db *store.DB) {
	cfg, err := config.Parse(filepath.Join(w.dir, "c.yaml"), []byte(clusterList(configured)+"discovery: {files: found.yaml}"))
	require.NoError(w.t, err)
	clusters, err := fleet.New(cfg, fleet.Options{Transport: w})
	require.NoError(w.t, err)
	w.Registry, err = New(db, clusters, slog.New(slog.DiscardHandler))
	require.NoError(w.t, err)
}

func (w *world) RoundTrip(req *http.Request) (*http.Response, error) {
	type entry struct {
		ID      string `json:"jid"`
		Name    string `json:"name"`
		State   string `json:"state"`
		Started int64  `json:"start-time"`
	}
	answer := struct {
		Jobs     []entry `json:"jobs"`
		Vertices []struct {
			ID   string `json:"id"`
			Name string `json:"name"`
		} `json:"vertices"`
	}{Jobs: []entry{}}
	for _, job := range w.jobs {
		if job.Cluster != req.URL.Host || job.State == "" {
			continue
		}
		answer.Jobs = append(answer.Jobs, entry{job.ID, job.Name, job.State, job.Started.UnixMilli()})
		if req.URL.Path == "/jobs/"+job.ID {
			answer.Vertices = slices.Grow(answer.Vertices, len(job.operators))[:len(job.operators)]
			for i, operator := range job.operators {
				answer.Vertices[i].ID, answer.Vertices[i].Name = fmt.Sprint(i), operator
			}
		}
	}
	recorder := httptest.NewRecorder()
	err := json.NewEncoder(recorder).Encode(answer)
	return recorder.Result(), err
}

var usual = []string{"Source: events[1]", "Calc[2]", "GroupAggregate[4]", "Sink: totals[5]"}

// start runs "cluster//name", or a name on prod-1, with the usual operators or others.
func (w *world) start(name string, operators ...string) *fakeJob {
	time.Sleep(time.Second)
	cluster := "prod-1"
	if before, after, found := strings.Cut(name, "//"); found {
		cluster, name = before, after
	}
	if operators == nil {
		operators = usual
	}
	id := fmt.Sprintf("%032x", len(w.jobs)+1)
	job := &fakeJob{diagnose.Job{ID: id, Name: name, Cluster: cluster, State: "RUNNING", Started: time.Now().UTC()}, operators}
	w.jobs = append(w.jobs, job)
	return job
}

// look does what a sweep does after some time, and then restarts the bot.
func (w *world) look(after time.Duration) {
	time.Sleep(after)
	var found []string
	for _, job := range w.jobs {
		if job.Running() && !slices.Contains(configured, job.Cluster) && !slices.Contains(found, job.Cluster) {
			found = append(found, job.Cluster)
		}
	}
	require.NoError(w.t, os.WriteFile(filepath.Join(w.dir, "found.yaml"), []byte(clusterList(found)), 0o600))
	require.NoError(w.t, w.fleet.Discover(w.t.Context()))
	listing := w.fleet.Jobs(w.t.Context(), nil)
	require.Empty(w.t, listing.Failed)
	w.readGraphs(w.t.Context(), listing.Jobs)
	require.NoError(w.t, w.Save())
	w.open(w.db)
}

// settle has the jobs run for a day.
func (w *world) settle() {
	w.look(time.Minute)
	w.look(day)
}

func (w *world) follows(old, next *fakeJob) bool {
	latest, _ := w.Follow(old.Job)
	return idOf(latest.Job) == idOf(next.Job)
}

// lost reports whether the job would get an incident.
func (w *world) lost(job *fakeJob) bool {
	latest, _ := w.Follow(job.Job)
	return latest.Stopped && !latest.Replaced
}

func TestAnyNewNumberIsARedeploy(t *testing.T) {
	for old, next := range map[string]string{
		"orders":                            "orders-v12",
		"orders_V2":                         "orders_V3",
		"v2-orders":                         "v3-orders",
		"orders 1.4.2":                      "orders 1.10",
		"orders-1.4.2-SNAPSHOT":             "orders-1.4.2",
		"orders-1.4.2":                      "orders-1.5.0-rc1",
		"orders-41":                         "orders-42",
		"orders #999":                       "orders #1000",
		"orders-build41":                    "orders-build42",
		"orders20261225":                    "orders20261226",
		"orders_2026122509":                 "orders_2026122510",
		"orders-25-12-2026":                 "orders-01-01-2027",
		"orders 12/25/26 9:30":              "orders 12/26/26 10:05",
		"orders-1798218811123456":           "orders-1798305211654321",
		"orders (2026-12-25T09:30:00.123Z)": "orders (2026-12-26T10:00:00+08:00)",
		"orders-31Dec2026":                  "orders-01Jan2027",
		"orders Thu Dec 31 23:59 UTC 2026":  "orders Fri Jan 01 00:04 UTC 2027",
		"orders@9f3ab21":                    "orders@deadbee",
		"orders-xq7kp":                      "orders-4mzrt",
		"orders-blue":                       "orders-green",
		"订单2026年12月25日":                     "订单2026年12月26日",
		"orders-3f2b8c1e-9d4a-4c7b-8e21-5a6f0c9d7b13": "orders-a1b2c3d4-abcd-4fed-bcde-000011112222",
	} {
		inWorld(t, old, func(t *testing.T, w *world) {
			first, neighbour := w.start(old), w.start("payments")
			w.settle()
			first.State = "CANCELED"
			second := w.start(next)
			w.look(5 * time.Minute)
			assert.True(t, w.follows(first, second))
			assert.False(t, w.Same(neighbour.Job, second.Job))
		})
	}
}

func TestOneJobStopsAndOneStarts(t *testing.T) {
	other := []string{"Source: clicks", "Map", "Sink: print"}
	changed := []string{"Source: events[11]", "Calc[12]", "Calc[13]", "GroupAggregate[14]", "Sink: totals[15]"}
	otherSource := []string{"Source: events_2[1]", "Calc[2]", "GroupAggregate[4]", "Sink: totals[5]"}
	for name, c := range map[string]struct {
		old, next, beside string
		operators         []string
		// delay is from the old run's end to the new one's start; negative if they overlap.
		delay   time.Duration
		failed  bool
		follows bool
	}{
		"the same name and another graph":    {old: "orders", next: "orders", operators: other, follows: true},
		"the same name weeks later":          {old: "orders", next: "orders", delay: 20 * day, follows: true},
		"a new number and one more operator": {old: "orders-1", next: "orders-2", operators: changed, follows: true},
		"a new number and another graph":     {old: "orders-1", next: "orders-2", operators: other},
		"a new number and another source":    {old: "shard-1", next: "shard-2", operators: otherSource},
		"no name and the same graph":         {old: unnamedJob, next: unnamedJob, failed: true, follows: true},
		"no name and another graph":          {old: unnamedJob, next: unnamedJob, operators: other, failed: true},
		"a fix hours after a failure":        {old: "orders-1", next: "orders-2", delay: 8 * time.Hour, failed: true, follows: true},
		"a new number days later":            {old: "orders-1", next: "orders-2", delay: 3 * day},
		"an overlap":                         {old: "orders-1", next: "orders-2", delay: -time.Hour, follows: true},
		"too long an overlap":                {old: "orders-1", next: "orders-2", delay: -7 * time.Hour},
		"a failure beside a new shard":       {old: "shard-1", next: "shard-2", delay: -time.Hour, failed: true},
		"a new shard":                        {old: "shard-1", next: "shard-3", beside: "shard-2"},
		"a shard with a new date":            {old: "shard-1-0930", next: "shard-1-1045", beside: "shard-2-1045", follows: true},
		"another tenant":                     {old: "etl-acme", next: "etl-globex"},
		"another tenant, with dates":         {old: "etl-acme-1225", next: "etl-globex-1226"},
		"another tenant, after the date":     {old: "etl-1225-acme", next: "etl-1226-globex", beside: "etl-1220-initech"},
		"another job with the same graph":    {old: "orders", next: "payments"},
		"staging":                            {old: "prod-1//orders", next: "staging//orders"},
		"another configured cluster":         {old: "prod-1//orders", next: "prod-2//orders"},
		"a discovered staging cluster":       {old: "orders.prod//orders", next: "orders.staging//orders"},
		"a cluster for each release":         {old: "orders-41.prod//orders-41", next: "orders-42.prod//orders-42", follows: true},
		"a cluster for each tenant":          {old: "t-1.prod//etl", next: "t-3.prod//etl", beside: "t-2.prod//etl"},
		"blue to green": {
			old: "a-blue.prod//a-blue", next: "a-green.prod//a-green", beside: "a-green.staging//a-green",
			operators: other, delay: -time.Hour, follows: true,
		},
		"green to blue, with a job name": {old: "a-green.prod//orders", next: "a-blue.prod//orders", delay: -time.Minute, follows: true},
		"another application's green":    {old: "a-blue.prod//a-blue", next: "b-green.prod//b-green"},
	} {
		inWorld(t, name, func(t *testing.T, w *world) {
			old := w.start(c.old)
			if c.beside != "" {
				w.start(c.beside)
			}
			w.settle()
			var next *fakeJob
			if c.delay < 0 {
				next = w.start(c.next, c.operators...)
				w.look(-c.delay)
				assert.False(t, w.Same(old.Job, next.Job), "while both run")
			}
			old.State = map[bool]string{false: "CANCELED", true: "FAILED"}[c.failed]
			if c.delay >= 0 {
				w.look(0)
				time.Sleep(c.delay)
				next = w.start(c.next, c.operators...)
			}
			w.look(5 * time.Minute)
			assert.Equal(t, c.follows, w.follows(old, next))
			assert.Equal(t, !c.follows, w.lost(old))
		})
	}
}

func TestSeveralJobsChangeAtOnce(t *testing.T) {
	inWorld(t, "every shard gets a new date", func(t *testing.T, w *world) {
		var old, next []*fakeJob
		for n := range 12 {
			old = append(old, w.start(fmt.Sprintf("shard-%d-20261225", n)))
		}
		w.settle()
		for n := range old {
			old[n].State, next = "", append(next, w.start(fmt.Sprintf("shard-%d-20261226", n)))
		}
		w.look(time.Minute)
		for n := range old {
			assert.True(t, w.follows(old[n], next[n]), n)
		}
	})
	inWorld(t, "twins are told apart by their graphs", func(t *testing.T, w *world) {
		a, b := w.start(unnamedJob, "Source: a", "Map"), w.start(unnamedJob, "Source: b", "Map")
		w.settle()
		a.State, b.State = "", ""
		nextB, nextA := w.start(unnamedJob, b.operators...), w.start(unnamedJob, a.operators...)
		w.look(time.Minute)
		assert.True(t, w.follows(a, nextA))
		assert.True(t, w.follows(b, nextB))
	})
	inWorld(t, "two candidates", func(t *testing.T, w *world) {
		old := w.start("orders-1")
		w.settle()
		old.State = "CANCELED"
		a, b := w.start("orders-2"), w.start("orders-3")
		w.look(time.Minute)
		assert.False(t, w.follows(old, a) || w.follows(old, b))
		assert.False(t, w.lost(old))
	})
	inWorld(t, "two twins stop and one starts", func(t *testing.T, w *world) {
		a, b := w.start("orders"), w.start("orders")
		w.settle()
		a.State, b.State = "", ""
		w.start("orders")
		w.look(time.Minute)
		assert.True(t, w.lost(a) && w.lost(b))
	})
	inWorld(t, "a neighbour is redeployed as a job stops", func(t *testing.T, w *world) {
		old, neighbour := w.start("sync-mysql-5.7"), w.start("sync-mysql-8.0")
		w.settle()
		old.State, neighbour.State = "CANCELED", "CANCELED"
		next := w.start("sync-mysql-8.0")
		w.look(time.Minute)
		assert.True(t, w.follows(neighbour, next))
		assert.True(t, w.lost(old))
	})
	inWorld(t, "jobs that were deployed together", func(t *testing.T, w *world) {
		a := w.start("shard-1")
		w.start("shard-2")
		w.look(time.Hour)
		a.State = "CANCELED"
		w.look(time.Minute)
		assert.True(t, w.lost(a))
	})
}

func TestUnusualDeploys(t *testing.T) {
	inWorld(t, "the new run has no graph yet", func(t *testing.T, w *world) {
		old := w.start("orders-1")
		w.settle()
		old.State = "CANCELED"
		next := w.start("orders-2", []string{}...)
		w.look(time.Minute)
		assert.False(t, w.follows(old, next))
		next.operators = usual
		w.look(time.Minute)
		assert.True(t, w.follows(old, next))
	})
	inWorld(t, "a switch is called off", func(t *testing.T, w *world) {
		blue := w.start("a-blue//a-blue")
		w.settle()
		green := w.start("a-green//a-green")
		w.look(5 * time.Minute)
		green.State = ""
		w.look(5 * time.Minute)
		assert.False(t, w.lost(green))
		blue.State = ""
		w.look(5 * time.Minute)
		assert.True(t, w.lost(blue))
	})
	inWorld(t, "a failover keeps the id", func(t *testing.T, w *world) {
		a, b := w.start("orders"), w.start("orders")
		w.settle()
		wasA, wasB := *a, *b
		a.Started, b.Started = time.Now(), time.Now()
		w.look(time.Minute)
		assert.True(t, w.follows(&wasA, a) && w.follows(&wasB, b))
	})
	inWorld(t, "the new colour has a failover during the switch", func(t *testing.T, w *world) {
		blue := w.start("a-blue//a-blue")
		w.settle()
		green := w.start("a-green//a-green")
		w.look(5 * time.Minute)
		green.Started = time.Now()
		w.look(5 * time.Minute)
		blue.State = ""
		w.look(5 * time.Minute)
		assert.True(t, w.follows(blue, green))
	})
	inWorld(t, "a cluster is renamed", func(t *testing.T, w *world) {
		job := w.start("staging//orders")
		w.settle()
		was := *job
		job.Cluster = "testing"
		w.look(time.Minute)
		assert.True(t, w.follows(&was, job))
	})
	inWorld(t, "a job that was missing is back", func(t *testing.T, w *world) {
		old := w.start("orders-1")
		w.settle()
		old.State = ""
		next := w.start("orders-2")
		w.look(time.Minute)
		old.State = "RUNNING"
		w.look(time.Minute)
		assert.False(t, w.Same(old.Job, next.Job))
	})
	inWorld(t, "old runs leave the store", func(t *testing.T, w *world) {
		job := w.start("app//orders")
		w.settle()
		job.State = ""
		w.look(time.Minute)
		w.look(baseline.Retention + time.Hour)
		_, known := w.Follow(job.Job)
		assert.False(t, known)
		keys, err := clusters.Keys(w.db, "")
		require.NoError(t, err)
		assert.Equal(t, configured, keys)
	})
}

func TestAWholeLargeClusterIsRedeployed(t *testing.T) {
	for name, format := range map[string]string{"same names": "job-%[1]d", "new dates": "job-%d-%d", "one name": "job"} {
		inWorld(t, name, func(t *testing.T, w *world) {
			deploy := func(date int) (jobs []*fakeJob) {
				for n := range 100 {
					jobs = append(jobs, w.start(fmt.Sprintf(format+"%.0[3]s", n, date, ""), fmt.Sprint("Source: ", n), "Map", "Sink"))
				}
				return jobs
			}
			old := deploy(20261225)
			w.settle()
			for _, job := range old {
				job.State = ""
			}
			next := deploy(20261226)
			w.look(time.Minute)
			for n := range old {
				require.True(t, w.follows(old[n], next[n]), n)
			}
		})
	}
}
