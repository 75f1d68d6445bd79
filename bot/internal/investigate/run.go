package investigate

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/flink-bp/flink-bp/bot/internal/chat"
	"github.com/flink-bp/flink-bp/bot/internal/command"
	"github.com/flink-bp/flink-bp/bot/internal/queue"
	"github.com/flink-bp/flink-bp/bot/internal/words"
	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/flink"
)

// Thread says where an investigation is written, and how far it has got. Store
// it and pass it to another Run, and that one edits the same messages.
type Thread struct {
	Channel string `json:"channel"`
	// Parent is set to write inside a thread that has another root.
	Parent string `json:"parent,omitempty"`
	// Root is the message with the verdict; empty until that is posted.
	Root    string   `json:"root,omitempty"`
	Replies []string `json:"replies,omitempty"`
}

// Request is one investigation to run.
type Request struct {
	Job    diagnose.Job
	Words  words.Words
	Thread Thread
	// Trigger is for metrics and logs: "command", "alert", "sweep".
	Trigger string
	// Background gives way to commands, in the queue and in Slack.
	Background bool
	// Caller is set if a person asked. If the channel is closed to the bot, they
	// get the report privately.
	Caller *command.Call
	// Topic limits the report to one analysis, if set.
	Topic diagnose.Topic
	// Before makes this a re-check, which says what has changed since.
	Before *Outcome
	// ForceDumps is set if the caller has accepted the cost of long thread dumps.
	ForceDumps bool
	// Collected, if set, is reported in place of a new collection.
	Collected *Evidence

	// Decorate, if set, adjusts each version of the root before it is sent. The
	// evidence is nil for a version that has no verdict.
	Decorate func(chat.Message, *Evidence) chat.Message
	// Progress, if set, is called when Thread gains a message. The first version
	// of the root does not claim that work is under way, and the next is sent
	// only after Progress returns, so a caller who stores the Thread here can
	// always finish the root after a crash.
	Progress func(Thread)
	// Answered, if set, is called once the root is final, before the replies.
	Answered func(Result)
}

// Result is how an investigation ended.
type Result struct {
	Thread Thread
	// Root is the last version of the root, without its decoration.
	Root chat.Message
	// Private is set if the Caller got it, because the channel refused it.
	Private bool
	// Evidence is nil if the job could not be read; Root then says why.
	*Evidence
}

// Run investigates a job and writes the thread: the root at once, then its first
// and confirmed verdicts, the replies and the pictures.
//
// A failure of Flink's is written into the root and is not an error. An error
// means that the queue was full, that ctx ended, or that Slack did not take the
// report; Result still has whatever was done.
func (r *Runner) Run(ctx context.Context, req Request) (Result, error) {
	started := time.Now()
	var result Result
	var ticket *queue.Ticket[*Evidence]
	var err error
	if req.Collected == nil {
		priority := flink.ForPerson
		if req.Background {
			priority = flink.ForAlert
		}
		ticket, err = r.joinCollection(req.Job, priority, req.ForceDumps)
	}
	if err == nil {
		w := r.newWriter(req)
		result.Evidence, err = w.write(ctx, ticket, started)
		result.Thread, result.Root, result.Private, err = w.thread, w.root, w.private, errors.Join(err, w.stale)
	}

	outcome := "failed"
	switch {
	case errors.Is(err, errOverloaded):
		outcome = "overloaded"
	case err != nil && ctx.Err() != nil:
		outcome = "interrupted"
	case err != nil:
		outcome = "undelivered"
	case result.Evidence != nil:
		outcome = string(result.Report.Health)
		r.reached("complete", started)
	}
	r.outcomes.WithLabelValues(req.Trigger, outcome).Inc()
	log := r.Log
	if err != nil {
		log = log.With("error", err)
	}
	log.Info("investigation", "trigger", req.Trigger, "cluster", req.Job.Cluster, "job", req.Job.Name,
		"channel", req.Thread.Channel, "result", outcome, "took", time.Since(started))
	return result, err
}

func (w *writer) write(ctx context.Context, ticket *queue.Ticket[*Evidence], started time.Time) (*Evidence, error) {
	if ticket != nil {
		defer ticket.Leave()
		tellPlace(ctx, w.Caller, w.Job, ticket)
	}
	if err := w.open(ctx, w.opening()); err != nil {
		return nil, err
	}
	if ticket == nil {
		return w.report(ctx, w.Collected, started)
	}
	if ticket.Place() > 0 && !w.private {
		w.interim(ctx, w.queued())
	}
	firstVerdict := sync.OnceFunc(func() { w.runner.reached("first-verdict", started) })
	for look := range ticket.Previews(ctx) {
		// Before a restart, a response URL may have had three of its five uses.
		if w.private && w.Caller.Resumed {
			break
		}
		w.interim(ctx, w.firstLook(look))
		firstVerdict()
		// A response URL has no use to spare for the hot line, and a single topic does not show it.
		if w.private || w.Topic != "" {
			break
		}
	}
	evidence, err := ticket.Result(ctx)
	if err != nil {
		return nil, w.fail(ctx, err)
	}
	return w.report(ctx, evidence, started)
}

func (w *writer) report(ctx context.Context, evidence *Evidence, started time.Time) (*Evidence, error) {
	pictures := w.preparePictures(ctx, evidence)
	defer pictures.cancel()
	w.evidence = evidence
	if err := w.setRoot(ctx, w.verdict(evidence)); err != nil {
		if ctx.Err() != nil {
			return evidence, w.fail(ctx, err)
		}
		return evidence, err
	}
	w.runner.reached("confirmed", started)
	w.answered(evidence)
	w.remember(evidence)
	return evidence, w.finish(ctx, w.replies(evidence), pictures)
}

// fail leaves the root saying what went wrong, even while the bot shuts down.
func (w *writer) fail(ctx context.Context, cause error) error {
	reason, explained := command.Explain(cause)
	if ctx.Err() != nil {
		reason = diagnose.NewNote("thread.interrupted")
	} else if !explained {
		w.runner.Log.Error("investigation failed", "cluster", w.Job.Cluster, "job", w.Job.Name, "error", cause)
	}
	w.evidence = nil
	longer, cancel := command.WithGracePeriod(ctx)
	defer cancel()
	if err := errors.Join(ctx.Err(), w.setRoot(longer, w.failure(reason))); err != nil {
		return err
	}
	w.answered(nil)
	return nil
}

// Abandon closes a root whose investigation was cut short and will not be run again.
func (r *Runner) Abandon(ctx context.Context, req Request) error {
	w := r.newWriter(req)
	err := w.setRoot(ctx, w.failure(diagnose.NewNote("thread.abandoned")))
	return errors.Join(err, w.stale)
}
