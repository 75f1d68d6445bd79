package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"golang.org/x/term"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/render"
)

// console is the person at the other end of a command, and their global flags.
type console struct {
	out, err io.Writer
	words    render.Words
	font     string
}

// tell writes a line to standard error, which keeps standard output for the report.
func (c *console) tell(id string, values ...diagnose.Value) {
	fmt.Fprintln(c.err, c.words.Say(diagnose.NewNote(id, values...)))
}

// fail returns a message as an error.
func (c *console) fail(id string, values ...diagnose.Value) error {
	return errors.New(c.words.Say(diagnose.NewNote(id, values...)))
}

// working tells what is under way. On a terminal the line grows by a dot each
// second, until stop is called.
func (c *console) working(id string, values ...diagnose.Value) (stop func()) {
	fmt.Fprint(c.err, c.words.Say(diagnose.NewNote(id, values...)), "...")
	done := make(chan struct{})
	var dots sync.WaitGroup
	if terminalOf(c.err).Columns > 0 {
		dots.Go(func() {
			for second := time.Tick(time.Second); ; fmt.Fprint(c.err, ".") {
				select {
				case <-second:
				case <-done:
					return
				}
			}
		})
	}
	return func() {
		close(done)
		dots.Wait()
		fmt.Fprintln(c.err)
	}
}

// terminalOf says how text for w should be wrapped and coloured.
func terminalOf(w io.Writer) render.Terminal {
	const widestReadable = 110
	file, ok := w.(*os.File)
	if !ok {
		return render.Terminal{}
	}
	columns, _, err := term.GetSize(int(file.Fd()))
	if err != nil {
		return render.Terminal{}
	}
	return render.Terminal{
		Columns: min(columns, widestReadable),
		Color:   os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb",
	}
}

// printError cleans the message, since errors quote names and paths from outside.
func printError(w io.Writer, err error) {
	for line := range strings.SplitSeq("flink-bp: "+err.Error(), "\n") {
		fmt.Fprintln(w, render.Clean(line))
	}
}
