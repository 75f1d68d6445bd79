package diagnose_test

import (
	"go/build"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestImportsRunOneWay(t *testing.T) {
	const root = "github.com/flink-bp/flink-bp/diagnose"
	layers := []string{
		"", "/abbreviate", "/redact", "/internal/list", "/internal/knowledge", "/internal/stack", "/internal/trace", "/internal/analysis",
		"/internal/command", "/rules",
	}
	for i, layer := range layers {
		pkg, err := build.ImportDir("."+layer, 0)
		require.NoError(t, err)
		for _, imported := range pkg.Imports {
			if strings.HasPrefix(imported, "github.com/flink-bp/") {
				assert.True(t, slices.Contains(layers[:i], strings.TrimPrefix(imported, root)), "diagnose%s imports %s", layer, imported)
			}
			assert.NotContains(t, []string{"os", "net", "net/http"}, imported, "diagnose%s", layer)
		}
	}
}
