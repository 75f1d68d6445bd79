// Package queue limits how much is asked of Flink at once. Callers who want the
// same thing share one run of it, and those with a person waiting go first.
package queue

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"runtime/debug"
	"slices"
	"sync"
)

// ErrFull means that too many people are waiting already.
var ErrFull = errors.New("too many investigations are waiting")

// Limits bounds a Queue. Background work gets half of Running and PerCluster,
// so that a command seldom has to wait for it.
type Limits struct {
	Running, PerCluster int
	// Waiting does not count background work, whose callers limit themselves.
	Waiting int
}

// Work is something to ask of one cluster.
type Work[T any] struct {
	// Key is the same for work that has the same result.
	Key        string
	Cluster    string
	Background bool
	// Do may call preview with early results, each better than the last. Its context
	// ends when nobody wants the result any more.
	Do func(ctx context.Context, preview func(T)) (T, error)
}

// Queue runs Work. It is safe for concurrent use.
type Queue[T any] struct {
	limits Limits

	mu      sync.Mutex
	running []*Ticket[T]
	waiting []*Ticket[T]
}

// New returns an empty queue.
func New[T any](l Limits) *Queue[T] { return &Queue[T]{limits: l} }

// Ticket follows one run of some Work.
type Ticket[T any] struct {
	queue   *Queue[T]
	work    Work[T]
	holders int
	cancel  context.CancelFunc

	// previewed is closed and replaced with each preview.
	previewed chan struct{}
	previews  int
	preview   T

	done   chan struct{}
	result T
	err    error
}

// Join starts or queues the work, unless the same is under way. The caller must
// Leave the ticket.
func (q *Queue[T]) Join(w Work[T]) (*Ticket[T], error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for _, t := range slices.Concat(q.running, q.waiting) {
		// A run that everyone has left is being cancelled.
		if t.work.Key == w.Key && t.holders > 0 {
			t.holders++
			t.work.Background = t.work.Background && w.Background
			q.dispatch()
			return t, nil
		}
	}
	t := &Ticket[T]{queue: q, work: w, holders: 1, previewed: make(chan struct{}), done: make(chan struct{})}
	foreground := func(w Work[T]) bool { return !w.Background }
	if !w.Background && !q.hasRoom(t) && count(q.waiting, foreground) >= q.limits.Waiting {
		return nil, ErrFull
	}
	q.waiting = append(q.waiting, t)
	q.dispatch()
	return t, nil
}

// Depth counts the work that is running and waiting.
func (q *Queue[T]) Depth() (running, waiting int) {
	q.mu.Lock()
	defer q.mu.Unlock()
	return len(q.running), len(q.waiting)
}

func (q *Queue[T]) dispatch() {
	for _, background := range []bool{false, true} {
		q.waiting = slices.DeleteFunc(q.waiting, func(t *Ticket[T]) bool {
			start := t.work.Background == background && q.hasRoom(t)
			if start {
				var ctx context.Context
				ctx, t.cancel = context.WithCancel(context.Background())
				q.running = append(q.running, t)
				go t.run(ctx)
			}
			return start
		})
	}
}

func (q *Queue[T]) hasRoom(t *Ticket[T]) bool {
	here := func(w Work[T]) bool { return w.Cluster == t.work.Cluster }
	if len(q.running) >= q.limits.Running || count(q.running, here) >= q.limits.PerCluster {
		return false
	}
	return !t.work.Background ||
		count(q.running, func(w Work[T]) bool { return w.Background }) < q.limits.Running/2 &&
			count(q.running, func(w Work[T]) bool { return w.Background && here(w) }) < q.limits.PerCluster/2
}

func count[T any](tickets []*Ticket[T], match func(Work[T]) bool) (n int) {
	for _, t := range tickets {
		if match(t.work) {
			n++
		}
	}
	return n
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

// Waiting reports whether the work has yet to start.
func (t *Ticket[T]) Waiting() bool {
	t.queue.mu.Lock()
	defer t.queue.mu.Unlock()
	return t.cancel == nil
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
