package evidence

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/flink-bp/flink-bp/bot/internal/baseline"
	"github.com/flink-bp/flink-bp/bot/internal/config"
	"github.com/flink-bp/flink-bp/store"
)

// removals has, under a job's key, the times of its latest sample and snapshot that have been removed.
const removals = store.Table[removal]("evidence.removed")

type removal struct {
	Samples   time.Time `json:"samples,omitzero"`
	Snapshots time.Time `json:"snapshots,omitzero"`
}

// jobsPerWrite bounds the memory of one transaction, and how long it holds up a sweep.
const jobsPerWrite = 32

// holding is what one job has in the store.
type holding struct {
	key  string
	size uint64
	// remove has the times up to which its records are to go.
	remove removal
}

// item is a stored snapshot, or a batch of samples. There may be a million, so it has no key.
type item struct {
	of       *holding
	millis   int64
	size     uint32
	snapshot bool
}

func (it item) markForRemoval() {
	until := &it.of.remove.Samples
	if it.snapshot {
		until = &it.of.remove.Snapshots
	}
	*until = time.UnixMilli(it.millis).UTC()
	it.of.size -= uint64(it.size)
}

// Prune removes what is too old, and then the oldest of the rest until it fits the budget. A job
// that has no more than an equal share of the budget loses nothing to it.
func Prune(db *store.DB, limits config.Evidence, now time.Time) error {
	jobs := map[string]*holding{}
	var kept []item
	var total uint64
	for table, lasts := range map[store.Table[[]byte]]time.Duration{
		baseline.Samples: limits.KeepSamples, snapshots: limits.KeepSnapshots,
	} {
		err := table.EachSize(db, func(key string, size int) {
			job, at := store.SplitTimeKey(key)
			if jobs[job] == nil {
				jobs[job] = &holding{key: job}
			}
			it := item{jobs[job], at.UnixMilli(), uint32(size), table == snapshots}
			it.of.size += uint64(size)
			if now.Sub(at) > lasts {
				it.markForRemoval()
			} else {
				kept, total = append(kept, it), total+uint64(size)
			}
		})
		if err != nil {
			return err
		}
	}
	slices.SortFunc(kept, func(a, b item) int { return cmp.Compare(a.millis, b.millis) })
	for _, it := range kept {
		if total > limits.MaxSize.Bytes && it.of.size > limits.MaxSize.Bytes/uint64(len(jobs)) {
			it.markForRemoval()
			total -= uint64(it.size)
		}
	}
	losing := slices.DeleteFunc(slices.Collect(maps.Values(jobs)), func(h *holding) bool { return h.remove == removal{} })
	for some := range slices.Chunk(losing, jobsPerWrite) {
		err := db.Update(func(tx *store.Tx) (err error) {
			for _, h := range some {
				err = errors.Join(err, h.apply(tx))
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return forgetRemovals(db, jobs, now)
}

func (h *holding) apply(tx *store.Tx) error {
	gone, _, err := removals.Get(tx, h.key)
	remove := func(table store.Table[[]byte], until time.Time, latest *time.Time) {
		if until.IsZero() {
			return
		}
		keys, listErr := table.Keys(tx, h.key+"\x00")
		err = errors.Join(err, listErr)
		for _, key := range keys {
			if !timeOf(key).After(until) {
				err = errors.Join(err, table.Delete(tx, key))
			}
		}
		if until.After(*latest) {
			*latest = until
		}
	}
	remove(baseline.Samples, h.remove.Samples, &gone.Samples)
	remove(snapshots, h.remove.Snapshots, &gone.Snapshots)
	return errors.Join(err, removals.Put(tx, h.key, gone))
}

// forgetRemovals drops the records of jobs that have nothing left, not even hourly medians.
func forgetRemovals(db *store.DB, jobs map[string]*holding, now time.Time) error {
	all, err := removals.List(db, "")
	all = slices.DeleteFunc(all, func(r store.Record[removal]) bool {
		return jobs[r.Key] != nil || min(now.Sub(r.Value.Samples), now.Sub(r.Value.Snapshots)) <= baseline.Retention
	})
	if err != nil || len(all) == 0 {
		return err
	}
	return db.Update(func(tx *store.Tx) (err error) {
		for _, r := range all {
			err = errors.Join(err, removals.Delete(tx, r.Key))
		}
		return err
	})
}
