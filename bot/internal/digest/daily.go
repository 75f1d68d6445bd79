package digest

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/flink-bp/flink-bp/bot/internal/chat"
	"github.com/flink-bp/flink-bp/bot/internal/config"
	"github.com/flink-bp/flink-bp/bot/internal/incident"
	"github.com/flink-bp/flink-bp/bot/internal/sweep"
	"github.com/flink-bp/flink-bp/bot/internal/words"
	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/render"
	"github.com/flink-bp/flink-bp/store"
)

const (
	day = 24 * time.Hour
	// After a start, a digest that is due waits this long at most for the first sweep.
	sweepPatience = 2 * time.Minute
	// A digest says that it is late only if it is later than daylight saving can make it.
	onTime = 61 * time.Minute
	// Someone has to invite the bot before another try can work.
	refusedPause = 10 * time.Minute
)

// deliveries has each channel's latest digest, under the channel's id.
const deliveries = store.Table[delivery]("digest.deliveries")

type delivery struct {
	// At is when it was posted, or, before the first, when the channel was first seen.
	At time.Time `json:"at"`
	// Unfinished is the posted digest until its picture has followed.
	Unfinished chat.Ref `json:"unfinished,omitzero"`
}

// Sweeps is where a digest gets its facts; *sweep.Sweeper is one.
type Sweeps interface {
	Results() []sweep.Cluster
	Status(diagnose.Job) (sweep.Job, error)
	History(*diagnose.Snapshot) (*diagnose.History, error)
	Past(run diagnose.Job, p diagnose.Period, ofVertices ...diagnose.Measure) (*diagnose.Past, error)
	Accept(diagnose.Job) (accepted, left []sweep.Trouble, err error)
	Reset(diagnose.Job) error
}

// Decisions keeps what people have decided about jobs; *incident.Manager does.
type Decisions interface {
	Retired(diagnose.Job) bool
	Accepted(job diagnose.Job, user string)
	Reset(job diagnose.Job, user string)
}

// Options has what a Service works with. Only Decisions and Metrics may be nil.
type Options struct {
	Config func() *config.Config
	DB     *store.DB
	Chat   *chat.Client
	Sweeps Sweeps
	Muted  func(job diagnose.Job, now time.Time) (until time.Time, muted bool)
	// Incidents lists those that are open, or have recovered since a time.
	Incidents func(since time.Time) []incident.Brief
	Decisions Decisions
	Draw      func(words.Words, func(render.Painter) []render.Picture) []render.Picture
	// Ranking is that of the wanted jobs by their capacity.
	Ranking func(ctx context.Context, w words.Words, wanted func(diagnose.Job) bool, t diagnose.Traffic) (chat.Message, error)
	// Retry is the pause after Slack has failed.
	Retry   time.Duration
	Log     *slog.Logger
	Metrics prometheus.Registerer
}

// Service posts the daily digests and answers the commands about history.
type Service struct {
	Options
	started time.Time
	// Only Deliver uses these. known stands in for the store when that cannot be written.
	known   map[string]delivery
	retryAt map[string]time.Time
	// announced has the digests whose ranking has yet to follow.
	announced chan chat.Ref
}

// New returns a Service. It posts nothing until Deliver is called.
func New(o Options) *Service {
	s := &Service{Options: o, started: time.Now(), known: map[string]delivery{}, retryAt: map[string]time.Time{}}
	s.announced = make(chan chat.Ref, mostRankingsWaiting)
	promauto.With(o.Metrics).NewGaugeFunc(prometheus.GaugeOpts{
		Name: "flink_bp_digest_age_seconds",
		Help: "Time since the digest of the channel that has waited longest, " +
			"or since it was configured if it has had none.",
	}, func() (oldest float64) {
		for _, channel := range s.Config().DigestChannels() {
			if last, found, _ := deliveries.Get(s.DB, channel.ID); found {
				oldest = max(oldest, time.Since(last.At).Seconds())
			}
		}
		return oldest
	})
	return s
}

func (s *Service) retired(job diagnose.Job) bool {
	return s.Decisions != nil && s.Decisions.Retired(job)
}

