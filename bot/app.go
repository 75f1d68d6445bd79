package bot

import (
	"context"
	"log/slog"
	"net/http"
	"sync/atomic"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/flink-bp/flink-bp/bot/internal/ask"
	"github.com/flink-bp/flink-bp/bot/internal/chat"
	"github.com/flink-bp/flink-bp/bot/internal/command"
	"github.com/flink-bp/flink-bp/bot/internal/config"
	"github.com/flink-bp/flink-bp/bot/internal/fleet"
	"github.com/flink-bp/flink-bp/bot/internal/incident"
	"github.com/flink-bp/flink-bp/bot/internal/investigate"
	"github.com/flink-bp/flink-bp/bot/internal/lineage"
	"github.com/flink-bp/flink-bp/bot/internal/sweep"
	"github.com/flink-bp/flink-bp/bot/internal/watch"
	"github.com/flink-bp/flink-bp/bot/internal/why"
	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/render"
	"github.com/flink-bp/flink-bp/store"
)

// app is where the parts are wired together. It does none of their work, and
// no part is handed the app itself.
type app struct {
	options Options
	log     *slog.Logger
	current atomic.Pointer[config.Config]
	// work outlasts the signal to stop by the time allowed for draining.
	work context.Context

	db             *store.DB
	fonts          *render.Fonts
	fleet          *fleet.Fleet
	lineage        *lineage.Registry
	chat           *chat.Client
	watches        *watch.List
	investigations *investigate.Runner
	incidents      *incident.Manager
	sweeps         *sweep.Sweeper
	past           *why.Service

	// Parts add themselves to these before the bot starts.
	commands *command.Router
	mux      *http.ServeMux
	metrics  *prometheus.Registry
	health   health
	tasks    []task
	reloaded []func(*config.Config)
}

func newApp(work context.Context, cfg *config.Config, o Options) (*app, error) {
	b, err := prepareApp(work, cfg, o)
	if err != nil {
		return nil, err
	}
	db, err := store.Open(cfg.StoreFile())
	if err != nil {
		return nil, err
	}
	if err := b.load(db); err != nil {
		b.close()
		return nil, err
	}
	return b, nil
}

// prepareApp makes the parts that need no store.
func prepareApp(work context.Context, cfg *config.Config, o Options) (b *app, err error) {
	b = &app{options: o, log: o.Log, work: work, mux: http.NewServeMux(), metrics: prometheus.NewRegistry()}
	b.current.Store(cfg)
	b.fonts, err = render.LoadFonts(cfg.Font)
	if err != nil {
		return nil, err
	}
	b.fleet, err = fleet.New(cfg, fleet.Options{Log: b.log, Observe: b.flinkMetrics(), Transport: o.tuning.flink})
	if err != nil {
		return nil, err
	}
	b.chat = chat.New(chat.Options{
		Token: o.BotToken, APIURL: o.SlackURL, Log: b.log, Metrics: b.metrics,
		Unpaced: o.tuning.unpaced, Transport: o.tuning.slack,
	})
	return b, nil
}

// load makes the other parts, which read their records from db. It starts
// nothing and sends nothing, so Doctor can use it to try a store.
func (b *app) load(db *store.DB) error {
	b.db = db
	if err := b.addLineage(); err != nil {
		return err
	}
	b.investigations = investigate.New(investigate.Options{
		Config: b.config, Fleet: b.fleet, Lineage: b.lineage, Chat: b.chat, Store: b.db, Fonts: b.fonts,
		Log: b.log, Metrics: b.metrics,
	})
	b.spawn("discovery", b.fleet.Run)
	b.spawn("reload", b.reloadOnSignal)
	b.addCommands()
	b.addProbes()
	b.addConditions()
	b.addBackups()
	if err := b.addIncidents(); err != nil {
		return err
	}
	if err := b.addSweeps(); err != nil {
		return err
	}
	b.addWhy()
	b.addAlerts()
	return nil
}

func (b *app) addCommands() {
	b.commands = command.NewRouter(command.Options{
		Config: b.config, Fleet: b.fleet, Lineage: b.lineage, Chat: b.chat, Store: b.db, Log: b.log, Metrics: b.metrics,
		Subject: b.investigations.ThreadJob, Remember: b.investigations.Remember,
		Channels: func(job diagnose.Job) (homes, watching []string) { return b.incidents.Channels(job) },
	})
	b.commands.Recall(b.watches.Watched)
	questions := ask.New(b.investigations, b.commands, b.db, b.log)
	b.commands.Register(questions.Commands()...)
	b.commands.Register(b.watches.Commands()...)
	b.every("resume", b.options.tuning.upkeep, func(context.Context) {
		if b.chat.Ready() == nil {
			questions.Resume(b.work)
		}
	})
	b.every("announcements", b.options.tuning.upkeep, func(context.Context) { b.commands.Announce(b.work) })
	b.every("forget threads", day, b.forgetThreads)
}

// config returns the configuration in force, which a reload replaces.
func (b *app) config() *config.Config { return b.current.Load() }

func (b *app) close() {
	b.chat.Close()
	if b.lineage != nil {
		b.saveLineage()
	}
	if err := b.db.Close(); err != nil {
		b.log.Error("could not close the store", "error", err)
	}
}
