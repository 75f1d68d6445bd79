package flink

import (
	"context"
	"slices"
	"time"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/internal/analysis"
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
	col.setBaseline(r)
	return r
}

// setBaseline has later readings repeat this one.
func (col *collection) setBaseline(r *reading) {
	for _, v := range r.running {
		v.chain.baseline = v.asked
	}
	for _, v := range r.suspects() {
		v.chain.suspected = true
	}
	col.remember(r.job)
	col.repeating = true
}

// hasFreshTrouble reports whether a suspect has only its one-minute averages to be judged by, although
// the window shows trouble too young to show in those. It takes another window to measure its subtasks.
func hasFreshTrouble(s *diagnose.Snapshot, second *reading) bool {
	wasHeld := func(v *vertexReading) bool { return s.Vertex(v.detail.ID).Total.Backpressured.Above(analysis.LevelLow) }
	explained := func(feeder *vertexReading) bool {
		return slices.ContainsFunc(feeder.consumers, func(next *vertexReading) bool {
			return wasHeld(next) || s.Vertex(next.detail.ID).Peak.Busy.AtLeast(saturatedBusy)
		})
	}
	return slices.ContainsFunc(second.suspects(), func(v *vertexReading) bool {
		seen := s.Vertex(v.detail.ID)
		holdsBack := slices.ContainsFunc(v.feeders, func(feeder *vertexReading) bool { return wasHeld(feeder) && !explained(feeder) })
		return v.chain.baseline&rowsPart == 0 && seen.Peak.Busy.Below(saturatedBusy) &&
			(seen.Total.Busy.AtLeast(saturatedBusy) || holdsBack)
	})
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
