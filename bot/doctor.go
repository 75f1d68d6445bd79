package bot

import (
	"context"
	"io"
	"os"

	"github.com/flink-bp/flink-bp/bot/internal/doctor"
)

// DoctorOptions says what Doctor checks. Slack's settings come from the environment.
type DoctorOptions struct {
	ConfigPath, FlinkURL string
	// Font, if set, replaces the configuration's.
	Font string
	// Offline checks the configuration alone.
	Offline bool
}

// Doctor checks the configuration, Slack, the clusters, the store and the fonts.
// It writes each result and its fix to out, and reports whether none failed.
func Doctor(ctx context.Context, o DoctorOptions, out io.Writer) bool {
	return doctor.Run(ctx, doctor.Options{
		ConfigPath: o.ConfigPath, FlinkURL: o.FlinkURL, Font: o.Font, Offline: o.Offline,
		Slack: doctor.Slack{
			BotToken:      os.Getenv("SLACK_BOT_TOKEN"),
			AppToken:      os.Getenv("SLACK_APP_TOKEN"),
			SigningSecret: os.Getenv("SLACK_SIGNING_SECRET"),
			APIURL:        os.Getenv("SLACK_API_URL"),
		},
	}, out)
}
