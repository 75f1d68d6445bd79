package jsonlimit

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func list(item string, n int) string { return "[" + strings.Repeat(item+",", n-1) + item + "]" }

func TestCheck(t *testing.T) {
	limits := Limits{"vertices": 2, "parallelism": 10}
	for name, tc := range map[string]struct {
		json string
		want *Error
	}{
		"at the limits":       {`{"vertices": [{"parallelism": 10}, {"a": [1, 2, 3], "b": 11}]}`, nil},
		"empty lists":         {`[{"vertices": []}, {"vertices": [ ]}, {"vertices": []}]`, nil},
		"brackets in strings": {`{"vertices": ["a,\",b,[", "\\"], "name": "vertices", "other": [1, 2, 3]}`, nil},
		"negative":            {`{"parallelism": -11}`, nil},
		"not JSON":            {`]]}:,"a`, nil},
		"long list":           {`{"vertices": [null, 1, "a"]}`, &Error{"vertices", 2}},
		"lists together":      {`[{"vertices": [1, 2]}, {"Vertices": [3]}]`, &Error{"vertices", 2}},
		"large number":        {`{"parallelism": 99999999999999999999}`, &Error{"parallelism", 10}},
		"any long list":       {list("0", maxEntries+1), &Error{"entries", maxEntries}},
		"any large object":    {"{" + strings.Repeat(`"a":1,`, maxEntries) + `"a":1}`, &Error{"entries", maxEntries}},
		"many short lists":    {list(list("{}", 1000), 1000), &Error{"values", maxValues}},
	} {
		assert.Equal(t, tc.want, limits.Check([]byte(tc.json)), name)
	}
}
