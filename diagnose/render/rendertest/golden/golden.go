// Package golden compares text with a file that -update rewrites.
package golden

import (
	"flag"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

var update = flag.Bool("update", false, "rewrite the golden files")

// Check compares text with the file at path. With -update it writes the file instead.
func Check(t *testing.T, path, text string) {
	t.Helper()
	if *update {
		require.NoError(t, os.WriteFile(path, []byte(text), 0o644))
		return
	}
	const hint = "if the change is intended, run this test with -update and read the diff"
	want, err := os.ReadFile(path)
	require.NoError(t, err, hint)
	// A checkout on Windows may have changed the line ends.
	require.Equal(t, strings.ReplaceAll(string(want), "\r\n", "\n"), text, "%s: %s", path, hint)
}
