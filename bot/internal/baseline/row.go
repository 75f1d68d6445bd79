package baseline

import (
	"encoding/binary"
	"errors"
	"math"
	"slices"
	"time"

	"github.com/montanaflynn/stats"

	"github.com/flink-bp/flink-bp/diagnose"
)

// column is a measure's place in a cell. The order is part of the file's format.
type column uint8

const (
	throughput column = iota
	cost
	busy
	backpressure
	skew
	lag
	checkpoint
	state
	restarts
	columns
)

var measures = [columns]diagnose.Measure{
	diagnose.MeasureThroughput, diagnose.MeasureCost, diagnose.MeasureBusy,
	diagnose.MeasureBackpressure, diagnose.MeasureSkew, diagnose.MeasureLag,
	diagnose.MeasureCheckpoint, diagnose.MeasureState, diagnose.MeasureRestarts,
}

// slot numbers a vertex within a job's history, whatever ids it has had.
type slot uint32

const wholeJob slot = 0

// row is one sample of a job, or the medians of one hour's samples.
type row struct {
	// at is in epoch milliseconds; for an hour, its middle.
	at int64
	// troubled rows are shown, but no baseline is made from them.
	troubled bool
	flags    uint8
	cells    []cell
}

// The flags of a row. They share a stored byte with troubled, which is its lowest bit.
const (
	down uint8 = 2 << iota
	warmingUp
	checkpointFailed
)

// cell holds the measures of one slot. Bit c of known is set if column c has a value.
type cell struct {
	slot   slot
	known  uint16
	values [columns]float32
}

func (c *cell) set(col column, r diagnose.Reading) {
	if r.Known && r.Value >= 0 && r.Value <= math.MaxFloat32 {
		c.known |= 1 << col
		c.values[col] = float32(r.Value)
	}
}

func (r *row) value(s slot, col column) (float64, bool) {
	// A slot is its own index until the job's plan changes.
	i := int(s)
	if i >= len(r.cells) || r.cells[i].slot != s {
		i = slices.IndexFunc(r.cells, func(c cell) bool { return c.slot == s })
		if i < 0 {
			return 0, false
		}
	}
	return float64(r.cells[i].values[col]), r.cells[i].known&(1<<col) != 0
}

func (r *row) time() time.Time { return time.UnixMilli(r.at).UTC() }

// measured reports whether the row has more than a count of restarts.
func (r *row) measured() bool { return len(r.cells) > 1 }

// summarize returns one row for the samples of the hour whose middle is at. It
// is made from the healthy samples alone, unless most were troubled.
func summarize(at int64, samples []row) row {
	kept := slices.DeleteFunc(slices.Clone(samples), func(r row) bool { return r.troubled })
	hour := row{at: at, troubled: 2*len(kept) < len(samples)}
	if hour.troubled {
		kept = samples
	}
	values := make([]float64, 0, len(samples))
	for _, sample := range kept {
		for _, c := range sample.cells {
			if !slices.ContainsFunc(hour.cells, func(seen cell) bool { return seen.slot == c.slot }) {
				hour.cells = append(hour.cells, cell{slot: c.slot})
			}
		}
	}
	for i := range hour.cells {
		for col := range restarts {
			values = valuesOf(values[:0], kept, hour.cells[i].slot, col)
			if len(values) > 0 {
				hour.cells[i].set(col, diagnose.Measured(median(values)))
			}
		}
	}
	var restarted float64
	for _, n := range valuesOf(values[:0], samples, wholeJob, restarts) {
		restarted += n
	}
	hour.cells[0].set(restarts, diagnose.Measured(restarted))
	return hour
}

func valuesOf(into []float64, rows []row, s slot, col column) []float64 {
	for i := range rows {
		if v, ok := rows[i].value(s, col); ok {
			into = append(into, v)
		}
	}
	return into
}

func median(values []float64) float64 {
	middle, _ := stats.Median(values) // It fails only without values, and every caller has some.
	return middle
}

// appendRows encodes rows so that more can be appended to the result. Each is
// its time (8 bytes), troubled and flags (1) and number of cells (4); each cell is its slot
// (4), known (2) and a float32 for every known column. All are little-endian.
func appendRows(data []byte, rows ...row) []byte {
	for _, r := range rows {
		data = append(binary.LittleEndian.AppendUint64(data, uint64(r.at)), r.flags)
		if r.troubled {
			data[len(data)-1] |= 1
		}
		data = binary.LittleEndian.AppendUint32(data, uint32(len(r.cells)))
		for _, c := range r.cells {
			data = binary.LittleEndian.AppendUint16(binary.LittleEndian.AppendUint32(data, uint32(c.slot)), c.known)
			for col := range columns {
				if c.known&(1<<col) != 0 {
					data = binary.LittleEndian.AppendUint32(data, math.Float32bits(c.values[col]))
				}
			}
		}
	}
	return data
}

const rowHeader, cellHeader = 13, 6

var errCutShort = errors.New("its samples are cut short")

func decodeRows(rows []row, data []byte) ([]row, error) {
	for len(data) > 0 {
		if len(data) < rowHeader {
			return nil, errCutShort
		}
		r := row{at: int64(binary.LittleEndian.Uint64(data)), troubled: data[8]&1 != 0, flags: data[8] &^ 1}
		count := int(binary.LittleEndian.Uint32(data[9:]))
		data = data[rowHeader:]
		if count < 1 || count > len(data)/cellHeader {
			return nil, errCutShort
		}
		r.cells = make([]cell, count)
		for i := range r.cells {
			if len(data) < cellHeader {
				return nil, errCutShort
			}
			c := &r.cells[i]
			c.slot, c.known = slot(binary.LittleEndian.Uint32(data)), binary.LittleEndian.Uint16(data[4:])
			data = data[cellHeader:]
			for col := range columns {
				if c.known&(1<<col) == 0 {
					continue
				}
				if len(data) < 4 {
					return nil, errCutShort
				}
				c.values[col], data = math.Float32frombits(binary.LittleEndian.Uint32(data)), data[4:]
			}
		}
		rows = append(rows, r)
	}
	return rows, nil
}
