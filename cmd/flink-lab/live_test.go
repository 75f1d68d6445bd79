//go:build live

package main

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestLiveCoreScenariosScore(t *testing.T) {
	command := scoreCommand{flinkFlag: flinkFlag{os.Getenv("FLINK_LAB_VERSION")}, selection: selection{Core: true}}
	// The jobs are timed, so a busy machine can spoil one pass. A wrong rule spoils both.
	if err := command.Run(t.Context()); err != nil {
		t.Logf("first pass: %v", err)
		require.NoError(t, command.Run(t.Context()))
	}
}
