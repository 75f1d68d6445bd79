package config

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/render"
	"github.com/flink-bp/flink-bp/diagnose/rules"
)

func TestDurationsAsPeopleWriteThem(t *testing.T) {
	const day = 24 * time.Hour
	for want, spellings := range map[time.Duration][]string{
		0:                      {"0", "0s"},
		1500 * time.Nanosecond: {"1500ns", "1.5us", "1.5 µs"},
		500 * time.Millisecond: {"500ms", ".5s", "0.5 sec", "500 毫秒"},
		10 * time.Second:       {"+10s", "10.s", "10 000 ms"},
		5 * time.Minute:        {"5m", "5 min", "5mins", "5\u00a0Minutes", "5分钟"},
		90 * time.Minute:       {"1.5h", "1h30m", " 1 hr 30 min ", "for 1.5H", "１小时３０分"},
		2 * day:                {"2d", "2 days", "1 day 24 h", "2天"},
		7 * day:                {"7d", "1w", "1 week", "1周"},
	} {
		for _, text := range spellings {
			got, err := ParseDuration(text)
			require.NoError(t, err, text)
			assert.Equal(t, want, got, text)
		}
	}
	for _, text := range []string{"", "5", "h", "-1h", "1,5h", "1 5h", "1 month", "2h please", "1e3s", "999999999999d"} {
		_, err := ParseDuration(text)
		assert.Error(t, err, text)
	}
}

func TestEveryKeyReadsDurationsAlike(t *testing.T) {
	c := parsed(t, "baseline: {warmup: 1 day}\nbackup: {schedule: '@every 2 days'}")
	assert.Equal(t, 24*time.Hour, c.Baseline.Warmup)
	start := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	assert.Equal(t, 48*time.Hour, c.Backup.Schedule.Next(start).Sub(start))
}

// The rule pages print each default as the English report would.
func TestEveryDefaultLoadsAsItsPagePrintsIt(t *testing.T) {
	for _, threshold := range rules.Thresholds() {
		printed := render.In(render.English).Format(diagnose.Number("", threshold.Unit, threshold.Default))
		c := parsed(t, fmt.Sprintf("rules:\n  - thresholds:\n      %s: %s", threshold.Name, printed))
		assert.InEpsilon(t, threshold.Default, c.SettingsFor(job("a", "b")).Thresholds[threshold.Name], 1e-9, printed)
	}
}
