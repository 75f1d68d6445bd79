package diagnose

import (
	"math"
	"slices"
	"time"
)

// How far a measure must move, on top of leaving its baseline's band.
var (
	// Below 20%, a change of host or of JVM warm-up can move cost as much.
	costRise = Threshold{"regression-cost", UnitFactor, 1.2}
	// A vertex busy for less than this can get many times slower unnoticed.
	costMatters      = Threshold{"regression-busy", UnitShare, 0.1}
	throughputDrop   = Threshold{"regression-throughput", UnitShare, 0.3}
	backpressureRise = Threshold{"regression-backpressure", UnitShare, 0.2}
	// Checkpoint times swing widely, and a few seconds hold nothing up.
	checkpointRise    = Threshold{"regression-checkpoint", UnitFactor, 2}
	checkpointMatters = Threshold{"regression-checkpoint-time", UnitMillis, 5000}
	// Compaction alone moves RocksDB's size by tens of percent.
	stateRise    = Threshold{"regression-state", UnitFactor, 1.5}
	stateMatters = Threshold{"regression-state-size", UnitBytes, 256 << 20}
)

const (
	// A step must show in this many samples in a row, which no single pause does.
	stepSamples = 3
	// Checkpoints and state swell with every burst, and are in no hurry.
	slowSamples = 6
	// A step that is hidden in a noisy series shows in the median of this many.
	noisySamples = 12
	// As parts of the way to the limit: every sample of a step gets this far, and
	// it is over when stepSamples in a row fall short of the second.
	stepFloor, stepEnd = 0.6, 0.4
)

// departure measures how far the points of one series lie on the bad side of their baseline.
type departure struct {
	measure Measure
	// limit is the least distance that counts.
	limit float64
	// samples is how many in a row make a step.
	samples int
	// changed is the time of the last redeploy or rescale.
	changed time.Time
}

func (j *job) departure(m Measure) departure {
	// A limit of nothing would make a regression of every sample.
	const least = 0.01
	limit, samples := 0.0, stepSamples
	switch m {
	case MeasureCost:
		limit = math.Log(max(j.limit(costRise), 1))
	case MeasureThroughput:
		limit = -math.Log(max(1-j.limit(throughputDrop), least))
	case MeasureBackpressure:
		limit = j.limit(backpressureRise)
	case MeasureCheckpoint:
		limit, samples = math.Log(max(j.limit(checkpointRise), 1)), slowSamples
	case MeasureState:
		limit, samples = math.Log(max(j.limit(stateRise), 1)), slowSamples
	}
	d := departure{measure: m, limit: max(limit, least), samples: samples}
	for _, c := range j.History.Changes {
		if c.Kind != ChangeRestart {
			d.changed = c.At
		}
	}
	return d
}

func (d departure) distance(value, usual float64) float64 {
	const tiny = 1e-9
	switch d.measure {
	case MeasureBackpressure:
		return value - usual
	case MeasureThroughput:
		return math.Log((usual + tiny) / (value + tiny))
	}
	return math.Log((value + tiny) / (usual + tiny))
}

// part is how much of the way to the limit a point has gone. The limit is at
// least bands times as far out as the edge of the point's band.
func (d departure) part(p Point, bands float64) float64 {
	if p.Baseline.IsZero() {
		return 0
	}
	edge := p.Baseline.High
	if d.measure == MeasureThroughput {
		edge = p.Baseline.Low
	}
	return d.distance(p.Value, p.Baseline.Usual) / max(d.limit, bands*d.distance(edge, p.Baseline.Usual))
}

// parts returns the lowest, the median and the highest part of some points.
func (d departure) parts(points []Point, bands float64) (lowest, middle, highest float64) {
	parts := make([]float64, 0, noisySamples)
	for _, p := range points {
		parts = append(parts, d.part(p, bands))
	}
	slices.Sort(parts)
	return parts[0], parts[(len(parts)-1)/2], parts[len(parts)-1]
}

