package diagnose

import (
	"cmp"
	"slices"
)

const (
	// strained is how busy a subtask must be to explain HIGH backpressure when
	// none is saturated: bursts and full channels leave it idle now and then.
	strained = 0.7
	// nearlySaturated is how far below the threshold a saturated subtask's peer still counts.
	nearlySaturated = 0.08
	// minRate, in records per second, is the least that counts as moving.
	minRate = 0.01
	// Lag of fewer seconds of input than this is the source's own batching.
	minLagSeconds = 3
)

// choke is a bottleneck: saturated subtasks that hold the job back.
type choke struct {
	*vertex
	// hot are the saturated subtasks, busiest first; empty without subtask rows.
	hot []Subtask
	// pressure is the highest backpressure among the subtasks that feed them.
	pressure float64
	// queueing is the records per second by which the buffers in front of them fill.
	queueing float64
	// spot is the vertex's hot spot if its samples fit a saturated subtask.
	spot *hotSpot
	// spread says how the load lies on the subtasks.
	spread spread
}

// locateChokes follows the article's walk, per subtask and along real edges:
// backpressured subtasks are victims, and the cause is a saturated one that they
// feed. Every branch is followed, so there may be several.
func (j *job) locateChokes() {
	for _, v := range j.vertices {
		j.tryChoke(v, j.limit(saturated), levelOK)
	}
	for _, v := range j.vertices {
		explained := slices.ContainsFunc(v.in, func(e edge) bool { return e.from.chokeDownstream() != nil })
		if v.choke == nil && !explained && !v.isSource() {
			j.tryChoke(v, max(strained, v.Peak.Busy.Value-0.05), levelLow)
		}
	}
	slices.SortStableFunc(j.chokes, func(a, b *choke) int {
		return cmp.Or(cmp.Compare(j.harm(b).Rank(), j.harm(a).Rank()), cmp.Compare(b.peakBusy(), a.peakBusy()))
	})
}

func (j *job) tryChoke(v *vertex, minBusy, minPressure float64) {
	isHot := func(l Load) bool { return l.Busy.atLeast(minBusy) && !l.Backpressured.above(levelOK) }
	c := &choke{vertex: v, hot: filter(v.active, func(sub Subtask) bool { return isHot(sub.Load) })}
	if len(c.hot) == 0 && (len(v.Subtasks) > 0 || !isHot(v.Peak)) {
		return
	}
	c.pressure = c.feederPressure()
	// Subtasks that share a limit take turns at it, so within one window some read a little lower.
	c.hot = filter(v.active, func(sub Subtask) bool {
		return isHot(sub.Load) || sub.Busy.atLeast(j.limit(saturated)-nearlySaturated) && !sub.Backpressured.above(levelOK)
	})
	slices.SortStableFunc(c.hot, func(a, b Subtask) int {
		return cmp.Or(cmp.Compare(min(b.Busy.Value, 0.98), min(a.Busy.Value, 0.98)), cmp.Compare(b.In.Value, a.In.Value))
	})
	// Flink may serve samples from before the trouble began.
	if v.spot != nil && v.spot.working >= 0.5 {
		c.spot = v.spot
	}
	if c.pressure <= levelOK && minBusy >= j.limit(saturated) {
		c.queueing = j.queueing(c)
	}
	if v.isSource() && !j.sourceIsChoke(c) || !v.isSource() && c.pressure <= minPressure && c.queueing == 0 && !j.hangs(c) {
		return
	}
	if v.bursting = j.isBurst(c); v.bursting {
		return
	}
	c.spread = j.readSpread(c)
	v.choke, j.chokes = c, append(j.chokes, c)
}

func (c *choke) feederPressure() (pressure float64) {
	for _, e := range c.in {
		if len(e.from.active) == 0 || len(c.hot) == 0 {
			pressure = max(pressure, e.from.Peak.Backpressured.Value)
		}
		for _, feeder := range e.from.active {
			if feeder.Backpressured.above(pressure) && slices.ContainsFunc(c.hot, func(sub Subtask) bool { return e.connects(feeder.Index, sub.Index) }) {
				pressure = feeder.Backpressured.Value
			}
		}
	}
	return pressure
}

