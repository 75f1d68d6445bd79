// Package baseline keeps one job's samples, and learns from them what is normal.
package baseline

import (
	"slices"
	"time"

	"github.com/flink-bp/flink-bp/diagnose"
)

const (
	hour = int64(time.Hour / time.Millisecond)
	day  = 24 * hour

	// Retention is how long hourly medians are kept: five of every weekday.
	Retention = 35 * 24 * time.Hour
	// recentRows is how many single samples are judged: three hours of the default schedule.
	recentRows = 36
	// verdictDelay is how many samples it takes to know that one was troubled.
	verdictDelay = 3
	// longestRefit is how old a mature job's baselines may get.
	longestRefit = 6 * hour
)

// Options says which samples baselines are made from.
type Options struct {
	MinSamples int
	Warmup     time.Duration
}

// Track is the history of one job. The zero Track is that of a new job.
type Track struct {
	memory
	recent []row
	// hours is the archive, once readHours has been called; unsaved is its newest part.
	hours, unsaved []row
	readHours      func() ([]row, error)
	// batches have been closed since the last Pack.
	batches []batch
	// replacesHours is set if the stored hours are to go.
	replacesHours bool
}

// memory is the part of a Track that is stored as JSON.
type memory struct {
	Run      run      `json:"run"`
	LastSlot slot     `json:"last_slot"`
	Models   []*model `json:"models,omitempty"`
	// Samples counts healthy samples since First. Times are in epoch milliseconds.
	Samples  int   `json:"samples"`
	First    int64 `json:"first"`
	RolledUp int64 `json:"rolled_up"`
	Refit    int64 `json:"refit"`
	// Born is when the first sample came. It is zero once the baselines are filled, accepted or reset.
	Born int64 `json:"born,omitempty"`
	// The open batch has the recent rows after Batched, and the encoded rows that were not judged.
	Batched  int64  `json:"batched,omitempty"`
	Unjudged []byte `json:"unjudged,omitempty"`

	Shifts  []diagnose.Shift  `json:"shifts,omitempty"`
	Changes []diagnose.Change `json:"changes,omitempty"`
	Bursts  []diagnose.Burst  `json:"bursts,omitempty"`
	// Spike is a burst under way, and SpikeSamples its length so far.
	Spike        diagnose.Burst `json:"spike,omitzero"`
	SpikeSamples int            `json:"spike_samples,omitempty"`
}

// Add records a sample, and reports whether it measures the job: one without
// rates, with incomplete metrics or taken during warm-up is not judged, except
// for its restarts. Settle must follow.
func (t *Track) Add(s *diagnose.Snapshot, o Options) (measured bool) {
	before := t.Run
	if before.JobID == "" {
		t.Born = s.Taken.UnixMilli()
	}
	restarted := t.follow(s)
	if !samePlan(before, t.Run) {
		t.closeBatch(before)
	}
	t.closeBatchIfFull()
	r := row{at: s.Taken.UnixMilli(), cells: make([]cell, 1, 1+len(s.Vertices))}
	if len(t.recent) > 0 {
		// Rows stay in order even if the clock is set back.
		r.at = max(r.at, t.recent[len(t.recent)-1].at+1)
	}
	r.cells[0].set(restarts, restarted)
	if !s.Job.Running() {
		r.flags |= down
	}
	if s.CheckpointFailed() {
		r.flags |= checkpointFailed
	}
	measured = usable(s, o.Warmup)
	switch {
	case measured:
		latest := s.Checkpoints.LatestCompleted()
		newCheckpoint := latest != nil && latest.Triggered.UnixMilli() != t.Run.Triggered
		if newCheckpoint {
			t.Run.Triggered = latest.Triggered.UnixMilli()
		}
		t.fill(&r, s, newCheckpoint)
		t.watchForBurst(s, &r)
	case restarted.Value == 0:
		if usable(s, 0) {
			r.flags |= warmingUp
			t.fill(&r, s, false)
		}
		t.Unjudged = appendRows(t.Unjudged, r)
		return false
	}
	if t.First == 0 {
		t.First = r.at
	}
	t.recent = append(t.recent, r)
	return measured
}

// fill gives a row the sample's readings. A checkpoint counts once, however many sweeps see it.
func (t *Track) fill(r *row, s *diagnose.Snapshot, newCheckpoint bool) {
	fill := func(c *cell, v *diagnose.Vertex) {
		for col := range restarts {
			if newCheckpoint || col != checkpoint && col != state {
				c.set(col, s.Reading(measures[col], v))
			}
		}
	}
	fill(&r.cells[0], nil)
	for i := range s.Vertices {
		r.cells = append(r.cells, cell{slot: t.Run.Vertices[i].Slot})
		fill(&r.cells[i+1], &s.Vertices[i])
	}
}

func usable(s *diagnose.Snapshot, warmup time.Duration) bool {
	incomplete := slices.ContainsFunc(s.Gaps, func(g diagnose.Gap) bool { return g.Data == diagnose.DataMetrics })
	young := slices.ContainsFunc(s.Vertices, func(v diagnose.Vertex) bool {
		return v.State != "FINISHED" && int64(v.Age) < warmup.Milliseconds()
	})
	return s.Job.Running() && s.Window > 0 && len(s.Vertices) > 0 && !incomplete && !young
}

