package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"

	"github.com/flink-bp/flink-bp/cmd/flink-lab/internal/scenario"
	"github.com/flink-bp/flink-bp/cmd/flink-lab/internal/score"
	"github.com/flink-bp/flink-bp/cmd/flink-lab/internal/trial"
)

type scoreCommand struct {
	flinkFlag
	selection
	Save string `xor:"saved" placeholder:"DIR" help:"Keep the snapshots of the live run."`
	From string `xor:"saved" placeholder:"DIR" help:"Score saved snapshots, without starting Flink."`
}

func (s scoreCommand) Run(ctx context.Context) error {
	scenarios, err := s.find()
	if err != nil {
		return err
	}
	results, err := s.results(ctx, scenarios)
	if err != nil {
		return err
	}
	card := score.NewCard(results)
	if err := card.Write(os.Stdout); err != nil {
		return err
	}
	if !card.Passed() {
		return errors.New("below target: every location right, 95% of causes right, no false alarm, no wrong fix")
	}
	return nil
}

func (s scoreCommand) results(ctx context.Context, scenarios []scenario.Scenario) ([]trial.Result, error) {
	if s.From != "" {
		return trial.Load(s.From, scenarios)
	}
	var mu sync.Mutex
	var results []trial.Result
	err := trial.Run(ctx, s.FlinkVersion, scenarios, func(r trial.Result) error {
		mu.Lock()
		defer mu.Unlock()
		results = append(results, r)
		fmt.Fprintf(os.Stderr, "%d/%d %s\n", len(results), len(scenarios), r.Scenario.Name)
		if s.Save == "" {
			return nil
		}
		return r.SaveSnapshot(s.Save)
	})
	return results, err
}
