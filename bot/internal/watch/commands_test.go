package watch

import (
	"log/slog"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/store"
)

func TestSpansAsPeopleTypeThem(t *testing.T) {
	for typed, want := range map[string]time.Duration{
		"": time.Hour, "30m": 30 * time.Minute, "1h30m": 90 * time.Minute, "1.5H": 90 * time.Minute, "for 2 hours": 2 * time.Hour,
		"`2d`": 2 * day, "1 day 2 h": 26 * time.Hour, "２小时": 2 * time.Hour, "30d": longestMute,
	} {
		got, ok := parseSpan(typed)
		assert.True(t, ok, typed)
		assert.Equal(t, want, got, typed)
	}
	for _, typed := range []string{"2", "0m", "-1h", "31d", "forever", "1 month", "99999999999999999999999h", "2h please"} {
		_, ok := parseSpan(typed)
		assert.False(t, ok, typed)
	}
}

func TestAMuteFollowsARedeployButSparesASibling(t *testing.T) {
	db, err := store.Open(filepath.Join(t.TempDir(), "test.db"))
	require.NoError(t, err)
	defer db.Close()
	list, now := New(db, slog.New(slog.DiscardHandler)), time.Now()
	job := func(name string, started time.Duration) diagnose.Job {
		return diagnose.Job{Cluster: "prod", Name: name, Started: now.Add(started)}
	}
	muted := func(j diagnose.Job, at time.Duration) bool {
		_, muted := list.Muted(j, now.Add(at))
		return muted
	}
	first, sibling, successor := job("orders-v1", -day), job("orders-v2", -time.Hour), job("orders-v3", time.Minute)
	require.NoError(t, list.setMute(first, &mute{Name: first.Name, Since: now, Until: now.Add(time.Hour)}))

	assert.True(t, muted(first, 0))
	assert.True(t, muted(successor, time.Minute))
	assert.False(t, muted(sibling, 0))
	assert.False(t, muted(job("orders-archive", time.Minute), time.Minute))
	assert.False(t, muted(first, time.Hour))
	require.NoError(t, list.setMute(successor, nil))
	assert.False(t, muted(successor, time.Minute))
}