// Settle takes the verdict on the sample just added: the shifts now in force,
// and since when the job has been in trouble, which is zero if it is not. It
// learns from a healthy sample, rolls up finished hours and refits the baselines.
func (t *Track) Settle(shifts []diagnose.Shift, troubledSince time.Time, o Options) error {
	t.learnExcursions(shifts)
	t.Shifts = shifts
	for _, m := range t.Models {
		if m.Spell.Samples > 0 && (t.shift(m) != nil || !troubledSince.IsZero()) {
			m.Spell = spell{}
		}
	}
	if len(t.recent) == 0 {
		return nil
	}
	latest := &t.recent[len(t.recent)-1]
	if !troubledSince.IsZero() {
		for i := range t.recent {
			t.recent[i].troubled = t.recent[i].troubled || t.recent[i].at >= troubledSince.UnixMilli()
		}
	}
	now := latest.at
	if now >= t.Run.Seen && latest.measured() && !latest.troubled {
		t.learn(latest, o)
	}
	rolledUp := t.RolledUp
	t.rollUp()
	if now < t.Refit && (t.RolledUp == rolledUp || !t.mayBeBack()) {
		return nil
	}
	return t.refit(now, o)
}

func (t *Track) learn(r *row, o Options) {
	t.Samples++
	for _, c := range r.cells {
		for _, col := range modelled(c.slot) {
			if _, ok := r.value(c.slot, col); !ok {
				continue
			}
			m := t.model(c.slot, col)
			if m == nil {
				m = &model{Slot: c.slot, Column: col}
				t.Models = append(t.Models, m)
			}
			m.Samples++
			if m.Samples >= o.MinSamples && (!m.fitted() || m.lacksCurve()) {
				t.Refit = 0
			}
			if m.fitted() && t.shift(m) == nil {
				t.learnNoise(m, r, float64(c.values[col]))
			}
		}
	}
}

func (t *Track) learnNoise(m *model, r *row, value float64) {
	band := t.band(m, r)
	m.learnSpread(value, band.Usual)
	if m.Column == cost || m.Column == checkpoint || m.Column == state {
		m.followSpell(r.at, value, band)
	}
	// A dear sample may begin a step. At a rate that is new, it alone would say what is usual there.
	if rate := r.logRate(m.Slot); len(m.Curve.Bins) > 0 && (value <= band.High || m.Curve.knows(rate)) {
		m.Curve.learn(rate, m.scale(min(max(value, band.Low), band.High)))
	}
}

// rollUp summarizes each hour whose samples all have their verdict, and then
// drops the oldest samples.
func (t *Track) rollUp() {
	if len(t.recent) < verdictDelay {
		return
	}
	open := t.recent[len(t.recent)-verdictDelay].at / hour * hour
	for from := 0; from < len(t.recent) && t.recent[from].at < open; {
		start, to := t.recent[from].at/hour*hour, from
		for to < len(t.recent) && t.recent[to].at < start+hour {
			to++
		}
		if start >= t.RolledUp {
			summary := summarize(start+hour/2, t.recent[from:to])
			t.hours, t.unsaved, t.RolledUp = append(t.hours, summary), append(t.unsaved, summary), start+hour
		}
		from = to
	}
	t.recent = slices.Delete(t.recent, 0, max(len(t.recent)-recentRows, 0))
}

// archive returns the hourly rows that have not expired, oldest first.
func (t *Track) archive() ([]row, error) {
	if t.readHours != nil {
		stored, err := t.readHours()
		if err != nil {
			return nil, err
		}
		t.hours, t.readHours = append(stored, t.unsaved...), nil
	}
	for len(t.hours) > 0 && t.hours[0].at < t.RolledUp-Retention.Milliseconds() {
		t.hours = t.hours[1:]
	}
	return t.hours, nil
}

// Accept makes the job's present behaviour its normal, and keeps its daily and
// weekly patterns.
func (t *Track) Accept() {
	for _, m := range t.Models {
		shift := t.shift(m)
		var offsets []float64
		for i := len(t.recent) - 1; i >= 0 && len(offsets) < judgedPoints && m.fitted(); i-- {
			r := &t.recent[i]
			value, ok := r.value(m.Slot, m.Column)
			if !ok {
				continue
			}
			band := t.band(m, r)
			if shift == nil && band.Low <= value && value <= band.High || shift != nil && r.time().Before(shift.Since) {
				break
			}
			offsets = append(offsets, m.scale(value)-m.scale(band.Usual))
		}
		if len(offsets) >= verdictDelay || shift != nil && len(offsets) > 0 {
			accepted := rebase{At: t.Run.Seen, Offset: median(offsets)}
			if shift != nil && !shift.Gradual {
				// The rows since the step are at the new level already.
				accepted.At = shift.Since.UnixMilli() - 1
			}
			m.rebase(accepted)
		}
	}
	t.Shifts, t.Born = nil, 0
}

// Reset has the baselines learned afresh. The samples so far stay, for trends.
func (t *Track) Reset() {
	t.Models, t.Shifts, t.Bursts, t.Samples, t.First, t.Refit, t.Born = nil, nil, nil, 0, 0, 0, 0
	for i := range t.recent {
		t.recent[i].troubled = true
	}
}

// Learning reports whether the job has too few healthy samples for baselines.
func (t *Track) Learning(o Options) bool { return t.Samples < o.MinSamples }

func (t *Track) model(s slot, col column) *model {
	for _, m := range t.Models {
		if m.Slot == s && m.Column == col {
			return m
		}
	}
	return nil
}

// shift returns the latest shift in force on a model's series, or nil.
func (t *Track) shift(m *model) *diagnose.Shift {
	for i, s := range t.Shifts {
		if t.isOf(m, s) {
			return &t.Shifts[i]
		}
	}
	return nil
}

func (t *Track) isOf(m *model, s diagnose.Shift) bool {
	return s.Measure == measures[m.Column] && s.VertexID == t.Run.vertex(m.Slot).ID
}
