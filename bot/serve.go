// Package bot is the Slack bot: it answers commands about Flink jobs, and
// reports on them unasked after sweeps and alerts.
package bot

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/flink-bp/flink-bp/bot/internal/chat"
	"github.com/flink-bp/flink-bp/bot/internal/config"
	"github.com/flink-bp/flink-bp/bot/internal/inbound"
)

// Options says what to serve.
type Options struct {
	// ConfigPath is a configuration file, and FlinkURL one more cluster. At least
	// one is required.
	ConfigPath, FlinkURL string
	// Language and Font override those of the configuration, if set.
	Language, Font string

	// BotToken is required. AppToken selects Socket Mode; without it Slack
	// delivers over HTTP, and SigningSecret is required.
	BotToken, AppToken, SigningSecret string
	// SlackURL replaces the address of Slack's Web API, if set.
	SlackURL string

	// Log defaults to slog.Default.
	Log *slog.Logger
	// Reload makes the bot read its configuration again at each signal.
	Reload <-chan os.Signal

	tuning tuning
}

// tuning is what tests change.
type tuning struct {
	// drain is how long work under way may go on after the signal to stop.
	drain time.Duration
	// upkeep is how often Slack and the store are checked and unfinished work resumed.
	upkeep  time.Duration
	unpaced bool
	// planWindow is how long a job is observed for its capacity.
	planWindow time.Duration
	// flink and slack replace the network.
	flink, slack http.RoundTripper
	// started is called once the bot is listening.
	started func(b *app, addr net.Addr)
}

const (
	// With a few seconds for closing messages, this fits Kubernetes' default grace of 30 s.
	defaultDrain  = 20 * time.Second
	defaultUpkeep = 30 * time.Second
)

// Serve runs the bot until ctx ends, then lets the work under way finish, for 25
// seconds at most. It returns an error only if the bot cannot run.
func Serve(ctx context.Context, o Options) error {
	o.Log = cmp.Or(o.Log, slog.Default())
	o.tuning.drain, o.tuning.upkeep = cmp.Or(o.tuning.drain, defaultDrain), cmp.Or(o.tuning.upkeep, defaultUpkeep)
	cfg, err := o.loadConfig()
	if err := errors.Join(err, o.checkCredentials()); err != nil {
		return err
	}
	work, abort := context.WithCancel(context.WithoutCancel(ctx))
	defer abort()
	b, err := newApp(work, cfg, o)
	if err != nil {
		return err
	}
	defer b.close()
	listener, err := net.Listen("tcp", cfg.Listen)
	if err != nil {
		return fmt.Errorf(`%w: set "listen" in the configuration to a free address`, err)
	}
	defer listener.Close()
	// Any other failure may pass, and /readyz reports it until it does.
	if err := b.checkSlack(ctx); errors.Is(err, chat.ErrToken) {
		return fmt.Errorf("%w: set SLACK_BOT_TOKEN to the Bot User OAuth Token (xoxb-…) "+
			"on the app's OAuth & Permissions page", err)
	}
	if err := b.fleet.Discover(ctx); err != nil {
		b.log.Error("discovery failed", "error", err)
	}
	b.commands.Replay(work)
	b.receive(o)
	return b.run(ctx, listener, abort)
}

func (o *Options) loadConfig() (*config.Config, error) {
	cfg, err := config.Load(o.ConfigPath, o.FlinkURL)
	if err != nil {
		return nil, err
	}
	cfg.Language, cfg.Font = cmp.Or(o.Language, cfg.Language), cmp.Or(o.Font, cfg.Font)
	return cfg, nil
}

// trimCredentials drops the line break that a secret made from a file often has.
func (o *Options) trimCredentials() {
	for _, secret := range []*string{&o.BotToken, &o.AppToken, &o.SigningSecret, &o.SlackURL} {
		*secret = strings.TrimSpace(*secret)
	}
}

func (o *Options) checkCredentials() error {
	o.trimCredentials()
	switch {
	case o.BotToken == "":
		return errors.New("SLACK_BOT_TOKEN is not set: create the app from deploy/slack-manifest.yaml, " +
			"install it, and copy its Bot User OAuth Token (xoxb-…)")
	case strings.HasPrefix(o.BotToken, "xapp-") || strings.HasPrefix(o.AppToken, "xoxb-"):
		return errors.New("the Slack tokens are mixed up: " +
			"SLACK_BOT_TOKEN starts with xoxb-, and SLACK_APP_TOKEN with xapp-")
	case o.AppToken == "" && o.SigningSecret == "":
		return errors.New("set SLACK_APP_TOKEN (xapp-…, with connections:write) for Socket Mode, " +
			"or SLACK_SIGNING_SECRET to take requests over HTTP")
	}
	return nil
}

// receive connects Slack's requests to the commands, by one transport only.
func (b *app) receive(o Options) {
	receiver := inbound.New(func(r inbound.Request) { b.commands.Handle(b.work, r) }, b.log)
	if o.AppToken == "" {
		receiver.Mount(b.mux, o.SigningSecret)
		return
	}
	socket := receiver.Socket(o.AppToken, chat.APIURL(o.SlackURL))
	b.health.require("socket", socket.Ready)
	b.spawn("socket", socket.Run)
}

// run serves until ctx ends, then drains. It calls abort when time is up.
func (b *app) run(ctx context.Context, listener net.Listener, abort func()) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	b.health.require("process", func() error {
		if ctx.Err() != nil {
			return errors.New("shutting down")
		}
		return nil
	})
	server := &http.Server{
		Handler: b.mux, ErrorLog: slog.NewLogLogger(b.log.Handler(), slog.LevelWarn),
		ReadHeaderTimeout: 10 * time.Second, ReadTimeout: 30 * time.Second, IdleTimeout: 2 * time.Minute,
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	waitForTasks := b.startTasks(ctx)
	b.log.Info("serving", "listen", listener.Addr().String(), "clusters", len(b.fleet.Clusters()))
	if b.options.tuning.started != nil {
		b.options.tuning.started(b, listener.Addr())
	}

	var err error
	select {
	case <-ctx.Done():
	case err = <-failed:
		stop()
	}
	b.log.Info("draining", "at_most", b.options.tuning.drain)
	defer time.AfterFunc(b.options.tuning.drain, abort).Stop()
	// The server stays up meanwhile, to say that the bot is restarting.
	b.commands.Drain()
	waitForTasks()
	closing, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer cancel()
	if server.Shutdown(closing) != nil {
		server.Close()
	}
	b.log.Info("stopped")
	return err
}
