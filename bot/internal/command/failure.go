package command

import (
	"context"
	"errors"
	"time"

	"github.com/flink-bp/flink-bp/bot/internal/chat"
	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/flink"
)

// A failure is reported even while the bot shuts down, if that is quick.
const gracePeriod = 3 * time.Second

// finish tells the caller of any error, and returns the result for metrics.
func (c *Call) finish(ctx context.Context, err error) (result string) {
	if err == nil {
		return "ok"
	}
	result = "refused"
	note, explained := Explain(err)
	if ctx.Err() != nil {
		note = diagnose.NewNote("command.restarting")
	} else if !explained {
		result = "failed"
		c.log.Error("command failed", "error", err)
	}
	m := c.Words.Message(":warning: " + chat.Plain(c.Words.Say(note)))
	if r, ok := errors.AsType[*refusal](err); ok && !r.message.IsZero() {
		m = r.message
	}
	ctx, cancel := WithGracePeriod(ctx)
	defer cancel()
	if err := c.Reply(ctx, m); err != nil {
		c.log.Error("could not tell the user of a failure", "error", err)
	}
	return result
}

// WithGracePeriod returns a context that ends a moment after ctx, for saying why.
func WithGracePeriod(ctx context.Context) (context.Context, context.CancelFunc) {
	longer, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(gracePeriod, cancel) })
	return longer, func() {
		stop()
		cancel()
	}
}

// Explain returns what to tell a user about err. It reports false for a failure
// of the bot's own, whose details belong in the log.
func Explain(err error) (diagnose.Note, bool) {
	var worded interface{ Note() diagnose.Note }
	var fromFlink *flink.Error
	var fromSlack *chat.Error
	switch {
	case errors.As(err, &fromFlink):
		return flink.Explain(err), true
	case errors.As(err, &worded):
		return worded.Note(), true
	case errors.As(err, &fromSlack):
		return diagnose.NewNote("command.slack-failed", diagnose.Text("error", fromSlack.Code)), false
	case errors.Is(err, context.DeadlineExceeded):
		return diagnose.NewNote("command.timed-out"), false
	}
	return diagnose.NewNote("command.failed"), false
}
