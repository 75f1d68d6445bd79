package main

import (
	"errors"
	"fmt"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/render"
	"github.com/flink-bp/flink-bp/diagnose/rules"
)

// outputFlags are shared by the commands that print a report.
type outputFlags struct {
	JSON bool   `help:"Print the report as JSON."`
	Out  string `help:"Also save the report, its pictures, folded stacks and the snapshot in DIR." placeholder:"DIR"`
}

// errUnjudged marks a report that has no verdict.
type errUnjudged struct{ error }

// present diagnoses the snapshot, prints and saves the report, and returns the
// error that sets the exit code.
func (o outputFlags) present(con *console, snapshot *diagnose.Snapshot, settings diagnose.Settings) error {
	report := rules.Diagnose(snapshot, settings)
	document := con.words.Document(snapshot, report)
	if err := o.print(con, document); err != nil {
		return err
	}
	if o.Out != "" {
		if err := folder(o.Out).save(con, snapshot, report, document); err != nil {
			return fmt.Errorf("cannot save the report in %s: %w", o.Out, err)
		}
	}
	switch report.Health {
	case diagnose.Healthy:
		return nil
	case diagnose.Unknown:
		return errUnjudged{errors.New(document.Root().Headline)}
	}
	return exitProblemFound
}

func (o outputFlags) print(con *console, document *render.Document) error {
	if o.JSON {
		return document.WriteJSON(con.out)
	}
	return document.WriteText(con.out, terminalOf(con.out))
}
