// Package investigate takes a job from collection to a finished Slack thread.
// Commands, buttons, sweeps and alerts all go this one way.
package investigate

import (
	"context"
	"errors"
	"log/slog"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/flink-bp/flink-bp/bot/internal/chat"
	"github.com/flink-bp/flink-bp/bot/internal/command"
	"github.com/flink-bp/flink-bp/bot/internal/config"
	"github.com/flink-bp/flink-bp/bot/internal/fleet"
	"github.com/flink-bp/flink-bp/bot/internal/lineage"
	"github.com/flink-bp/flink-bp/bot/internal/queue"
	"github.com/flink-bp/flink-bp/bot/internal/words"
	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/flink"
	"github.com/flink-bp/flink-bp/diagnose/render"
	"github.com/flink-bp/flink-bp/diagnose/rules"
	"github.com/flink-bp/flink-bp/store"
)

// Drawing takes a core and tens of megabytes.
const maxDrawing = 2

// Options is what a Runner needs.
type Options struct {
	Config  func() *config.Config
	Fleet   *fleet.Fleet
	Lineage *lineage.Registry
	Chat    *chat.Client
	Store   *store.DB
	Fonts   *render.Fonts
	Log     *slog.Logger
	Metrics prometheus.Registerer
}

// Runner runs investigations. It is safe for concurrent use.
type Runner struct {
	Options
	// Enrich adds to each snapshot before it is diagnosed, and Suspects names
	// vertices to profile even if they look well. Set them before any use.
	Enrich   func(*diagnose.Snapshot)
	Suspects func(diagnose.Job) (vertexIDs []string)
	// Collected is given the result of every full collection. Set it before any use too.
	Collected func(*diagnose.Snapshot, *diagnose.Report)

	queue    *queue.Queue[*Evidence]
	drawing  chan struct{}
	outcomes *prometheus.CounterVec
	stages   *prometheus.HistogramVec
}

// New returns a Runner with an empty queue.
func New(o Options) *Runner {
	metrics := promauto.With(o.Metrics)
	r := &Runner{
		Options: o, Enrich: func(*diagnose.Snapshot) {}, Suspects: func(diagnose.Job) []string { return nil },
		Collected: func(*diagnose.Snapshot, *diagnose.Report) {},
		queue:     queue.New[*Evidence](queue.Default), drawing: make(chan struct{}, maxDrawing),
		outcomes: metrics.NewCounterVec(prometheus.CounterOpts{
			Name: "flink_bp_investigations_total",
			Help: "Investigations, by trigger and by result: " +
				"the job's health, or failed, undelivered, overloaded or interrupted.",
		}, []string{"trigger", "result"}),
		stages: metrics.NewHistogramVec(prometheus.HistogramOpts{
			Name:    "flink_bp_investigation_seconds",
			Help:    "Time from the start of an investigation to its first-verdict, confirmed and complete stages.",
			Buckets: []float64{0.5, 1, 2, 5, 10, 12, 15, 20, 30, 45, 90, 300},
		}, []string{"stage"}),
	}
	metrics.NewGaugeFunc(prometheus.GaugeOpts{
		Name: "flink_bp_collections_running", Help: "Collections that are reading Flink.",
	},
		func() float64 { running, _ := r.queue.Depth(); return float64(running) })
	metrics.NewGaugeFunc(prometheus.GaugeOpts{
		Name: "flink_bp_queue_depth", Help: "Collections that are waiting for their turn.",
	},
		func() float64 { _, waiting := r.queue.Depth(); return float64(waiting) })
	return r
}

// Evidence is what one collection found. It is shared, so it must not be changed.
type Evidence struct {
	Snapshot *diagnose.Snapshot
	Report   *diagnose.Report

	pictures pictureCache
}

// Collect diagnoses a job without saying anything in Slack.
func (r *Runner) Collect(ctx context.Context, job diagnose.Job, priority flink.Priority) (*Evidence, error) {
	ticket, err := r.joinCollection(job, priority, false)
	if err != nil {
		return nil, err
	}
	defer ticket.Leave()
	return ticket.Result(ctx)
}

