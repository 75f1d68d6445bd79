package words

import (
	"io/fs"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/flink-bp/flink-bp/diagnose/render"
)

func TestLanguagesAreInStep(t *testing.T) {
	require.NoError(t, render.CheckLocales(locales))
	require.NotPanics(t, func() { catalog() })
}

func readAll(t *testing.T, files fs.FS, wanted func(path string) bool) string {
	var all strings.Builder
	require.NoError(t, fs.WalkDir(files, ".", func(path string, d fs.DirEntry, err error) error {
		if err != nil || d.IsDir() || !wanted(path) {
			return err
		}
		data, err := fs.ReadFile(files, path)
		all.Write(data)
		return err
	}))
	return all.String()
}

// A missing message would show as its id, in a path that tests may never take.
func TestEveryMessageThatTheCodeNamesExists(t *testing.T) {
	defined, areas := map[string]bool{}, map[string]bool{}
	english := readAll(t, locales, func(path string) bool { return strings.HasPrefix(path, "locales/en/") })
	for _, m := range regexp.MustCompile(`(?m)^(([a-z]+)\.[a-z0-9./-]+):`).FindAllStringSubmatch(english, -1) {
		defined[m[1]], areas[m[2]] = true, true
	}
	code := readAll(t, os.DirFS("../.."), func(path string) bool { return strings.HasSuffix(path, ".go") && !strings.HasSuffix(path, "_test.go") })
	use := regexp.MustCompile(`(?:Text\(|Label\(|Refuse\(|NewNote\(|return [^\n]*|id\b[^\n]*= )"(([a-z]+)\.[a-z0-9.-]*[a-z0-9])"`)
	uses := use.FindAllStringSubmatch(code, -1)
	require.Greater(t, len(uses), 50)
	for _, m := range uses {
		assert.True(t, defined[m[1]] || !areas[m[2]], "no message %s", m[1])
	}
}
