package rules

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/flink-bp/flink-bp/diagnose"
)

func TestRuleListIsSound(t *testing.T) {
	ids := IDs()
	assert.Len(t, slices.Compact(slices.Sorted(slices.Values(ids))), len(ids), "an id is used twice")
	for _, r := range all {
		assert.Regexp(t, `^[a-z]+/[a-z-]+$`, r.id)
		assert.Subset(t, ids, r.explains, r.id)
		assert.FileExists(t, strings.NewReplacer("/", "_", "-", "_").Replace(string(r.id))+".go")
	}
}

// foldSymptoms follows these links to their end.
func TestNoRuleExplainsItself(t *testing.T) {
	var follow func(path []diagnose.RuleID)
	follow = func(path []diagnose.RuleID) {
		for _, next := range ruleOf(path[len(path)-1]).explains {
			require.NotContains(t, path, next, "explains has a cycle")
			follow(append(slices.Clone(path), next))
		}
	}
	for _, id := range IDs() {
		follow([]diagnose.RuleID{id})
	}
}

func TestEveryThresholdBelongsToARule(t *testing.T) {
	var declared, listed []string
	for _, pattern := range []string{"*.go", "../internal/analysis/*.go"} {
		paths, err := filepath.Glob(pattern)
		require.NoError(t, err)
		for _, path := range paths {
			source, err := os.ReadFile(path)
			require.NoError(t, err)
			for _, match := range regexp.MustCompile(`NewThreshold\("([a-z-]+)"`).FindAllSubmatch(source, -1) {
				declared = append(declared, string(match[1]))
			}
		}
	}
	for _, threshold := range Thresholds() {
		listed = append(listed, threshold.Name)
	}
	assert.ElementsMatch(t, declared, listed, "the configuration accepts only the thresholds that rules list")
}
