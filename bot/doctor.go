package bot

import (
	"context"
	"io"

	"github.com/flink-bp/flink-bp/bot/internal/doctor"
)

// Doctor checks what Serve would need with the same options: the configuration,
// Slack, the clusters, the store and the fonts. Offline, it checks only the first.
// It writes each result and its fix to out, and reports whether none failed.
func Doctor(ctx context.Context, o Options, offline bool, out io.Writer) bool {
	o.trimCredentials()
	return doctor.Run(ctx, doctor.Options{
		LoadConfig: o.loadConfig, StoreFile: storeFile, Offline: offline,
		Slack: doctor.Slack{BotToken: o.BotToken, AppToken: o.AppToken, SigningSecret: o.SigningSecret, APIURL: o.SlackURL},
	}, out)
}
