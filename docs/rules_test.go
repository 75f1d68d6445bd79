package docs

import (
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/render"
	"github.com/flink-bp/flink-bp/diagnose/render/rendertest"
	"github.com/flink-bp/flink-bp/diagnose/render/rendertest/golden"
	"github.com/flink-bp/flink-bp/diagnose/rules"
)

var languages = []struct {
	code, folder, tableHead string
	headings                []string
}{
	{"en", "rules/", "| Rule | What it finds | Thresholds |", []string{"What it detects", "Thresholds", "The fix", "Override or disable"}},
	{"zh", "rules/zh/", "| 规则 | 发现什么 | 阈值 |", []string{"检测内容", "阈值", "解决办法", "调整或禁用"}},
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
		for _, id := range rules.IDs() {
			page, ok := RulePage(id, lang.code)
			require.True(t, ok, "%s has no page in %s", id, lang.code)
			headings := slices.Clone(lang.headings)
			if len(rules.ThresholdsOf(id)) == 0 {
				headings = slices.Delete(headings, 1, 2)
			}
			assert.Equal(t, headings, submatches(`(?m)^## (.*)`, page), id)
			assert.Len(t, thresholdsIn(page), len(rules.ThresholdsOf(id)), id)
			for line := range strings.Lines(read(string(id)+".md", lang.code)) {
				assert.Contains(t, page, line, id)
			}
			assert.Less(t, utf8.RuneCountInString(page), slackSection, id)
			assert.Empty(t, rendertest.UnknownKeys(page), "%s names options that the knowledge files lack", id)
			for _, other := range submatches("`([a-z]+/[a-z-]+)`", page) {
				assert.Contains(t, rules.IDs(), diagnose.RuleID(other), "named by %s", id)
			}
		}
	}
	translated, err := fs.Glob(pages, "rules/zh/*/*.md")
	require.NoError(t, err)
	assert.Len(t, translated, len(rules.IDs()), "a page has outlived its rule")
}

func TestEachThresholdIsExplainedOnceWithItsRealDefault(t *testing.T) {
	var want []string
	for _, threshold := range rules.Thresholds() {
		want = append(want, threshold.Name+" = "+render.In(render.English).Format(diagnose.Number("", threshold.Unit, threshold.Default)))
	}
	for _, lang := range languages {
		text := read("README.md", lang.code)
		for _, id := range rules.IDs() {
			text += read(string(id)+".md", lang.code)
		}
		var got []string
		for _, threshold := range thresholdsIn(text) {
			got = append(got, threshold.Name+" = "+threshold.Default)
		}
		assert.ElementsMatch(t, want, got, lang.code)
	}
}

// With -update, this writes the table of each index.
func TestTheIndexListsEveryRule(t *testing.T) {
	for _, lang := range languages {
		table := lang.tableHead + "\n| --- | --- | --- |\n"
		for _, id := range slices.Sorted(slices.Values(rules.IDs())) {
			var names []string
			for _, threshold := range rules.ThresholdsOf(id) {
				names = append(names, "`"+threshold.Name+"`")
			}
			table += fmt.Sprintf("| [%s](%[1]s.md) | %s | %s |\n", id, RuleTitle(id, lang.code), strings.Join(names, ", "))
		}
		index := regexp.MustCompile(`(?m)(^\|.*\n)+`).ReplaceAllLiteralString(read("README.md", lang.code), table)
		golden.Check(t, lang.folder+"README.md", index)
	}
}
