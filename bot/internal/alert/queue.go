package alert

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/flink-bp/flink-bp/bot/internal/incident"
	"github.com/flink-bp/flink-bp/store"
)

const (
	maxQueued = 10000
	// An alert whose job may be on a cluster that does not answer waits this long.
	longestWait = time.Hour
)

const queue = store.Table[notice]("alerts.queue")

var errFull = fmt.Errorf("%d alerts are waiting already: try again", maxQueued)

// spell is the same for an alert, its repeats and its resolution.
func (n notice) spell() string { return fmt.Sprintf("%016d/%s", n.Starts.UnixMilli(), n.Series) }

// key sorts a resolution after its alert, and gives a repeat no place of its own.
func (n notice) key() string { return fmt.Sprint(n.spell(), "/", n.Resolved) }

// enqueue stores all of the notices or none.
func (rc *Receiver) enqueue(notices []notice) error {
	err := rc.DB.Update(func(tx *store.Tx) error {
		keys, err := queue.Keys(tx, "")
		size := len(keys)
		for _, n := range notices {
			if _, waiting := slices.BinarySearch(keys, n.key()); waiting || err != nil {
				continue
			}
			if size++; size > maxQueued {
				return errFull
			}
			err = queue.Put(tx, n.key(), n)
		}
		return err
	})
	if err == nil {
		wake(rc.queued)
	}
	return err
}

// Dispatch passes stored alerts on to their incidents until ctx ends.
func (rc *Receiver) Dispatch(ctx context.Context) {
	// held has the spells that wait for a cluster. Only time brings them up again.
	held := map[string]bool{}
	retry := time.NewTicker(rc.Retry)
	defer retry.Stop()
	for {
		if err := rc.dispatch(ctx, held); err != nil && ctx.Err() == nil {
			rc.Log.Error("could not pass alerts on; they stay queued", "error", err)
		}
		select {
		case <-ctx.Done():
			return
		case <-rc.queued:
		case <-retry.C:
			clear(held)
		}
	}
}

// dispatch takes an alert off the queue only when its incident or explanation is on disk.
func (rc *Receiver) dispatch(ctx context.Context, held map[string]bool) error {
	queued, err := queue.List(rc.DB, "")
	queued = slices.DeleteFunc(queued, func(q store.Record[notice]) bool { return held[q.Value.spell()] })
	if err != nil || len(queued) == 0 {
		return err
	}
	var targets []target
	for _, q := range queued {
		if !q.Value.Resolved {
			targets = append(targets, q.Value.About)
		}
	}
	found, listed := findJobs(ctx, rc.Fleet, targets)
	if ctx.Err() != nil {
		return ctx.Err()
	}

	var matches []incident.Match
	var strays []stray
	done := map[string]string{}
	for _, q := range queued {
		n, result := q.Value, "matched"
		switch f := found[n.About]; {
		case held[n.spell()]:
			continue
		case n.Resolved:
			matches, result = append(matches, incident.Match{Alert: n.Alert}), "resolved"
		case len(f.jobs) > 0:
			matches = append(matches, incident.Match{Alert: n.Alert, Jobs: f.jobs})
		case rc.Incidents.Repeated(n.Alert):
		case len(f.failed) > 0 && time.Since(n.Received) < longestWait:
			strays, held[n.spell()] = append(strays, rc.stray(n, f)), true
			continue
		default:
			strays, result = append(strays, rc.stray(n, f)), "unmatched"
		}
		done[q.Key] = result
	}
	if err := cmp.Or(rc.Incidents.Alerted(matches, listed), rc.keepStrays(strays)); err != nil || len(done) == 0 {
		return err
	}
	return rc.DB.Update(func(tx *store.Tx) error {
		for key, result := range done {
			if err := queue.Delete(tx, key); err != nil {
				return err
			}
			rc.alerts.WithLabelValues(result).Inc()
		}
		return nil
	})
}

func wake(signal chan struct{}) {
	select {
	case signal <- struct{}{}:
	default:
	}
}