// stepped reports whether a series ends in a step.
func (d departure) stepped(points []Point) bool {
	const (
		// After a change to the job, less evidence will do: there are few such
		// moments to be wrong about.
		changedBands = 0.7
		// The median of a dozen samples varies far less than one sample does.
		noisyBands = 0.85
	)
	n, bands := d.samples, 1.0
	if len(points) < n || d.part(points[len(points)-1], 0) < stepEnd {
		return false
	}
	if len(points) > n && d.changed.After(points[len(points)-n-1].At) && !d.changed.After(points[len(points)-n].At) {
		bands = changedBands
	}
	lowest, middle, highest := d.parts(d.fromLevelBefore(points), bands)
	if lowest >= stepFloor && (lowest+middle+highest)/3 >= 1 {
		// A step is a new level. Samples that disagree may be two pauses side by side.
		if highest-lowest <= 1/bands {
			return true
		}
		if lowest, middle, _ = d.parts(latestPoints(points, n+2), 1); len(points) >= n+2 && lowest >= stepFloor && middle >= 1 {
			return true
		}
	}
	if len(points) < noisySamples || lowest < stepEnd {
		return false
	}
	_, middle, _ = d.parts(latestPoints(points, noisySamples), noisyBands)
	return middle >= 1
}

// fromLevelBefore returns the last points of a cost measured mostly from
// where the cost stood just before them. A job's host and data
// keep it a few percent off its baseline for hours, and a step starts from there.
func (d departure) fromLevelBefore(points []Point) []Point {
	const trust, furthest = 0.7, 0.1
	points = latestPoints(points, noisySamples)
	before, latest := points[:len(points)-d.samples], latestPoints(points, d.samples)
	if d.measure != MeasureCost || len(before) < 2*d.samples {
		return latest
	}
	_, middle, _ := d.parts(before, 0)
	by := math.Exp(trust * min(max(middle*d.limit, -furthest), furthest))
	latest = slices.Clone(latest)
	for i := range latest {
		latest[i].Value /= by
	}
	return latest
}

// step looks for a new step at the end of a series, and returns its points.
func (d departure) step(points []Point) []Point {
	if !d.stepped(points) {
		return nil
	}
	// The step began where the points from there on lie furthest beyond halfway.
	first, best, sum := len(points)-stepSamples, 0.0, 0.0
	for i := first - 1; i >= max(len(points)-noisySamples, 0); i-- {
		if sum += min(max(d.part(points[i], 0), 0), 1) - 0.5; sum > best {
			first, best = i, sum
		}
	}
	return points[first:]
}

// shift returns the series' departure from its baseline, if it has one.
func (d departure) shift(s *Series, ongoing *Shift) (Shift, bool) {
	latest := latestPoints(s.Points, stepSamples)
	if ongoing != nil {
		return d.follow(s, *ongoing)
	}
	if points := d.step(s.Points); points != nil {
		shift := Shift{Measure: s.Measure, VertexID: s.VertexID, Since: points[0].At}
		shift.Before, shift.After = typicalValues(points)
		return shift, true
	}
	if drift := s.Drift; !drift.To.IsZero() && d.distance(drift.After, drift.Before) >= d.limit && !d.mended(latest) {
		return Shift{Measure: s.Measure, VertexID: s.VertexID, Since: drift.From, Before: drift.Before, After: drift.After, Gradual: true}, true
	}
	return Shift{}, false
}

// follow keeps a shift until the series is most of the way back, so that one
// near the limit does not come and go.
func (d departure) follow(s *Series, shift Shift) (Shift, bool) {
	latest := latestPoints(s.Points, stepSamples)
	if len(latest) < stepSamples || latest[0].Baseline.IsZero() {
		return shift, true
	}
	if shift.Gradual {
		shift.After = s.Drift.After
		return shift, !s.Drift.To.IsZero() && d.distance(s.Drift.After, s.Drift.Before) >= stepEnd*d.limit && !d.mended(latest)
	}
	lowest, _, highest := d.parts(latest, 0)
	if lowest >= stepEnd {
		shift.Before, shift.After = typicalValues(slices.DeleteFunc(slices.Clone(latestPoints(s.Points, 2*stepSamples)), func(p Point) bool {
			return p.At.Before(shift.Since) && p.At.Before(latest[0].At)
		}))
	}
	return shift, highest >= stepEnd
}

