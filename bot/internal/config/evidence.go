package config

import (
	"fmt"
	"regexp"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/flink-bp/flink-bp/diagnose/spelling"
)

// Evidence says how much of the jobs' past is kept, besides the hourly medians.
type Evidence struct {
	KeepSamples   time.Duration `yaml:"keep_samples"`
	KeepSnapshots time.Duration `yaml:"keep_snapshots"`
	// MaxSize is for the samples and snapshots of all jobs together.
	MaxSize Size `yaml:"max_size"`
}

// A week of samples is still whole on the day after.
var defaultEvidence = Evidence{
	KeepSamples: 8 * 24 * time.Hour, KeepSnapshots: 35 * 24 * time.Hour, MaxSize: Size{2 << 30},
}

// Size is a number of bytes.
type Size struct{ Bytes uint64 }

// The library drops commas, and would read 1,5GB as 15GB.
var decimalComma = regexp.MustCompile(`,\d\d?(?:\D|$)`)

// UnmarshalText reads a size such as 500MB or 2Gi.
func (s *Size) UnmarshalText(text []byte) error {
	typed := spelling.Fold(string(text))
	size, err := humanize.ParseBytes(typed)
	if err != nil || decimalComma.MatchString(typed) {
		return fmt.Errorf("%q is not a size; write it like 500MB or 1.5GiB", text)
	}
	s.Bytes = size
	return nil
}

func (e Evidence) check(d *document) {
	// Less than these is a slip, such as a missing unit, which would remove everything at once.
	if e.MaxSize.Bytes < 1e6 {
		d.failf("evidence.max_size", "must be 1MB or more; write it with a unit, like 2GiB")
	}
	if e.KeepSamples < time.Hour {
		d.failf("evidence.keep_samples", "must be 1h or more, like 8d")
	}
	if e.KeepSnapshots < time.Hour {
		d.failf("evidence.keep_snapshots", "must be 1h or more, like 35d")
	}
}
