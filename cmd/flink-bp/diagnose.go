package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/flink-bp/flink-bp/bot"
	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/flink"
	"github.com/flink-bp/flink-bp/diagnose/redact"
	"github.com/flink-bp/flink-bp/diagnose/render"
	"github.com/flink-bp/flink-bp/diagnose/rules"
)

const (
	localFlink = "http://localhost:8081"
	// maxListedJobs bounds the list of jobs that an ambiguous name fits.
	maxListedJobs = 20
)

type diagnoseCmd struct {
	Job    []string `arg:"" help:"The job's name, cluster/name, id, start of its id, or link in Flink's web UI."`
	Flink  string   `help:"Flink's REST address. Without this or --config: http://localhost:8081." placeholder:"URL"`
	Config string   `help:"Take clusters, credentials and rule settings from a configuration file." placeholder:"FILE"`
	Quick  bool     `help:"Stop after the first look: about a second, without stack samples." xor:"depth"`

	Window time.Duration `help:"Observe for this long, such as 2m, and keep a reading from each metric refresh." placeholder:"TIME"`

	ThreadDumps   bool         `help:"Take thread dumps even if they pause a TaskManager for seconds." xor:"depth"`
	ExceptionText redact.Level `help:"How much of exceptions to keep: redacted, full or class." placeholder:"LEVEL"`
	outputFlags
}

func (c *diagnoseCmd) Run(ctx context.Context, con *console, flags *cli) error {
	unnamed := c.Flink == "" && c.Config == ""
	if unnamed {
		c.Flink = localFlink
	}
	clusters := bot.Clusters{ConfigPath: c.Config, FlinkURL: c.Flink, ExceptionText: c.ExceptionText}
	target, err := bot.FindJob(ctx, clusters, strings.Join(c.Job, " "))
	if err != nil {
		lines := explainFailure(con.words, err)
		if unnamed {
			hint := diagnose.NewNote("cli.default-flink", diagnose.Text("url", localFlink))
			lines = append(lines, con.words.Say(hint))
		}
		return errors.New(strings.Join(lines, "\n"))
	}
	con.words, con.font = render.In(cmp.Or(flags.Lang, render.Lang(target.Language))), cmp.Or(flags.Font, target.Font)
	snapshot, err := c.collect(ctx, con, target)
	if ctx.Err() != nil {
		return errors.New(con.words.Say(diagnose.NewNote("cli.interrupted")))
	}
	if err != nil {
		return errors.New(con.words.Say(flink.Explain(err)))
	}
	err = c.present(con, snapshot, target.Settings)
	if cost := flink.DumpCost(rules.Diagnose(snapshot, target.Settings)); !cost.IsZero() {
		con.tell("cli.offer-dumps", diagnose.Nested("cost", cost))
	}
	return err
}

func (c *diagnoseCmd) collect(ctx context.Context, con *console, target *bot.Target) (*diagnose.Snapshot, error) {
	stop := con.working("cli.reading",
		diagnose.Text("job", target.Job.Name), diagnose.Text("cluster", target.Job.Cluster))
	defer func() { stop() }()
	return target.Client.Collect(ctx, target.Job.ID, flink.CollectOptions{
		Quick: c.Quick, Window: c.Window, ForceDumps: c.ThreadDumps,
		BeforeDumps: func(cost diagnose.Note) {
			stop()
			con.tell(cost.ID, cost.Values...)
			stop = con.working("cli.dumping")
		},
		FirstLook: func(look *diagnose.Snapshot) {
			stop()
			verdict := rules.Diagnose(look, target.Settings).Verdict
			con.tell("cli.first-look", diagnose.Text("verdict", con.words.Say(verdict)))
			stop = con.working("cli.sampling")
		},
	})
}

// explainFailure words each of the failures that err may join.
func explainFailure(w render.Words, err error) (lines []string) {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		for _, part := range joined.Unwrap() {
			lines = append(lines, explainFailure(w, part)...)
		}
		return lines
	}
	if unresolved, ok := errors.AsType[*flink.ResolveError](err); ok {
		return explainUnresolved(w, unresolved)
	}
	if _, ok := errors.AsType[*flink.Error](err); ok {
		return []string{w.Say(flink.Explain(err))}
	}
	return []string{err.Error()}
}

func explainUnresolved(w render.Words, e *flink.ResolveError) []string {
	id := "cli.no-such-job"
	if e.Ambiguous {
		id = "cli.ambiguous-job"
	}
	var jobs []string
	for _, job := range e.Matches[:min(len(e.Matches), maxListedJobs)] {
		jobs = append(jobs, render.Clean(fmt.Sprintf("  %s  %-10s %s/%s", job.ID, job.State, job.Cluster, job.Name)))
	}
	heading := w.Say(diagnose.NewNote(id,
		diagnose.Text("query", e.Query), diagnose.Exact("count", len(e.Matches)),
		diagnose.Text("near", strings.Join(jobs, ""))))
	if more := len(e.Matches) - len(jobs); more > 0 {
		jobs = append(jobs, "  "+w.Say(diagnose.NewNote("report.more", diagnose.Exact("count", more))))
	}
	return append([]string{heading}, jobs...)
}
