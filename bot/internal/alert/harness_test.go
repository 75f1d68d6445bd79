package alert

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"maps"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/stretchr/testify/require"

	"github.com/flink-bp/flink-bp/bot/internal/chat"
	"github.com/flink-bp/flink-bp/bot/internal/config"
	"github.com/flink-bp/flink-bp/bot/internal/fleet"
	"github.com/flink-bp/flink-bp/bot/internal/incident"
	"github.com/flink-bp/flink-bp/bot/internal/lineage"
	"github.com/flink-bp/flink-bp/bot/internal/slacktest"
	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/store"
)

const token = "test-token"

// synthetic has the answers of two made-up clusters, by host and path.
var synthetic = map[string]string{
	"prod/jobs/overview": `{"jobs":[
		{"jid":"a1","name":"orders-etl v2.1","state":"RUNNING","start-time":20},
		{"jid":"a0","name":"orders-etl v2.1","state":"CANCELED","start-time":10},
		{"jid":"b1","name":"订单 stats","state":"RUNNING"},
		{"jid":"c1","name":"click.count","state":"RUNNING"},
		{"jid":"c2","name":"click-count","state":"RUNNING"},
		{"jid":"d1","name":"billing","state":"RUNNING"},
		{"jid":"e1","name":"crashed","state":"FAILED"},
		{"jid":"00","name":"first-app","state":"RUNNING"}]}`,
	"test/jobs/overview": `{"jobs":[
		{"jid":"d2","name":"billing","state":"RUNNING"},
		{"jid":"00","name":"second-app","state":"RUNNING"}]}`,
	"prod/taskmanagers":                      `{"taskmanagers":[{"id":"10.0.0.7:6122-ab12cd"},{"id":"spare"}]}`,
	"test/taskmanagers":                      `{"taskmanagers":[]}`,
	"prod/taskmanagers/10.0.0.7:6122-ab12cd": `{"allocatedSlots":[{"jobId":"a1"},{"jobId":"a1"},{"jobId":"d1"}]}`,
	"prod/taskmanagers/spare":                `{"id":"spare","allocatedSlots":[]}`,
}

// rig is a Receiver on a fake clock. It stands in for Flink and the incidents.
type rig struct {
	*Receiver
	t     *testing.T
	cfg   *config.Config
	slack *slacktest.Server

	mu sync.Mutex
	// trouble is "refuses" or "hangs", by cluster.
	trouble map[string]string
	// answers starts as synthetic.
	answers map[string]string
	got     []string
	refuse  error
}

func onRig(t *testing.T, yaml string, test func(*testing.T, *rig)) {
	synctest.Test(t, func(t *testing.T) {
		const twoClusters = "clusters: [{name: prod, url: 'http://prod.invalid'}, {name: test, url: 'http://test.invalid'}]\n"
		cfg, err := config.Parse("test.yaml", []byte("channel: C0OPS\n"+twoClusters+yaml))
		require.NoError(t, err)
		cfg.Alerts.Token = config.NewSecret(token)
		s := &rig{t: t, cfg: cfg, slack: slacktest.NewInMemory(t), trouble: map[string]string{}, answers: maps.Clone(synthetic)}
		log, metrics := slog.New(slog.DiscardHandler), prometheus.NewRegistry()
		db, err := store.Open(filepath.Join(t.TempDir(), "test.db"))
		require.NoError(t, err)
		t.Cleanup(func() {
			time.Sleep(time.Minute) // for requests that still hang
			db.Close()
		})
		clusters, err := fleet.New(cfg, fleet.Options{Log: log, Transport: s})
		require.NoError(t, err)
		runs, err := lineage.New(db, clusters, log)
		require.NoError(t, err)
		s.Receiver = New(Options{
			Config: func() *config.Config { return cfg }, DB: db, Fleet: clusters, Lineage: runs, Incidents: s,
			Log: log, Metrics: metrics, Retry: 15 * time.Second,
			Chat: chat.New(chat.Options{
				Token: slacktest.BotToken, APIURL: s.slack.APIURL(), Transport: s.slack, Log: log, Metrics: metrics,
			}),
		})
		test(t, s)
	})
}

