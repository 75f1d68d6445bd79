package bot

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/flink-bp/flink-bp/bot/internal/slacktest"
	"github.com/flink-bp/flink-bp/diagnose/flink/flinktest"
)

const (
	ops       = slacktest.Channel
	storeFile = "flink-bp.db"
)

// rig is a bot between the Slack stand-in and a replayed Flink cluster named "prod".
type rig struct {
	t     testing.TB
	slack *slacktest.Server
	flink *flinktest.Cluster
	// options may be changed before start.
	options Options
	reload  chan os.Signal
	log     lockedBuffer
	// intercept, if set, sees each request to Flink first; nil from it means the replay's answer.
	intercept atomic.Pointer[func(*http.Request) (*http.Response, error)]

	// These are set by start.
	app  *app
	url  string
	stop func()
}

// newRig prepares a bot that takes requests over HTTP and does not pace its posts.
func newRig(t testing.TB, jobs ...*flinktest.Recording) *rig {
	r := &rig{t: t, slack: slacktest.New(t), flink: flinktest.Replay(jobs...), reload: make(chan os.Signal)}
	r.options = Options{
		ConfigPath: filepath.Join(t.TempDir(), "flink-bp.yaml"), Reload: r.reload,
		BotToken: slacktest.BotToken, SigningSecret: slacktest.SigningSecret, SlackURL: r.slack.APIURL(),
		Log:    slog.New(slog.NewTextHandler(&r.log, nil)),
		tuning: tuning{unpaced: true, flink: r, upkeep: 50 * time.Millisecond, drain: 5 * time.Minute},
	}
	r.configure("")
	t.Cleanup(func() {
		if t.Failed() || os.Getenv("TRANSCRIPT") != "" {
			t.Logf("Slack:\n%s\nLog:\n%s", r.slack.Transcript(), r.log.String())
		}
	})
	return r
}

// configure writes the configuration file. Unless yaml says otherwise there is
// one cluster, and there are no sweeps and no digests.
func (r *rig) configure(yaml string) *rig {
	for key, value := range map[string]string{
		"listen":   "127.0.0.1:0",
		"data_dir": fmt.Sprintf("%q", filepath.Dir(r.options.ConfigPath)),
		"clusters": "[{name: prod, url: 'http://flink.invalid:8081'}]",
		"sweep":    "{schedule: 'off'}",
		"digest":   "{schedule: 'off'}",
	} {
		if !strings.Contains("\n"+yaml, "\n"+key+":") {
			yaml += fmt.Sprintf("\n%s: %s", key, value)
		}
	}
	require.NoError(r.t, os.WriteFile(r.options.ConfigPath, []byte(yaml), 0o600))
	return r
}

func (r *rig) overSocket() *rig {
	r.options.AppToken = slacktest.AppToken
	return r
}

// start runs the bot until stop or the end of the test. After stop it may be
// called again, and the bot finds the same store.
func (r *rig) start() *rig {
	r.t.Helper()
	ctx, cancel := context.WithCancel(context.Background())
	options, listening, done := r.options, make(chan struct{}), make(chan error, 1)
	options.tuning.started = func(b *app, addr net.Addr) {
		r.app, r.url = b, "http://"+addr.String()
		close(listening)
	}
	go func() { done <- Serve(ctx, options) }()
	r.stop = sync.OnceFunc(func() {
		cancel()
		require.NoError(r.t, <-done)
	})
	select {
	case <-listening:
		r.t.Cleanup(r.stop)
	case err := <-done:
		r.t.Fatalf("the bot did not start: %v", err)
	}
	if options.AppToken == "" {
		r.slack.UseHTTP(r.url)
	}
	return r
}

// RoundTrip is the network between the bot and Flink.
func (r *rig) RoundTrip(req *http.Request) (*http.Response, error) {
	if intercept := r.intercept.Load(); intercept != nil {
		if resp, err := (*intercept)(req); resp != nil || err != nil {
			return resp, err
		}
	}
	return r.flink.RoundTrip(req)
}

func (r *rig) onFlink(intercept func(*http.Request) (*http.Response, error)) {
	r.intercept.Store(&intercept)
}

