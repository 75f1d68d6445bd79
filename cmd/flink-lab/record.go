package main

import (
	"context"
	"fmt"
	"os"
	"slices"
	"text/tabwriter"

	"github.com/flink-bp/flink-bp/cmd/flink-lab/internal/scenario"
	"github.com/flink-bp/flink-bp/cmd/flink-lab/internal/trial"
)

// selection is shared by the commands that take a set of scenarios.
type selection struct {
	Core       bool     `help:"Only the core scenarios."`
	Connectors bool     `help:"Only the scenarios with Kafka or Postgres."`
	Scenarios  []string `arg:"" optional:"" name:"scenario" help:"Default: all of them."`
}

func (s selection) find() ([]scenario.Scenario, error) {
	found, err := findAll(s.Scenarios)
	if len(s.Scenarios) == 0 {
		found = scenario.All()
	}
	return slices.DeleteFunc(found, func(one scenario.Scenario) bool {
		return s.Core && !one.Core || s.Connectors && !one.Cluster.Connectors
	}), err
}

type listCommand struct{ selection }

func (l listCommand) Run() error {
	scenarios, err := l.find()
	if err != nil {
		return err
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	for _, s := range scenarios {
		fmt.Fprintf(table, "%s\t%s\t%s\n", s.Name, s.Causes(), s.About)
	}
	return table.Flush()
}

type recordCommand struct {
	flinkFlag
	selection
	Snapshots string `default:"cmd/flink-lab/testdata" placeholder:"DIR" help:"Where snapshots go."`
	Traffic   string `default:"diagnose/flink/flinktest/recordings" placeholder:"DIR" help:"Where REST traffic goes."`
}

func (r recordCommand) Run(ctx context.Context) error {
	scenarios, err := r.find()
	if err != nil {
		return err
	}
	return trial.Run(ctx, r.FlinkVersion, scenarios, func(result trial.Result) error {
		if result.Traffic != nil {
			if err := result.SaveTraffic(r.Traffic); err != nil {
				return err
			}
		}
		fmt.Println("recorded", result.Scenario.Name)
		return result.SaveSnapshot(r.Snapshots)
	})
}
