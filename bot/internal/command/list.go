package command

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/flink-bp/flink-bp/bot/internal/chat"
	"github.com/flink-bp/flink-bp/bot/internal/fleet"
	"github.com/flink-bp/flink-bp/bot/internal/words"
	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/flink"
)

const (
	// Up to this many jobs get a button each; more get a line each.
	maxJobButtons = 15
	maxJobLines   = 100
	maxFailures   = 5
	shortID       = 8
)

// listJobs shows the jobs that have not ended, or those of them that contain Args.
func (r *Router) listJobs(ctx context.Context, c *Call) error {
	w, filter := c.Words, Word(c.Args)
	listing := r.Fleet.Jobs(ctx, c.Channel)
	jobs := slices.DeleteFunc(listing.Jobs, func(j diagnose.Job) bool {
		return j.Ended() || !strings.Contains(keyword(j.Cluster+"/"+j.Name), filter)
	})
	// Those in trouble come first, so that a long list cannot hide them.
	jobs = slices.Concat(
		slices.DeleteFunc(slices.Clone(jobs), diagnose.Job.Running),
		slices.DeleteFunc(jobs, func(j diagnose.Job) bool { return !j.Running() }))

	m := w.Message(failures(w, listing.Failed))
	values := []diagnose.Value{diagnose.Exact("count", len(jobs)), diagnose.Text("filter", chat.Clip(filter, 100))}
	switch {
	case len(jobs) == 0 && len(listing.Failed) > 0:
	case len(jobs) == 0:
		m = m.Add(w.Text("jobs.none", values...))
	case len(jobs) <= maxJobButtons:
		m = offer(c, m.Add(chat.Bold(w.Label("jobs.title", values...))), Default, jobs, maxJobButtons)
	default:
		lines := []chat.Text{chat.Bold(w.Label("jobs.title", values...))}
		for _, job := range jobs[:min(len(jobs), maxJobLines)] {
			lines = append(lines, describe(w, job))
		}
		m = m.Add(chat.Lines(lines...), more(c, len(jobs)-maxJobLines))
	}
	return c.Reply(ctx, m.Aside(w.Text("jobs.hint", diagnose.Text("command", c.Slash()))))
}

// offer adds jobs to m, each with a button that runs the named command on it.
func offer(c *Call, m chat.Message, name string, jobs []diagnose.Job, limit int) chat.Message {
	for _, job := range jobs[:min(len(jobs), limit)] {
		button := Button(c.Words, Default, job, "")
		if name != Default {
			button.Action, button.Value = action{name, c.Words.Lang(), refTo(job)}.String(), chat.Clip(c.Args, 200)
			button.Label = c.Words.Label("button.this-one")
		}
		m.Blocks = append(m.Blocks, chat.Block{Text: describe(c.Words, job), Control: &button})
	}
	return m.Add(more(c, len(jobs)-limit))
}

func more(c *Call, n int) chat.Text {
	if n <= 0 {
		return ""
	}
	return c.Words.Text("jobs.more", diagnose.Exact("count", n), diagnose.Text("command", c.Slash()))
}

func describe(w words.Words, job diagnose.Job) chat.Text {
	state := chat.Plain(job.State)
	if job.Running() && !job.Started.IsZero() {
		age := max(time.Second, time.Since(job.Started).Round(time.Second))
		state = w.Text("jobs.running-for", diagnose.Duration("age", age))
	}
	id := chat.Code(job.ID[:min(len(job.ID), shortID)])
	return chat.Join(" · ", chat.Bold(chat.Clip(job.Name, 120)), chat.Plain(job.Cluster), state, id)
}

func failures(w words.Words, failed []fleet.Failure) chat.Text {
	var lines []chat.Text
	for _, f := range failed[:min(len(failed), maxFailures)] {
		note := flink.Explain(f.Err)
		if f.Cluster != "" {
			note = diagnose.NewNote("jobs.cluster-failed",
				diagnose.Text("cluster", f.Cluster), diagnose.Nested("reason", note))
		}
		lines = append(lines, ":warning: "+w.Text(note.ID, note.Values...))
	}
	if n := len(failed) - maxFailures; n > 0 {
		lines = append(lines, w.Text("jobs.more-clusters-failed", diagnose.Exact("count", n)))
	}
	return chat.Lines(lines...)
}
