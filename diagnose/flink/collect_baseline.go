package flink

import (
	"context"
	"time"
)

// complete reads on after the first look, and returns the reading that later ones are compared with.
func (col *collection) complete(ctx context.Context, r *reading) *reading {
	col.finish(ctx, r)
	// Answers from two refreshes compare badly. A reading that began late in one may fit into the next.
	if over := col.overrun(r); over > 0 && over+time.Since(r.seen) < col.interval {
		if fresh, err := col.awaitRefresh(ctx, r.refresh, col.interval, false); err == nil && fresh.job.measurable() {
			col.remember(r.job)
			r = col.readOnTime(ctx, fresh, firstLatePolls)
			col.finish(ctx, r)
		}
	}
	if col.overrun(r) > 0 {
		if latest, err := col.awaitRefresh(ctx, r.refresh, col.interval, false); err == nil && latest.began > r.began {
			r.ranInto = &reading{refresh: latest, seen: latest.job.came, running: r.running}
			col.readTaskManagers(ctx, r.ranInto)
		}
	}
	for _, v := range r.running {
		v.chain.baseline = v.asked
	}
	for _, v := range r.suspects() {
		v.chain.suspected = true
	}
	col.remember(r.job)
	col.repeating = true
	return r
}

// finish reads on for as long as a first reading may, but not into the next refresh.
func (col *collection) finish(ctx context.Context, r *reading) {
	allowed := readingTime
	if r.isTroubled() {
		allowed = troubledTime
	}
	if left := r.untilNext(col.interval); left > 0 {
		allowed = min(allowed, left)
	}
	col.readOn(ctx, r, r.seen.Add(allowed))
	col.catchUpWithRows(ctx, r)
}

// overrun is how long ago the refresh after a reading's fell due, if that was after the reading began.
func (col *collection) overrun(r *reading) time.Duration {
	left := r.untilNext(col.interval)
	if left <= 0 || r.surveyed != nil {
		return 0
	}
	return time.Since(r.seen) - left
}
