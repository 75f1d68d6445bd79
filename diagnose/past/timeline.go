package past

import (
	"slices"
	"time"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/internal/analysis"
	"github.com/flink-bp/flink-bp/diagnose/internal/list"
)

const (
	// defaultStep stands in where there are too few samples to show the schedule.
	defaultStep = 5 * time.Minute
	// Samples further apart than this many steps have a gap between them.
	stepsUntilGap = 2.5
	// A level that is taken from the calm samples knows no daily cycle, so it gets a wide band.
	calmBand = 1.5
)

// timeline is a Past with its series lined up by sample.
type timeline struct {
	*diagnose.Past
	diagnose.Settings
	step  time.Duration
	lines []*line
	signs []sign
}

// line is a series with a reading for every sample.
type line struct {
	*diagnose.Series
	values []diagnose.Reading
	bands  []diagnose.Band
	// calm is the band of the samples without overload, for those that have no baseline. It may be zero.
	calm diagnose.Band
}

func newTimeline(p *diagnose.Past, settings diagnose.Settings) *timeline {
	t := &timeline{Past: p, Settings: settings, step: defaultStep}
	var steps []float64
	for i := 1; i < len(p.Samples); i++ {
		if !p.Samples[i-1].Hourly {
			steps = append(steps, float64(p.Samples[i].At.Sub(p.Samples[i-1].At)))
		}
	}
	if len(steps) > 0 {
		t.step = time.Duration(median(steps))
	}
	for i := range p.Series {
		l := &line{Series: &p.Series[i]}
		l.values, l.bands = make([]diagnose.Reading, len(p.Samples)), make([]diagnose.Band, len(p.Samples))
		for _, point := range l.Points {
			if at := t.indexFrom(point.At); at < len(p.Samples) {
				l.values[at], l.bands[at] = diagnose.Measured(point.Value), point.Baseline
			}
		}
		t.lines = append(t.lines, l)
	}
	t.learnCalmLevels()
	t.signs = t.findSigns()
	return t
}

func (t *timeline) learnCalmLevels() {
	backpressure, busy := t.line(diagnose.MeasureBackpressure, ""), t.line(diagnose.MeasureBusy, "")
	for _, l := range t.lines {
		var values []float64
		// Samples from the warm-up count, since a young job has no others.
		for i := range t.Samples {
			overloaded := backpressure.values[i].Above(t.Limit(analysis.SustainedBackpressure)) ||
				busy.values[i].AtLeast(t.Limit(analysis.Saturated))
			if l.values[i].Known && !overloaded {
				values = append(values, l.values[i].Value)
			}
		}
		// A job that is always overloaded still has a usual cost.
		if len(values) < analysis.StepSamples && l.Measure == diagnose.MeasureCost {
			values = nil
			for _, point := range l.Points {
				values = append(values, point.Value)
			}
		}
		if len(values) < analysis.StepSamples {
			continue
		}
		usual := median(values)
		for i, v := range values {
			values[i] = max(v-usual, usual-v)
		}
		// Five median deviations are over three standard ones.
		noise := 5 * median(values)
		l.calm = diagnose.Band{Low: max(min(usual/calmBand, usual-noise), 0), Usual: usual, High: max(usual*calmBand, usual+noise)}
	}
}

func median(values []float64) float64 {
	return list.Median(values, func(v float64) float64 { return v })
}

// line returns one with no values if there is no such series.
func (t *timeline) line(m diagnose.Measure, vertexID string) *line {
	if l := list.First(t.lines, func(l *line) bool { return l.Measure == m && l.VertexID == vertexID }); l != nil {
		return l
	}
	n := len(t.Samples)
	l := &line{Series: &diagnose.Series{Measure: m, VertexID: vertexID}}
	l.values, l.bands = make([]diagnose.Reading, n), make([]diagnose.Band, n)
	t.lines = append(t.lines, l)
	return l
}

// band returns what was normal at a sample, and whether a baseline says so.
func (l *line) band(i int) (band diagnose.Band, learned bool) {
	if l.bands[i].IsZero() {
		return l.calm, false
	}
	return l.bands[i], true
}

// risen reports whether a sample is above its band, and least times the usual.
func (l *line) risen(i int, least float64) bool {
	band, _ := l.band(i)
	return band.Usual > 0 && l.values[i].Above(max(band.High, least*band.Usual))
}

// levelBefore is the median of the samples just before one; unknown if there are too few.
func (l *line) levelBefore(i int) diagnose.Reading {
	known := list.Filter(list.Last(l.values[:i], analysis.NoisySamples), func(r diagnose.Reading) bool { return r.Known })
	if len(known) < analysis.StepSamples {
		return diagnose.Reading{}
	}
	return diagnose.Measured(list.Median(known, func(r diagnose.Reading) float64 { return r.Value }))
}

// highest returns the sample with the highest value among some, or -1.
func (l *line) highest(from, to int) int {
	at := -1
	for i := from; i <= to; i++ {
		if l.values[i].Known && (at < 0 || l.values[i].Value > l.values[at].Value) {
			at = i
		}
	}
	return at
}

// indexFrom returns the first sample that is not before a time; their number if there is none.
func (t *timeline) indexFrom(at time.Time) int {
	i, _ := slices.BinarySearchFunc(t.Samples, at, func(s diagnose.Sample, at time.Time) int { return s.At.Compare(at) })
	return i
}

func (t *timeline) stepAt(i int) time.Duration {
	if t.Samples[i].Hourly || i > 0 && t.Samples[i-1].Hourly {
		return time.Hour
	}
	return t.step
}

// follows reports whether sample i exists, and comes after another with no gap between them.
func (t *timeline) follows(i int) bool {
	return i > 0 && i < len(t.Samples) &&
		float64(t.Samples[i].At.Sub(t.Samples[i-1].At)) <= stepsUntilGap*float64(t.stepAt(i))
}

// window is the time that a sample's rates cover.
func (t *timeline) window(i int) diagnose.Period {
	at := t.Samples[i].At
	if t.follows(i) {
		return diagnose.Period{From: t.Samples[i-1].At, To: at}
	}
	return diagnose.Period{From: at.Add(-t.stepAt(i)), To: at}
}

// middle is the best guess at when something happened that a sample was the first or the last to show.
func (t *timeline) middle(i int) time.Time {
	w := t.window(i)
	return w.From.Add(w.To.Sub(w.From) / 2).Truncate(time.Second)
}
