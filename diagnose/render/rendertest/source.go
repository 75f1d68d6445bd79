package rendertest

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/flink-bp/flink-bp/diagnose/internal/knowledge"
)

var (
	// dottedName fits a message id or an option key, and the start of an id that code completes.
	dottedName = regexp.MustCompile(`^[a-z][a-z-]*\.[a-z0-9.-]*$`)
	fileName   = regexp.MustCompile(`\.(png|json|gz|md|html|yaml|folded|db)$`)
)

// CheckSource fails on every dotted, lower-case string in the Go files under dir
// that is not a message id, the start of one, one of Flink's options, or among
// others. A misspelled id would reach users as it is, on a path that no test takes.
// Tests, and the packages named by skip, are left out.
func (m Messages) CheckSource(t *testing.T, dir string, skip, others []string) {
	t.Helper()
	found := 0
	files := token.NewFileSet()
	require.NoError(t, filepath.WalkDir(dir, func(path string, d fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case d.IsDir() && slices.Contains(skip, d.Name()):
			return fs.SkipDir
		case !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go"):
			return nil
		}
		file, err := parser.ParseFile(files, path, nil, parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		for node := range ast.Preorder(file) {
			if call, ok := node.(*ast.CallExpr); ok && strings.Contains(types.ExprString(call.Fun), "store.Table[") {
				others = append(others, dottedLiteral(call.Args[0])) // the name of a table in the store
			}
			if name := dottedLiteral(node); name != "" && !slices.Contains(others, name) {
				found++
				assert.True(t, m.begins(name) || knowledge.OptionOf(name) != nil,
					"%s: %q is neither a message id nor an option of options.yaml", files.Position(node.Pos()), name)
			}
		}
		return nil
	}))
	require.NotZero(t, found)
}

func dottedLiteral(node ast.Node) string {
	literal, ok := node.(*ast.BasicLit)
	if !ok || literal.Kind != token.STRING {
		return ""
	}
	text, _ := strconv.Unquote(literal.Value)
	if !dottedName.MatchString(text) || fileName.MatchString(text) {
		return ""
	}
	return text
}

// begins reports whether name is an id, or ends in a separator and is the start of one.
func (m Messages) begins(name string) bool {
	open := strings.HasSuffix(name, ".") || strings.HasSuffix(name, "-")
	for id := range m {
		if id == name || open && strings.HasPrefix(id, name) {
			return true
		}
	}
	return false
}
