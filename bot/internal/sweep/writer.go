package sweep

import (
	"sync"

	"github.com/flink-bp/flink-bp/store"
)

// groupWriter lets the clusters that finish together share one wait for the disk.
// Unlike bbolt's Batch it never delays a write to gather more.
type groupWriter struct {
	writing sync.Mutex

	mu      sync.Mutex
	waiting []*pendingWrite
}

type pendingWrite struct {
	write func(*store.Tx) error
	done  bool
	err   error
}

func (g *groupWriter) update(db *store.DB, write func(*store.Tx) error) error {
	own := &pendingWrite{write: write}
	g.mu.Lock()
	g.waiting = append(g.waiting, own)
	g.mu.Unlock()

	g.writing.Lock()
	defer g.writing.Unlock()
	if own.done {
		return own.err
	}
	g.mu.Lock()
	group := g.waiting
	g.waiting = nil
	g.mu.Unlock()
	err := db.Update(func(tx *store.Tx) error {
		for _, p := range group {
			if err := p.write(tx); err != nil {
				return err
			}
		}
		return nil
	})
	for _, p := range group {
		// One cluster's failure must not be another's.
		p.done = true
		if err != nil {
			p.err = db.Update(p.write)
		}
	}
	return own.err
}
