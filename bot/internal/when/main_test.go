package when

import (
	"errors"
	"flag"
	"testing"
)

// The property test is seeded and short, unless the command line says otherwise.
func TestMain(m *testing.M) {
	if err := errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.checks", "300")); err != nil {
		panic(err)
	}
	m.Run()
}
