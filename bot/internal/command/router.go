// Package command turns what users type and click into calls of registered
// commands. It finds the job that is meant, keeps each channel to what it may
// see, and makes sure that every request gets an answer.
package command

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"log/slog"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/flink-bp/flink-bp/bot/internal/chat"
	"github.com/flink-bp/flink-bp/bot/internal/config"
	"github.com/flink-bp/flink-bp/bot/internal/fleet"
	"github.com/flink-bp/flink-bp/bot/internal/inbound"
	"github.com/flink-bp/flink-bp/bot/internal/lineage"
	"github.com/flink-bp/flink-bp/bot/internal/words"
	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/render"
	"github.com/flink-bp/flink-bp/store"
)

// Default is the command that a bare job name stands for.
const Default = "diagnose"

const (
	// maxCalls is twice what the queue holds, so that a full one leaves room for other commands.
	maxCalls = 2000
	// callTimeout outlasts a full queue and Slack's pacing of its answers. Once the response
	// URL has expired, after 30 minutes, private replies go by the Web API.
	callTimeout = 3 * time.Hour
)

// Options is what a Router needs.
type Options struct {
	Config  func() *config.Config
	Fleet   *fleet.Fleet
	Lineage *lineage.Registry
	Chat    *chat.Client
	Store   *store.DB
	Log     *slog.Logger
	Metrics prometheus.Registerer
	// Subject returns the job that a thread is about, and the thread's language.
	Subject func(thread chat.Ref) (job diagnose.Job, lang render.Lang, found bool)
	// Remember makes a job the subject of a thread that has none.
	Remember func(thread chat.Ref, job diagnose.Job, lang render.Lang)
	// JobsIn finds the jobs that another tool's message may be about.
	JobsIn func(ctx context.Context, message string, view fleet.View) fleet.Listing
	// Channels returns where a job's incidents go: the channels that may get the
	// thread, in order of preference, and those of the job's watchers.
	Channels func(job diagnose.Job) (homes, watching []string)
}

// Router runs commands. Register them all before the first Handle.
type Router struct {
	Options
	commands []Command
	memories []func() []diagnose.Job
	calls    *prometheus.CounterVec

	// unanswered also counts the requests that are still being stored, as most of a burst are.
	unanswered atomic.Int64
	// announcing is held while notices are posted, which keeps them in order.
	announcing sync.Mutex

	mu       sync.Mutex
	notices  []*notice
	active   int
	draining bool
	finished sync.WaitGroup
}

// NewRouter returns a router that knows only help and jobs.
func NewRouter(o Options) *Router {
	r := &Router{Options: o, calls: promauto.With(o.Metrics).NewCounterVec(prometheus.CounterOpts{
		Name: "flink_bp_commands_total",
		Help: "Commands, clicks and mentions, by command and by result: ok, refused or failed.",
	}, []string{"command", "result"})}
	r.Register(Command{Name: "jobs", Args: true, Run: r.listJobs}, Command{Name: "help", Args: true, Run: r.help})
	return r
}

// Register adds commands.
func (r *Router) Register(commands ...Command) { r.commands = append(r.commands, commands...) }

// Recall adds a source of the jobs that Offline commands fall back on.
func (r *Router) Recall(jobs func() []diagnose.Job) { r.memories = append(r.memories, jobs) }

// Commands returns what has been registered.
func (r *Router) Commands() []Command { return r.commands }

func (r *Router) lookup(name string) (Command, bool) {
	i := slices.IndexFunc(r.commands, func(c Command) bool { return c.Name == name })
	if i < 0 {
		return Command{}, false
	}
	return r.commands[i], true
}

// Handle stores a request, so that it survives a crash once Handle has returned.
// It answers in the background, for as long as ctx lasts.
func (r *Router) Handle(ctx context.Context, request inbound.Request) {
	if request.Kind != inbound.Click || request.Action != chat.LinkAction {
		r.start(ctx, entry{Request: request, Received: time.Now(), key: rand.Text()})
	}
}

func (r *Router) start(ctx context.Context, e entry) {
	e.Attempts++
	e.Backlog = max(e.Backlog, time.Duration(r.unanswered.Add(1)-1)*timePerCall)
	r.journalAdd(e)
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.draining {
		go r.serve(ctx, e, Refuse("command.restarting"))
		return
	}
	var refused error
	r.active++
	if r.active > maxCalls {
		refused = Refuse("command.overloaded")
	} else if e.Attempts > MaxAttempts {
		refused = Refuse("command.restarting")
	}
	r.finished.Go(func() {
		r.serve(ctx, e, refused)
		r.mu.Lock()
		defer r.mu.Unlock()
		r.active--
	})
}

// Drain turns new requests away and waits for those under way.
func (r *Router) Drain() {
	r.mu.Lock()
	r.draining = true
	r.mu.Unlock()
	r.finished.Wait()
}

// NewCall returns a call that has no job or arguments yet. An empty lang means
// the channel's.
func (r *Router) NewCall(request inbound.Request, lang render.Lang) *Call {
	c := &Call{
		Request: request, Channel: r.Config().ChannelFor(request.Channel), chat: r.Chat, remember: r.Remember,
		log: r.Log.With("kind", request.Kind, "user", request.User, "channel", request.Channel),
	}
	c.speak(lang)
	return c
}

func (c *Call) speak(lang render.Lang) {
	c.Words = words.In(cmp.Or(lang, render.Lang(c.Channel.Language)), c.Channel.Timezone.Location)
}

func (r *Router) serve(ctx context.Context, e entry, err error) {
	started, c, name := time.Now(), r.NewCall(e.Request, ""), "none"
	if err == nil {
		c.key, c.Resumed, c.Backlog = e.key, e.Attempts > 1, e.Backlog
		name, err = r.run(ctx, c)
	}
	result := c.finish(ctx, err)
	r.journalRemove(e)
	r.unanswered.Add(-1)
	r.calls.WithLabelValues(name, result).Inc()
	c.log.Info("command", "command", name, "cluster", c.Job.Cluster, "job", c.Job.Name,
		"result", result, "took", time.Since(started))
}

func (r *Router) run(ctx context.Context, c *Call) (name string, err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("panic: %v\n%s", p, debug.Stack())
		}
	}()
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	understand := r.understandText
	switch c.Request.Kind {
	case inbound.Click:
		understand = r.understandClick
	case inbound.Shortcut:
		understand = r.understandShortcut
	}
	command, err := understand(ctx, c)
	name = cmp.Or(command.Name, "none")
	if r.isRepeat(c, command, err == nil) {
		c.log.Info("ignored a message that asks for the same as before", "command", name)
		return name, nil
	}
	if err == nil {
		err = r.permit(ctx, c, command)
	}
	if err != nil {
		return name, err
	}
	if command.Change != nil {
		return name, r.change(ctx, c, command)
	}
	return name, command.Run(ctx, c)
}
