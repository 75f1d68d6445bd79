package diagnose

import "slices"

// spreadKind is the reason why some subtasks of a bottleneck are saturated.
type spreadKind int

const (
	spreadUnknown spreadKind = iota
	spreadEven
	spreadHotKey
	spreadKeyGroups
	spreadFewKeys
	spreadSource
	spreadSlowSubtask
	spreadSlowHost
	// spreadUneven is skew behind a custom, global or pointwise partitioner.
	spreadUneven
)

// collisionFactor is how much more than the others a subtask can get because a
// few ordinary keys hash to it, rather than one hot key.
const collisionFactor = 4

// spread is how a bottleneck's load lies on its subtasks.
type spread struct {
	kind spreadKind
	// hotShare is the saturated subtasks' share of the records.
	hotShare float64
	// hotRate and usualRate are of the fullest saturated subtask and the median other.
	hotRate, usualRate float64
	// hotCost and usualCost are busy seconds per record.
	hotCost, usualCost float64
	// slow are the subtasks with a high cost, and empty those without records.
	slow, empty []Subtask
}

// isSkew reports whether the saturated subtasks get more records than the others.
func (s spread) isSkew() bool {
	return slices.Contains([]spreadKind{spreadHotKey, spreadKeyGroups, spreadFewKeys, spreadSource, spreadUneven}, s.kind)
}

// steadyAge is when a task's one-minute averages no longer include its start,
// when all subtasks work on the records that fill the buffers.
const steadyAge = Millis(90_000)

// readSpread tells too many records from too slow records. Only one explanation
// is given, since each has a fix that would be wasted on the others.
//
// A backpressured sender releases a buffer's worth at a time, so within one window
// the other subtasks may get twice their share, or nothing. Minute averages are
// used instead wherever the trouble is at least that old.
func (j *job) readSpread(c *choke) spread {
	// A subtask that moves nothing may be hung, which is neither skew nor slowness.
	if j.Window > 0 && slices.ContainsFunc(c.hot, c.standsStill) {
		return spread{}
	}
	if minute := c.byMinute(); minute != nil {
		s := j.spreadOf(minute)
		if c.Age >= steadyAge || len(s.slow) > 0 {
			return s
		}
	}
	return j.spreadOf(c)
}

// byMinute is the bottleneck as its minute averages show it; nil if they are
// missing or do not show it saturated.
func (c *choke) byMinute() *choke {
	if slices.ContainsFunc(c.active, func(sub Subtask) bool { return !sub.InMinute.Known || !sub.BusyMinute.Known }) ||
		medianOf(c.hot, func(sub Subtask) float64 { return sub.BusyMinute.Value }) < 0.8 {
		return nil
	}
	averaged := func(subs []Subtask) []Subtask {
		subs = slices.Clone(subs)
		for i := range subs {
			subs[i].In, subs[i].Busy = subs[i].InMinute, subs[i].BusyMinute
		}
		return subs
	}
	minute := *c
	minute.vertex = new(*c.vertex)
	minute.hot, minute.active = averaged(c.hot), averaged(c.active)
	return &minute
}

func (j *job) spreadOf(c *choke) (s spread) {
	if len(c.hot) == 0 || slices.ContainsFunc(c.active, func(sub Subtask) bool { return !sub.In.Known }) {
		return s
	}
	isHot := map[int]bool{}
	fullest, hotTotal, total := c.hot[0], 0.0, 0.0
	for _, sub := range c.hot {
		isHot[sub.Index], hotTotal = true, hotTotal+sub.In.Value
		if sub.In.Value > fullest.In.Value {
			fullest = sub
		}
	}
	for _, sub := range c.active {
		total += sub.In.Value
	}
	if total < minRate {
		return s
	}
	others := filter(c.active, func(sub Subtask) bool { return !isHot[sub.Index] })
	fed := filter(others, func(sub Subtask) bool { return sub.In.atLeast(minRate) })
	s = spread{hotShare: hotTotal / total, hotRate: fullest.In.Value, usualRate: medianOf(fed, inRate)}
	s.empty = filter(others, func(sub Subtask) bool { return sub.In.below(minRate) && !sub.Records.above(0) })

	origin := c.origin()
	if j.readCosts(c, &s, fed); len(s.slow) > 0 {
		s.kind = slowKind(c, s.slow)
		return s
	}
	// What piles up in the buffers was sent to the saturated subtasks.
	s.hotRate += c.queueing / float64(len(c.hot))
	s.hotShare = (hotTotal + c.queueing) / (total + c.queueing)
	fullest.In.Value = s.hotRate
	// Without others that get records, a saturated subtask has more than any.
	excess := len(others) > 0 && s.hotRate >= j.limit(skewFactor)*s.usualRate
	switch {
	case origin.isKeyed():
		s.kind = j.keyedKind(c, s, fullest, others, fed)
	case origin.isSource() && (excess || c.isSource() && c.Parallelism == 1 && feedsWider(c.vertex)):
		s.kind = spreadSource
	case excess && slices.ContainsFunc(origin.in, func(e edge) bool { return e.ship == "CUSTOM" || e.ship == "GLOBAL" || e.ship == "RESCALE" }):
		s.kind = spreadUneven
	case excess:
		// A rebalance deals evenly, so this window caught the others between two buffers.
	default:
		s.kind = spreadEven
	}
	return s
}

