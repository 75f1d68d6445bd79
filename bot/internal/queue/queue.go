// Package queue limits how many jobs are read from Flink at once. Callers who want
// the same thing share one run of it, and those with a person waiting go first.
package queue

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/flink-bp/flink-bp/diagnose/flink"
)

// ErrFull means that too many people are waiting already.
var ErrFull = errors.New("too many investigations are waiting")

// alertPatience is how long an alert gives way to commands.
const alertPatience = 15 * time.Second

// Room is how much work may run at once.
type Room struct{ InAll, PerCluster int }

// Limits bounds a Queue. The Room of a priority is for it and those after it
// together, so that a command seldom has to wait for other work.
type Limits struct {
	Short, Long map[flink.Priority]Room
	// Waiting counts only people's work. The rest has at most one entry for each job.
	Waiting int
}

// Default suits collections, which mostly wait for Flink's metric refresh.
var Default = Limits{
	Short:   map[flink.Priority]Room{flink.ForPerson: {16, 8}, flink.ForAlert: {8, 4}, flink.ForSweep: {2, 1}},
	Long:    map[flink.Priority]Room{flink.ForPerson: {16, 8}, flink.ForAlert: {4, 4}},
	Waiting: 1000,
}

// Work is something to ask of one cluster.
type Work[T any] struct {
	// Key is the same for work that has the same result.
	Key     string
	Cluster string
	// Priority orders the queue, and the work's requests to Flink.
	Priority flink.Priority
	// Long work observes a job for a minute or so. It has room of its own, and so holds up no diagnosis.
	Long bool
	// Do may call preview with early results, each better than the last. Its context
	// ends when nobody wants the result any more.
	Do func(ctx context.Context, preview func(T)) (T, error)
}

// Queue runs Work. It is safe for concurrent use.
type Queue[T any] struct {
	limits Limits

	mu      sync.Mutex
	running []*Ticket[T]
	// waiting has the next in line first.
	waiting []*Ticket[T]
}

// New returns an empty queue.
func New[T any](l Limits) *Queue[T] { return &Queue[T]{limits: l} }

// Join starts or queues the work. If the same is under way, it shares that and
// raises it to the work's priority. The caller must Leave the ticket.
func (q *Queue[T]) Join(w Work[T]) (*Ticket[T], error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	defer q.dispatch()
	// A run that everyone has left is being cancelled.
	same := func(t *Ticket[T]) bool { return t.work.Key == w.Key && t.holders > 0 }
	if i := slices.IndexFunc(q.running, same); i >= 0 {
		t := q.running[i]
		t.holders++
		t.work.Priority = min(t.work.Priority, w.Priority)
		t.raise(w.Priority)
		return t, nil
	}
	if i := slices.IndexFunc(q.waiting, same); i >= 0 {
		t := q.waiting[i]
		t.holders++
		if w.Priority < t.work.Priority {
			t.work.Priority = w.Priority
			q.waiting = slices.Delete(q.waiting, i, i+1)
			q.enqueue(t)
		}
		return t, nil
	}
	if w.Priority == flink.ForPerson && !q.hasRoom(w) && q.waitingUpTo(flink.ForPerson) >= q.limits.Waiting {
		return nil, ErrFull
	}
	t := &Ticket[T]{
		queue: q, work: w, joined: time.Now(), holders: 1, previewed: make(chan struct{}), done: make(chan struct{}),
	}
	q.enqueue(t)
	return t, nil
}

// Depth counts the work that is running and waiting.
func (q *Queue[T]) Depth() (running, waiting int) {
	q.mu.Lock()
	defer q.mu.Unlock()
	return len(q.running), len(q.waiting)
}

// enqueue keeps people and alerts in the order of their arrival. Of a sweep's work the
// newest goes first: in a storm, that is the trouble least like the rest.
func (q *Queue[T]) enqueue(t *Ticket[T]) {
	q.waiting = slices.Insert(q.waiting, q.waitingUpTo(min(t.work.Priority, flink.ForAlert)), t)
}

// waitingUpTo counts the waiting work of priority p and those before it.
func (q *Queue[T]) waitingUpTo(p flink.Priority) int {
	if i := slices.IndexFunc(q.waiting, func(t *Ticket[T]) bool { return t.work.Priority > p }); i >= 0 {
		return i
	}
	return len(q.waiting)
}

func (q *Queue[T]) dispatch() {
	q.startIf(q.isOverdue)
	q.startIf(func(*Ticket[T]) bool { return true })
}

// isOverdue lets a cluster's alerts through a crowd of commands, one at a time.
func (q *Queue[T]) isOverdue(t *Ticket[T]) bool {
	return t.work.Priority == flink.ForAlert && time.Since(t.joined) >= alertPatience &&
		!slices.ContainsFunc(q.running, func(other *Ticket[T]) bool {
			return other.work.Priority == flink.ForAlert && other.work.Cluster == t.work.Cluster
		})
}

func (q *Queue[T]) startIf(chosen func(*Ticket[T]) bool) {
	q.waiting = slices.DeleteFunc(q.waiting, func(t *Ticket[T]) bool {
		if !chosen(t) || !q.hasRoom(t.work) {
			return false
		}
		q.running = append(q.running, t)
		t.start()
		return true
	})
}

func (q *Queue[T]) hasRoom(w Work[T]) bool {
	rooms := q.limits.Short
	if w.Long {
		rooms = q.limits.Long
	}
	for p := flink.ForPerson; p <= w.Priority; p++ {
		var used Room
		for _, t := range q.running {
			if t.work.Long == w.Long && t.work.Priority >= p {
				used.InAll++
				if t.work.Cluster == w.Cluster {
					used.PerCluster++
				}
			}
		}
		if room, limited := rooms[p]; limited && (used.InAll >= room.InAll || used.PerCluster >= room.PerCluster) {
			return false
		}
	}
	return true
}
