package main

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/alecthomas/kong"

	"github.com/flink-bp/flink-bp/bot"
	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/flink"
	"github.com/flink-bp/flink-bp/diagnose/rules"
)

// progressEvery is how often a long wait says how far it has got.
const progressEvery = 30 * time.Second

// observeFlags are shared by the commands that observe a live job.
type observeFlags struct {
	Window window `help:"Observe for this long, such as 2m, and keep a reading from each metric refresh." placeholder:"TIME"`
	Wait   span   `help:"Wait up to this long, such as 5m, for a new job to run, warm up and catch up." placeholder:"TIME"`
}

// span is a length of time on the command line.
type span time.Duration

// Decode implements kong.MapperValue.
func (s *span) Decode(ctx *kong.DecodeContext) error {
	var text string
	if err := ctx.Scan.PopValueInto("time", &text); err != nil {
		return err
	}
	plain := strings.NewReplacer(" ", "", "mins", "m", "min", "m", "secs", "s", "sec", "s")
	d, err := time.ParseDuration(plain.Replace(strings.ToLower(text)))
	if err != nil || d < 0 {
		return fmt.Errorf("%q is not a length of time; write it as 90s or 2m", text)
	}
	*s = span(d)
	return nil
}

// window is a span that one collection can cover.
type window span

// Decode implements kong.MapperValue.
func (w *window) Decode(ctx *kong.DecodeContext) error {
	err := (*span)(w).Decode(ctx)
	if time.Duration(*w) > flink.LongestWindow {
		return fmt.Errorf("the longest window is %.0fm", flink.LongestWindow.Minutes())
	}
	return err
}

// observe collects a job for the window, and tells how far it has got.
func (f observeFlags) observe(
	ctx context.Context, con *console, target *bot.Target, o flink.CollectOptions,
) (*diagnose.Snapshot, error) {
	stop := con.working("cli.reading",
		diagnose.Text("job", target.Job.Name), diagnose.Text("cluster", target.Job.Cluster))
	o.Window = time.Duration(f.Window)
	o.BeforeDumps = func(cost diagnose.Note) {
		stop()
		con.tell(cost.ID, cost.Values...)
		stop = con.working("cli.dumping")
	}
	o.FirstLook = func(look *diagnose.Snapshot) {
		stop()
		verdict := rules.Diagnose(look, target.Settings).Verdict
		con.tell("cli.first-look", diagnose.Text("verdict", con.words.Say(verdict)))
		if o.Window > 0 {
			stop = con.working("cli.observing", diagnose.Duration("window", o.Window))
		} else {
			stop = con.working("cli.sampling")
		}
	}
	o.Sampled = func(sampled *diagnose.Snapshot) bool {
		report := rules.WithHotLine(sampled, target.Settings)
		if report != nil {
			stop()
			con.tell("cli.hot-line", diagnose.Nested("where", report.Brief.Where))
			stop = con.working("cli.confirming")
		}
		return report != nil
	}
	o.Progress = f.progress(func(values ...diagnose.Value) {
		stop()
		stop = con.working("cli.observed", values...)
	})
	snapshot, err := target.Collect(ctx, o)
	stop()
	switch {
	case ctx.Err() != nil:
		return nil, con.fail("cli.interrupted")
	case err != nil:
		return nil, errors.New(con.words.Say(flink.Explain(err)))
	}
	return snapshot, nil
}

// progress returns a CollectOptions.Progress that now and then gives tell the values of cli.observed.
func (f observeFlags) progress(tell func(...diagnose.Value)) func(time.Duration) {
	var told time.Duration
	return func(elapsed time.Duration) {
		if elapsed = elapsed.Round(10 * time.Second); elapsed-told >= progressEvery {
			told = elapsed
			whole := time.Duration(f.Window)
			tell(diagnose.Duration("elapsed", min(elapsed, whole)), diagnose.Duration("window", whole))
		}
	}
}