// queueing is by how much the input outruns a vertex that has been saturated for a
// minute. Small records take minutes to fill Flink's buffers and show as backpressure.
func (j *job) queueing(c *choke) float64 {
	var sent float64
	for _, e := range c.in {
		if len(e.from.out) > 1 || e.ship == "BROADCAST" {
			return 0 // Flink does not count by edge
		}
		sent += e.from.Total.Out.Value
	}
	if j.Window == 0 || c.minuteBusy() < j.limit(saturated) || sent <= (1+2*j.limit(lagGrowth))*c.Total.In.Value {
		return 0
	}
	return sent - c.Total.In.Value
}

func (c *choke) minuteBusy() float64 {
	return medianOf(c.hot, func(sub Subtask) float64 { return cmp.Or(sub.BusyMinute, sub.Busy).Value })
}

// isBurst reports whether the window caught a vertex that mostly has room, as when
// windows fire. Trouble that began seconds ago looks the same.
func (j *job) isBurst(c *choke) bool {
	return len(c.hot) > 0 && c.minuteBusy() < 0.5 && !j.hangs(c) && !slices.ContainsFunc(c.sources(), j.lagGrows)
}

// sourceIsChoke decides for a saturated source chain, which nothing can
// backpressure. A reader that sleeps for want of records also reads 100% busy.
func (j *job) sourceIsChoke(c *choke) bool {
	if j.lagGrows(c.vertex) {
		return true
	}
	keepsUp := c.Backlog != nil && c.Backlog.Records.Known && !hasLag(c.vertex)
	if c.spot == nil {
		return hasLag(c.vertex)
	}
	return hasLag(c.vertex) || c.spot.chained >= j.limit(hotSpotShare) && (!keepsUp || j.hangs(c))
}

// hangs reports whether the sampled subtask moved nothing and stood in one place.
func (j *job) hangs(c *choke) bool {
	if c.spot == nil || !c.spot.unchanged || j.Window == 0 || c.isSource() && c.spot.hops == 0 {
		return false
	}
	// A long flush also stands still; it hangs only if its checkpoint does.
	if c.spot.inCheckpoint && j.unfinishedCheckpoint() == nil {
		return false
	}
	return slices.ContainsFunc(c.hot, func(sub Subtask) bool { return sub.Index == c.spot.profile.Subtask && c.standsStill(sub) })
}

// standsStill looks inside the chain too: a window that fires into a slow sink
// takes no input for as long as that lasts, yet is at work.
func (v *vertex) standsStill(sub Subtask) bool {
	chained := sub.Chained.above(minRate)
	if !sub.Chained.Known && v.Total.In.below(minRate) {
		chained = slices.ContainsFunc(v.Operators, func(op Operator) bool { return op.In.above(minRate) })
	}
	return sub.In.below(minRate) && !sub.Out.above(minRate) && !chained
}

func hasLag(source *vertex) bool {
	return source.Backlog != nil && source.Backlog.Records.above(max(source.Total.In.Value*minLagSeconds, 0))
}

func (j *job) lagGrows(source *vertex) bool {
	return hasLag(source) && source.Backlog.Growth.above(source.Total.In.Value*j.limit(lagGrowth))
}

// chokeDownstream returns the nearest bottleneck at v or after it, or nil.
func (v *vertex) chokeDownstream() *choke {
	for _, u := range v.downstream() {
		if u.choke != nil {
			return u.choke
		}
	}
	return nil
}

// chokeNear returns a bottleneck whose backlog v's records or barriers must pass.
func (v *vertex) chokeNear() *choke {
	for _, u := range v.upstream() {
		if u.choke != nil {
			return u.choke
		}
	}
	if v.Peak.Backpressured.above(levelOK) {
		return v.chokeDownstream()
	}
	return nil
}
