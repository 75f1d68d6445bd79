package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/flink-bp/flink-bp/cmd/flink-lab/internal/capacity"
	"github.com/flink-bp/flink-bp/cmd/flink-lab/internal/cluster"
	"github.com/flink-bp/flink-bp/cmd/flink-lab/internal/prove"
	"github.com/flink-bp/flink-bp/cmd/flink-lab/internal/scenario"
	"github.com/flink-bp/flink-bp/cmd/flink-lab/internal/trial"
)

type proveCommand struct {
	flinkFlag
	Connectors bool     `xor:"part" help:"Only the proofs with Kafka or Postgres."`
	Sizing     bool     `xor:"part" help:"Instead, diagnose slow jobs behind Kafka ten times and apply the size."`
	Snippets   string   `xor:"part" placeholder:"DIR" help:"Instead, try the snippets of the snapshots in DIR."`
	Compare    string   `xor:"part" placeholder:"FLINK-BP" help:"Instead, gate 30 redeploys with this flink-bp binary."`
	Limits     bool     `xor:"part" help:"Instead, forecast jobs' limits at half load, and measure them."`
	Autoscaler bool     `xor:"part" help:"Instead, size overloaded jobs beside Flink's autoscaler."`
	Cuts       bool     `xor:"part" help:"Instead, cut oversized jobs from a synthetic week, and run them at its peak."`
	Save       string   `placeholder:"DIR" help:"Keep the snapshots of --sizing, --compare or a capacity proof."`
	From       string   `placeholder:"DIR" help:"With --limits, forecast from saved snapshots, without Java."`
	Names      []string `arg:"" optional:"" name:"proof" help:"Default: all of them. For other proofs, scenarios or jobs."`
}

func (p proveCommand) Run(ctx context.Context) error {
	switch {
	case p.From != "":
		return p.replayLimits()
	case p.Sizing:
		return p.size(ctx)
	case p.Compare != "":
		return p.gate(ctx)
	case p.Limits:
		return proveCapacity(ctx, p, capacity.All(), (*capacity.Lab).Limits, capacity.WriteLimits)
	case p.Autoscaler:
		return proveCapacity(ctx, p, capacity.Scalable(), (*capacity.Lab).Contests, capacity.WriteContests)
	case p.Cuts:
		return proveCapacity(ctx, p, capacity.Oversized(), (*capacity.Lab).Cuts, capacity.WriteCuts)
	case p.Snippets != "":
		return p.paste(ctx)
	}
	proofs, err := p.find()
	if err != nil {
		return err
	}
	fmt.Fprintln(os.Stderr, "Running each job before and after its fix. This takes a few minutes.")
	outcomes, err := prove.Run(ctx, p.FlinkVersion, proofs)
	if err != nil {
		return err
	}
	return errors.Join(prove.Write(os.Stdout, outcomes), allHeld(outcomes))
}

func (p proveCommand) size(ctx context.Context) error {
	fmt.Fprintln(os.Stderr, "Diagnosing each job ten times, then letting it catch up. This takes 15 minutes.")
	sizings, err := prove.Size(ctx, p.FlinkVersion, func(r trial.Result) error {
		if p.Save == "" {
			return nil
		}
		return r.SaveSnapshot(p.Save)
	})
	// An interrupted run still shows how far the jobs that were diagnosed had got.
	sizings = slices.DeleteFunc(sizings, func(s *prove.Sizing) bool { return !s.Diagnosed() })
	return errors.Join(prove.WriteSizings(os.Stdout, sizings), err, allHeld(sizings))
}

func (p proveCommand) paste(ctx context.Context) error {
	scenarios, err := selection{Connectors: true, Scenarios: p.Names}.find()
	if err != nil {
		return err
	}
	diagnosed, err := trial.Load(p.Snippets, scenarios)
	if err != nil {
		return err
	}
	version, err := cluster.Version(ctx, p.FlinkVersion)
	if err != nil {
		return err
	}
	diagnosed = slices.DeleteFunc(diagnosed, func(r trial.Result) bool { return r.Version != version })
	if len(diagnosed) == 0 {
		return fmt.Errorf("%s has no such snapshot from Flink %s; `score --save` makes them", p.Snippets, version)
	}
	fmt.Fprintln(os.Stderr, "Running each job with each of its snippets. This takes several minutes.")
	pasted, err := prove.Snippets(ctx, p.FlinkVersion, diagnosed)
	return errors.Join(prove.WriteSnippets(os.Stdout, pasted), err, allHeld(pasted))
}

func allHeld[T interface{ Err() error }](outcomes []T) error {
	if slices.ContainsFunc(outcomes, func(o T) bool { return o.Err() != nil }) {
		return errors.New("not every proof held")
	}
	return nil
}

func (p proveCommand) find() ([]prove.Proof, error) {
	var known []string
	var chosen []prove.Proof
	for _, proof := range prove.All() {
		s, err := scenario.Find(proof.Scenario)
		if err != nil {
			return nil, err
		}
		known = append(known, proof.Name)
		if (len(p.Names) == 0 || slices.Contains(p.Names, proof.Name)) && (s.Cluster.Connectors || !p.Connectors) {
			chosen = append(chosen, proof)
		}
	}
	for _, name := range p.Names {
		if !slices.Contains(known, name) {
			return nil, fmt.Errorf("unknown proof %q; there are %s", name, strings.Join(known, ", "))
		}
	}
	return chosen, nil
}
