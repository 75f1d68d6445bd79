package queue

import (
	"context"
	"fmt"
	"iter"
	"runtime/debug"
	"slices"
	"time"

	"github.com/flink-bp/flink-bp/diagnose/flink"
)

// Ticket follows one run of some Work.
type Ticket[T any] struct {
	queue   *Queue[T]
	work    Work[T]
	joined  time.Time
	holders int
	// These are set when the work starts.
	cancel context.CancelFunc
	raise  func(flink.Priority)

	// previewed is closed and replaced with each preview.
	previewed chan struct{}
	previews  int
	preview   T

	done   chan struct{}
	result T
	err    error
}

func (t *Ticket[T]) start() {
	var ctx context.Context
	ctx, t.cancel = context.WithCancel(context.Background())
	ctx, t.raise = flink.WithPriority(ctx, t.work.Priority)
	go t.run(ctx)
}

func (t *Ticket[T]) run(ctx context.Context) {
	defer func() {
		// One job's odd data must not take down the bot for all the others.
		if p := recover(); p != nil {
			t.err = fmt.Errorf("panic: %v\n%s", p, debug.Stack())
		}
		q := t.queue
		q.mu.Lock()
		defer q.mu.Unlock()
		t.cancel()
		q.running = slices.DeleteFunc(q.running, func(other *Ticket[T]) bool { return other == t })
		close(t.done)
		q.dispatch()
	}()
	t.result, t.err = t.work.Do(ctx, func(v T) {
		t.queue.mu.Lock()
		defer t.queue.mu.Unlock()
		t.preview = v
		t.previews++
		close(t.previewed)
		t.previewed = make(chan struct{})
	})
}

// Place is 1 for the work that is next in line, and 0 once it has started. Work
// for a cluster that has room may start before its turn.
func (t *Ticket[T]) Place() (place int) {
	t.queue.mu.Lock()
	defer t.queue.mu.Unlock()
	for _, other := range t.queue.waiting[:slices.Index(t.queue.waiting, t)+1] {
		if other.work.Long == t.work.Long {
			place++
		}
	}
	return place
}

// Previews yields the early results until the work ends. A caller who is late or
// slow gets only the latest.
func (t *Ticket[T]) Previews(ctx context.Context) iter.Seq[T] {
	return func(yield func(T) bool) {
		for seen := 0; ; {
			t.queue.mu.Lock()
			latest, n, previewed := t.preview, t.previews, t.previewed
			t.queue.mu.Unlock()
			if t.ended() || n > seen && !yield(latest) {
				return
			}
			seen = n
			select {
			case <-previewed:
			case <-t.done:
			case <-ctx.Done():
				return
			}
		}
	}
}

func (t *Ticket[T]) ended() bool {
	select {
	case <-t.done:
		return true
	default:
		return false
	}
}

// Result waits for the work to end.
func (t *Ticket[T]) Result(ctx context.Context) (v T, err error) {
	select {
	case <-t.done:
		return t.result, t.err
	case <-ctx.Done():
		return v, ctx.Err()
	}
}

// Leave gives the ticket up. Work that nobody holds is dropped or cancelled.
func (t *Ticket[T]) Leave() {
	q := t.queue
	q.mu.Lock()
	defer q.mu.Unlock()
	t.holders--
	if t.holders > 0 {
		return
	}
	if t.cancel != nil {
		t.cancel()
	}
	q.waiting = slices.DeleteFunc(q.waiting, func(other *Ticket[T]) bool { return other == t })
}
