//go:build unix

package bot

import (
	"net/http"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAnAcceptedAlertSurvivesAKill(t *testing.T) {
	t.Parallel()
	// Until the kill Flink says nothing, so the alerts can be nowhere but in the queue.
	killed := make(chan struct{})
	release := sync.OnceFunc(func() { close(killed) })
	r := newRig(t, recorded(t, "station", "station-calls", 1)).configureForChild(alertsOn(t), func() { <-killed })
	t.Cleanup(release)
	bot := r.startChild()
	r.alert(firing("FlinkJobBackpressured", "job_id", jobID("station-calls", 1)))
	require.NoError(t, bot.Process.Kill())
	require.Error(t, bot.Wait())
	release()

	bot = r.startChild()
	root := r.slack.WaitText("hot key")
	assert.Contains(t, root.Text, "FlinkJobBackpressured")
	assert.Equal(t, root.TS, r.slack.WaitFiles().Thread)

	bot.setDisk("full")
	assert.Equal(t, http.StatusServiceUnavailable, postAlerts(r.url, firing("TestAlert")), "what cannot be stored is not accepted")
	bot.setDisk("free")
	r.alert(firing("TestAlert"))
	r.slack.WaitText("test alert arrived")
	bot.terminate(t)
}
