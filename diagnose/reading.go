package diagnose

import (
	"encoding/json"
	"math"
)

// Reading is a number that Flink may not have reported. The zero Reading is
// unknown, so that a missing metric can never pass for a measured zero.
type Reading struct {
	Value float64
	Known bool
}

// Measured returns v as a Reading. NaN and the infinities are unknown.
func Measured(v float64) Reading {
	if math.IsNaN(v) || math.IsInf(v, 0) {
		return Reading{}
	}
	return Reading{Value: v, Known: true}
}

// MarshalJSON writes the number, or null.
func (r Reading) MarshalJSON() ([]byte, error) {
	if !r.Known {
		return []byte("null"), nil
	}
	return json.Marshal(r.Value)
}

// UnmarshalJSON reads a number, or null.
func (r *Reading) UnmarshalJSON(data []byte) error {
	*r = Reading{Known: string(data) != "null"}
	return json.Unmarshal(data, &r.Value)
}

// AtLeast, like Above and Below, is false for an unknown Reading.
func (r Reading) AtLeast(limit float64) bool { return r.Known && r.Value >= limit }

// Above reports whether r is known and over limit.
func (r Reading) Above(limit float64) bool { return r.Known && r.Value > limit }

// Below reports whether r is known and under limit.
func (r Reading) Below(limit float64) bool { return r.Known && r.Value < limit }

// Millis is a length of time in Flink's own unit. Flink reports "never" as the
// largest int64, which a time.Duration cannot hold.
type Millis int64

// Seconds returns m in seconds.
func (m Millis) Seconds() float64 { return float64(m) / 1000 }