func feedsWider(v *vertex) bool {
	return slices.ContainsFunc(v.out, func(e edge) bool { return e.to.Parallelism > v.Parallelism })
}

func cost(sub Subtask) float64 { return sub.Busy.Value / max(sub.In.Value, minRate) }

// readCosts finds the subtasks that are busy because each record takes them longer.
func (j *job) readCosts(c *choke, s *spread, fed []Subtask) {
	// A waiting task's busy time can read high for one window, and a nearly idle one's is noise.
	steadyCost := func(sub Subtask) float64 { return steadyBusy(sub) / max(sub.In.Value, minRate) }
	peers := filter(fed, func(sub Subtask) bool { return sub.Busy.Known && sub.In.Value >= s.hotRate/10 })
	// A first look may have only lifetime shares, which cannot be set against busy time.
	if len(peers) == 0 || j.Window == 0 && !peers[0].InMinute.Known {
		return
	}
	s.hotCost, s.usualCost = medianOf(c.hot, cost), medianOf(peers, steadyCost)
	slower, fuller := s.hotCost/max(s.usualCost, 1e-9), s.hotRate/s.usualRate
	// Any subtask is somewhat dearer per record while it is flooded.
	if slower < j.limit(slowFactor) || fuller >= j.limit(skewFactor) || slower < fuller {
		return
	}
	s.slow = filter(c.active, func(sub Subtask) bool {
		return sub.Busy.atLeast(0.5) && cost(sub) >= j.limit(slowFactor)*s.usualCost
	})
}

// steadyBusy is the lower of a subtask's two measures of busy time.
func steadyBusy(sub Subtask) float64 {
	if sub.BusyMinute.Known {
		return min(sub.Busy.Value, sub.BusyMinute.Value)
	}
	return sub.Busy.Value
}

// slowKind blames a host if it has several subtasks, all of them slow, and no other host has one.
func slowKind(c *choke, slow []Subtask) spreadKind {
	onHost := func(sub Subtask) bool { return sub.TaskManager == slow[0].TaskManager }
	if len(slow) > 1 && slow[0].TaskManager != "" && len(filter(slow, onHost)) == len(slow) && len(filter(c.active, onHost)) == len(slow) {
		return spreadSlowHost
	}
	return spreadSlowSubtask
}

func (j *job) keyedKind(c *choke, s spread, fullest Subtask, others, fed []Subtask) spreadKind {
	if len(others) == 0 {
		return spreadEven
	}
	origin := c.origin()
	groups := func(sub Subtask) float64 {
		return float64(max(keyGroups(origin.MaxParallelism, max(origin.Parallelism, 1), sub.Index), 1))
	}
	perGroup := func(sub Subtask) float64 { return sub.In.Value / groups(sub) }
	usualPerGroup := medianOf(fed, perGroup)
	switch {
	case len(s.empty) >= 2 && len(s.empty)*4 >= len(c.active) && (len(fed) == 0 || s.hotRate <= collisionFactor*s.usualRate):
		return spreadFewKeys
	case perGroup(fullest) >= j.limit(skewFactor)*usualPerGroup:
		return spreadHotKey
	}
	fewer := filter(fed, func(sub Subtask) bool { return groups(fullest) >= j.limit(keyGroupFactor)*groups(sub) })
	sameGroups := !slices.ContainsFunc(c.hot, func(sub Subtask) bool { return groups(sub) != groups(fullest) })
	if len(fewer) > 0 && sameGroups && s.hotRate >= j.limit(keyGroupFactor)*medianOf(fewer, inRate) {
		return spreadKeyGroups
	}
	return spreadEven
}

// rates is the evidence of uneven input.
func (j *job) rates(c *choke) Note {
	s := c.spread
	return NewNote("evidence.rates",
		Subtasks("subtasks", indexes(c.hot)), Share("share", s.hotShare), Rate("hot", s.hotRate), Rate("usual", s.usualRate))
}

// costs is the evidence of uneven speed.
func (s spread) costs() Note {
	return NewNote("evidence.costs",
		Subtasks("subtasks", indexes(s.slow)), Number("hot", UnitMillis, s.hotCost*1000), Number("usual", UnitMillis, s.usualCost*1000),
		Rate("hotRate", s.hotRate), Rate("usualRate", s.usualRate))
}