func (r *Runner) joinCollection(
	job diagnose.Job, priority flink.Priority, forceDumps bool,
) (*queue.Ticket[*Evidence], error) {
	key := ""
	if forceDumps {
		key = DumpsArg
	}
	return r.join(Question{Job: job, Key: key, Priority: priority}, func(
		ctx context.Context, client *flink.Client, preview func(*Evidence),
	) (*Evidence, error) {
		snapshot, err := client.Collect(ctx, job.ID, flink.CollectOptions{
			Profile:    r.Suspects(job),
			ForceDumps: forceDumps,
			FirstLook:  func(look *diagnose.Snapshot) { preview(r.diagnose(look)) },
			Sampled:    func(sampled *diagnose.Snapshot) bool { return r.previewHotLine(sampled, preview) },
		})
		if err != nil {
			return nil, err
		}
		e := r.diagnose(snapshot)
		r.Collected(e.Snapshot, e.Report)
		return e, nil
	})
}

// Question is a reading of a job other than a diagnosis.
type Question struct {
	Job diagnose.Job
	// Key is the same for questions about a job that can share one run.
	Key string
	// Caller, if set, is told of having to wait.
	Caller   *command.Call
	Priority flink.Priority
	// Long is set for an observation of a minute or so.
	Long bool
}

// Ask runs read in its turn. The snapshot is shared, so it must not be changed.
func (r *Runner) Ask(
	ctx context.Context, q Question, read func(context.Context, *flink.Client) (*diagnose.Snapshot, error),
) (*diagnose.Snapshot, error) {
	ticket, err := r.join(q, func(ctx context.Context, client *flink.Client, _ func(*Evidence)) (*Evidence, error) {
		snapshot, err := read(ctx, client)
		return &Evidence{Snapshot: snapshot}, err
	})
	if err != nil {
		return nil, err
	}
	defer ticket.Leave()
	tellPlace(ctx, q.Caller, q.Job, ticket)
	evidence, err := ticket.Result(ctx)
	if err != nil {
		return nil, err
	}
	return evidence.Snapshot, nil
}

// tellPlace says it privately, which needs none of the channel's one post a second. It does
// not say it again after a restart, since a private answer needs the response URL's other uses.
func tellPlace(ctx context.Context, c *command.Call, job diagnose.Job, ticket *queue.Ticket[*Evidence]) {
	if place := ticket.Place(); place > 0 && c != nil && !c.Resumed {
		c.Hint(ctx, c.Words.Text("thread.place", words.Job(job), diagnose.Exact("place", place)))
	}
}

var errOverloaded = command.Refuse("command.overloaded")

func (r *Runner) join(
	q Question, do func(context.Context, *flink.Client, func(*Evidence)) (*Evidence, error),
) (*queue.Ticket[*Evidence], error) {
	job := q.Job
	ticket, err := r.queue.Join(queue.Work[*Evidence]{
		Key: job.Cluster + "\x00" + job.ID + "\x00" + q.Key, Cluster: job.Cluster, Priority: q.Priority, Long: q.Long,
		Do: func(ctx context.Context, preview func(*Evidence)) (*Evidence, error) {
			cluster := r.Fleet.Cluster(job.Cluster)
			if cluster == nil {
				return nil, command.Refuse("job.cluster-gone", diagnose.Text("cluster", job.Cluster))
			}
			return do(ctx, cluster.Client, preview)
		},
	})
	if errors.Is(err, queue.ErrFull) {
		return nil, errOverloaded
	}
	return ticket, err
}

func (r *Runner) diagnose(s *diagnose.Snapshot) *Evidence {
	// The collector still holds the first look.
	own := *s
	r.Lineage.SetGraph(own.Job, own.Vertices)
	r.Enrich(&own)
	// Commands in a report are for people, who may reach Flink at another address than the bot does.
	own.Cluster.Deployment.URL, _, _ = strings.Cut(r.Fleet.JobURL(own.Job), "/#/")
	return &Evidence{Snapshot: &own, Report: rules.Diagnose(&own, r.Config().SettingsFor(own.Job))}
}

func (r *Runner) reached(stage string, since time.Time) {
	r.stages.WithLabelValues(stage).Observe(time.Since(since).Seconds())
}
