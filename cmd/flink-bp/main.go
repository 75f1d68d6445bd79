// Command flink-bp says why an Apache Flink job is slow and what to change, in
// Slack or in a terminal.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/alecthomas/kong"

	"github.com/flink-bp/flink-bp/diagnose/render"
)

type cli struct {
	Demo     demoCmd     `cmd:"" help:"Diagnose a built-in recording of a real Flink job."`
	Jobs     jobsCmd     `cmd:"" help:"List the jobs."`
	Diagnose diagnoseCmd `cmd:"" help:"Diagnose a running job: where it is slow, why, and what to change."`
	Why      whyCmd      `cmd:"" help:"Say why a job was slow at some time in the past."`
	Capacity capacityCmd `cmd:"" help:"Say how much input a job can take, and size it for more."`
	Compare  compareCmd  `cmd:"" help:"Say whether a deployment costs more than the one before."`
	Replay   replayCmd   `cmd:"" help:"Diagnose a snapshot that --out saved."`
	Explain  explainCmd  `cmd:"" help:"Explain a rule, a failure or a stack trace, with no cluster."`
	Serve    serveCmd    `cmd:"" help:"Run the Slack bot."`
	Doctor   doctorCmd   `cmd:"" help:"Check the configuration, Slack, the clusters, the store and the fonts."`
	Version  versionCmd  `cmd:"" help:"Print the version."`

	Lang        render.Lang      `help:"Language of reports: en or zh." placeholder:"LANG"`
	Font        string           `help:"Chinese font for pictures, if not the system's." placeholder:"FILE" type:"path"`
	ShowVersion kong.VersionFlag `name:"version" hidden:""`
}

// exitCode is an error that ends the program without a message.
type exitCode int

const (
	exitProblemFound exitCode = 1
	exitNoDiagnosis  exitCode = 2
	exitInconclusive exitCode = 3
)

func (c exitCode) Error() string { return fmt.Sprintf("exit status %d", int(c)) }

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// Once the first signal has been handled, a second one kills the process.
	context.AfterFunc(ctx, stop)

	err := run(ctx, os.Args[1:])
	if err == nil {
		return
	}
	code := exitNoDiagnosis
	if !errors.As(err, &code) {
		printError(os.Stderr, err)
	}
	os.Exit(int(code))
}

func run(ctx context.Context, args []string) error {
	var flags cli
	parser := kong.Must(&flags,
		kong.Name("flink-bp"),
		kong.Description("Says why an Apache Flink job is slow and what to change."),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true}),
		kong.Vars{"version": versionLine()},
		kong.BindTo(ctx, (*context.Context)(nil)),
	)
	if len(args) == 0 || args[0] == "help" {
		args = append(args[min(1, len(args)):], "--help")
	}
	command, err := parser.Parse(args)
	if err != nil {
		return fmt.Errorf("%w\nRun \"flink-bp --help\" for usage", err)
	}
	return command.Run(&console{out: os.Stdout, err: os.Stderr, words: render.In(flags.Lang), font: flags.Font})
}
