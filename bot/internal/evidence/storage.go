// Package evidence keeps snapshots of jobs in trouble, and removes old snapshots and samples.
package evidence

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/store"
)

// snapshots holds gzipped JSON, under the store.TimeKey of the job's key and when it was stored.
const snapshots = store.Table[[]byte]("evidence.snapshots")

// failuresOnly ends the key of a snapshot that has nothing but the first failures of a run of restarts.
const failuresOnly = "/failures"

// mostLoaded bounds the time that an answer takes. It is the most that a job gets in four hours.
const mostLoaded = 4 * perHour

// recentPoints is how much of each series a stored snapshot keeps: the single samples, and a day before them.
const recentPoints = 60

func save(in store.Scope, key string, s *diagnose.Snapshot) error {
	var data bytes.Buffer
	packer := gzip.NewWriter(&data)
	if err := errors.Join(json.NewEncoder(packer).Encode(s), packer.Close()); err != nil {
		return err
	}
	return snapshots.Put(in, key, data.Bytes())
}

// Save stores a snapshot under a job's key, with as much of its history as its diagnosis rests on.
func Save(db *store.DB, key string, at time.Time, s *diagnose.Snapshot) error {
	own := *s
	if s.History != nil {
		own.History = shortened(s)
	}
	return save(db, store.TimeKey(key, at), &own)
}

func shortened(s *diagnose.Snapshot) *diagnose.History {
	h := *s.History
	profiled := func(id string) bool {
		return slices.ContainsFunc(s.Profiles, func(p diagnose.Profile) bool { return p.VertexID == id })
	}
	h.References = slices.DeleteFunc(slices.Clone(h.References), func(r diagnose.Reference) bool {
		return !profiled(r.Profile.VertexID)
	})
	h.Series = slices.Clone(h.Series)
	for i := range h.Series {
		series := &h.Series[i]
		series.Points = slices.Clone(series.Points[max(len(series.Points)-recentPoints, 0):])
		for j := range series.Points {
			p, b := &series.Points[j], series.Points[j].Baseline
			p.Value = rounded(p.Value)
			p.Baseline = diagnose.Band{
				Low: rounded(b.Low), Usual: rounded(b.Usual), High: rounded(b.High), HourlyHigh: rounded(b.HourlyHigh),
			}
		}
	}
	return &h
}

// rounded keeps four digits. The rest are noise, and would be most of a snapshot's size.
func rounded(v float64) float64 {
	v, _ = strconv.ParseFloat(strconv.FormatFloat(v, 'g', 4, 64), 64) // It reads what it has just written.
	return v
}

// load returns a job's snapshots or first failures in a period, oldest first. Of too many, it takes those nearest to the middle.
func load(db *store.DB, key string, p diagnose.Period, failures bool) (loaded []diagnose.StoredSnapshot, err error) {
	keys, err := snapshots.Keys(db, key+"\x00")
	if err != nil {
		return nil, err
	}
	keys = slices.DeleteFunc(keys, func(name string) bool {
		return !p.Contains(timeOf(name)) || strings.HasSuffix(name, failuresOnly) != failures
	})
	middle := p.From.Add(p.To.Sub(p.From) / 2)
	slices.SortFunc(keys, func(a, b string) int {
		return cmp.Compare(timeOf(a).Sub(middle).Abs(), timeOf(b).Sub(middle).Abs())
	})
	for _, name := range slices.Sorted(slices.Values(keys[:min(len(keys), mostLoaded)])) {
		data, found, err := snapshots.Get(db, name)
		if err != nil {
			return nil, err
		}
		if !found {
			continue
		}
		s := new(diagnose.Snapshot)
		text, err := gzip.NewReader(bytes.NewReader(data))
		if err == nil {
			err = json.NewDecoder(text).Decode(s)
		}
		if err != nil {
			return nil, fmt.Errorf("the snapshot stored at %s is damaged: %w", timeOf(name).Format(time.RFC3339), err)
		}
		loaded = append(loaded, diagnose.StoredSnapshot{At: timeOf(name), Snapshot: s})
	}
	return loaded, nil
}

func timeOf(key string) time.Time {
	_, at := store.SplitTimeKey(key)
	return at
}
