package main

import (
	"context"
	"fmt"

	"github.com/flink-bp/flink-bp/cmd/flink-lab/internal/cluster"
)

type homeCommand struct{ flinkFlag }

func (c *homeCommand) Run(ctx context.Context) error {
	home, err := cluster.Home(ctx, c.FlinkVersion)
	if err == nil {
		fmt.Println(home)
	}
	return err
}
