package baseline

import (
	"math"
	"slices"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/store"
)

// LoadPast returns the samples and changes of a period, with hourly medians where the samples have
// been removed. It has every series of the job, and the given ones of its vertices.
func LoadPast(
	db *store.DB, key string, p diagnose.Period, o Options, ofVertices ...diagnose.Measure,
) (*diagnose.Past, error) {
	// A sweep may close the track's open batch meanwhile. Read in this order, its rows come twice and not never.
	t, err := Load(db, key)
	if err != nil {
		return nil, err
	}
	batches, first, err := loadBatches(db, key, p)
	if err != nil {
		return nil, err
	}
	batches = append(batches, t.openBatch(t.Run))
	if first {
		hours, err := t.hoursBefore(batches[0])
		if err != nil {
			return nil, err
		}
		batches = slices.Insert(batches, 0, hours)
	}

	past := &diagnose.Past{Changes: slices.DeleteFunc(t.Changes, func(c diagnose.Change) bool { return !p.Contains(c.At) })}
	var rows []row
	var plan run
	for i := range batches {
		b := &batches[i]
		b.rows = slices.DeleteFunc(b.rows, func(r row) bool {
			return !p.Contains(r.time()) || len(rows) > 0 && r.at <= rows[len(rows)-1].at
		})
		if len(b.rows) > 0 {
			rows, plan.Vertices = append(rows, b.rows...), withLatest(plan.Vertices, b.Vertices)
		}
	}
	for _, b := range batches {
		parallelism := make(map[string]int, len(b.Vertices))
		for _, v := range b.Vertices {
			parallelism[plan.vertex(v.Slot).ID] = v.Parallelism
		}
		for i := range b.rows {
			sample := b.sample(&b.rows[i])
			if !sample.Hourly {
				sample.Parallelism = parallelism
			}
			past.Samples = append(past.Samples, sample)
		}
	}
	for _, v := range append([]vertex{{}}, plan.Vertices...) {
		for col, m := range measures {
			if v.Slot != wholeJob && !slices.Contains(ofVertices, m) {
				continue
			}
			if s := t.pastSeries(v, column(col), rows, o); len(s.Points) > 0 {
				past.Series = append(past.Series, s)
			}
		}
	}
	return past, nil
}

// hoursBefore returns the rows of the hours that ended before a batch, each dated at its end.
func (t *Track) hoursBefore(oldest batch) (batch, error) {
	hours, err := t.archive()
	until := int64(math.MaxInt64)
	if len(oldest.rows) > 0 {
		until = oldest.rows[0].at
	}
	b := batch{Vertices: t.Run.Vertices}
	for _, r := range hours {
		r.at += hour / 2
		if r.at < until {
			b.rows = append(b.rows, r)
		}
	}
	return b, err
}

// withLatest adds a later plan's vertices to those seen so far.
func withLatest(seen, later []vertex) []vertex {
	for _, v := range later {
		i := slices.IndexFunc(seen, func(old vertex) bool { return old.Slot == v.Slot })
		if i < 0 {
			i, seen = len(seen), append(seen, vertex{})
		}
		seen[i] = v
	}
	// Flink may hand the id of a vertex that has gone to another.
	for i, old := range seen {
		if slices.ContainsFunc(later, func(v vertex) bool { return v.ID == old.ID && v.Slot != old.Slot }) {
			seen[i].ID += "-earlier"
		}
	}
	return seen
}

// pastSeries gives each point the baseline of its own time, or none if that has been learned afresh since.
func (t *Track) pastSeries(v vertex, col column, rows []row, o Options) diagnose.Series {
	s := diagnose.Series{Measure: measures[col], VertexID: v.ID, Vertex: v.Name}
	m := t.model(v.Slot, col)
	known := m.fitted() && m.Samples >= o.MinSamples
	if known {
		s.Pattern = m.pattern()
	}
	for i := range rows {
		r := &rows[i]
		value, ok := r.value(v.Slot, col)
		if !ok {
			continue
		}
		if s.Points == nil {
			s.Points = make([]diagnose.Point, 0, len(rows)-i)
		}
		point := diagnose.Point{At: r.time(), Value: value}
		if known && r.at >= t.First && r.at > m.usableAfter() {
			band, offset := t.band(m, r), m.offset(r.at)
			then := func(now float64) float64 { return m.unscale(m.scale(now) - offset) }
			point.Baseline = diagnose.Band{Low: then(band.Low), Usual: then(band.Usual), High: then(band.High)}
		}
		s.Points = append(s.Points, point)
	}
	return s
}
