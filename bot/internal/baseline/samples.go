package baseline

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"slices"
	"time"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/store"
)

// Samples holds every sample in batches, each under the store.TimeKey of the job's key and its last
// row: a line of JSON, and the rows. A batch is written once. Package evidence removes the old ones.
const Samples = store.Table[[]byte]("history.samples")

// A batch has from fewestInBatch rows to as many as a track holds on to. The number
// differs between jobs, so that one sweep does not write all their batches.
const fewestInBatch, mostInBatch = 16, recentRows - verdictDelay

// batch is consecutive samples of one deployment with one plan.
type batch struct {
	JobID    string   `json:"job_id"`
	Started  int64    `json:"started"`
	Vertices []vertex `json:"vertices"`
	rows     []row
}

func samePlan(a, b run) bool {
	return a.JobID == b.JobID && a.Started == b.Started && slices.EqualFunc(a.Vertices, b.Vertices, func(v, w vertex) bool {
		return v.Slot == w.Slot && v.Parallelism == w.Parallelism
	})
}

// openBatch returns the samples that are in no batch yet, which are of the run r.
func (t *Track) openBatch(r run) batch {
	b := batch{JobID: r.JobID, Started: r.Started, Vertices: slices.Clone(r.Vertices)}
	for i := range b.Vertices {
		b.Vertices[i].Operators = nil
	}
	b.rows, _ = decodeRows(nil, t.Unjudged) // unpack has checked them
	b.rows = append(b.rows, t.unbatched()...)
	slices.SortStableFunc(b.rows, func(x, y row) int { return cmp.Compare(x.at, y.at) })
	return b
}

func (t *Track) unbatched() []row {
	first, _ := slices.BinarySearchFunc(t.recent, t.Batched+1, func(r row, at int64) int { return cmp.Compare(r.at, at) })
	return t.recent[first:]
}

func (t *Track) closeBatch(r run) {
	if b := t.openBatch(r); len(b.rows) > 0 {
		t.batches = append(t.batches, b)
	}
	if n := len(t.recent); n > 0 {
		t.Batched = t.recent[n-1].at
	}
	t.Unjudged = nil
}

func (t *Track) closeBatchIfFull() {
	full := fewestInBatch + int(crc32.ChecksumIEEE([]byte(t.Run.JobID))%(mostInBatch-fewestInBatch+1))
	unjudged, _ := decodeRows(nil, t.Unjudged) // unpack has checked them
	if len(unjudged)+len(t.unbatched()) >= full {
		t.closeBatch(t.Run)
	}
}

func (b batch) pack() (packed store.Record[[]byte]) {
	text, _ := json.Marshal(b) // It has only strings and integers.
	last := b.rows[len(b.rows)-1].time()
	return store.Record[[]byte]{Key: store.TimeKey("", last), Value: appendRows(append(text, '\n'), b.rows...)}
}

// loadBatches returns those that reach into the period. first is set if none is older.
func loadBatches(db *store.DB, key string, p diagnose.Period) (batches []batch, first bool, err error) {
	keys, err := Samples.Keys(db, key+"\x00")
	if err != nil {
		return nil, false, err
	}
	from, _ := slices.BinarySearch(keys, store.TimeKey(key, p.From))
	to, _ := slices.BinarySearch(keys, store.TimeKey(key, p.To))
	for _, name := range keys[from:min(to+1, len(keys))] {
		data, found, err := Samples.Get(db, name)
		if err != nil {
			return nil, false, err
		}
		if !found {
			continue
		}
		var b batch
		text, data, _ := bytes.Cut(data, []byte("\n"))
		if err = json.Unmarshal(text, &b); err == nil {
			b.rows, err = decodeRows(nil, data)
		}
		if err != nil {
			return nil, false, fmt.Errorf("%w: %w", ErrDamaged, err)
		}
		batches = append(batches, b)
	}
	return batches, from == 0, nil
}

func (b batch) sample(r *row) diagnose.Sample {
	s := diagnose.Sample{
		At: r.time(), JobID: b.JobID, Measured: r.measured(), Troubled: r.troubled, Hourly: b.JobID == "",
		Down: r.flags&down != 0, WarmingUp: r.flags&warmingUp != 0, CheckpointFailed: r.flags&checkpointFailed != 0,
	}
	if !s.Hourly {
		s.Started = time.UnixMilli(b.Started).UTC()
	}
	return s
}
