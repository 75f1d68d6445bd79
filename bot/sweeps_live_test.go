//go:build live

package bot

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/flink-bp/flink-bp/bot/internal/slacktest"
	"github.com/flink-bp/flink-bp/deploy/lab/labtest"
	"github.com/flink-bp/flink-bp/store"
)

func TestLiveRegressionAfterARedeploy(t *testing.T) {
	lab := labtest.Start(t)
	deploy := func(name string, rate, cost int) {
		lab.Submit("orders", "name="+name, fmt.Sprint("rate=", rate), fmt.Sprint("cost=", cost))
	}
	deploy("checkout-v1", 60, 6)
	deploy("payments", 60, 6)
	r := newRig(t).configure(fmt.Sprintf(
		"channel: %s\nclusters: [{name: lab, url: %q}]\n"+
			"sweep: {schedule: '@every 2s'}\nbaseline: {min_samples: 4, warmup: 15s}", ops, lab.URL))
	r.options.tuning.flink = nil
	r.start()
	r.eventually("a healthy profile of both jobs", func() bool {
		profiled, err := store.Table[[]byte]("history.references").Keys(r.app.db, "")
		return err == nil && len(profiled) == 2
	})
	require.Empty(t, r.slack.Messages())

	// The job with more traffic goes first, so that it has had as many sweeps.
	lab.Cancel("payments")
	deploy("payments", 120, 6)
	lab.Cancel("checkout-v1")
	deploy("checkout-v2", 60, 14)
	var pictures slacktest.Message
	r.eventually("the thread's pictures", func() bool {
		all := r.slack.Messages()
		i := slices.IndexFunc(all, func(m slacktest.Message) bool { return len(m.Files) > 0 })
		if i >= 0 {
			pictures = all[i]
		}
		return i >= 0
	})
	roots := r.slack.Roots(ops)
	require.Len(t, roots, 1, "one thread, and none for the job with double the traffic")
	assert.Contains(t, roots[0].Text, "checkout-v2")
	assert.Regexp(t, `: enrich is [\d.]+x slower since the deploy`, roots[0].Text)
	assert.Contains(t, strings.Join(fileNames([]slacktest.Message{pictures}), " "), "flame-graph-diff")

	digest := r.command("C0OTHER", "digest")
	assert.Contains(t, shown(digest), "2 jobs · 1 got worse · 1 healthy")
	history := r.command("C0OTHER", "history checkout-v2")
	assert.Contains(t, shown(history), "The job was redeployed")
	assert.Contains(t, shown(r.command("C0OTHER", "top")), "payments")
	compared := r.command("C0OTHER", "compare checkout-v2")
	assert.Regexp(t, `:x: .*enrich.* takes [\d.]+x as long for a record`, shown(compared))
	assert.Contains(t, fileNames(compared), "flame-graph-diff.png")
	assert.Regexp(t, `:(white_check_mark|grey_question): \*payments`, shown(r.command("C0OTHER", "compare payments")))
	assert.Contains(t, shown(r.click(r.slack.Roots(ops)[0], "Accept as normal")), "is now its normal")
	roots = r.slack.Roots(ops)
	require.Len(t, roots, 2, "the incident, and the announcement that it was accepted")
	assert.Contains(t, roots[1].Text, "is now its normal")

	if dir := os.Getenv("PICTURES"); dir != "" {
		for i, m := range r.slack.Messages() {
			for _, f := range m.Files {
				require.NoError(t, os.WriteFile(filepath.Join(dir, fmt.Sprint(i, "-", f.Name)), f.Data, 0o600))
			}
		}
	}
}
