package evidence

import (
	"errors"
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

// removedPerWrite bounds the memory of one transaction, and how long it holds up a sweep.
const removedPerWrite = 128

// item is a stored snapshot, or a batch of samples.
type item struct {
	table    store.Table[[]byte]
	key, job string
	at       time.Time
	size     uint64
}

// Prune removes what is too old, and then the oldest of the rest until it fits the budget. A job
// that has no more than an equal share of the budget loses nothing to it.
func Prune(db *store.DB, limits config.Evidence, now time.Time) error {
	var kept, surplus []item
	var total uint64
	held := map[string]uint64{}
	for table, lasts := range map[store.Table[[]byte]]time.Duration{
		baseline.Samples: limits.KeepSamples, snapshots: limits.KeepSnapshots,
	} {
		sizes, err := table.Sizes(db)
		if err != nil {
			return err
		}
		for _, r := range sizes {
			it := item{table: table, key: r.Key, size: uint64(len(r.Key) + r.Value)}
			it.job, it.at = store.SplitTimeKey(r.Key)
			if now.Sub(it.at) > lasts {
				surplus = append(surplus, it)
				continue
			}
			kept, total = append(kept, it), total+it.size
			held[it.job] += it.size
		}
	}
	slices.SortFunc(kept, func(a, b item) int { return a.at.Compare(b.at) })
	for _, it := range kept {
		if total > limits.MaxSize.Bytes && held[it.job] > limits.MaxSize.Bytes/uint64(len(held)) {
			surplus, total = append(surplus, it), total-it.size
			held[it.job] -= it.size
		}
	}
	for some := range slices.Chunk(surplus, removedPerWrite) {
		if err := db.Update(func(tx *store.Tx) error { return remove(tx, some) }); err != nil {
			return err
		}
	}
	return forgetRemovals(db, held, now)
}

func remove(tx *store.Tx, items []item) error {
	for _, it := range items {
		gone, _, err := removals.Get(tx, it.job)
		latest := &gone.Samples
		if it.table == snapshots {
			latest = &gone.Snapshots
		}
		if it.at.After(*latest) {
			*latest = it.at
		}
		if err := errors.Join(err, it.table.Delete(tx, it.key), removals.Put(tx, it.job, gone)); err != nil {
			return err
		}
	}
	return nil
}

// forgetRemovals drops the records of jobs that have nothing left, not even hourly medians.
func forgetRemovals(db *store.DB, held map[string]uint64, now time.Time) error {
	all, err := removals.List(db, "")
	all = slices.DeleteFunc(all, func(r store.Record[removal]) bool {
		return held[r.Key] > 0 || now.Sub(r.Value.Samples) <= baseline.Retention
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
