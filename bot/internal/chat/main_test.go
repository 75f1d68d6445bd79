package chat

import (
	"flag"
	"testing"
)

// The property test is seeded, unless the command line says otherwise.
func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	m.Run()
}
