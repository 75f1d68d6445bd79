package diagnose

import (
	"regexp"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestSizing(t *testing.T) {
	for _, c := range []struct {
		name           string
		needed, groups int
		want           sizing
	}{
		{"no key groups", 550, 0, sizing{6, 600, false}},
		{"the next divisor", 550, 128, sizing{8, 800, false}},
		{"the next divisor is too far", 3300, 128, sizing{43, 12800.0 / 3, false}},
		{"max parallelism is in the way", 900, 5, sizing{5, 500, true}},
	} {
		assert.Equal(t, c.want, sizeFor(float64(c.needed), 100, 1, c.groups), c.name)
	}
}

func TestKeyGroupsAsFlinkAssignsThem(t *testing.T) {
	for _, c := range [][2]int{{5, 4}, {128, 100}, {128, 8}, {720, 7}} {
		groups, parallelism := c[0], c[1]
		owned := make([]int, parallelism)
		for group := range groups {
			owned[group*parallelism/groups]++
		}
		for subtask, want := range owned {
			assert.Equal(t, want, keyGroups(groups, parallelism, subtask), "subtask %d of %v", subtask, c)
		}
	}
}

func TestRuleListIsSound(t *testing.T) {
	ids := RuleIDs()
	assert.Len(t, slices.Compact(slices.Sorted(slices.Values(ids))), len(ids), "an id is used twice")
	for _, r := range rules {
		assert.Regexp(t, regexp.MustCompile(`^[a-z]+/[a-z-]+$`), r.id)
		assert.Subset(t, ids, r.explains, r.id)
	}
}