// mended reports whether points lie well below a baseline that has followed a drift upwards.
func (d departure) mended(points []Point) bool {
	if len(points) < stepSamples {
		return false
	}
	_, _, highest := d.parts(points, 1)
	return highest <= -stepFloor
}

func latestPoints(points []Point, n int) []Point { return points[max(len(points)-n, 0):] }

func typicalValues(points []Point) (usual, actual float64) {
	middle := func(of func(Point) float64) float64 {
		values := make([]float64, len(points))
		for i, p := range points {
			values[i] = of(p)
		}
		slices.Sort(values)
		return values[len(values)/2]
	}
	return middle(func(p Point) float64 { return p.Baseline.Usual }), middle(func(p Point) float64 { return p.Value })
}

// shifts lists the departures of one measure, of the job or of its vertices.
func (j *job) shifts(m Measure) (found []Shift) {
	h, d := j.History, j.departure(m)
	for _, old := range h.Shifts {
		// A vertex without traffic shows nothing, so nothing has changed.
		if old.Measure == m && m == MeasureCost && h.Find(m, old.VertexID) == nil {
			found = append(found, old)
		}
	}
	for i := range h.Series {
		s := &h.Series[i]
		if s.Measure != m || (s.VertexID != "") != (m == MeasureCost) {
			continue
		}
		var ongoing *Shift
		if k := slices.IndexFunc(h.Shifts, func(old Shift) bool { return old.Measure == m && old.VertexID == s.VertexID }); k >= 0 {
			ongoing = &h.Shifts[k]
		}
		// A spike of input, or the backlog that it leaves, explains these for now.
		if ongoing == nil && m != MeasureCost && m != MeasureThroughput && j.ridingOut() {
			continue
		}
		if shift, ok := d.shift(s, ongoing); ok {
			shift.Harmful = shift.Harmful || j.harmedBy(shift, s)
			// Until the daily cycle is known, every evening is a fall in traffic.
			if shift.Harmful || m != MeasureThroughput || h.Pattern != "" {
				found = append(found, shift)
			}
		}
	}
	return found
}

func (j *job) harmedBy(shift Shift, s *Series) bool {
	switch shift.Measure {
	case MeasureCost:
		v := j.Vertex(shift.VertexID)
		return v != nil && max(v.Total.Busy.Value, v.Peak.Busy.Value) >= j.limit(costMatters)
	case MeasureCheckpoint:
		// A slow rise comes with a job filling its state. It matters if it heads
		// for the timeout, which the forecast tells.
		return !shift.Gradual && shift.After >= j.limit(checkpointMatters) && !j.followsTraffic(shift)
	case MeasureState:
		return !shift.Gradual && shift.After >= j.limit(stateMatters) && !j.followsTraffic(shift)
	case MeasureThroughput:
		_, lagging := j.lagGrowth()
		// Only a weekly baseline knows that the job never rests at this hour.
		stopped := j.History.Pattern == Weekly && shift.After < 0.02*shift.Before && shift.Before >= 1
		return lagging || stopped || j.heldBack(stepSamples) || j.fellWithRedeploy(shift, s)
	}
	return true
}

// followsTraffic reports whether a measure has grown no more than the job's input.
func (j *job) followsTraffic(shift Shift) bool {
	points := j.jobPoints(MeasureThroughput, slowSamples)
	if len(points) == 0 {
		return false
	}
	usual, now := typicalValues(points)
	return usual > 0 && shift.After/shift.Before <= 1.1*now/usual
}

// fellWithRedeploy reports whether throughput was normal just before a redeploy and low just after.
func (j *job) fellWithRedeploy(shift Shift, s *Series) bool {
	i := slices.IndexFunc(s.Points, func(p Point) bool { return !p.At.Before(shift.Since) })
	if i < 1 || !s.Points[i].At.Equal(shift.Since) {
		return false
	}
	before := s.Points[i-1]
	return shift.Since.Sub(before.At) <= 30*time.Minute && j.departure(s.Measure).part(before, 0) < stepEnd/2 &&
		slices.ContainsFunc(j.History.Changes, func(c Change) bool {
			return c.Kind == ChangeRedeploy && !c.At.Before(before.At) && !c.At.After(shift.Since)
		})
}
