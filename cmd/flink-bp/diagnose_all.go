package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/flink-bp/flink-bp/bot"
	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/ctxtime"
	"github.com/flink-bp/flink-bp/diagnose/flink"
	"github.com/flink-bp/flink-bp/diagnose/render"
	"github.com/flink-bp/flink-bp/diagnose/rules"
)

// jobsAtOnce bounds the collections under way. Each cluster's client also bounds its requests.
const jobsAtOnce = 16

// observed is one job of many: its snapshot, or why there is none.
type observed struct {
	*bot.Target
	snapshot *diagnose.Snapshot
	err      error
}

func (o observed) unread(con *console) render.Unread {
	return render.Unread{Cluster: o.Job.Cluster, Job: o.Job.Name, Reason: con.words.Say(flink.Explain(o.err))}
}

func (c *diagnoseCmd) diagnoseAll(ctx context.Context, con *console, clusters *bot.Fleet) error {
	listing, jobs := c.observeAll(ctx, con, clusters, flink.CollectOptions{Quick: c.Quick})
	if ctx.Err() != nil {
		return con.fail("cli.interrupted")
	}
	var documents []*render.Document
	var unsaved []error
	unread, failed, unknown := unlisted(con, listing), false, 0
	for _, job := range jobs {
		if job.err != nil {
			unknown++
			unread = append(unread, job.unread(con))
			continue
		}
		report := rules.Diagnose(job.snapshot, job.Settings)
		document := con.words.Document(job.snapshot, report)
		documents, failed = append(documents, document), failed || c.FailOn.fails(report.Health)
		if report.Health == diagnose.Unknown && !c.FailOn.excuses(job.snapshot) {
			unknown++
		}
		if c.Out != "" {
			dir := folder(filepath.Join(c.Out, folderName(job.Job, jobs)))
			unsaved = append(unsaved, dir.save(con, job.snapshot, report, document))
		}
	}
	all := con.words.Reports(documents, unread)
	var err error
	if c.JSON {
		err = all.WriteJSON(con.out)
	} else if len(jobs) > 0 {
		err = all.WriteText(con.out, terminalOf(con.out))
	}
	switch unsaved := errors.Join(unsaved...); {
	case err != nil:
		return err
	case unsaved != nil:
		return fmt.Errorf("cannot save the reports in %s: %w", c.Out, unsaved)
	case failed:
		return exitProblemFound
	case len(listing.Failed) > 0:
		return c.listingError(con, listing)
	case unknown > 0:
		return con.fail("cli.undiagnosed", diagnose.Exact("count", unknown))
	case len(jobs) == 0:
		return con.fail("cli.no-running-jobs")
	}
	return nil
}

// observeAll collects every job that runs, or that has failed and has not been replaced.
func (f observeFlags) observeAll(
	ctx context.Context, con *console, clusters *bot.Fleet, o flink.CollectOptions,
) (bot.Listing, []observed) {
	listing := f.awaitAll(ctx, con, clusters)
	var jobs []observed
	for _, job := range present(listing.Jobs) {
		jobs = append(jobs, observed{Target: clusters.Target(job)})
	}
	if len(jobs) > 0 {
		con.tell("cli.reading-all", diagnose.Exact("count", len(jobs)))
	}
	var running errgroup.Group
	running.SetLimit(jobsAtOnce)
	for i := range jobs {
		job, o := &jobs[i], o
		o.Window = time.Duration(f.Window)
		if i%jobsAtOnce == 0 {
			o.Progress = f.progress(func(values ...diagnose.Value) { con.tell("cli.observed", values...) })
		}
		running.Go(func() error {
			job.snapshot, job.err = job.Collect(ctx, o)
			con.tell("cli.read-one", diagnose.Text("job", job.Job.Name), diagnose.Text("cluster", job.Job.Cluster))
			return nil
		})
	}
	_ = running.Wait() // each job keeps its own error
	return listing, jobs
}

// awaitAll waits until there are jobs, and then for each in turn, all within the one wait.
func (f observeFlags) awaitAll(ctx context.Context, con *console, clusters *bot.Fleet) bot.Listing {
	deadline := time.Now().Add(time.Duration(f.Wait))
	settled := map[string]bool{}
	for told := (time.Time{}); ; {
		listing := clusters.Jobs(ctx)
		jobs, left := present(listing.Jobs), time.Until(deadline)
		next := slices.IndexFunc(jobs, func(j diagnose.Job) bool { return !settled[j.Cluster+"/"+j.Name] })
		switch {
		case left <= 0 || ctx.Err() != nil || next < 0 && len(jobs) > 0:
			return listing
		case next >= 0:
			name := jobs[next].Cluster + "/" + jobs[next].Name
			settled[name] = true
			// The collection that follows says what is wrong with a job that did not settle.
			_, _ = observeFlags{Wait: span(left)}.await(ctx, con, clusterFlags{}.finder(con, clusters, name), nil)
			continue
		case time.Since(told) >= progressEvery:
			told = time.Now()
			con.tell("cli.waiting", diagnose.Nested("reason", diagnose.NewNote("wait.no-jobs")),
				diagnose.Duration("left", left.Round(time.Second)))
		}
		_ = ctxtime.Sleep(ctx, min(lookEvery, left)) // the next round notices an interruption
	}
}

func present(jobs []diagnose.Job) []diagnose.Job {
	return slices.DeleteFunc(flink.CurrentRuns(jobs), func(j diagnose.Job) bool {
		return j.Ended() && j.State != "FAILED"
	})
}

var unsafeInName = regexp.MustCompile(`[^\p{L}\p{N}_-]+`)

// folderName stays the same across deployments, unless it would be another job's too.
func folderName(job diagnose.Job, all []observed) string {
	const longest = 50
	safe := func(text string) string {
		runes := []rune(unsafeInName.ReplaceAllString(text, "-"))
		return string(runes[:min(len(runes), longest)])
	}
	name := func(j diagnose.Job) string { return safe(j.Cluster + "_" + j.Name) }
	for i, other := range all {
		if other.Job == job && slices.ContainsFunc(all[:i], func(o observed) bool {
			return strings.EqualFold(name(o.Job), name(job))
		}) {
			return fmt.Sprintf("%s.%d", name(job), i+1)
		}
	}
	return name(job)
}
