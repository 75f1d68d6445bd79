package flink

import (
	"context"
	"slices"
	"time"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/ctxtime"
)

// A TaskManager that is collecting garbage answers a refresh seconds after the
// others, and it is the one that matters most. The first look cannot wait as long.
const (
	firstLatePolls  = 4
	secondLatePolls = 20
	longestLatePoll = 250 * time.Millisecond
	// lateMillis allows for the job details being up to 3 s old.
	lateMillis = 4000
)

// readOnTime reads the job, and again if a late TaskManager answers within polls.
func (col *collection) readOnTime(ctx context.Context, fresh refresh, polls int) *reading {
	r := col.read(ctx, fresh)
	if col.awaitLate(ctx, r, polls) {
		if again, err := col.probe(ctx, col.jobID); err == nil {
			r = col.read(ctx, again)
		}
	}
	col.catchUpWithRows(ctx, r)
	return r
}

func (col *collection) catchUpWithRows(ctx context.Context, r *reading) {
	var round []func(context.Context)
	for _, v := range r.running {
		if v.catchUpWithRows() {
			round = append(round, func(ctx context.Context) {
				r.failed(diagnose.DataMetrics, v.detail.ID, col.readAggregates(ctx, v))
			})
		}
	}
	inParallel(ctx, round...)
}

// catchUpWithRows takes the vertex's sums from its subtask rows if a TaskManager
// answered between the two requests, and reports whether one did.
func (v *vertexReading) catchUpWithRows() bool {
	sum := counters{ReadComplete: true, WriteComplete: true}
	for _, row := range v.subtasks {
		sum = sum.plus(row.Counters)
	}
	older, newer := v.detail.Counters.clock(), sum.clock()
	if !older.Known || !newer.Known || newer.Value-older.Value <= lateMillis {
		return false
	}
	v.detail.Counters = sum
	return true
}

// awaitLate reports whether the reading lacks a TaskManager that has answered since.
func (col *collection) awaitLate(ctx context.Context, r *reading, polls int) bool {
	late := slices.IndexFunc(r.running, func(v *vertexReading) bool { return r.hasLate(v.subtasks, v.rowsAt) })
	for ; late >= 0 && polls > 0 && ctxtime.Sleep(ctx, min(col.interval/40, longestLatePoll)) == nil; polls-- {
		rows, err := col.subtaskRows(ctx, col.jobID, r.running[late].detail.ID)
		if err != nil {
			return false
		}
		if !r.hasLate(rows, time.Now()) {
			return true
		}
	}
	return false
}

// hasLate reports whether some task's counters are older than this refresh, going by
// the task's own clock. at is when the rows came, since their ages have run on until then.
func (r *reading) hasLate(rows []subtaskDetail, at time.Time) bool {
	sinceRefresh := r.job.Now - r.began + at.Sub(r.seen).Milliseconds()
	return r.began > 0 && slices.ContainsFunc(rows, func(row subtaskDetail) bool {
		clock := row.Counters.clock()
		return row.Status == "RUNNING" && clock.Known &&
			row.Spent.Running.Value-clock.Value > float64(sinceRefresh+lateMillis)
	})
}
