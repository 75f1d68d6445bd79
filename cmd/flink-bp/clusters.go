package main

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/flink-bp/flink-bp/bot"
	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/flink"
	"github.com/flink-bp/flink-bp/diagnose/redact"
	"github.com/flink-bp/flink-bp/diagnose/render"
)

const (
	localFlink = "http://localhost:8081"
	// maxListedJobs bounds the list of jobs that an ambiguous name fits.
	maxListedJobs = 20
)

// clusterFlags are shared by the commands that read Flink.
type clusterFlags struct {
	Flink  string `help:"Flink's REST address. Without this or --config: http://localhost:8081." placeholder:"URL"`
	Config string `help:"Take clusters, credentials and rule settings from a configuration file." placeholder:"FILE"`
}

// open also gives the console the configuration's language and font. shown may be empty.
func (c clusterFlags) open(con *console, flags *cli, shown redact.Level) (*bot.Fleet, error) {
	if c == (clusterFlags{}) {
		c.Flink = localFlink
	}
	clusters, err := bot.Open(bot.Clusters{ConfigPath: c.Config, FlinkURL: c.Flink, ExceptionText: shown})
	if err != nil {
		return nil, err
	}
	con.words = render.In(cmp.Or(flags.Lang, render.Lang(clusters.Language())))
	con.font = cmp.Or(flags.Font, clusters.Font())
	return clusters, nil
}

// explain words the failure to find a job or to list the jobs.
func (c clusterFlags) explain(con *console, err error) error {
	lines := explainFailure(con.words, err)
	if c == (clusterFlags{}) {
		lines = append(lines, con.words.Say(diagnose.NewNote("cli.default-flink", diagnose.Text("url", localFlink))))
	}
	return errors.New(strings.Join(lines, "\n"))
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
