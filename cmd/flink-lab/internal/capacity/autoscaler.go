package capacity

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"text/tabwriter"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/flink-bp/flink-bp/cmd/flink-lab/internal/cluster"
	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/rules"
)

const (
	// overload times a job's rate is about a quarter over its limit.
	overload     = 2.5
	sharedWindow = 2 * time.Minute
)

// Scalable names the jobs for which the lab's two processors leave room to scale.
func Scalable() []string {
	return slices.DeleteFunc(All(), func(name string) bool { return name == "cpu-shared" })
}

// Contest is an overloaded job, and what came of flink-bp's advice and of the autoscaler's.
type Contest struct {
	Job
	// Slots and Backlog, in seconds of input, are the job's when the tools gave their advice.
	Slots, Backlog int
	Ours, Theirs   Applied
}

// Contests has both tools watch the same overloaded jobs for the same time, and applies the advice of each.
func (l *Lab) Contests(ctx context.Context, jobs []Job) (all []Contest, err error) {
	autoscaler, err := l.Autoscaler(ctx)
	if err != nil {
		return nil, err
	}
	for _, wave := range waves(jobs) {
		contests, err := l.watch(ctx, autoscaler, wave)
		if err != nil {
			return all, err
		}
		if err := each(ctx, contests, func(ctx context.Context, i int) error {
			return l.applyBoth(ctx, &contests[i])
		}); err != nil {
			return all, err
		}
		all = append(all, contests...)
	}
	return all, nil
}

func (l *Lab) watch(ctx context.Context, autoscaler *cluster.Autoscaler, wave []Job) ([]Contest, error) {
	ids, err := l.submitAll(ctx, wave, func(j Job) []string { return j.args(j.rate(overload)) })
	if err != nil {
		return nil, err
	}
	contests := make([]Contest, len(wave))
	var theirs map[string]string
	watching, watchCtx := errgroup.WithContext(ctx)
	watching.Go(func() (err error) {
		theirs, err = autoscaler.Advise(watchCtx, sharedWindow, ids)
		return err
	})
	for i, job := range wave {
		watching.Go(func() error {
			s, err := l.observe(watchCtx, ids[i], job.Name+"-overloaded", sharedWindow)
			if err == nil {
				contests[i] = Contest{Job: job, Ours: Applied{Overrides: pasted(rules.Plan(s, diagnose.Settings{}, 1))}}
			}
			return err
		})
	}
	if err := watching.Wait(); err != nil {
		return nil, err
	}
	return contests, each(ctx, wave, func(ctx context.Context, i int) error {
		c := &contests[i]
		lag, lagErr := l.Lag(ctx, ids[i])
		_, slots, err := l.sizeOf(ctx, ids[i], "")
		c.Theirs.Overrides, c.Slots, c.Backlog = theirs[ids[i]], slots, lag/c.rate(overload)
		return errors.Join(lagErr, err, l.Cancel(ctx, ids[i]))
	})
}

// applyBoth gives each advice the same rate and backlog: side by side, or in turn if the job computes.
// Where they agree, one run stands for both.
func (l *Lab) applyBoth(ctx context.Context, c *Contest) error {
	rate := c.rate(overload)
	if c.Ours.Overrides == c.Theirs.Overrides {
		err := l.apply(ctx, c.Name+"-both", c.args(rate), rate, c.Backlog, &c.Ours)
		c.Theirs = c.Ours
		return err
	}
	running, ctx := errgroup.WithContext(ctx)
	if c.computes() {
		running.SetLimit(1)
	}
	running.Go(func() error { return l.apply(ctx, c.Name+"-ours", c.args(rate), rate, c.Backlog, &c.Ours) })
	running.Go(func() error { return l.apply(ctx, c.Name+"-theirs", c.args(rate), rate, c.Backlog, &c.Theirs) })
	return running.Wait()
}

// Err says where flink-bp's advice was the worse; nil if it was not.
func (c Contest) Err() error {
	switch {
	case c.Backlog <= clearedSeconds:
		return errors.New("the job was not overloaded: raise its rate")
	case c.Theirs.Cleared && !c.Ours.Cleared:
		return errors.New("only the autoscaler cleared the lag")
	case !c.Ours.Cleared && c.Ours.Slots > c.Slots:
		return errors.New("slots were added in vain")
	}
	return nil
}

// WriteContests prints a line for each job, and returns an error unless the proof held.
func WriteContests(w io.Writer, contests []Contest) (failed error) {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "JOB\tSLOTS\tBACKLOG\tFLINK-BP\tSLOTS\tLAG\tAUTOSCALER\tSLOTS\tLAG\tRESULT")
	var ours, theirs tally
	// extra leaves out the jobs on which the autoscaler's slots were wasted anyway.
	var extra int
	for _, c := range contests {
		ours.add(c.Ours)
		theirs.add(c.Theirs)
		if c.Theirs.Cleared {
			extra += c.Ours.Slots - c.Theirs.Slots
		}
		fmt.Fprintf(table, "%s\t%d\t%ds\t%v\t%d\t%s\t%v\t%d\t%s\t%s\n", c.Name, c.Slots, c.Backlog,
			c.Ours.Sizes, c.Ours.Slots, c.Ours.outcome(), c.Theirs.Sizes, c.Theirs.Slots, c.Theirs.outcome(),
			verdict(c.Err()))
		if c.Err() != nil {
			failed = errors.New("not every proof held")
		}
	}
	fmt.Fprintf(table, "all\t\t\t\t%d\t%d cleared\t\t%d\t%d cleared\t\n",
		ours.slots, ours.cleared, theirs.slots, theirs.cleared)
	if extra > 0 {
		failed = errors.Join(failed, fmt.Errorf("the jobs that both cleared took %d more slots with flink-bp", extra))
	}
	return errors.Join(table.Flush(), failed)
}

type tally struct{ slots, cleared int }

func (t *tally) add(a Applied) {
	t.slots += a.Slots
	if a.Cleared {
		t.cleared++
	}
}
