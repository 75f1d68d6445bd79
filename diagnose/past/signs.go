package past

import (
	"slices"
	"time"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/internal/analysis"
	"github.com/flink-bp/flink-bp/diagnose/internal/list"
)

const (
	// A lull of this length does not end an episode, nor does longestUnseen without a sample that could tell.
	longestLull, longestUnseen = 2 * time.Minute, 30 * time.Minute
	// A sign that shows in this share of the samples is the job's lasting state, and would hide what came on top.
	lastingShare = 0.95
	// Input below this share of the usual has stopped.
	stopped = 0.02
)

// kind names the message for a sort of trouble.
type kind string

const (
	restarting        kind = "restarts"
	down              kind = "down"
	slow              kind = "slow"
	behind            kind = "behind"
	saturated         kind = "saturated"
	noInput           kind = "no-input"
	failedCheckpoints kind = "checkpoints-failed"
	slowCheckpoints   kind = "checkpoints-slow"
)

var worstFirst = []kind{restarting, down, slow, behind, saturated, noInput, failedCheckpoints, slowCheckpoints}

// sign is one kind of trouble, with the samples that show it. Its line is nil if no series does.
type sign struct {
	*line
	kind  kind
	shows []bool
}

// run is the samples of one episode, from first to last. Those after end only work off its backlog.
type run struct {
	first, end, last int
	signs            []sign
}

func (t *timeline) findSigns() (signs []sign) {
	add := func(k kind, l *line, shows func(i int) bool) {
		s := sign{l, k, make([]bool, len(t.Samples))}
		for i := range s.shows {
			s.shows[i] = shows(i)
		}
		if slices.Contains(s.shows, true) {
			signs = append(signs, s)
		}
	}
	// Unlike the calm samples, a baseline can say that a high level is normal.
	unusual := func(l *line, i int) bool {
		band, learned := l.band(i)
		return !learned || l.values[i].Above(band.High)
	}
	job := func(m diagnose.Measure) *line { return t.line(m, "") }
	restarts, backpressure, lag := job(diagnose.MeasureRestarts), job(diagnose.MeasureBackpressure), job(diagnose.MeasureLag)
	read, checkpoint := job(diagnose.MeasureThroughput), job(diagnose.MeasureCheckpoint)

	add(down, nil, func(i int) bool { return t.Samples[i].Down })
	add(failedCheckpoints, nil, func(i int) bool { return t.Samples[i].CheckpointFailed })
	add(restarting, restarts, func(i int) bool { return restarts.values[i].Above(0) })
	add(behind, backpressure, func(i int) bool {
		return backpressure.values[i].Above(t.Limit(analysis.SustainedBackpressure)) && unusual(backpressure, i)
	})
	add(behind, lag, func(i int) bool {
		band, _ := read.band(i)
		rate := max(read.values[i].Value, band.Usual, 1)
		return lag.values[i].Above(rate*t.Limit(analysis.SustainedLag)/1000) && unusual(lag, i)
	})
	add(slowCheckpoints, checkpoint, func(i int) bool {
		return checkpoint.risen(i, t.Limit(analysis.CheckpointRise)) &&
			checkpoint.values[i].AtLeast(t.Limit(analysis.CheckpointMatters))
	})
	add(noInput, read, t.lasting(func(i int) bool {
		band, _ := read.band(i)
		return band.Usual >= 1 && read.values[i].Below(min(stopped*band.Usual, band.Low))
	}))
	for _, l := range list.Filter(t.lines, func(l *line) bool { return l.VertexID != "" }) {
		switch l.Measure {
		case diagnose.MeasureBusy:
			// A task that has just started reads 100% busy.
			add(saturated, l, func(i int) bool {
				return l.values[i].AtLeast(t.Limit(analysis.Saturated)) && (!t.Samples[i].WarmingUp || t.measured(i-1))
			})
		case diagnose.MeasureCost:
			add(slow, l, t.slower(l))
		}
	}
	return signs
}

func (t *timeline) measured(i int) bool { return i >= 0 && t.Samples[i].Measured }

