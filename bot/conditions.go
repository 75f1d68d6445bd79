package bot

import (
	"context"
	"errors"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/flink-bp/flink-bp/bot/internal/chat"
	"github.com/flink-bp/flink-bp/bot/internal/words"
	"github.com/flink-bp/flink-bp/diagnose"
)

const remindEvery = 6 * time.Hour

func (b *app) addConditions() {
	b.watchCondition("store", b.db.WriteError, "disk.failing")
	promauto.With(b.metrics).NewGaugeFunc(prometheus.GaugeOpts{
		Name: "flink_bp_store_writable",
		Help: "0 if the latest write to the store failed, as on a full disk, and otherwise 1.",
	}, func() float64 { return oneIf(b.db.WriteError() == nil) })
	b.watchCondition("secrets", func() error { return b.config().SecretError() }, "secret.unreadable")
}

// watchCondition reports a fault of the bot's own in /readyz, the log and Slack. The bot
// stays ready, because a load balancer would otherwise cut off the commands that still work.
func (b *app) watchCondition(name string, trouble func() error, messageID string) {
	b.health.report(name, trouble)
	var told time.Time
	b.every("check "+name, b.options.tuning.upkeep, func(ctx context.Context) {
		failure := trouble()
		if failure == nil {
			return
		}
		b.log.Error("the bot is degraded", "condition", name, "error", failure)
		// The client logs a failure, and the next check tries again.
		if time.Since(told) >= remindEvery && b.warn(ctx, messageID, failure) {
			told = time.Now()
		}
	})
}

// warn posts in the default channel, or else in the first configured one that takes it.
func (b *app) warn(ctx context.Context, messageID string, failure error) (posted bool) {
	cfg := b.config()
	for _, channel := range append([]string{cfg.Channel}, cfg.NamedChannels()...) {
		if channel == "" {
			continue
		}
		text := words.For(cfg.ChannelFor(channel)).Text(messageID, diagnose.Text("error", failure.Error()))
		_, err := b.chat.Post(ctx, chat.Ref{Channel: channel}, chat.Say(":warning: "+text))
		if !errors.Is(err, chat.ErrCannotPost) {
			return err == nil
		}
	}
	return false
}

func oneIf(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}
