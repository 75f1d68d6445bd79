package bot

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/flink-bp/flink-bp/store"
)

func TestHistoryCommandsSayWhyTheyHaveNothing(t *testing.T) {
	t.Parallel()
	r := newRig(t, recorded(t, "healthy", "orders", 1)).start()
	for _, text := range []string{"digest", "top", "history orders", "accept orders", "reset orders", "compare orders"} {
		assert.Contains(t, shown(r.command(ops, text)), "Sweeps are off", text)
	}
}

func TestSweepsAndBackupsFollowAReload(t *testing.T) {
	t.Parallel()
	r := newRig(t, recorded(t, "healthy", "orders", 1), recorded(t, "healthy", "secret", 1)).start()
	r.configure("sweep: {schedule: '@every 1h'}\nbackup: {schedule: '@daily'}\nchannels: [{id: C0TEAM, jobs: [orders]}]")
	r.reload <- os.Interrupt
	backup := r.app.config().BackupFile()
	r.eventually("a sweep and a backup", func() bool {
		swept, _ := store.Table[[]byte]("history.clusters").Keys(r.app.db, "")
		_, err := os.Stat(backup)
		return len(swept) > 0 && err == nil
	})
	require.NoError(t, store.Check(backup, func(*store.DB) error { return nil }))

	top := shown(r.command("C0TEAM", "top"))
	assert.Contains(t, top, "orders (prod)")
	assert.NotContains(t, top, "secret")
	assert.Contains(t, shown(r.command("C0TEAM", "digest")), "1 job · 1 not")
	assert.Contains(t, shown(r.command("C0TEAM", "history orders")), "no history of orders (prod) yet")
	assert.Contains(t, shown(r.command("C0TEAM", "accept orders")), "no regression to accept")
	assert.Contains(t, shown(r.command("C0TEAM", "reset orders")), "start afresh")
	_, metrics := r.get("/metrics")
	assert.Contains(t, metrics, "flink_bp_sweep_age_seconds")
	assert.Contains(t, metrics, "flink_bp_digest_age_seconds")
}
