package watch

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestSpansAsPeopleTypeThem(t *testing.T) {
	for typed, want := range map[string]time.Duration{
		"": time.Hour, "30m": 30 * time.Minute, "1h30m": 90 * time.Minute, "1.5H": 90 * time.Minute, "for 2 hours": 2 * time.Hour,
		"`2d`": 2 * day, "1 day 2 h": 26 * time.Hour, "２小时": 2 * time.Hour, "30d": longestMute,
	} {
		got, ok := parseSpan(typed)
		assert.True(t, ok, typed)
		assert.Equal(t, want, got, typed)
	}
	for _, typed := range []string{"2", "0m", "-1h", "31d", "forever", "1 month", "99999999999999999999999h", "2h please"} {
		_, ok := parseSpan(typed)
		assert.False(t, ok, typed)
	}
}
