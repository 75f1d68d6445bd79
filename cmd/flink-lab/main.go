// Command flink-lab starts real Flink on loopback, runs jobs with known faults,
// and measures how well flink-bp diagnoses them.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/alecthomas/kong"
)

type commands struct {
	List   listCommand   `cmd:"" help:"List the scenarios."`
	Run    runCommand    `cmd:"" help:"Start Flink, submit scenarios and keep them running."`
	Record recordCommand `cmd:"" help:"Run scenarios and save what flink-bp collects from them, for the tests."`
	Score  scoreCommand  `cmd:"" help:"Diagnose scenarios and count right locations, right causes and false alarms."`
	Home   homeCommand   `cmd:"" help:"Fetch Flink if need be, and print its folder."`
	Prove  proveCommand  `cmd:"" help:"Apply the advice to faulty jobs and compare the forecast with the outcome."`
}

// flinkFlag is shared by the commands that start Flink.
type flinkFlag struct {
	FlinkVersion string `env:"FLINK_LAB_VERSION" placeholder:"V" help:"Flink to fetch. Default: FLINK_HOME, or 2.2.0."`
}

func main() {
	// With SIGPIPE caught, a reader that goes away still lets the lab clean up.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP,
		syscall.SIGPIPE)
	defer stop()
	cli := kong.Parse(&commands{},
		kong.Name("flink-lab"),
		kong.Description("Runs Flink jobs with known faults, to test flink-bp against."),
		kong.BindTo(ctx, (*context.Context)(nil)))
	cli.FatalIfErrorf(cli.Run())
}
