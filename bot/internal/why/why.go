// Package why has the command by which people ask what happened to a job at some time.
package why

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/flink-bp/flink-bp/bot/internal/chat"
	"github.com/flink-bp/flink-bp/bot/internal/command"
	"github.com/flink-bp/flink-bp/bot/internal/evidence"
	"github.com/flink-bp/flink-bp/bot/internal/inbound"
	"github.com/flink-bp/flink-bp/bot/internal/investigate"
	"github.com/flink-bp/flink-bp/bot/internal/sweep"
	"github.com/flink-bp/flink-bp/bot/internal/when"
	"github.com/flink-bp/flink-bp/bot/internal/words"
	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/past"
	"github.com/flink-bp/flink-bp/diagnose/render"
)

// An answer about a large job takes tens of megabytes.
const answersAtOnce = 2

// Options is what a Service needs.
type Options struct {
	Sweeps *sweep.Sweeper
	Draw   func(words.Words, func(render.Painter) []render.Picture) []render.Picture
	// Remember notes which time a thread is about.
	Remember func(chat.Ref, diagnose.Job, render.Lang, diagnose.Period)
}

// Service answers questions about the past. It is safe for concurrent use.
type Service struct {
	Options
	answering chan struct{}
}

// New returns a Service whose command is not registered yet.
func New(o Options) *Service { return &Service{o, make(chan struct{}, answersAtOnce)} }

// Command returns why.
func (s *Service) Command() command.Command {
	return command.Command{Name: "why", Job: true, Args: true, Offline: true, JobFirst: true, Recall: s.jobs, Run: s.why}
}

func (s *Service) jobs() (jobs []diagnose.Job) {
	for _, job := range s.Sweeps.Jobs() {
		jobs = append(jobs, job.Job)
	}
	return jobs
}

// Episode tells what happened to a job in or near a period.
func (s *Service) Episode(ctx context.Context, job diagnose.Job, asked diagnose.Period) (*diagnose.Episode, error) {
	select {
	case s.answering <- struct{}{}:
		defer func() { <-s.answering }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	metrics := past.FromPrometheus(ctx, s.Sweeps.Fleet.Prometheus(), job, nil)
	return past.WhyWith(s.stored(job, asked), metrics, asked, s.Sweeps.Config().SettingsFor(job))
}

// stored is the store as a source. For a job that no sweep has seen, it says so.
func (s *Service) stored(job diagnose.Job, asked diagnose.Period) past.Source {
	cfg := s.Sweeps.Config()
	own, _ := s.Sweeps.Status(job) // It is zero if there is none.
	if record, found := evidence.RecordAt(asked, job, own, s.Sweeps.Jobs()); found {
		return evidence.Source(s.Sweeps.DB, cfg, record)
	}
	reason := diagnose.NewNote("why.never-seen")
	if cfg.Sweep.Schedule.Off() {
		reason = diagnose.NewNote("digest.sweeps-off")
	}
	return func(diagnose.Period) (*diagnose.Past, error) {
		return &diagnose.Past{Job: job, Missing: []diagnose.Note{reason}}, nil
	}
}

func (s *Service) why(ctx context.Context, c *command.Call) error {
	diagnoseNow := command.Button(c.Words, command.Default, c.Job, "")
	asked, err := when.Parse(c.Args, time.Now(), c.Words.Zone, when.LongestAsked)
	if errors.Is(err, when.ErrNoTime) {
		return c.Reply(ctx, c.Words.Message(c.Words.Text("why.needs-time", words.Job(c.Job))).With(diagnoseNow))
	}
	if err != nil {
		return err
	}
	if c.Request.Kind == inbound.Click {
		// A button has its time in UTC, and each of a list's starts a thread.
		asked.Zone, c.Request.Thread = c.Words.Zone, ""
	}
	e, err := s.Episode(ctx, c.Job, asked.Period)
	if err != nil {
		return err
	}
	w := words.In(c.Words.Lang(), asked.Zone)
	root := w.Episode(e).Root()
	files, warning := investigate.Files(s.Draw(w, func(p render.Painter) []render.Picture { return p.Episode(e) })...)
	m := investigate.WithFields(w.Message(icon(e.Outcome)+" "+chat.Bold(root.Headline)), root.Fields)
	m = m.Aside(chat.Join(" ", chat.Plain(strings.Join(root.Notices, " ")), warning))
	thread, err := c.PostThread(ctx, m.With(diagnoseNow), nil, files...)
	if thread.TS != "" {
		s.Remember(thread, c.Job, w.Lang(), asked.Period)
	}
	return err
}

// icon is never a coloured dot, which would read as the job's health now.
func icon(o diagnose.Outcome) chat.Text {
	if o == diagnose.Removed || o == diagnose.NotKept {
		return words.Emoji(diagnose.Unknown)
	}
	return ":rewind:"
}
