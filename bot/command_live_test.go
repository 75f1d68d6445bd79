//go:build live && unix

package bot

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/flink-bp/flink-bp/bot/internal/slacktest"
	"github.com/flink-bp/flink-bp/deploy/lab/labtest"
)

// serveLive runs the real binary, in Socket Mode and with its real pacing.
func serveLive(t testing.TB, scenarios ...string) (*rig, *labtest.Lab, *exec.Cmd) {
	binary := filepath.Join(t.TempDir(), "flink-bp")
	out, err := exec.Command("go", "build", "-o", binary, "../cmd/flink-bp").CombinedOutput()
	require.NoError(t, err, "%s", out)
	lab := labtest.Start(t, scenarios...)
	r := newRig(t).configure(fmt.Sprintf("clusters: [{name: lab, url: %q}]", lab.URL))
	cmd := exec.Command(binary, "serve", "--config", r.options.ConfigPath)
	cmd.Env = append(os.Environ(),
		"SLACK_BOT_TOKEN="+slacktest.BotToken, "SLACK_APP_TOKEN="+slacktest.AppToken, "SLACK_API_URL="+r.slack.APIURL())
	cmd.Stderr = &r.log
	require.NoError(t, cmd.Start())
	t.Cleanup(func() {
		// It may have ended already.
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
	r.slack.WaitSocket()
	return r, lab, cmd
}

func TestLiveSlashCommandToFlameGraph(t *testing.T) {
	r, lab, bot := serveLive(t, "station", "healthy")
	r.slack.Command("C0HEALTHY", "healthy")
	r.slack.Command(ops, "station")
	pictures := r.slack.WaitFor("the pictures", func(m slacktest.Message) bool { return m.Channel == ops && len(m.Files) > 0 })
	root := r.slack.Roots(ops)[0]
	for _, want := range []string{"hot key", "Map, subtask 1 of 8", "StationJob$Describe.map", "Thread.sleep", "rebalance()"} {
		assert.Contains(t, root.Text, want)
	}
	assert.Equal(t, root.TS, pictures.Thread)
	assert.Equal(t, "flame-graph.png", pictures.Files[0].Name)
	r.eventually("both commands", func() bool { return strings.Count(r.log.String(), " msg=command ") == 2 })
	assert.Contains(t, r.slack.Roots("C0HEALTHY")[0].Text, ":large_green_circle:")

	// Flink's flame graph misses a legacy source.
	source := r.choose(root, "Flame graph", "Source")
	assert.Len(t, fileNames(source), 1)
	assert.Contains(t, shown(source), "thread dumps")

	lab.Cancel("healthy")
	lab.Cancel("station")
	lab.Submit("station-fixed", "name=station")
	const warmUp = 12 * time.Second
	time.Sleep(warmUp)
	assert.Contains(t, shown(r.command(ops, "healthy")), "cancelled")
	r.slack.Click(root, "Re-check")
	r.slack.WaitText(working)
	require.NoError(t, bot.Process.Signal(syscall.SIGTERM))
	require.NoError(t, bot.Wait())
	recheck := r.slack.WaitText("has been redeployed")
	assert.Regexp(t, `skew/hot-key is (gone|no longer found)|keeps up again`, recheck.Text)
	assert.Zero(t, r.count(working))

	saveThread(t, r, "threads")
}

// BenchmarkLiveCommand times commands from cold against Flink's own floor, with 100 ms added
// to every request to Slack: for a job of two vertices, and for one of 61 beside it. It reports the
// worst of its rounds, and leaves the threads and their pictures among its artifacts.
func BenchmarkLiveCommand(b *testing.B) {
	b.Run("flame-graph", func(b *testing.B) { benchmarkCommands(b) })
	b.Run("thread-dumps", func(b *testing.B) { benchmarkCommands(b, "--no-flame-graph") })
}

func benchmarkCommands(b *testing.B, labFlags ...string) {
	r, lab, _ := serveLive(b, append(labFlags, "station", "many-steps")...)
	r.slack.Observe(func(_ string, done bool) {
		if !done {
			time.Sleep(100 * time.Millisecond)
		}
	})
	// Flink refreshes metrics at most every 10 s, and only when asked.
	const cold = 11 * time.Second
	worst := map[string]float64{}
	for b.Loop() {
		time.Sleep(cold)
		floor := twoRefreshes(b, lab.URL+"/jobs/"+lab.Jobs["station"]).Seconds()
		worst["floor-s"] = max(worst["floor-s"], floor)
		for _, job := range []struct{ name, size, cause, line string }{
			{"station", "small", "hot key", "StationJob$Describe.map"},
			{"many-steps", "large", "stock-7", "Steps$Lookup.map"},
		} {
			time.Sleep(cold)
			start := time.Now()
			ack := r.slack.Command(ops, job.name).Acked
			pictures, versions := r.slack.WaitFiles(), r.slack.Roots(ops)[0].Versions
			saveThread(b, r, job.name)
			// The title, the first look, the hot line and the report.
			require.Len(b, versions, 4)
			for _, v := range versions[2:] {
				require.Contains(b, v.Text, job.cause)
				require.Contains(b, v.Text, job.line)
			}
			require.Equal(b, "flame-graph.png", pictures.Files[0].Name)
			after := func(at time.Time) float64 { return at.Sub(start).Seconds() }
			for unit, v := range map[string]float64{
				"ack-ms": ack.Seconds() * 1000, "first-verdict-s": after(versions[1].At),
				"hot-line/floor": after(versions[2].At) / floor, "confirmed/floor": after(versions[3].At) / floor,
				"flame-graph/floor": after(pictures.Versions[0].At) / floor,
			} {
				worst[job.size+"-"+unit] = max(worst[job.size+"-"+unit], v)
			}
			r.slack.Forget()
		}
	}
	b.ReportMetric(0, "ns/op")
	for unit, v := range worst {
		b.ReportMetric(v, unit)
	}
}

// saveThread writes every version of every message, and the pictures.
func saveThread(t testing.TB, r *rig, name string) {
	var text strings.Builder
	for _, m := range r.slack.Messages() {
		for _, v := range m.Versions {
			fmt.Fprintf(&text, "--- %s\n%s\n", v.At.Format(time.StampMilli), v.Text)
		}
		for _, f := range m.Files {
			require.NoError(t, os.WriteFile(filepath.Join(t.ArtifactDir(), name+"-"+m.TS+"-"+f.Name), f.Data, 0o600))
		}
	}
	require.NoError(t, os.WriteFile(filepath.Join(t.ArtifactDir(), name+".txt"), []byte(text.String()), 0o600))
}

// twoRefreshes polls a job until its counters have been refreshed twice, which is
// the least that any rate can be measured from.
func twoRefreshes(t testing.TB, jobURL string) time.Duration {
	counters := func() string {
		resp, err := http.Get(jobURL)
		require.NoError(t, err)
		defer resp.Body.Close()
		var job struct {
			Vertices []struct{ Metrics json.RawMessage }
		}
		require.NoError(t, json.NewDecoder(resp.Body).Decode(&job))
		return fmt.Sprint(job)
	}
	start, last := time.Now(), counters()
	for ; time.Since(start) < time.Minute; time.Sleep(50 * time.Millisecond) {
		// The first refresh arrives in pieces, all within moments of the start.
		now := counters()
		if now != last && time.Since(start) > 5*time.Second {
			return time.Since(start)
		}
		last = now
	}
	t.Fatal("Flink's counters did not move")
	return 0
}
