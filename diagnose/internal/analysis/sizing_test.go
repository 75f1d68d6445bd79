package analysis

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestSizing(t *testing.T) {
	for _, c := range []struct {
		name           string
		needed, groups int
		want           Sizing
	}{
		{"no key groups", 550, 0, Sizing{6, 600, false}},
		{"the next divisor", 550, 128, Sizing{8, 800, false}},
		{"the next divisor is too far", 3300, 128, Sizing{43, 12800.0 / 3, false}},
		{"max parallelism is in the way", 900, 5, Sizing{5, 500, true}},
	} {
		assert.Equal(t, c.want, SizeFor(float64(c.needed), 100, 1, c.groups), c.name)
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
