package flink

import (
	"context"
	"strings"
	"time"

	"github.com/flink-bp/flink-bp/diagnose"
)

func (col *collection) readFailures(ctx context.Context, r *reading) *diagnose.Failures {
	var answer struct {
		History *struct {
			Entries []struct {
				Trace string `json:"stacktrace"`
				At    int64  `json:"timestamp"`
				Task  string `json:"taskName"`
			} `json:"entries"`
		} `json:"exceptionHistory"`
	}
	path := jobPath(col.jobID) + "/exceptions"
	err := col.get(ctx, path, &answer)
	if err == nil && answer.History == nil {
		err = col.unusable(path, unexpected, nil)
	}
	if r.failed(diagnose.DataFailures, "", err) {
		return nil
	}
	failures := new(diagnose.Failures)
	for _, e := range answer.History.Entries {
		cause, frame := rootCause(e.Trace)
		failures.Recent = append(failures.Recent, diagnose.Failure{At: time.UnixMilli(e.At).UTC(), Task: Mask(e.Task), Cause: cause, Frame: frame})
	}
	// The history is short, so only this metric has the full count.
	if values, err := col.metricValues(ctx, jobPath(col.jobID)+"/metrics", []string{"numRestarts"}); err == nil {
		failures.Restarts = values["numRestarts"].Value.Reading
	}
	return failures
}

// rootCause finds the innermost exception of a Java stack trace, and the user's
// frame that is nearest to it.
func rootCause(trace string) (cause, userFrame string) {
	cause, _, _ = strings.Cut(trace, "\n")
	found := false
	for line := range strings.Lines(trace) {
		if inner, ok := strings.CutPrefix(line, "Caused by: "); ok {
			cause, found = inner, false
		} else if frame := parseFrame(line); !found && frame != "" && diagnose.IsUserCode(frame) {
			userFrame, found = frame, true
		}
	}
	return shorten(Mask(strings.TrimSpace(cause))), userFrame
}

// shorten bounds an exception's message, which may hold a whole record.
func shorten(text string) string {
	const longest = 400
	if runes := []rune(text); len(runes) > longest {
		return string(runes[:longest]) + "…"
	}
	return text
}
