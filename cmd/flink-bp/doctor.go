package main

import (
	"context"

	"github.com/flink-bp/flink-bp/bot"
)

type doctorCmd struct {
	Config  string `help:"Configuration file." placeholder:"FILE" type:"path"`
	Flink   string `help:"Address of a Flink cluster's REST API." placeholder:"URL"`
	Offline bool   `help:"Check only the configuration, and contact nothing."`
}

func (c *doctorCmd) Run(ctx context.Context, con *console) error {
	if !bot.Doctor(ctx, bot.DoctorOptions{ConfigPath: c.Config, FlinkURL: c.Flink, Font: con.font, Offline: c.Offline}, con.out) {
		return exitProblemFound
	}
	return nil
}
