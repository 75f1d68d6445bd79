//go:build unix

package bot

import (
	"bufio"
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/flink-bp/flink-bp/bot/internal/slacktest"
)

// childConfig makes the test binary run the bot, so that a test can kill it.
const childConfig = "FLINK_BP_TEST_CONFIG"

func TestMain(m *testing.M) {
	if path := os.Getenv(childConfig); path != "" {
		if err := serveAsChild(path); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
		return
	}
	m.Run()
}

// serveAsChild prints the bot's address, then takes "full" and "free" on standard
// input for the state of the disk. It ends with its parent.
func serveAsChild(path string) error {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	defer stop()
	var free syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_FSIZE, &free); err != nil {
		return err
	}
	go func() {
		defer stop()
		for input := bufio.NewScanner(os.Stdin); input.Scan(); {
			limit := free
			if input.Text() == "full" {
				limit.Cur = 0
			}
			fmt.Println(syscall.Setrlimit(syscall.RLIMIT_FSIZE, &limit) == nil)
		}
	}()
	return Serve(ctx, Options{
		ConfigPath: path, SlackURL: os.Getenv("SLACK_API_URL"), BotToken: slacktest.BotToken, SigningSecret: slacktest.SigningSecret,
		AppToken: os.Getenv("SLACK_APP_TOKEN"), Log: slog.New(slog.NewTextHandler(os.Stderr, nil)),
		tuning: tuning{unpaced: true, upkeep: 50 * time.Millisecond, started: func(_ *app, addr net.Addr) {
			fmt.Println("http://" + addr.String())
		}},
	})
}

// child is the rig's bot as a process of its own.
type child struct {
	*exec.Cmd
	setDisk func(state string)
}

// configureForChild is configure for a bot that needs Flink on a real port.
// Each request to it is announced to before.
func (r *rig) configureForChild(yaml string, before func()) *rig {
	flink := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		before()
		r.flink.ServeHTTP(w, req)
	}))
	r.t.Cleanup(flink.Close)
	return r.configure(fmt.Sprintf("%s\nclusters: [{name: prod, url: %q}]", yaml, flink.URL))
}

func (r *rig) startChild() child {
	r.t.Helper()
	binary, err := os.Executable()
	require.NoError(r.t, err)
	cmd := exec.Command(binary)
	cmd.Env = append(os.Environ(), childConfig+"="+r.options.ConfigPath, "SLACK_API_URL="+r.slack.APIURL(),
		"SLACK_APP_TOKEN="+r.options.AppToken)
	r.slack.DropSockets() // Those of an earlier child may not have been seen to close yet.
	cmd.Stderr = &r.log
	input, err := cmd.StdinPipe()
	require.NoError(r.t, err)
	stdout, err := cmd.StdoutPipe()
	require.NoError(r.t, err)
	require.NoError(r.t, cmd.Start())
	r.t.Cleanup(func() {
		// It has usually ended already.
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
	output := bufio.NewScanner(stdout)
	require.True(r.t, output.Scan(), "the bot did not start")
	r.url = output.Text()
	if r.options.AppToken == "" {
		r.slack.UseHTTP(r.url)
	}
	return child{cmd, func(state string) {
		fmt.Fprintln(input, state)
		require.True(r.t, output.Scan() && output.Text() == "true")
	}}
}

func (c child) terminate(t testing.TB) {
	require.NoError(t, c.Process.Signal(syscall.SIGTERM))
	require.NoError(t, c.Wait())
}

// A limit on file size makes every write fail, as a full disk does at worst.
func TestAFullDiskIsSurvivedAndReported(t *testing.T) {
	t.Parallel()
	r := stationRig(t).configureForChild("channel: C0HOME", func() {})
	bot := r.startChild()
	// The disk fills up in mid-investigation, when its record is already stored.
	posted, full := make(chan struct{}), make(chan struct{})
	r.slack.Observe(func(method string, done bool) {
		if method == "files.completeUploadExternal" && !done && r.slack.Calls(method) == 0 {
			close(posted)
			<-full
		}
	})
	r.slack.Command(ops, "station-calls")
	<-posted
	bot.setDisk("full")
	close(full)
	assert.Equal(t, "C0HOME", r.slack.WaitText("I cannot write to my database").Channel)

	assert.Contains(t, shown(r.command(ops, "orders")), ":large_green_circle:")
	assert.Contains(t, shown(r.command(ops, "mute orders")), "could not save that")
	status, body := r.get("/readyz")
	assert.Equal(t, http.StatusOK, status)
	assert.True(t, strings.HasPrefix(body, "degraded\n"), body)
	_, metrics := r.get("/metrics")
	assert.Contains(t, metrics, "flink_bp_store_writable 0")

	bot.setDisk("free")
	assert.Contains(t, shown(r.command(ops, "mute orders")), "is muted until")
	_, body = r.get("/readyz")
	assert.Contains(t, body, "store: ok")
	bot.terminate(t)
	assert.Equal(t, 1, r.slack.Calls("files.completeUploadExternal"), "finished work is not taken up again")
	assert.Equal(t, 1, r.count("I cannot write to my database"))
}
