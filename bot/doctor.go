package bot

import (
	"context"
	"io"
	"log/slog"

	"github.com/flink-bp/flink-bp/bot/internal/config"
	"github.com/flink-bp/flink-bp/bot/internal/doctor"
	"github.com/flink-bp/flink-bp/store"
)

// Doctor checks what Serve would need with the same options: the configuration, Slack,
// the clusters, the store and its backup, the address and the fonts. Offline, it checks
// only the first. It writes each result and its fix to out, and reports whether none failed.
func Doctor(ctx context.Context, o Options, offline bool, out io.Writer) bool {
	o.trimCredentials()
	o.Log = slog.New(slog.DiscardHandler)
	return doctor.Run(ctx, doctor.Options{
		LoadConfig: o.loadConfig, Offline: offline,
		Slack: doctor.Slack{
			BotToken: o.BotToken, AppToken: o.AppToken, SigningSecret: o.SigningSecret, APIURL: o.SlackURL,
		},
		LoadStore: func(cfg *config.Config, db *store.DB) error {
			b, err := prepareApp(ctx, cfg, o)
			if err != nil {
				return nil //nolint:nilerr // The checks of the font and the clusters report it.
			}
			return b.load(db)
		},
	}, out)
}
