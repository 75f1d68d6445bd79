package flink

import (
	"context"
	"sync"
)

// Priority says whose requests go first when a cluster is busy. The lowest goes first.
type Priority int

// A context without a priority is a person's.
const (
	ForPerson Priority = iota
	ForAlert
	ForSweep
	priorities
)

// priorityCell is a Priority that can rise while requests wait.
type priorityCell struct {
	mu    sync.Mutex
	value Priority
	// waitsAt is where a request last had to wait.
	waitsAt *scheduler
}

type priorityKey struct{}

// WithPriority returns a context whose requests have priority p. Calling raise moves them
// forward, even those that are waiting already; it never moves them back.
func WithPriority(ctx context.Context, p Priority) (_ context.Context, raise func(Priority)) {
	cell := &priorityCell{value: p}
	return context.WithValue(ctx, priorityKey{}, cell), cell.raise
}

func priorityOf(ctx context.Context) *priorityCell {
	if cell, ok := ctx.Value(priorityKey{}).(*priorityCell); ok {
		return cell
	}
	return new(priorityCell)
}

func (c *priorityCell) get() Priority {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.value
}

func (c *priorityCell) waitAt(s *scheduler) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.waitsAt = s
}

func (c *priorityCell) raise(to Priority) {
	c.mu.Lock()
	c.value = min(c.value, to)
	s := c.waitsAt
	c.mu.Unlock()
	if s != nil {
		s.change(func() {})
	}
}
