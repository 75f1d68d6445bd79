package doctor

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/flink-bp/flink-bp/bot/internal/config"
	"github.com/flink-bp/flink-bp/bot/internal/slacktest"
	"github.com/flink-bp/flink-bp/diagnose/flink/flinktest"
	"github.com/flink-bp/flink-bp/store"
)

// setup is an installation with nothing wrong, until a test breaks it.
type setup struct {
	Options
	slack   *slacktest.Server
	config  string
	dataDir string
	// answers replace those of the recorded cluster, by path.
	answers map[string]string
}

func examine(t *testing.T, change func(*setup)) (string, bool) {
	t.Helper()
	s := &setup{
		slack: slacktest.New(t), config: "channel: " + slacktest.Channel,
		dataDir: filepath.Join(t.TempDir(), "data"), answers: map[string]string{},
	}
	s.Slack = Slack{BotToken: slacktest.BotToken, AppToken: slacktest.AppToken, APIURL: s.slack.APIURL()}
	recording, err := flinktest.Load("2.2.0/healthy")
	require.NoError(t, err)
	replay := flinktest.Replay(recording)
	flink := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if answer, ok := s.answers[r.URL.Path]; ok {
			fmt.Fprint(w, answer)
			return
		}
		replay.ServeHTTP(w, r)
	}))
	defer flink.Close()
	change(s)
	path := filepath.Join(t.TempDir(), "c.yaml")
	s.LoadStore = func(*config.Config, *store.DB) error { return nil }
	s.LoadConfig = func() (*config.Config, error) { return config.Load(path, flink.URL) }
	require.NoError(t, os.WriteFile(path, fmt.Appendf(nil, "%s\nlisten: 127.0.0.1:0\ndata_dir: '%s'", s.config, s.dataDir), 0o600))
	var out strings.Builder
	ok := Run(t.Context(), s.Options, &out)
	assert.NotContains(t, out.String(), "xoxb-stand-in")
	return out.String(), ok
}

func TestSoundInstallationPassesAndIsLeftAsItWas(t *testing.T) {
	var seen *setup
	out, ok := examine(t, func(s *setup) { seen = s })
	assert.True(t, ok, out)
	for _, want := range []string{
		"Slack bot token: @flink-bp", "Slack scopes", "Slack channel C0OPS",
		"cluster default: Flink 2.2.0", "cluster default: flame graphs are on", "store:",
	} {
		assert.Contains(t, out, "ok    "+want)
	}
	assert.NoDirExists(t, seen.dataDir)
	assert.Empty(t, seen.slack.Messages())
}

func TestEachProblemComesWithItsFix(t *testing.T) {
	for name, tc := range map[string]struct {
		change func(*setup)
		want   string
	}{
		"typo":     {func(s *setup) { s.config = "chanel: C1" }, `FAIL  configuration: .*c.yaml:1: .*did you mean "channel"`},
		"no token": {func(s *setup) { s.Slack.BotToken = "" }, `FAIL  Slack bot token: not set\s+Fix: set SLACK_BOT_TOKEN`},
		"revoked token": {
			func(s *setup) { s.Slack.BotToken = "xoxb-old" },
			`FAIL  Slack bot token: Slack says invalid_auth\s+Fix: set SLACK_BOT_TOKEN`,
		},
		"swapped token": {
			func(s *setup) { s.Slack.AppToken = slacktest.BotToken },
			`FAIL  Slack commands: Slack says not_allowed_token_type\s+Fix: set SLACK_APP_TOKEN`,
		},
		"no transport": {func(s *setup) { s.Slack.AppToken = "" }, `FAIL  Slack commands: cannot arrive\s+Fix: .*SLACK_SIGNING_SECRET`},
		"wrong API":    {func(s *setup) { s.Slack.APIURL += "v9/" }, `FAIL  Slack bot token: .*\s+Fix: .*SLACK_API_URL`},
		"scope": {
			func(s *setup) { s.slack.Grant("commands", "chat:write") },
			`FAIL  Slack scopes: missing .*files:write\s+Fix: .*reinstall`,
		},
		"not a member": {
			func(s *setup) { s.config += "\nroutes: {jobs: a, channel: C0ABSENT}" },
			`FAIL  Slack channel C0ABSENT: .*\s+Fix: type /invite @flink-bp`,
		},
		"private channel": {func(s *setup) { s.config = "channel: G0PRIVATE" }, `FAIL  Slack channel G0PRIVATE: .*\s+Fix: check the id`},
		"archived":        {func(s *setup) { s.slack.Archive(slacktest.Channel) }, `FAIL  Slack channel C0OPS: .*\s+Fix: unarchive`},
		"no channel":      {func(s *setup) { s.config = "" }, `warn  Slack channel: there is no default one`},
		"login page": {
			func(s *setup) { s.answers["/jobs/overview"] = "<html>" },
			`FAIL  cluster default: .*login page. Set the cluster's auth`,
		},
		"old Flink": {
			func(s *setup) { s.answers["/overview"] = `{"flink-version":"1.9.3"}` },
			`warn  cluster default: Flink 1.9.3.*\s+Fix: upgrade`,
		},
		"no flame graphs": {
			func(s *setup) { s.answers["/jobmanager/config"] = "[]" },
			`warn  .*flame graphs are off.*\s+Fix: set rest.flamegraph.enabled`,
		},
		"no metrics": {
			func(s *setup) {
				s.answers["/jobmanager/config"] = `[{"key":"metrics.fetcher.update-interval","value":"0"}]`
			},
			`FAIL  .*has no metrics.*\s+Fix: remove metrics.fetcher`,
		},
		"discovery": {func(s *setup) { s.config += "\ndiscovery: {files: none.yaml}" }, `FAIL  clusters: discovery in file .*none.yaml`},
		"font":      {func(s *setup) { s.config += "\nfont: none.ttf" }, `FAIL  font: .*\s+Fix: install`},
		"offline":   {func(s *setup) { s.Offline, s.Slack.BotToken = true, "" }, `^ok    configuration: valid\s+1 passed`},
		"damaged store": {func(s *setup) {
			require.NoError(t, os.Mkdir(s.dataDir, 0o700))
			require.NoError(t, os.WriteFile(filepath.Join(s.dataDir, "flink-bp.db"), []byte(strings.Repeat("junk", 9000)), 0o600))
		}, `FAIL  store: .*damaged.*restore a backup`},
		"running bot": {func(s *setup) {
			db, err := store.Open(filepath.Join(s.dataDir, "flink-bp.db"))
			require.NoError(t, err)
			t.Cleanup(func() { db.Close() })
		}, `ok    store: .* is in use by a running bot`},
	} {
		t.Run(name, func(t *testing.T) {
			out, ok := examine(t, tc.change)
			assert.Regexp(t, tc.want, out)
			assert.Equal(t, !strings.HasPrefix(tc.want, "FAIL"), ok, out)
		})
	}
}
