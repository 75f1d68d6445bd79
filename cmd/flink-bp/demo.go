package main

import (
	"bytes"
	_ "embed"
	"errors"
	"fmt"

	"github.com/flink-bp/flink-bp/diagnose"
)

// demoSnapshot was collected from the lab's base-station job on real Flink.
// "go test -run TestDemo -update" collects it again from the recording.
//
//go:embed demo.json.gz
var demoSnapshot []byte

type demoCmd struct {
	outputFlags
}

func (c *demoCmd) Run(con *console) error {
	snapshot, err := readSnapshot(bytes.NewReader(demoSnapshot))
	if err != nil {
		return err
	}
	// The recorded job is meant to have a problem.
	if err := c.present(con, snapshot, diagnose.Settings{}); !errors.Is(err, exitProblemFound) {
		return err
	}
	fmt.Fprintln(con.err)
	con.tell("cli.demo", diagnose.Text("version", snapshot.Cluster.Version))
	if c.Out == "" {
		con.tell("cli.demo-pictures")
	}
	return nil
}