// holdSampling keeps collections between their first look and their verdict
// until release is called.
func (r *rig) holdSampling() (release func()) {
	released := make(chan struct{})
	r.onFlink(func(req *http.Request) (*http.Response, error) {
		if isSampling(req) {
			select {
			case <-released:
			case <-req.Context().Done():
			}
		}
		return nil, req.Context().Err()
	})
	return sync.OnceFunc(func() { close(released) })
}

func isSampling(req *http.Request) bool {
	return strings.HasSuffix(req.URL.Path, "/flamegraph") || strings.HasSuffix(req.URL.Path, "/thread-dump")
}

// working is on every root that still awaits its verdict.
const working = ":hourglass_flowing_sand:"

// get returns the status and body of one of the bot's routes.
func (r *rig) get(path string) (int, string) {
	r.t.Helper()
	resp, err := http.Get(r.url + path)
	require.NoError(r.t, err)
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	require.NoError(r.t, err)
	return resp.StatusCode, string(body)
}

// eventually polls for what Slack does not show, such as a probe or a log line.
func (r *rig) eventually(what string, done func() bool) {
	r.t.Helper()
	for deadline := time.Now().Add(90 * time.Second); !done(); time.Sleep(5 * time.Millisecond) {
		require.True(r.t, time.Now().Before(deadline), "gave up waiting for %s", what)
	}
}

// do performs one command, click or mention, waits until the bot has finished
// with it, and returns the messages that the bot added.
func (r *rig) do(act func() slacktest.Delivery) []slacktest.Message {
	r.t.Helper()
	finished := func() int { return strings.Count(r.log.String(), " msg=command ") }
	calls, newest := finished(), ""
	if all := r.slack.Messages(); len(all) > 0 {
		newest = all[len(all)-1].TS
	}
	act()
	r.eventually("the command to finish", func() bool { return finished() > calls })
	var added []slacktest.Message
	for _, m := range r.slack.Messages() {
		if m.TS > newest && len(m.Versions) > 0 {
			added = append(added, m)
		}
	}
	require.NotEmpty(r.t, added, "the bot said nothing")
	return added
}

func (r *rig) command(channel, text string) []slacktest.Message {
	r.t.Helper()
	return r.do(func() slacktest.Delivery { return r.slack.Command(channel, text) })
}

func (r *rig) click(m slacktest.Message, label string) []slacktest.Message {
	r.t.Helper()
	return r.do(func() slacktest.Delivery { return r.slack.Click(m, label) })
}

func (r *rig) choose(m slacktest.Message, menu, option string) []slacktest.Message {
	r.t.Helper()
	return r.do(func() slacktest.Delivery { return r.slack.Choose(m, menu, option) })
}

func (r *rig) mention(root slacktest.Message, text string) []slacktest.Message {
	r.t.Helper()
	return r.do(func() slacktest.Delivery { return r.slack.Mention(root, text) })
}

// recorded returns a scenario's recording from real Flink, with the job renamed.
// Its id is made from the name and the run, so that it can stand for any job or
// for a later deployment of one.
func recorded(t testing.TB, scenario, name string, run int) *flinktest.Recording {
	t.Helper()
	original, err := flinktest.Load("2.2.0/" + scenario)
	require.NoError(t, err)
	id := jobID(name, run)
	oldName, _ := json.Marshal(original.JobName)
	newName, _ := json.Marshal(name)
	edit := strings.NewReplacer(original.JobID, id, `"name":`+string(oldName), `"name":`+string(newName))
	renamed := &flinktest.Recording{JobID: id, JobName: name, Answers: map[string][]flinktest.Answer{}}
	for path, answers := range original.Answers {
		path = edit.Replace(path)
		for _, a := range answers {
			if strings.HasPrefix(path, "/jobs") {
				a.Body = []byte(edit.Replace(string(a.Body)))
			}
			renamed.Answers[path] = append(renamed.Answers[path], a)
		}
	}
	return renamed
}

func jobID(name string, run int) string {
	return fmt.Sprintf("%.16x", sha256.Sum256(fmt.Append(nil, name, run)))
}

// shown returns messages as one text, as a reader would see them.
func shown(messages []slacktest.Message) string {
	var b strings.Builder
	for _, m := range messages {
		fmt.Fprintln(&b, m)
	}
	return b.String()
}

type lockedBuffer struct {
	mu     sync.Mutex
	buffer bytes.Buffer
}

func (b *lockedBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.Write(p)
}

func (b *lockedBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.String()
}
