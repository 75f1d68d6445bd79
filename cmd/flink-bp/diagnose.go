package main

import (
	"context"
	"errors"
	"strings"

	"github.com/flink-bp/flink-bp/bot"
	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/flink"
	"github.com/flink-bp/flink-bp/diagnose/redact"
	"github.com/flink-bp/flink-bp/diagnose/rules"
)

type diagnoseCmd struct {
	Job []string `arg:"" optional:"" help:"The job's name, cluster/name, id, start of its id, or link in Flink's web UI."`
	All bool     `help:"Diagnose every job that runs or has failed."`
	clusterFlags
	observeFlags
	Quick         bool         `help:"Stop after the first look: about a second, without stack samples." xor:"depth"`
	ThreadDumps   bool         `help:"Take thread dumps even if they pause a TaskManager for seconds." xor:"depth"`
	ExceptionText redact.Level `help:"How much of exceptions to keep: redacted, full or class." placeholder:"LEVEL"`
	FailOn        failOn       `help:"Exit 1 from this severity on: warning, critical or never." enum:"warning,critical,never" default:"warning" placeholder:"LEVEL"`
	outputFlags
}

// Validate is called by the parser.
func (c *diagnoseCmd) Validate() error {
	switch {
	case len(c.Job) == 0 && !c.All:
		return errors.New(`expected "<job>" or --all; "flink-bp jobs" lists the jobs`)
	case len(c.Job) > 0 && c.All:
		return errors.New("give a job or --all, not both")
	case c.All && c.ThreadDumps:
		return errors.New("--thread-dumps can pause TaskManagers, so it is for one job and not for --all")
	case c.Quick && c.Window > 0:
		return errors.New("--quick and --window can't be used together")
	}
	return nil
}

func (c *diagnoseCmd) Run(ctx context.Context, con *console, flags *cli) error {
	clusters, err := c.open(con, flags, c.ExceptionText)
	if err != nil {
		return err
	}
	if c.All {
		return c.diagnoseAll(ctx, con, clusters)
	}
	target, err := c.await(ctx, con, c.finder(con, clusters, strings.Join(c.Job, " ")), nil)
	if err != nil {
		return err
	}
	snapshot, err := c.collect(ctx, con, target)
	if err != nil {
		return err
	}
	err = c.present(con, snapshot, target.Settings)
	report := rules.Diagnose(snapshot, target.Settings)
	if cost := flink.DumpCost(report); !cost.IsZero() {
		con.tell("cli.offer-dumps", diagnose.Nested("cost", cost))
	}
	_, unjudged := errors.AsType[errUnjudged](err)
	if errors.Is(err, exitProblemFound) && !c.FailOn.fails(report.Health) || unjudged && c.FailOn.excuses(snapshot) {
		return nil
	}
	return err
}

func (c *diagnoseCmd) collect(ctx context.Context, con *console, target *bot.Target) (*diagnose.Snapshot, error) {
	return c.observe(ctx, con, target, flink.CollectOptions{Quick: c.Quick, ForceDumps: c.ThreadDumps})
}

// failOn is the least severity for which a diagnosis exits 1.
type failOn string

func (f failOn) fails(health diagnose.Health) bool {
	return health == diagnose.Failing && f != "never" || health == diagnose.Degraded && f == "warning"
}

// excuses reports whether a job of unknown health exits 0. With "never", the caller wants only its readings.
func (f failOn) excuses(s *diagnose.Snapshot) bool { return f == "never" && s.Job.Running() }
