package main

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/flink-bp/flink-bp/bot"
	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/ctxtime"
	"github.com/flink-bp/flink-bp/diagnose/flink"
	"github.com/flink-bp/flink-bp/diagnose/rules"
)

const (
	lookEvery = 5 * time.Second
	// lagSpan is how long lag must not have fallen before waiting for it is given up.
	lagSpan = 30 * time.Second
)

// finder looks for one job. A deploy can give its name to another, so each call looks again.
type finder func(context.Context) (*bot.Target, error)

// errAmbiguous marks a name that fits several jobs.
type errAmbiguous struct{ error }

func (c clusterFlags) finder(con *console, clusters *bot.Fleet, query string) finder {
	return func(ctx context.Context) (*bot.Target, error) {
		target, err := clusters.Find(ctx, query)
		if unresolved, ok := errors.AsType[*flink.ResolveError](err); ok && unresolved.Ambiguous {
			return nil, errAmbiguous{c.explain(con, err)}
		}
		if err != nil {
			return nil, c.explain(con, err)
		}
		return target, nil
	}
}

// await finds a job, and waits for it to settle. When the time is up it returns the job as it
// is, so that a report can say what is wrong. With old, it waits for the deployment after that one.
func (f observeFlags) await(
	ctx context.Context, con *console, find finder, old *diagnose.Snapshot,
) (*bot.Target, error) {
	if f.Wait == 0 {
		return find(ctx)
	}
	w := waiter{find: find, old: old}
	deadline, waited := time.Now().Add(time.Duration(f.Wait)), diagnose.Duration("wait", time.Duration(f.Wait))
	var lastID string
	var told time.Time
	for {
		target, reason, err := w.look(ctx)
		over, why := !time.Now().Before(deadline), diagnose.Nested("reason", reason)
		switch {
		case ctx.Err() != nil:
			return nil, con.fail("cli.interrupted")
		case reason.IsZero() || over && err != nil:
			return target, err
		case over && reason.ID == notReplaced:
			return nil, con.fail("cli.never-replaced", diagnose.Text("job", target.Job.Name), waited)
		case over:
			con.tell("cli.wait-over", why, waited)
			return target, nil
		case reason.ID != lastID || time.Since(told) >= progressEvery:
			con.tell("cli.waiting", why, diagnose.Duration("left", time.Until(deadline).Round(time.Second)))
			lastID, told = reason.ID, time.Now()
		}
		_ = ctxtime.Sleep(ctx, min(lookEvery, time.Until(deadline))) // the next look notices an interruption
	}
}

const notReplaced = "wait.not-replaced"

type waiter struct {
	find finder
	old  *diagnose.Snapshot
	// looks are the latest at one deployment, oldest first.
	looks []*diagnose.Snapshot
}

// look returns the job and the reason to wait on, which is zero if there is none.
func (w *waiter) look(ctx context.Context) (*bot.Target, diagnose.Note, error) {
	target, err := w.find(ctx)
	if err != nil {
		if _, ambiguous := errors.AsType[errAmbiguous](err); ambiguous && w.old == nil {
			return nil, diagnose.Note{}, err
		}
		return nil, diagnose.NewNote("wait.not-found", diagnose.Text("error", err.Error())), err
	}
	s, err := target.Client.Collect(ctx, target.Job.ID, flink.CollectOptions{Quick: true})
	switch {
	case err != nil:
		return target, flink.Explain(err), nil
	case w.old != nil && s.Continues(w.old):
		return target, diagnose.NewNote(notReplaced), nil
	}
	w.looks = slices.DeleteFunc(w.looks, func(l *diagnose.Snapshot) bool { return !s.Continues(l) })
	var earlier *diagnose.Snapshot
	for len(w.looks) > 0 && s.Taken.Sub(w.looks[0].Taken) >= lagSpan {
		earlier, w.looks = w.looks[0], w.looks[1:]
	}
	w.looks = append(w.looks, s)
	return target, rules.WhyUnsettled(s, earlier), nil
}