// run starts what works the queue off.
func (s *rig) run() {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { s.Dispatch(ctx) })
	running.Go(func() { s.RetryHeld(ctx) })
	running.Go(func() { s.ReportUnmatched(ctx, ctx) })
	s.t.Cleanup(func() { cancel(); running.Wait() })
}

func (s *rig) change(f func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	f()
}

func (s *rig) RoundTrip(req *http.Request) (*http.Response, error) {
	cluster := strings.TrimSuffix(req.URL.Host, ".invalid")
	var trouble string
	s.change(func() { trouble = s.trouble[cluster] })
	if strings.HasSuffix(req.URL.Path, "/hanging") {
		trouble = "hangs"
	}
	switch trouble {
	case "refuses":
		return nil, syscall.ECONNREFUSED
	case "hangs":
		<-req.Context().Done()
		return nil, req.Context().Err()
	}
	w := httptest.NewRecorder()
	w.Header().Set("Content-Type", "application/json")
	s.change(func() { fmt.Fprint(w, s.answers[cluster+req.URL.Path]) })
	resp := w.Result()
	resp.Request = req
	return resp, nil
}

func (s *rig) Alerted(matches []incident.Match) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.refuse != nil {
		return s.refuse
	}
	for _, m := range matches {
		if m.Resolved {
			s.got = append(s.got, "resolved")
		}
		for _, job := range m.Jobs {
			s.got = append(s.got, job.Cluster+"/"+job.ID)
		}
	}
	return nil
}

func (s *rig) Channels(job diagnose.Job) (homes, watching []string) {
	if channel := s.cfg.RouteFor(job).Channel; channel != "" {
		homes = append(homes, channel)
	}
	return homes, nil
}

func (s *rig) Repeated(incident.Alert) bool { return false }

// after lets time pass and returns what has been passed on to incidents.
func (s *rig) after(d time.Duration) (got []string) {
	time.Sleep(d)
	synctest.Wait()
	s.change(func() { got = slices.Clone(s.got) })
	return got
}

func (s *rig) queuedKeys() []string {
	keys, err := queue.Keys(s.DB, "")
	require.NoError(s.t, err)
	return keys
}

// body is a webhook with one alert for each set of labels, given as "name=value,name=value".
func body(status string, alerts ...string) string {
	var list []wireAlert
	for _, pairs := range alerts {
		a := wireAlert{Status: status, Labels: map[string]string{"alertname": "Slow"}}
		for pair := range strings.SplitSeq(pairs, ",") {
			name, value, _ := strings.Cut(pair, "=")
			a.Labels[name] = value
		}
		list = append(list, a)
	}
	data, _ := json.Marshal(map[string]any{"alerts": list})
	return string(data)
}

func numbered(n int, format string) (labels []string) {
	for i := range n {
		labels = append(labels, fmt.Sprintf(format, i))
	}
	return labels
}

// request takes headers as names and values in turn.
func request(body string, headers ...string) *http.Request {
	r := httptest.NewRequest(http.MethodPost, "/alerts", strings.NewReader(body))
	for pair := range slices.Chunk(headers, 2) {
		r.Header.Set(pair[0], pair[1])
	}
	return r
}

func (s *rig) answer(r *http.Request) *httptest.ResponseRecorder {
	w := httptest.NewRecorder()
	s.ServeHTTP(w, r)
	return w
}

func (s *rig) post(body string) *httptest.ResponseRecorder {
	return s.answer(request(body, "Authorization", "Bearer "+token))
}

func (s *rig) fire(alerts ...string) {
	s.t.Helper()
	require.Equal(s.t, http.StatusAccepted, s.post(body("firing", alerts...)).Code)
}