// Deliver posts the digests that are due. Call it often, from one goroutine.
func (s *Service) Deliver(ctx context.Context) {
	cfg := s.Config()
	for _, channel := range cfg.DigestChannels() {
		if time.Now().Before(s.retryAt[channel.ID]) {
			continue
		}
		err := s.deliver(ctx, cfg, channel)
		if err == nil || ctx.Err() != nil {
			continue
		}
		s.Log.Error("could not post the digest; it will be tried again", "channel", channel.ID, "error", err)
		s.retryAt[channel.ID] = time.Now().Add(s.Retry)
		if errors.Is(err, chat.ErrCannotPost) {
			s.retryAt[channel.ID] = time.Now().Add(refusedPause)
		}
	}
}

func (s *Service) deliver(ctx context.Context, cfg *config.Config, channel config.Channel) (err error) {
	now := time.Now()
	last, found := s.known[channel.ID]
	if !found {
		last, found, err = deliveries.Get(s.DB, channel.ID)
		if err != nil {
			return err
		}
	}
	if !found {
		s.record(channel.ID, delivery{At: now})
		return nil
	}
	late, due := isDue(channel.Digest, channel.Timezone.Location, last.At, now)
	if !due && last.Unfinished.TS == "" || s.awaitsSweep(cfg, now) {
		return nil
	}
	w := words.For(channel)
	o := s.survey(audienceOf(cfg, channel), earlier(last.At, now.Add(-day)), now)
	if due {
		m := o.message(w, now)
		var asides []chat.Text
		if late > onTime {
			asides = append(asides, w.Text("digest.late", diagnose.Duration("late", late)))
		}
		ranks := o.total > 0 && s.rankingIsDue(channel.ID, now)
		if ranks {
			asides = append(asides, w.Text("capacity.follows"))
		}
		root, err := s.Chat.Post(ctx, chat.Ref{Channel: channel.ID}, m.Aside(chat.Join(" ", asides...)))
		if err != nil {
			return err
		}
		if ranks {
			s.queueRanking(root)
		}
		last = delivery{At: now, Unfinished: root}
		s.record(channel.ID, last)
		s.Log.Info("posted the digest", "channel", channel.ID, "jobs", o.total, "late", late.Round(time.Second))
	}
	err = s.Chat.Upload(ctx, last.Unfinished, s.picture(w, o)...)
	if errors.Is(err, chat.ErrUnavailable) || err != nil && ctx.Err() != nil {
		return err
	}
	if err != nil {
		s.Log.Warn("the digest goes without its picture", "channel", channel.ID, "error", err)
	}
	s.record(channel.ID, delivery{At: last.At})
	return nil
}

func (s *Service) record(channel string, d delivery) {
	s.known[channel] = d
	if err := deliveries.Put(s.DB, channel, d); err != nil {
		s.Log.Error("could not store the digest's date; a restart may repeat it", "channel", channel, "error", err)
	}
}

// awaitsSweep reports whether the results are still those from before the start.
func (s *Service) awaitsSweep(cfg *config.Config, now time.Time) bool {
	stale := func(c sweep.Cluster) bool { return c.At.Before(s.started.Add(-time.Minute)) }
	return !cfg.Sweep.Schedule.Off() && now.Sub(s.started) < sweepPatience &&
		slices.ContainsFunc(s.Sweeps.Results(), stale)
}

// isDue reports whether a run of the schedule has passed since last, and how long
// ago the latest did. It goes by the clock on the wall, so that an hour that
// daylight saving skips or repeats still has exactly one run.
func isDue(schedule config.Schedule, zone *time.Location, last, now time.Time) (late time.Duration, due bool) {
	onWall := func(t time.Time) time.Time {
		_, offset := t.In(zone).Zone()
		return t.UTC().Add(time.Duration(offset) * time.Second)
	}
	schedule, wall := schedule.In(time.UTC), onWall(now)
	next := schedule.Next(onWall(last))
	for ; !next.IsZero() && !next.After(wall); next = schedule.Next(next) {
		late, due = wall.Sub(next), true
	}
	// A very late digest is skipped if the next one is due soon.
	if late > day/2 && next.Sub(wall) < day/4 {
		return 0, false
	}
	return late, due
}

func earlier(a, b time.Time) time.Time {
	if a.Before(b) {
		return a
	}
	return b
}
