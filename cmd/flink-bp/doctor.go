package main

import (
	"context"

	"github.com/flink-bp/flink-bp/bot"
)

type doctorCmd struct {
	botFlags `embed:""`
	Offline  bool `help:"Check only the configuration, and contact nothing."`
}

func (c *doctorCmd) Run(ctx context.Context, con *console, flags *cli) error {
	if !bot.Doctor(ctx, c.options(flags), c.Offline, con.out) {
		return exitProblemFound
	}
	return nil
}
