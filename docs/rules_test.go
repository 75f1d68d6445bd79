package docs

import (
	"io/fs"
	"os"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/render"
	"github.com/flink-bp/flink-bp/diagnose/rules"
)

var languages = []struct {
	code, index string
	headings    []string
}{
	{"en", "rules/README.md", []string{"What it detects", "Thresholds", "The fix", "Override or disable"}},
	{"zh", "rules/zh/README.md", []string{"检测内容", "阈值", "解决办法", "调整或禁用"}},
}

func submatches(pattern, text string) (found []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	return found
}

func TestEveryRuleHasItsPages(t *testing.T) {
	const slackSection = 3000
	for _, lang := range languages {
		index, err := os.ReadFile(lang.index)
		require.NoError(t, err)
		for _, id := range rules.IDs() {
			page, ok := RulePage(id, lang.code)
			require.True(t, ok, "%s has no page in %s", id, lang.code)
			assert.Equal(t, lang.headings, submatches(`(?m)^## (.*)`, page), id)
			assert.Contains(t, page, "disable: ["+string(id)+"]")
			assert.Less(t, utf8.RuneCountInString(page), slackSection, id)
			assert.Contains(t, string(index), "("+string(id)+".md) | "+RuleTitle(id, lang.code)+" |")
			for _, other := range submatches("`([a-z]+/[a-z-]+)`", page) {
				assert.Contains(t, rules.IDs(), diagnose.RuleID(other), "named by %s", id)
			}
		}
	}
	translated, err := fs.Glob(pages, "rules/zh/*/*.md")
	require.NoError(t, err)
	assert.Len(t, translated, len(rules.IDs()), "a page has outlived its rule")
}

func TestPagesQuoteTheRealThresholds(t *testing.T) {
	const quote = "(?m)^- (`[a-z-]+` = `[^`]+`)"
	var defaults, quoted []string
	for _, threshold := range rules.Thresholds() {
		value := render.In(render.English).Format(diagnose.Number("", threshold.Unit, threshold.Default))
		defaults = append(defaults, "`"+threshold.Name+"` = `"+value+"`")
	}
	for _, id := range rules.IDs() {
		english, _ := RulePage(id, "en")
		chinese, _ := RulePage(id, "zh")
		assert.Equal(t, submatches(quote, english), submatches(quote, chinese), id)
		for _, threshold := range submatches(quote, english) {
			assert.Contains(t, defaults, threshold, id)
			quoted = append(quoted, threshold)
		}
	}
	for _, threshold := range defaults {
		assert.True(t, strings.Contains(strings.Join(quoted, "\n"), threshold), "no page explains %s", threshold)
	}
}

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
	for _, typed := range []string{"", "zh/README", "banana bread", strings.Repeat("x", 1<<20)} {
		id, near := FindRule(typed)
		assert.Empty(t, id)
		assert.Empty(t, near)
	}
}