// slower tells the samples in which a vertex's records took longer: for some samples in a row, or by far.
func (t *timeline) slower(cost *line) func(int) bool {
	busy := t.line(diagnose.MeasureBusy, cost.VertexID)
	loaded := func(i int) bool { return busy.values[i].AtLeast(analysis.LevelLow) }
	risen := func(i int) bool {
		_, learned := cost.band(i)
		matters := loaded(i) || learned && !t.Samples[i].WarmingUp && busy.values[i].AtLeast(t.Limit(analysis.CostMatters))
		return matters && cost.risen(i, t.Limit(analysis.CostRise))
	}
	lasts := t.lasting(risen)
	return func(i int) bool { return lasts(i) || loaded(i) && cost.risen(i, 2) }
}

// lasting narrows a test to the samples that pass it several in a row. An hourly median is that by itself.
func (t *timeline) lasting(shows func(int) bool) func(int) bool {
	return func(i int) bool {
		if !shows(i) {
			return false
		}
		from, to := i, i
		for from > 0 && i-from < analysis.StepSamples && shows(from-1) {
			from--
		}
		for to < len(t.Samples)-1 && to-i < analysis.StepSamples && shows(to+1) {
			to++
		}
		return to-from+1 >= analysis.StepSamples || t.Samples[i].Hourly
	}
}

// isLasting reports whether a sign shows nearly throughout.
func (t *timeline) isLasting(s sign) bool {
	shown, measured := 0, 0
	for i, sample := range t.Samples {
		if s.shows[i] {
			shown++
		}
		if s.shows[i] || sample.Measured {
			measured++
		}
	}
	return float64(shown) >= lastingShare*float64(measured)
}

// runs joins the samples that show any of the signs into episodes.
func (t *timeline) runs(signs []sign) (runs []run) {
	restarts := t.line(diagnose.MeasureRestarts, "")
	calm := 0
	for i, s := range t.Samples {
		if !slices.ContainsFunc(signs, func(s sign) bool { return s.shows[i] }) {
			if s.Measured {
				calm++
			}
			continue
		}
		joins := false
		if n := len(runs); n > 0 {
			last := runs[n-1].last
			apart := t.window(i).From.Sub(t.Samples[last].At)
			loops := restarts.values[last].Above(0) && restarts.values[i].Above(0)
			joins = apart <= longestLull || (calm == 0 || loops) && apart <= longestUnseen
		}
		if !joins {
			runs = append(runs, run{first: i})
		}
		runs[len(runs)-1].last, calm = i, 0
	}
	for i := range runs {
		r := &runs[i]
		r.signs = list.Filter(signs, func(s sign) bool { return slices.Contains(s.shows[r.first:r.last+1], true) })
		r.end = t.endOf(*r)
	}
	return runs
}

// endOf returns the last sample of a run before the job began to catch up.
func (t *timeline) endOf(r run) int {
	lag, read := t.line(diagnose.MeasureLag, ""), t.line(diagnose.MeasureThroughput, "")
	lastCause, slowed := r.first, false
	for _, s := range r.signs {
		symptom := s.kind == behind || s.kind == saturated || s.kind == slowCheckpoints
		for i := r.first; i <= r.last && !symptom; i++ {
			if s.shows[i] {
				lastCause, slowed = max(lastCause, i), true
			}
		}
	}
	// Kafka's count of a slow reader's lag is too coarse to date a turn, so the end of the cause goes first.
	deepest := lag.highest(r.first, r.last)
	shrinks := deepest >= 0 && lag.values[r.last].Below(lag.values[deepest].Value)
	band, _ := read.band(r.last)
	switch {
	case slowed && lastCause < r.last && read.highest(lastCause+1, r.last) >= 0 &&
		read.values[read.highest(lastCause+1, r.last)].Above(band.Usual) && !t.lagGrowsAfter(lastCause, r):
		return lastCause
	case shrinks && deepest >= lastCause && lag.values[r.last].Below(lag.values[deepest].Value/2):
		return deepest
	}
	return r.last
}

// lagGrowsAfter reports whether the lag went on to peak well after a sample.
func (t *timeline) lagGrowsAfter(i int, r run) bool {
	deepest := t.line(diagnose.MeasureLag, "").highest(r.first, r.last)
	return deepest > i+analysis.StepSamples
}

func (t *timeline) period(r run) diagnose.Period {
	return diagnose.Period{From: t.window(r.first).From, To: t.Samples[r.last].At}
}
