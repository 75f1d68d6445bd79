package config

import (
	"fmt"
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

// UnmarshalText reads a size such as 500MB or 2Gi.
func (s *Size) UnmarshalText(text []byte) (err error) {
	s.Bytes, err = humanize.ParseBytes(spelling.Fold(string(text)))
	if err != nil {
		return fmt.Errorf("%q is not a size; write it like 500MB or 2GiB", text)
	}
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
