package doctor

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestEachFlinkVersionGetsItsOwnVerdict(t *testing.T) {
	for _, version := range []string{"1.18.0", "1.20.1", "2.3.0", "2.3-SNAPSHOT"} {
		assert.Equal(t, pass("prod", "found"), checkVersion("prod", version, "found"), version)
	}
	for version, want := range map[string]string{
		"1.9.3": "too old to measure", "1.15.4": "too old to measure", "1.16.3": "8 frames", "1.17.2": "should work",
		"2.4.0": "1.18 to 2.3", "<unknown>": "1.18 to 2.3",
	} {
		assert.Contains(t, fmt.Sprint(checkVersion("prod", version, "found")), want, version)
	}
}
