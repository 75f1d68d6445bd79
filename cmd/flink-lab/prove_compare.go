package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"

	"github.com/flink-bp/flink-bp/cmd/flink-lab/internal/prove"
)

func (p proveCommand) gate(ctx context.Context) error {
	binary, err := exec.LookPath(p.Compare)
	if err != nil {
		return fmt.Errorf("--compare takes a flink-bp binary; \"go build ./cmd/flink-bp\" makes one: %w", err)
	}
	if p.Save == "" {
		if p.Save, err = os.MkdirTemp("", "flink-lab-compare"); err != nil {
			return err
		}
		defer os.RemoveAll(p.Save)
	}
	fmt.Fprintln(os.Stderr, "Observing each job, redeploying it and comparing. This takes 14 minutes.")
	redeploys, err := prove.Gate(ctx, p.FlinkVersion, binary, p.Save)
	if err != nil {
		return err
	}
	return errors.Join(redeploys.Write(os.Stdout), redeploys.Err())
}
