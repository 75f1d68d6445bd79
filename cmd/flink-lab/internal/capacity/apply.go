package capacity

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"time"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/ctxtime"
)

const (
	// clearedSeconds of input count as no lag, since offsets are committed only with each checkpoint.
	clearedSeconds = 5
	// A job is watched for longestWatch, or until its lag has not fallen in trendReadings.
	longestWatch  = 5 * time.Minute
	lagEvery      = 5 * time.Second
	trendReadings = 18
	// catchUpTime is the time in which both tools mean a backlog to go.
	catchUpTime = 30 * time.Minute
)

var overridesLine = regexp.MustCompile(`(?m)^(?:SET ')?` + regexp.QuoteMeta(overridesKey) + `(?:: |' = ')([^'\n]+)`)

// pasted is the value in the line that a plan tells its reader to paste; "" if there is none.
func pasted(plan *diagnose.Plan) string {
	for _, advice := range plan.Advice {
		if match := overridesLine.FindStringSubmatch(advice.Snippet.Code); match != nil {
			return match[1]
		}
	}
	return ""
}

// Applied is what came of running a job with some overrides.
type Applied struct {
	Overrides string
	// Sizes has each vertex's parallelism.
	Sizes []int
	Slots int
	// Cleared is set if the lag was gone after Took. Projected is set too if it was only falling at that pace.
	Cleared, Projected bool
	Took               time.Duration
	// firstLag and lastLag are in seconds of input.
	firstLag, lastLag int
}

// apply starts a job on a new topic, where backlog seconds of input wait for it, and watches the broker's lag.
func (l *Lab) apply(ctx context.Context, name string, args []string, rate, backlog int, a *Applied) error {
	args = append(args, fmt.Sprint("backlog=", backlog))
	if a.Overrides != "" {
		args = append(args, overridesKey+"="+a.Overrides)
	}
	id, err := l.Submit(ctx, name, args)
	if err != nil {
		return err
	}
	// Until the producer has written the backlog, the lag reads too low.
	start := time.Now()
	if err := ctxtime.Sleep(ctx, warmUp); err != nil {
		return err
	}
	for lags := []int(nil); !a.judge(lags, rate); a.Took = time.Since(start) {
		if err := ctxtime.Sleep(ctx, lagEvery); err != nil {
			return err
		}
		lag, err := l.Lag(ctx, id)
		if err != nil {
			return err
		}
		lags = append(lags, lag)
	}
	a.Sizes, a.Slots, err = l.sizeOf(ctx, id, a.Overrides)
	return errors.Join(err, l.Cancel(ctx, id))
}

// judge reports whether the lags read so far settle the outcome, and if so sets it.
func (a *Applied) judge(lags []int, rate int) bool {
	last := len(lags) - 1
	if a.Cleared = last >= 0 && lags[last] <= clearedSeconds*rate; a.Cleared || last < trendReadings {
		return a.Cleared
	}
	a.firstLag, a.lastLag = lags[0]/rate, lags[last]/rate
	gone := lags[last-trendReadings] - lags[last]
	if gone > 0 && a.Took >= longestWatch {
		a.Took += trendReadings * lagEvery * time.Duration(lags[last]) / time.Duration(gone)
		a.Cleared, a.Projected = a.Took <= catchUpTime, true
	}
	return gone <= 0 || a.Projected
}

func (a Applied) outcome() string {
	switch {
	case !a.Cleared:
		return fmt.Sprintf("not cleared (%ds to %ds)", a.firstLag, a.lastLag)
	case a.Projected:
		return fmt.Sprint("would clear in ", a.Took.Round(time.Second))
	}
	return fmt.Sprint("cleared in ", a.Took.Round(time.Second))
}
