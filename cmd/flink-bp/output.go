package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/render"
)

const snapshotFile = "snapshot.json"

// outputFlags are shared by the commands that print a report.
type outputFlags struct {
	JSON bool   `help:"Print the report as JSON."`
	Out  string `help:"Also save the report, its pictures, folded stacks and the snapshot in DIR." placeholder:"DIR"`
}

// present diagnoses the snapshot, prints and saves the report, and returns the
// error that sets the exit code.
func (o outputFlags) present(con *console, snapshot *diagnose.Snapshot, settings diagnose.Settings) error {
	report := diagnose.Diagnose(snapshot, settings)
	document := con.words.Document(snapshot, report)
	if err := o.print(con, document); err != nil {
		return err
	}
	if o.Out != "" {
		if err := o.save(con, snapshot, report, document); err != nil {
			return fmt.Errorf("cannot save the report in %s: %w", o.Out, err)
		}
	}
	switch report.Health {
	case diagnose.Healthy:
		return nil
	case diagnose.Unknown:
		return errors.New(document.Root().Headline)
	}
	return exitProblemFound
}

func (o outputFlags) print(con *console, document *render.Document) error {
	if o.JSON {
		return document.WriteJSON(con.out)
	}
	return document.WriteText(con.out, terminalOf(con.out))
}

func (o outputFlags) save(con *console, snapshot *diagnose.Snapshot, report *diagnose.Report, document *render.Document) error {
	if err := os.MkdirAll(o.Out, 0o777); err != nil {
		return err
	}
	// The snapshot goes first: everything else can be made again from it.
	if err := o.saveFile(snapshotFile, func(w io.Writer) error { return json.NewEncoder(w).Encode(snapshot) }); err != nil {
		return err
	}
	fonts, err := render.LoadFonts(con.font)
	if err != nil {
		return err
	}
	pictures := render.Painter{Words: con.words, Fonts: fonts}.Report(snapshot, report)
	problems := []error{
		o.saveFile("report.json", document.WriteJSON),
		o.saveFile("report.md", func(w io.Writer) error { return document.WriteMarkdown(w, pictures) }),
	}
	if len(snapshot.Profiles) > 0 {
		problems = append(problems, o.saveFile("stacks.folded", func(w io.Writer) error { return render.WriteFolded(w, snapshot) }))
	}
	warning := ""
	for _, picture := range pictures {
		problems = append(problems, os.WriteFile(filepath.Join(o.Out, picture.Name), picture.PNG, 0o666))
		warning = max(warning, picture.Warning)
	}
	if warning != "" {
		fmt.Fprintln(con.err, warning)
	}
	if err := errors.Join(problems...); err != nil {
		return err
	}
	con.tell("cli.saved", diagnose.Text("dir", o.Out), exact("count", len(pictures)))
	return nil
}

func (o outputFlags) saveFile(name string, write func(io.Writer) error) error {
	file, err := os.Create(filepath.Join(o.Out, name))
	if err != nil {
		return err
	}
	return errors.Join(write(file), file.Close())
}
