package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/flink-bp/flink-bp/cmd/flink-lab/internal/capacity"
	"github.com/flink-bp/flink-bp/cmd/flink-lab/internal/cluster"
)

// proveCapacity runs one of the capacity proofs on the named jobs, or else on the usual ones.
func proveCapacity[T any](
	ctx context.Context, p proveCommand, usual []string,
	run func(*capacity.Lab, context.Context, []capacity.Job) ([]T, error), write func(io.Writer, []T) error,
) error {
	jobs, err := capacity.Find(p.Names, usual)
	if err != nil {
		return err
	}
	version, err := cluster.Version(ctx, p.FlinkVersion)
	if err != nil {
		return err
	}
	if !p.Limits && !strings.HasPrefix(version, "1.") {
		return fmt.Errorf("this proof sets parallelism overrides, which Flink %s ignores: add --flink-version 1.20.1", version)
	}
	fmt.Fprintln(os.Stderr, "Running the jobs that wait side by side, then each that computes. This takes minutes.")
	lab, err := capacity.Start(ctx, p.FlinkVersion, p.Save)
	if err != nil {
		return err
	}
	defer lab.Close()
	outcomes, err := run(lab, ctx, jobs)
	return errors.Join(err, write(os.Stdout, outcomes))
}

func (p proveCommand) replayLimits() error {
	if !p.Limits || len(p.Names) > 0 {
		return errors.New("--from goes with --limits, and takes every job in the folder")
	}
	limits, err := capacity.SavedLimits(p.From)
	if err != nil {
		return err
	}
	return capacity.WriteLimits(os.Stdout, limits)
}
