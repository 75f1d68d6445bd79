package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"flink-lab": main})
}

func TestCommands(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Files:               []string{"testdata/commands.txtar"},
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			dir, err := os.Getwd()
			env.Setenv("RECORDINGS", filepath.Join(dir, "testdata"))
			return err
		},
	})
}
