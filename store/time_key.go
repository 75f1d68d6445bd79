package store

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

const timeDigits = 14

// TimeKey returns a key that sorts an owner's records by time, to the millisecond. The owner must have no NUL.
func TimeKey(owner string, at time.Time) string {
	return fmt.Sprintf("%s\x00%0*d", owner, timeDigits, max(at.UnixMilli(), 0))
}

// SplitTimeKey undoes TimeKey. The key may have more after its time.
func SplitTimeKey(key string) (owner string, at time.Time) {
	owner, digits, _ := strings.Cut(key, "\x00")
	millis, _ := strconv.ParseInt(digits[:min(len(digits), timeDigits)], 10, 64) // What is no time counts as oldest.
	return owner, time.UnixMilli(millis).UTC()
}
