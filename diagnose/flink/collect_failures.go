package flink

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/internal/stack"
	"github.com/flink-bp/flink-bp/diagnose/redact"
)

func (col *collection) readFailures(ctx context.Context, r *reading) *diagnose.Failures {
	recent, err := col.exceptionHistory(ctx, col.jobID)
	if r.failed(diagnose.DataFailures, "", err) {
		return nil
	}
	failures := &diagnose.Failures{Recent: recent}
	// The history is short, so only this metric has the full count.
	if values, err := col.metricValues(ctx, jobPath(col.jobID)+"/metrics", []string{"numRestarts"}); err == nil {
		failures.Restarts = values["numRestarts"].Value.Reading
	}
	return failures
}

// exceptionHistory returns the job's latest failures, newest first.
func (c *Client) exceptionHistory(ctx context.Context, jobID string) (recent []diagnose.Failure, err error) {
	var answer struct {
		History *struct {
			Entries []struct {
				Trace string `json:"stacktrace"`
				At    int64  `json:"timestamp"`
				Task  string `json:"taskName"`
			} `json:"entries"`
		} `json:"exceptionHistory"`
	}
	path := jobPath(jobID) + "/exceptions"
	if err := c.get(ctx, path, &answer); err != nil {
		return nil, err
	}
	if answer.History == nil {
		return nil, c.unusable(path, unexpected, nil)
	}
	for _, e := range answer.History.Entries {
		cause, frame := rootCause(e.Trace, c.exceptionText)
		recent = append(recent, diagnose.Failure{
			At: time.UnixMilli(e.At).UTC(), Task: c.exceptionText.Plan(e.Task), Cause: cause, Frame: frame,
		})
	}
	return recent, nil
}

// rootCause finds the innermost exception of a Java stack trace, and the user's
// frame that is nearest to it.
func rootCause(trace string, shown redact.Level) (cause, userFrame string) {
	for exception := range strings.SplitSeq(trace, "\nCaused by: ") {
		var frames []string
		for line := range strings.Lines(exception) {
			frames = append(frames, parseFrame(line))
		}
		cause, _, _ = strings.Cut(exception, "\n")
		userFrame = cmp.Or(stack.UserFrame(frames), userFrame)
	}
	return shorten(cmp.Or(shown.Exception(strings.TrimSpace(cause)), redact.Hidden)), userFrame
}

// checkpointReasons are Flink's own fixed words for why a checkpoint failed, from
// its CheckpointFailureReason. The rules tell an expiry from a restart by them.
var checkpointReasons = []string{
	"Checkpoint expired before completing", "Checkpoint has been subsumed", "Checkpoint Coordinator is suspending",
	"CheckpointCoordinator shutdown", "FailoverRegion is restarting", "Task has failed",
	"Not all required tasks are currently running", "Checkpoint was declined (task is closing)",
	"Checkpoint was declined (tasks not ready)", "Checkpoint was declined", "Checkpoint was canceled",
	"Asynchronous task checkpoint failed", "Task local checkpoint failure", "Task received cancellation",
	"Failure to finalize checkpoint", "Trigger checkpoint failure", "IO-problem detected",
}

// checkpointFailure redacts a checkpoint's failure message, but never loses Flink's reason.
func checkpointFailure(message string, shown redact.Level) string {
	if message == "" {
		return ""
	}
	kept := shorten(shown.Exception(message))
	i := slices.IndexFunc(checkpointReasons, func(reason string) bool { return strings.Contains(message, reason) })
	if i < 0 || strings.Contains(kept, checkpointReasons[i]) {
		return cmp.Or(kept, redact.Hidden)
	}
	return strings.TrimSpace(checkpointReasons[i] + ". " + kept)
}

// shorten bounds an exception's message, which may hold a whole record.
func shorten(text string) string {
	const longest = 400
	if runes := []rune(text); len(runes) > longest {
		return string(runes[:longest]) + "…"
	}
	return text
}
