package ask

import (
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/flink-bp/flink-bp/bot/internal/inbound"
	"github.com/flink-bp/flink-bp/bot/internal/slacktest"
	"github.com/flink-bp/flink-bp/diagnose/flink/flinktest"
	"github.com/flink-bp/flink-bp/store"
)

func TestTheFirstMessageGainsTheHotLineBeforeAnyAdvice(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		slack := slacktest.NewInMemory(t)
		db, err := store.Open(filepath.Join(t.TempDir(), "db"))
		require.NoError(t, err)
		defer db.Close()
		router, _ := newBot(t, db, slack, flinktest.NewSynthetic(flinktest.SyntheticJob{
			Name: "orders", Vertices: 4, Parallelism: 4, Fault: flinktest.SlowCall, At: 2, FaultAge: time.Minute,
		}))
		router.Handle(t.Context(), inbound.Request{
			Kind: inbound.Slash, User: slacktest.User, Channel: slacktest.Channel, Text: "orders",
			ResponseURL: slack.NewResponseURL(slacktest.Channel),
		})
		time.Sleep(2 * time.Minute)
		router.Drain()

		versions := slack.Roots(slacktest.Channel)[0].Versions
		require.Len(t, versions, 4)
		look, hotLine, report := versions[1].Text, versions[2].Text, versions[3].Text
		const line = "Orders.handle:42"
		assert.NotContains(t, look, line)
		assert.Contains(t, hotLine, line)
		assert.Contains(t, report, line)
		for _, advice := range []string{"*Now*", "*Later*"} {
			assert.NotContains(t, hotLine, advice)
			assert.Contains(t, report, advice)
		}
	})
}
