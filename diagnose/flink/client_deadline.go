package flink

import (
	"context"
	"errors"
	"math"
	"sync"
	"time"
)

// workClock tells the time of one piece of work, such as a collection, as if it had the cluster
// to itself. While some of its requests wait for a slot, it runs only as fast as the share of
// the slots that the work holds: at full speed behind its own requests, and not at all behind others'.
type workClock struct {
	mu      sync.Mutex
	waiting int
	share   float64
	elapsed time.Duration
	updated time.Time
}

// count changes how many requests wait and what share is in flight, and returns the time.
func (c *workClock) count(waiting int, share float64) time.Duration {
	c.mu.Lock()
	defer c.mu.Unlock()
	now := time.Now()
	passed := now.Sub(c.updated)
	if c.waiting > 0 {
		passed = time.Duration(math.Round(float64(passed) * min(max(c.share, 0), 1)))
	}
	c.elapsed, c.updated = c.elapsed+passed, now
	c.waiting, c.share = c.waiting+waiting, c.share+share
	return c.elapsed
}

func (c *workClock) now() time.Duration { return c.count(0, 0) }

// deadline is a context that ends at a time on a workClock. Its Deadline method
// does not tell that time, which moves; timeLeft does.
type deadline struct {
	context.Context
	clock *workClock
	at    time.Duration
	outer *deadline
}

type deadlineKey struct{}

func (d *deadline) Value(key any) any {
	if key == (deadlineKey{}) {
		return d
	}
	return d.Context.Value(key)
}

func (d *deadline) Err() error { return whyEnded(d.Context) }

// whyEnded is ctx.Err, but knows a deadline that has passed further up.
func whyEnded(ctx context.Context) error {
	err := ctx.Err()
	if err != nil && errors.Is(context.Cause(ctx), context.DeadlineExceeded) {
		return context.DeadlineExceeded
	}
	return err
}

// clockOf returns the clock of the work that ctx belongs to, or a new one.
func clockOf(ctx context.Context) *workClock {
	if d, ok := ctx.Value(deadlineKey{}).(*deadline); ok {
		return d.clock
	}
	return &workClock{updated: time.Now()}
}

// WithTimeout is context.WithTimeout, but does not count the time that requests wait behind
// those of other work. All that runs under the outermost such context is one piece of
// work, which takes turns with the others of its priority.
func WithTimeout(parent context.Context, timeout time.Duration) (context.Context, context.CancelFunc) {
	// A clock that stands still is looked at no more often than this.
	const shortestCheck = 10 * time.Millisecond
	ctx, cancel := context.WithCancelCause(parent)
	clock := clockOf(parent)
	d := &deadline{Context: ctx, clock: clock, at: clock.now() + timeout}
	d.outer, _ = parent.Value(deadlineKey{}).(*deadline)

	var mu sync.Mutex
	var timer *time.Timer
	mu.Lock()
	defer mu.Unlock()
	timer = time.AfterFunc(timeout, func() {
		mu.Lock()
		defer mu.Unlock()
		if left := d.at - clock.now(); left > 0 && ctx.Err() == nil {
			timer.Reset(max(left, shortestCheck))
		} else {
			cancel(context.DeadlineExceeded)
		}
	})
	return d, func() {
		cancel(nil)
		timer.Stop()
	}
}

// timeLeft is how long the work may go on if it need not wait for others. Use it in place of ctx.Deadline.
func timeLeft(ctx context.Context) time.Duration {
	left := time.Duration(math.MaxInt64)
	if at, ok := ctx.Deadline(); ok {
		left = time.Until(at)
	}
	for d, _ := ctx.Value(deadlineKey{}).(*deadline); d != nil; d = d.outer {
		left = min(left, d.at-d.clock.now())
	}
	return left
}
