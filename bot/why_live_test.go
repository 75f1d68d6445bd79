//go:build live && unix

package bot

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/flink-bp/flink-bp/deploy/lab/labtest"
	"github.com/flink-bp/flink-bp/diagnose"
)

const liveSweep = 15 * time.Second

// slowLookups makes Postgres slow for three minutes, between two calm spells, and returns when it was.
func slowLookups(t *testing.T, lab *labtest.Lab, job string, usualMillis int) (slow diagnose.Period) {
	// The change may fall anywhere between two sweeps.
	time.Sleep(6*liveSweep + rand.N(liveSweep))
	lab.SetQueryTime(job, 8*usualMillis)
	slow.From = time.Now()
	time.Sleep(3 * time.Minute)
	lab.SetQueryTime(job, usualMillis)
	slow.To = time.Now()
	time.Sleep(5 * liveSweep)
	t.Logf("slow from %s to %s", slow.From.UTC().Format(time.RFC3339), slow.To.UTC().Format(time.RFC3339))
	return slow
}

func assertSpan(t *testing.T, slow diagnose.Period, e *diagnose.Episode) {
	t.Logf("the start is off by %s, and the end by %s", e.Start.Sub(slow.From), e.End.Sub(slow.To))
	assert.Equal(t, diagnose.HadTrouble, e.Outcome)
	assert.WithinDuration(t, slow.From, e.Start, liveSweep)
	assert.WithinDuration(t, slow.To, e.End, liveSweep)
	assert.Contains(t, e.Vertex, "enrich")
}

// scrape has a real Prometheus read the lab's reporters, with its data in dir, and returns its URL.
func scrape(t *testing.T, lab *labtest.Lab, dir string) string {
	address := freeAddress(t)
	settings := fmt.Sprintf("scrape_configs: [{job_name: flink, scrape_interval: %s, static_configs: [{targets: ['%s']}]}]",
		liveSweep, strings.Join(lab.MetricsAddrs, "', '"))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "prometheus.yml"), []byte(settings), 0o600))
	cmd := exec.CommandContext(t.Context(), "prometheus", "--config.file=prometheus.yml", "--storage.tsdb.path=series",
		"--web.listen-address="+address, "--log.level=warn")
	cmd.Dir, cmd.Stderr, cmd.Cancel = dir, t.Output(), func() error { return cmd.Process.Signal(os.Interrupt) }
	require.NoError(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() }) // The context has stopped it.
	return "http://" + address
}

// It takes seven minutes, which is too long for CI. With -artifacts it keeps the bots' stores and Prometheus' data.
func TestWhyAfterASlowdownAndARestart(t *testing.T) {
	const usualMillis = 10
	lab := labtest.Start(t, "--connectors", "--prometheus")
	dir := t.ArtifactDir()
	metrics := scrape(t, lab, dir)
	job := lab.Submit("kafka-healthy", "name=orders", "lookup=true", "shuffle=rebalance", "partitions=2",
		"payload=16000", "cost=0", "checkpoints=10s", "rate=40", fmt.Sprint("query-time=", usualMillis))
	// One bot learns a baseline in time, and has the job muted. To the other, the job is still warming up.
	bots := map[string]*rig{}
	for name, settings := range map[string]string{"muted": "baseline: {min_samples: 4, warmup: 15s}", "defaults": ""} {
		r := newRig(t).configure(fmt.Sprintf("channel: %s\nclusters: [{name: lab, url: %q}]\nsweep: {schedule: '@every %s'}\n%s",
			ops, lab.URL, liveSweep, settings))
		r.options.tuning.flink = nil
		bots[name] = r.start()
	}
	bots["muted"].command(ops, "mute orders 1h")

	slow := slowLookups(t, lab, job, usualMillis)
	middle := slow.From.Add(90 * time.Second).UTC()

	for name, r := range bots {
		r.stop()
		path := filepath.Join(filepath.Dir(r.options.ConfigPath), storeFile)
		data, err := os.ReadFile(path)
		require.NoError(t, err)
		require.NoError(t, os.WriteFile(filepath.Join(dir, name+".db"), data, 0o600))
		archive, err := OpenArchive("", "")
		require.NoError(t, err)
		e, err := archive.FromStore(t.Context(), path, Question{Job: "orders", Period: diagnose.Period{From: middle, To: middle}})
		require.NoError(t, err)
		assertSpan(t, slow, e)
		assert.Equal(t, "enrich", e.Operator, name)
		assert.Regexp(t, `KafkaJob\$Lookup\.query:\d+`, e.Frame, name)

		answer := r.start().command("C0WHY", "why orders "+middle.Format("15:04"))
		t.Logf("%s:\n%s", name, shown(answer))
		assert.Regexp(t, `was slow for (2\.[789]|3)[.\d]* min`, answer[0].Text, name)
		assert.Regexp(t, `enrich.*KafkaJob\$Lookup\.query:\d+`, answer[0].Text, name)
		assert.Subset(t, fileNames(answer), []string{"trend.png", "flame-graph.png"}, name)
	}

	archive, err := OpenArchive("", metrics)
	require.NoError(t, err)
	e, err := archive.FromPrometheus(t.Context(), Question{Job: "orders", Period: diagnose.Period{From: middle, To: middle}})
	require.NoError(t, err)
	assertSpan(t, slow, e)
	// This bot has an empty store.
	r := newRig(t).configure(fmt.Sprintf("clusters: [{name: lab, url: %q}]\nprometheus: {url: %q}", lab.URL, metrics))
	r.options.tuning.flink = nil
	answer := r.start().command("C0WHY", "why orders "+middle.Format("15:04"))
	t.Logf("Prometheus:\n%s", shown(answer))
	assert.Regexp(t, `was slow for (2\.[56789]|3)[.\d]* min`, answer[0].Text)
	assert.Contains(t, answer[0].Text, "enrich")
	assert.Contains(t, shown(answer), "There are no stacks")
	assert.Equal(t, []string{"trend.png"}, fileNames(answer))
}
