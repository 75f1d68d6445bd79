package main

import (
	"context"
	"log/slog"
	"os"
	"os/signal"
	"syscall"

	"github.com/flink-bp/flink-bp/bot"
)

// botFlags are those that serve and doctor share.
type botFlags struct {
	Config string `help:"Configuration file." placeholder:"FILE" type:"path"`
	Flink  string `help:"Flink's REST address. It is a complete configuration by itself." placeholder:"URL"`
}

func (f botFlags) options(flags *cli) bot.Options {
	return bot.Options{
		ConfigPath: f.Config, FlinkURL: f.Flink, Language: string(flags.Lang), Font: flags.Font,
		BotToken: os.Getenv("SLACK_BOT_TOKEN"), AppToken: os.Getenv("SLACK_APP_TOKEN"),
		SigningSecret: os.Getenv("SLACK_SIGNING_SECRET"), SlackURL: os.Getenv("SLACK_API_URL"),
	}
}

type serveCmd struct {
	botFlags  `embed:""`
	LogFormat string `help:"Log as text or json." enum:"text,json" default:"text"`
}

func (serveCmd) Help() string {
	return `Set SLACK_BOT_TOKEN, and either SLACK_APP_TOKEN for Socket Mode or SLACK_SIGNING_SECRET for HTTP.

SIGHUP reloads the configuration. SIGTERM lets the work under way finish.`
}

func (c *serveCmd) Run(ctx context.Context, con *console, flags *cli) error {
	var handler slog.Handler = slog.NewTextHandler(con.err, nil)
	if c.LogFormat == "json" {
		handler = slog.NewJSONHandler(con.err, nil)
	}
	reload := make(chan os.Signal, 1)
	signal.Notify(reload, syscall.SIGHUP)
	defer signal.Stop(reload)
	o := c.options(flags)
	o.Log, o.Reload = slog.New(handler), reload
	return bot.Serve(ctx, o)
}
