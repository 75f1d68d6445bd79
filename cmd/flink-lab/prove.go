package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/flink-bp/flink-bp/cmd/flink-lab/internal/prove"
)

type proveCommand struct {
	flinkFlag
	Proofs []string `arg:"" optional:"" name:"proof" help:"Default: all of them."`
}

func (p proveCommand) Run(ctx context.Context) error {
	proofs, err := p.find()
	if err != nil {
		return err
	}
	fmt.Fprintln(os.Stderr, "Running each job before and after its fix. This takes a few minutes.")
	outcomes, err := prove.Run(ctx, p.FlinkVersion, proofs)
	if err != nil {
		return err
	}
	if err := prove.Write(os.Stdout, outcomes); err != nil {
		return err
	}
	if slices.ContainsFunc(outcomes, func(o *prove.Outcome) bool { return o.Err() != nil }) {
		return errors.New("not every proof held")
	}
	return nil
}

func (p proveCommand) find() ([]prove.Proof, error) {
	var known []string
	var chosen []prove.Proof
	for _, proof := range prove.All() {
		known = append(known, proof.Name)
		if len(p.Proofs) == 0 || slices.Contains(p.Proofs, proof.Name) {
			chosen = append(chosen, proof)
		}
	}
	for _, name := range p.Proofs {
		if !slices.Contains(known, name) {
			return nil, fmt.Errorf("unknown proof %q; there are %s", name, strings.Join(known, ", "))
		}
	}
	return chosen, nil
}
