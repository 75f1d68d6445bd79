//go:build live

package main

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestLiveCoreScenariosScore(t *testing.T) {
	command := scoreCommand{flinkFlag: flinkFlag{os.Getenv("FLINK_LAB_VERSION")}, selection: selection{Core: true}}
	require.NoError(t, command.Run(t.Context()))
}
