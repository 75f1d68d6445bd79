package docs

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/flink-bp/flink-bp/diagnose"
)

func TestFind(t *testing.T) {
	for _, typed := range []string{"skew/hot-key", " Skew/HotKey ", "skew hot key", "hot_key", "`hot-key`"} {
		id, _ := FindRule(typed)
		assert.EqualValues(t, "skew/hot-key", id, typed)
	}
	for typed, want := range map[string]diagnose.RuleID{
		"skew/hto-key": "skew/hot-key", "rocks": "state/rocksdb", "state": "state/growth", "checkpoint": "checkpoint/failing",
	} {
		id, near := FindRule(typed)
		assert.Empty(t, id, typed)
		assert.Contains(t, near, want, typed)
	}
	for _, typed := range []string{"", "zh/README", "banana bread", "ttl", strings.Repeat("x", 1<<20)} {
		id, near := FindRule(typed)
		assert.Empty(t, id)
		assert.Empty(t, near)
	}
}
