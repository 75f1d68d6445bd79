package digest

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/flink-bp/flink-bp/bot/internal/chat"
	"github.com/flink-bp/flink-bp/bot/internal/command"
	"github.com/flink-bp/flink-bp/bot/internal/sweep"
	"github.com/flink-bp/flink-bp/bot/internal/words"
	"github.com/flink-bp/flink-bp/diagnose"
)

const topRows = 15

// Commands returns digest, top, history, accept and reset.
func (s *Service) Commands() []command.Command {
	return []command.Command{
		{Name: "digest", Run: s.digest},
		{Name: "top", Run: s.top},
		{Name: "history", Job: true, Args: true, Offline: true, Run: s.history},
		{Name: "accept", Job: true, Change: s.accept},
		{Name: "reset", Job: true, Offline: true, Change: s.reset},
	}
}

func (s *Service) digest(ctx context.Context, c *command.Call) error {
	now := time.Now()
	o := s.survey(audienceOf(s.Config(), c.Channel), now.Add(-day), now)
	return c.Post(ctx, o.message(c.Words, now), s.picture(c.Words, o)...)
}

// top ranks all jobs that the channel may see, muted ones too: someone has asked.
func (s *Service) top(ctx context.Context, c *command.Call) error {
	w, cfg := c.Words, s.Config()
	var jobs []sweep.Job
	var unswept []chat.Text
	for _, cluster := range s.Sweeps.Results() {
		seen := slices.DeleteFunc(cluster.Jobs, func(job sweep.Job) bool {
			return job.Gone() || !c.Channel.Sees(job.Job) || s.retired(job.Job)
		})
		group := uncheckedGroup{
			cluster: cluster.Name, reason: whyUnswept(cluster, cfg.Sweep.Schedule, time.Now()), since: cluster.Since,
		}
		if group.reason.IsZero() {
			jobs = append(jobs, seen...)
		} else if len(seen) > 0 || c.Channel.SeesCluster(cluster.Name) {
			for _, job := range seen {
				group.jobs = append(group.jobs, job.Job)
			}
			unswept = append(unswept, group.line(w))
		}
	}
	slices.SortStableFunc(jobs, moreLoaded)
	m := w.Message(w.Text("digest.no-jobs"))
	if len(jobs) > 0 {
		m = w.Message(heading(w, "top.title", len(jobs)))
	}
	for _, job := range jobs[:min(len(jobs), topRows)] {
		emoji, status := standing(w, job)
		m.Blocks = append(m.Blocks, jobRow(w, job, emoji, status, figures(w, job.Figures)))
	}
	if len(jobs) > topRows {
		m = m.Aside(w.Text("top.more", diagnose.Exact("count", len(jobs)-topRows)))
	}
	if len(unswept) > uncheckedRows {
		more := w.Text("digest.more", diagnose.Exact("count", len(unswept)-uncheckedRows))
		unswept = append(unswept[:uncheckedRows], more)
	}
	return c.Reply(ctx, m.Aside(chat.Lines(unswept...)))
}

// moreLoaded puts jobs in trouble first, and then those with the least room.
func moreLoaded(a, b sweep.Job) int {
	trouble := func(job sweep.Job) int {
		if len(job.Troubles) == 0 {
			return 0
		}
		return job.Troubles[0].Severity.Rank()
	}
	load := func(job sweep.Job) float64 { return job.Figures.Backpressure.Value + job.Figures.Busy.Value }
	return cmp.Or(cmp.Compare(trouble(b), trouble(a)), cmp.Compare(load(b), load(a)))
}

// standing returns a job's dot, and a line about it unless it is simply healthy.
func standing(w words.Words, job sweep.Job) (emoji, line chat.Text) {
	troubles := slices.Concat(job.Troubles, job.Notices)
	switch {
	case len(troubles) > 0:
		return dot(troubles[0].Severity), entry{Trouble: troubles[0], others: len(troubles) - 1}.line(w)
	case job.Healthy():
		return words.Emoji(diagnose.Healthy), ""
	case !job.Reason.IsZero():
		return words.Emoji(diagnose.Unknown), chat.Plain(chat.Clip(w.InRow().Say(job.Reason), longestLine))
	}
	return words.Emoji(diagnose.Unknown), w.Text("top.unjudged")
}

func figures(w words.Words, f sweep.Figures) chat.Text {
	var parts []chat.Text
	add := func(m diagnose.Measure, r diagnose.Reading, least float64) {
		if r.Known && r.Value >= least {
			parts = append(parts, w.Text("top."+string(m), diagnose.Number("value", m.Unit(), r.Value)))
		}
	}
	add(diagnose.MeasureThroughput, f.Throughput, 0)
	add(diagnose.MeasureBusy, f.Busy, 0)
	add(diagnose.MeasureBackpressure, f.Backpressure, 0.01)
	add(diagnose.MeasureLag, f.Lag, 1)
	add(diagnose.MeasureCheckpoint, f.Checkpoint, 0)
	add(diagnose.MeasureState, f.State, 1)
	return chat.Join(" · ", parts...)
}

func (s *Service) accept(ctx context.Context, c *command.Call) (command.Announcement, error) {
	accepted, left, err := s.Sweeps.Accept(c.Job)
	if err != nil {
		return nil, s.refusal(c, err)
	}
	if len(accepted) == 0 && !c.Resumed {
		m := c.Words.Message(c.Words.Text("accept.nothing", words.Job(c.Job)))
		return nil, c.Reply(ctx, m.Add(troubleList(c.Words, "accept.left", left)))
	}
	if s.Decisions != nil {
		s.Decisions.Accepted(c.Job, c.Request.User)
	}
	return func(w words.Words) chat.Message {
		return w.Message(":ballot_box_with_check: "+w.Text("accept.done", words.Job(c.Job)),
			troubleList(w, "accept.ended", accepted), troubleList(w, "accept.left", left))
	}, nil
}

func (s *Service) reset(_ context.Context, c *command.Call) (command.Announcement, error) {
	if err := s.Sweeps.Reset(c.Job); err != nil {
		return nil, s.refusal(c, err)
	}
	if s.Decisions != nil {
		s.Decisions.Reset(c.Job, c.Request.User)
	}
	samples := diagnose.Exact("count", s.Config().Baseline.MinSamples)
	return func(w words.Words) chat.Message {
		return w.Message(":arrows_counterclockwise: " + w.Text("reset.done", words.Job(c.Job), samples))
	}, nil
}

func troubleList(w words.Words, title string, troubles []sweep.Trouble) chat.Text {
	if len(troubles) == 0 {
		return ""
	}
	lines := []chat.Text{w.Text(title)}
	for _, t := range troubles[:min(len(troubles), attentionRows)] {
		lines = append(lines, "• "+chat.Join(" · ", chat.Plain(summary(w, t)), held(w, t)))
	}
	if more := len(troubles) - attentionRows; more > 0 {
		lines = append(lines, w.Text("digest.more", diagnose.Exact("count", more)))
	}
	return chat.Lines(lines...)
}

func (s *Service) refusal(c *command.Call, err error) error {
	switch {
	case !errors.Is(err, sweep.ErrNoHistory):
		s.Log.Error("could not change a job's baselines", "job", c.Job.Name, "error", err)
		return command.Refuse("command.not-saved")
	case s.Config().Sweep.Schedule.Off():
		return command.Refuse("digest.sweeps-off")
	}
	return command.Refuse("past.none", words.Job(c.Job))
}
