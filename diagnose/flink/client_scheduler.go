package flink

import (
	"context"
	"slices"
	"sync"
)

// How many requests may be in flight to one cluster. The smaller limits keep slots
// free for people, however long the other requests hang.
const (
	maxInFlight = 8
	// maxBackground is for alerts and sweeps together.
	maxBackground = 6
	// maxSweeping matches the four threads of a JobManager's REST server.
	maxSweeping = 4
	maxDumping  = 4
)

// maxPassedOver is how many requests may overtake a lower priority before it gets one.
const maxPassedOver = 15

// scheduler decides which request goes to a cluster next: the highest priority, then
// the work that has the fewest in flight, then the one that has waited longest.
type scheduler struct {
	mu         sync.Mutex
	inFlight   []*slot
	waiting    []*backlog
	passedOver [priorities]int
}

// backlog is the waiting requests of one piece of work, oldest first.
type backlog struct {
	clock *workClock
	slots []*slot
}

// slot is one request's place, first in the queue and then in flight.
type slot struct {
	client  *Client
	clock   *workClock
	cell    *priorityCell
	dump    bool
	granted chan struct{}
	// These are set when the slot is granted. share is its part of all that its work
	// could have in flight, if it had the cluster to itself.
	priority Priority
	share    float64
}

// acquire waits for a request's turn. Unless ctx ends first, release must follow.
func (s *scheduler) acquire(ctx context.Context, c *Client, dump bool) (_ *slot, ok bool) {
	if ctx.Err() != nil {
		return nil, false
	}
	sl := &slot{client: c, clock: clockOf(ctx), cell: priorityOf(ctx), dump: dump, granted: make(chan struct{})}
	sl.cell.waitAt(s)
	s.change(func() { s.enqueue(sl) })
	select {
	case <-sl.granted:
		if ctx.Err() == nil {
			return sl, true
		}
	case <-ctx.Done():
	}
	s.release(sl)
	return nil, false
}

// release gives a slot up, whether or not it was granted.
func (s *scheduler) release(sl *slot) {
	s.change(func() {
		if i := slices.Index(s.inFlight, sl); i >= 0 {
			s.inFlight = slices.Delete(s.inFlight, i, i+1)
			sl.clock.count(0, -sl.share)
			return
		}
		s.dequeue(sl)
		sl.clock.count(-1, 0)
	})
}

// change runs edit under the lock, and grants every slot that then has room.
func (s *scheduler) change(edit func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	edit()
	for sl := s.next(); sl != nil; sl = s.next() {
		s.dequeue(sl)
		s.inFlight = append(s.inFlight, sl)
		sl.share = 1 / float64(min(sl.client.width(), limitOf(sl.priority)))
		sl.clock.count(-1, sl.share)
		close(sl.granted)
	}
}

func (s *scheduler) backlogOf(clock *workClock) int {
	return slices.IndexFunc(s.waiting, func(b *backlog) bool { return b.clock == clock })
}

func (s *scheduler) enqueue(sl *slot) {
	sl.clock.count(1, 0)
	if i := s.backlogOf(sl.clock); i >= 0 {
		s.waiting[i].slots = append(s.waiting[i].slots, sl)
	} else {
		s.waiting = append(s.waiting, &backlog{sl.clock, []*slot{sl}})
	}
}

// dequeue also sends the slot's work to the back, so that equals take turns.
func (s *scheduler) dequeue(sl *slot) {
	i := s.backlogOf(sl.clock)
	b := s.waiting[i]
	s.waiting = slices.Delete(s.waiting, i, i+1)
	at := slices.Index(b.slots, sl)
	b.slots = slices.Delete(b.slots, at, at+1)
	if len(b.slots) > 0 {
		s.waiting = append(s.waiting, b)
	}
}

// next chooses the slot to grant, or nil if none has room.
func (s *scheduler) next() *slot {
	if len(s.inFlight) >= maxInFlight {
		return nil
	}
	var best [priorities]*slot
	for _, b := range s.waiting {
		p := b.slots[0].cell.get()
		sl := s.firstWithRoom(b, p)
		if sl != nil && (best[p] == nil || s.heldBy(sl.clock) < s.heldBy(best[p].clock)) {
			sl.priority, best[p] = p, sl
		}
	}
	var chosen *slot
	for p, sl := range best {
		if sl != nil && (chosen == nil || s.passedOver[p] >= maxPassedOver) {
			chosen = sl
		}
	}
	for p, sl := range best {
		if sl == chosen {
			s.passedOver[p] = 0
		} else if sl != nil {
			s.passedOver[p]++
		}
	}
	return chosen
}

func (s *scheduler) firstWithRoom(b *backlog, p Priority) *slot {
	for limited := ForAlert; limited <= p; limited++ {
		if s.held(func(sl *slot) bool { return sl.priority >= limited }) >= limitOf(limited) {
			return nil
		}
	}
	client := b.slots[0].client
	if s.held(func(sl *slot) bool { return sl.client == client }) >= client.width() {
		return nil
	}
	mayDump := s.held(func(sl *slot) bool { return sl.dump }) < maxDumping
	for _, sl := range b.slots {
		if mayDump || !sl.dump {
			return sl
		}
	}
	return nil
}

// limitOf is how many requests of priority p and below may be in flight.
func limitOf(p Priority) int {
	return [priorities]int{ForPerson: maxInFlight, ForAlert: maxBackground, ForSweep: maxSweeping}[p]
}

func (s *scheduler) heldBy(clock *workClock) int {
	return s.held(func(sl *slot) bool { return sl.clock == clock })
}

func (s *scheduler) held(by func(*slot) bool) (n int) {
	for _, sl := range s.inFlight {
		if by(sl) {
			n++
		}
	}
	return n
}
