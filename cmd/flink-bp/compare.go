package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/render"
	"github.com/flink-bp/flink-bp/diagnose/rules"
)

const (
	comparisonFile     = "comparison.json"
	comparisonMarkdown = "comparison.md"
	differentialFile   = "flame-graph-diff.png"
	earlierFile        = "snapshot-before.json"
)

type compareCmd struct {
	Before       string    `arg:"" help:"A folder that --out saved, a snapshot, or a running job."`
	After        string    `arg:"" help:"The same. A running job is observed for 2m, or for --window."`
	MaxCost      costLimit `help:"How many times its earlier time a record may take. Default: 1.2x." placeholder:"FACTOR"`
	Inconclusive string    `help:"With too little data: fail, with exit code 3, or pass." enum:"pass,fail" default:"fail" placeholder:"pass|fail"`
	clusterFlags
	observeFlags
	JSON bool   `help:"Print the comparison as JSON."`
	Out  string `help:"Also save the comparison, its flame graph and both snapshots in DIR." placeholder:"DIR"`
}

// costLimit is a factor of at least 1; 0 if none was given.
type costLimit float64

// UnmarshalText reads 1.2x, 1.2, 120% or +20%.
func (l *costLimit) UnmarshalText(text []byte) error {
	typed, rise := strings.CutPrefix(strings.TrimSpace(string(text)), "+")
	factor, err := diagnose.ParseTraffic(typed)
	if err != nil {
		factor, err = diagnose.ParseTraffic(typed + "x")
	}
	if number, isShare := strings.CutSuffix(typed, "%"); rise && isShare {
		var percent float64
		percent, err = strconv.ParseFloat(strings.TrimSpace(number), 64)
		factor = diagnose.Traffic(1 + percent/100)
	} else if rise {
		factor = 0
	}
	if err != nil || !(factor >= 1 && factor <= diagnose.MostTraffic) {
		return fmt.Errorf("%q is not a limit from 1x to 100x; to allow a fifth more, write 1.2x or +20%%", text)
	}
	*l = costLimit(factor)
	return nil
}

// Validate is called by the parser.
func (c *compareCmd) Validate() error {
	if c.Before == "-" && c.After == "-" {
		return errors.New("only one of the two can come from standard input")
	}
	// Otherwise a second try would compare the new deployment with itself, and pass.
	if out, err := os.Stat(folder(c.Out).path(snapshotFile)); err == nil && c.Out != "" {
		if before, err := os.Stat(snapshotPath(c.Before)); err == nil && os.SameFile(out, before) {
			return errors.New("--out would replace the earlier snapshot; give another folder")
		}
	}
	return nil
}

func (c *compareCmd) Run(ctx context.Context, con *console, flags *cli) error {
	before, after, settings, err := c.snapshots(ctx, con, flags)
	if err != nil {
		return err
	}
	comparison := rules.Compare(rules.Observe(before, settings), rules.Observe(after, settings), settings, float64(c.MaxCost))
	document := con.words.Comparison(comparison)
	if c.JSON {
		err = document.WriteJSON(con.out)
	} else {
		err = document.WriteText(con.out, terminalOf(con.out))
	}
	if err != nil {
		return err
	}
	if c.Out != "" {
		if err := folder(c.Out).saveComparison(con, before, after, comparison); err != nil {
			return con.fail("compare.unsaved", diagnose.Text("dir", c.Out), diagnose.Text("error", err.Error()))
		}
		con.tell("compare.saved", diagnose.Text("dir", c.Out))
	}
	switch comparison.Result {
	case diagnose.Worse:
		return exitProblemFound
	case diagnose.Inconclusive:
		if min(document.Before.Readings, document.After.Readings) < rules.FewestReadings {
			con.tell("compare.hint.window")
		}
		if c.Inconclusive != "pass" {
			return exitInconclusive
		}
	}
	return nil
}

// saveComparison leaves the later snapshot where the next comparison can take it for the earlier.
func (f folder) saveComparison(con *console, before, after *diagnose.Snapshot, c *diagnose.Comparison) error {
	fonts, err := render.LoadFonts(con.font)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(string(f), 0o700); err != nil {
		return err
	}
	// What is there must not pass for this comparison's, unless it is the report of the same snapshot.
	_ = os.Remove(f.path(differentialFile)) // There is seldom one.
	if old, err := loadSnapshot(string(f)); err != nil || old.Job.ID != after.Job.ID || !old.Taken.Equal(after.Taken) {
		if err := f.removeEarlierReport(); err != nil {
			return err
		}
	}
	document, pictures := con.words.Comparison(c), render.Painter{Words: con.words, Fonts: fonts}.Comparison(c)
	problems := []error{
		f.write(snapshotFile, func(w io.Writer) error { return json.NewEncoder(w).Encode(after) }),
		f.write(earlierFile, func(w io.Writer) error { return json.NewEncoder(w).Encode(before) }),
		f.write(comparisonFile, document.WriteJSON),
		f.write(comparisonMarkdown, func(w io.Writer) error { return document.WriteMarkdown(w, pictures) }),
	}
	return errors.Join(append(problems, f.writePictures(con, pictures))...)
}
