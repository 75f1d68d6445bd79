package bot

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/flink-bp/flink-bp/bot/internal/config"
	"github.com/flink-bp/flink-bp/bot/internal/evidence"
	"github.com/flink-bp/flink-bp/bot/internal/sweep"
	"github.com/flink-bp/flink-bp/bot/internal/when"
	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/flink"
	"github.com/flink-bp/flink-bp/diagnose/past"
	"github.com/flink-bp/flink-bp/diagnose/prometheus"
	"github.com/flink-bp/flink-bp/store"
)

// Question asks about a job at some time.
type Question struct {
	// Job is as it was typed.
	Job string
	diagnose.Period
	// Zone is the one that the time was given in.
	Zone *time.Location
}

// ParseQuestion reads a job's name and then a time, which is in zone unless it names another.
// The name is as short as it can be, so one that ends like a time must be a single word.
// The error has a method Note, which gives the reason for people.
func ParseQuestion(typed []string, now time.Time, zone *time.Location) (Question, error) {
	if len(typed) == 1 {
		typed = strings.Fields(typed[0])
	}
	if len(typed) < 2 {
		return Question{}, when.ErrNoTime
	}
	end := 1
	for end < len(typed) && !when.IsTime(strings.Join(typed[end:], " "), zone) {
		end++
	}
	// What is left of a mistyped time can be one by itself, as in "yesterdy 9pm". Then no job has that name.
	if end == len(typed) {
		end = 1
	}
	asked, err := when.Parse(strings.Join(typed[end:], " "), now, zone, when.LongestAsked)
	return Question{strings.Join(typed[:end], " "), asked.Period, asked.Zone}, err
}

// Archive answers questions about the past without a running bot.
type Archive struct {
	config *config.Config
	// prometheus may be nil.
	prometheus *prometheus.Client
}

// OpenArchive reads the configuration, if configPath is set. It needs no cluster.
// prometheusURL, if set, replaces the configuration's Prometheus.
func OpenArchive(configPath, prometheusURL string) (*Archive, error) {
	cfg, err := config.Read(configPath)
	if err != nil {
		return nil, err
	}
	// The configured credentials go only to the configured address.
	if prometheusURL != "" && prometheusURL != cfg.Prometheus.URL {
		cfg.Prometheus = config.Prometheus{URL: prometheusURL}
	}
	client, err := cfg.PrometheusClient(nil)
	return &Archive{cfg, client}, err
}

// Language is the configuration's.
func (a *Archive) Language() string { return a.config.Language }

// Font is the configuration's.
func (a *Archive) Font() string { return a.config.Font }

// HasPrometheus reports whether FromPrometheus can be asked.
func (a *Archive) HasPrometheus() bool { return a.prometheus != nil }

// FromPrometheus answers from its metrics alone.
func (a *Archive) FromPrometheus(ctx context.Context, q Question) (*diagnose.Episode, error) {
	// A job that is down has no metrics, and may be asked about for just that.
	job, err := a.prometheus.Find(ctx, q.Job, q.Widened(time.Hour))
	if err != nil {
		return nil, err
	}
	return past.Why(past.FromPrometheus(ctx, a.prometheus, job, nil), q.Period, a.config.SettingsFor(job))
}

// FromStore answers from a store that no bot has open, and from Prometheus what that lacks.
// The error is a *flink.ResolveError if it has no such job.
func (a *Archive) FromStore(ctx context.Context, path string, q Question) (e *diagnose.Episode, err error) {
	err = store.Read(path, func(db *store.DB) error {
		records, err := sweep.StoredJobs(db)
		if err != nil {
			return err
		}
		record, err := findRecord(records, q)
		if err == nil {
			e, err = past.WhyWith(evidence.Source(db, a.config, record), past.FromPrometheus(ctx, a.prometheus, record.Job, nil),
				q.Period, a.config.SettingsFor(record.Job))
		}
		return err
	})
	if miss, missed := errors.AsType[*flink.ResolveError](err); missed && !miss.Ambiguous && a.HasPrometheus() {
		return a.FromPrometheus(ctx, q)
	}
	return e, err
}

// findRecord prefers the jobs that ran at the time in question.
func findRecord(records []sweep.Job, q Question) (sweep.Job, error) {
	var all, then []diagnose.Job
	for _, r := range records {
		all = append(all, r.Job)
		if r.Seen().Distance(q.Period) == 0 {
			then = append(then, r.Job)
		}
	}
	run, err := flink.Resolve(q.Job, then)
	if miss, missed := errors.AsType[*flink.ResolveError](err); missed && !miss.Ambiguous {
		run, err = flink.Resolve(q.Job, all)
	}
	if err != nil {
		return sweep.Job{}, err
	}
	own := records[slices.Index(all, run)]
	nearest, _ := evidence.RecordAt(q.Period, run, own, records)
	return nearest, nil
}
