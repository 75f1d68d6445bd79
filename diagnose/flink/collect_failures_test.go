package flink

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/flink-bp/flink-bp/diagnose/redact"
)

func TestACheckpointFailureKeepsFlinksReasonAtEveryLevel(t *testing.T) {
	const message = "Cannot flush 'Ann Hara'. Failure reason: Checkpoint was declined."
	for level, want := range map[redact.Level]string{
		redact.Full:     message,
		redact.Redacted: "Cannot flush '***'. Failure reason: Checkpoint was declined.",
		redact.Class:    "Checkpoint was declined.",
	} {
		assert.Equal(t, want, checkpointFailure(message, level))
	}
	long := strings.Repeat("Sink -> ", 100) + "Failure reason: Task has failed."
	assert.Contains(t, checkpointFailure(long, redact.Redacted), "Task has failed")
	assert.Equal(t, "***", checkpointFailure("no such customer", redact.Class))
	assert.Empty(t, checkpointFailure("", redact.Class))
}
