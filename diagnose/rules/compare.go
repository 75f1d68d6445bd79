package rules

import (
	"cmp"
	"math"
	"slices"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/internal/analysis"
	"github.com/flink-bp/flink-bp/diagnose/internal/list"
)

// FewestReadings is how many each side needs for a comparison to be conclusive.
const FewestReadings = analysis.FewestReadings

// Observe returns what a snapshot shows of its deployment.
func Observe(s *diagnose.Snapshot, settings diagnose.Settings) *diagnose.Observation {
	return analysis.Analyze(s, settings).Observation()
}

// ObservePast returns what sweeps saw of one deployment, or nil if they saw nothing.
func ObservePast(past *diagnose.Past, deployment diagnose.Job, settings diagnose.Settings) *diagnose.Observation {
	return analysis.ObservationOf(past, deployment, settings)
}

// Compare says whether after is worse than before. A maxCost of 0 means the limit of the rule regression/cost.
func Compare(before, after *diagnose.Observation, settings diagnose.Settings, maxCost float64) *diagnose.Comparison {
	c := &comparison{settings: settings, found: map[diagnose.Result][]diagnose.Note{}, Comparison: diagnose.Comparison{
		Before: before, After: after, MaxCost: cmp.Or(maxCost, settings.Limit(analysis.CostRise)),
		Throughput: analysis.RateChange(before.Throughput, after.Throughput),
		Checkpoint: analysis.SizeChange(before.Checkpoints, after.Checkpoints),
		State:      analysis.SizeChange(before.State, after.State),
	}}
	c.pairs = analysis.Pairs(before, after, c.MaxCost)
	whole := analysis.JobCost(before, after, c.pairs, c.MaxCost)
	c.Cost = whole.Estimate
	c.judgeFailures()
	comparable := c.isComparable()
	if comparable {
		c.judgeCosts(whole)
		c.judgeFlow()
		c.judgePace()
		c.judgeCheckpoints()
		c.addNotes()
	}
	for _, p := range c.pairs {
		if !comparable {
			p.Result, p.Slight = "", false
		}
		c.Vertices = append(c.Vertices, p.VertexComparison)
	}
	if comparable {
		c.findSlower()
	}
	c.conclude()
	return &c.Comparison
}

type comparison struct {
	diagnose.Comparison
	settings diagnose.Settings
	pairs    []analysis.Pair
	// found has the reasons for Worse and for Inconclusive.
	found map[diagnose.Result][]diagnose.Note
}

func (c *comparison) find(result diagnose.Result, id string, values ...diagnose.Value) {
	c.found[result] = append(c.found[result], diagnose.NewNote(id, values...))
}

func (c *comparison) note(id string, values ...diagnose.Value) {
	c.Notes = append(c.Notes, diagnose.NewNote(id, values...))
}

// times keeps two decimals, since a Factor's two digits would hide which side of a limit it is on.
func times(name string, factor float64) diagnose.Value {
	return diagnose.Number(name, diagnose.UnitID, math.Round(factor*100)/100)
}

func (c *comparison) figures(e diagnose.Estimate, unit diagnose.Unit, more ...diagnose.Value) []diagnose.Value {
	return append(more, times("ratio", e.Ratio().Value), times("low", e.Low.Value), times("high", e.High.Value),
		times("limit", c.MaxCost), diagnose.Flag("known", e.Low.Known),
		diagnose.Number("before", unit, e.Before.Value), diagnose.Number("after", unit, e.After.Value))
}

func (c *comparison) conclude() {
	c.Reasons = slices.Concat(c.found[diagnose.Worse], c.found[diagnose.Inconclusive])
	switch {
	case len(c.found[diagnose.Worse]) > 0:
		c.Result, c.Reasons = diagnose.Worse, c.found[diagnose.Worse]
	case len(c.Reasons) > 0:
		c.Result = diagnose.Inconclusive
	default:
		c.Result = diagnose.Passes
		c.Reasons = []diagnose.Note{diagnose.NewNote("compare.passes", c.figures(c.Cost, diagnose.UnitMillis)...)}
	}
}

func (c *comparison) judgeFailures() {
	if failing := c.After.Failing; !failing.IsZero() && c.Before.Failing.IsZero() {
		c.find(diagnose.Worse, failing.ID, failing.Values...)
	}
}

func (c *comparison) isComparable() bool {
	for _, o := range []*diagnose.Observation{c.Before, c.After} {
		side := diagnose.Flag("earlier", o == c.Before)
		switch {
		case !o.Failing.IsZero():
			c.find(diagnose.Inconclusive, "compare.unfit", side, diagnose.Nested("why", o.Failing))
		case o.Readings() < FewestReadings && !o.Unfit.IsZero():
			c.find(diagnose.Inconclusive, "compare.unfit", side, diagnose.Nested("why", o.Unfit))
		case o.Readings() < FewestReadings:
			c.find(diagnose.Inconclusive, "compare.few-readings", side,
				diagnose.Exact("count", o.Readings()), diagnose.Exact("needed", FewestReadings))
		case analysis.Mean(o.Throughput) < analysis.MinRate && !o.Behind:
			c.find(diagnose.Inconclusive, "compare.no-traffic", side)
		}
	}
	related := func(p analysis.Pair) bool {
		return p.After != nil && (p.Before != nil || slices.ContainsFunc(c.Before.Vertices,
			func(was diagnose.ObservedVertex) bool { return was.Shares(p.After.Chain) }))
	}
	if len(c.found) == 0 && !slices.ContainsFunc(c.pairs, related) {
		c.find(diagnose.Inconclusive, "compare.unrelated")
	}
	return len(c.found) == 0
}

// judgeCosts names the vertices that have gained the most time first, and the whole job only if it adds something.
func (c *comparison) judgeCosts(whole analysis.CostVerdict) {
	report := func(v analysis.CostVerdict, vertex string) {
		id := "compare.costlier"
		if v.Result == diagnose.Inconclusive {
			id = "compare.doubt." + string(v.Doubt)
		}
		c.find(v.Result, id, c.figures(v.Estimate, diagnose.UnitMillis, diagnose.Text("vertex", vertex))...)
	}
	for _, p := range slices.SortedStableFunc(slices.Values(c.pairs), mostExtraFirst) {
		switch v := p.After; {
		case p.Result == diagnose.Worse || p.Result == diagnose.Inconclusive:
			report(p.Verdict, v.Name)
		case v == nil || v.Time != nil && (p.Before == nil || p.Before.Time != nil):
		case len(v.Operators) > 1 && !v.SeenIdle:
			c.find(diagnose.Inconclusive, "compare.untimed", diagnose.Text("vertex", v.Name))
		default:
			c.note("compare.untimed-source", diagnose.Text("vertex", v.Name))
		}
	}
	if whole.Result != diagnose.Passes && len(c.found[whole.Result]) == 0 {
		report(whole, "")
	}
}

func mostExtraFirst(a, b analysis.Pair) int { return cmp.Compare(b.Verdict.Extra, a.Verdict.Extra) }

// judgeFlow finds the first vertex that records no longer reach. A deploy that drops them all is cheap.
func (c *comparison) judgeFlow() {
	for _, p := range c.pairs {
		if p.Before == nil || p.After == nil || analysis.Mean(p.After.Records) > 0 {
			continue
		}
		// Records that came only now and then may just not have come yet.
		if fed := list.Filter(p.Before.Records, func(rate float64) bool { return rate > 0 }); 2*len(fed) > len(p.Before.Records) {
			c.find(diagnose.Inconclusive, "compare.no-records", diagnose.Text("vertex", p.After.Name),
				diagnose.Rate("before", analysis.Mean(p.Before.Records)))
			return
		}
	}
}

// judgePace sees what busy time does not, such as fewer subtasks or slower asynchronous calls.
// A job that is behind reads all that it can, so only then does its throughput say anything about it.
func (c *comparison) judgePace() {
	least, rates := 1.0, c.figures(c.Throughput, diagnose.UnitRate)
	if c.Before.Behind || c.Before.CatchingUp {
		least = 1 / c.MaxCost
	}
	switch {
	case !c.After.Behind:
	case c.Throughput.High.Below(least) || c.Throughput.Ratio().Below(analysis.MinRate):
		c.find(diagnose.Worse, "compare.reads-less", rates...)
	case !c.Throughput.Low.AtLeast(least):
		c.find(diagnose.Inconclusive, "compare.behind", rates...)
	default:
		c.note("compare.behind-anyway", diagnose.Flag("both", c.Before.Behind))
	}
}

// judgeCheckpoints allows for more traffic and more state, which a job also gathers by running for longer.
func (c *comparison) judgeCheckpoints() {
	allowed := c.settings.Limit(analysis.CheckpointRise) * max(1, c.Throughput.Ratio().Value, c.State.Ratio().Value)
	overloaded := c.After.Behind && c.Throughput.Rose()
	matters := c.Checkpoint.After.AtLeast(c.settings.Limit(analysis.CheckpointMatters))
	longest, unfinished := slices.Max(append([]float64{float64(c.Before.Unfinished)}, c.Before.Checkpoints...)), float64(c.After.Unfinished)
	switch {
	case c.After.CheckpointsOff && len(c.Before.Checkpoints) > 0:
		c.find(diagnose.Worse, "compare.checkpoints-off")
	case checkpointsFail(c.After) && (!checkpointsFail(c.Before) || len(c.After.Checkpoints) == 0 && len(c.Before.Checkpoints) > 0):
		result := diagnose.Worse
		if overloaded {
			result = diagnose.Inconclusive
		}
		c.find(result, "compare.checkpoints-fail")
	case c.Checkpoint.Low.Above(allowed) && matters && !overloaded:
		c.find(diagnose.Worse, "compare.checkpoints-slower", c.figures(c.Checkpoint, diagnose.UnitMillis)...)
	case len(c.Before.Checkpoints) > 0 && unfinished > max(allowed*longest, c.settings.Limit(analysis.CheckpointMatters)):
		c.find(diagnose.Inconclusive, "compare.checkpoint-unfinished", diagnose.Span("after", unfinished), diagnose.Span("before", longest))
	case c.Checkpoint.Before.Known != c.Checkpoint.After.Known:
		c.note("compare.no-checkpoint", diagnose.Flag("earlier", c.Checkpoint.After.Known))
	}
}

// checkpointsFail overlooks a single failure among completed ones, which can have any passing reason.
func checkpointsFail(o *diagnose.Observation) bool {
	return o.FailedCheckpoints > 1 || o.FailedCheckpoints == 1 && len(o.Checkpoints) == 0
}

func (c *comparison) addNotes() {
	// Steady traffic differs by less than this.
	const notable = 1.2
	if c.Before.Job.ID == c.After.Job.ID && c.Before.Job.Started.Equal(c.After.Job.Started) {
		c.note("compare.same-deployment")
	}
	if c.Throughput.Low.Above(notable) && !c.Before.Behind {
		c.note("compare.more-traffic", times("ratio", c.Throughput.Ratio().Value))
	}
	if c.Before.Young || c.After.Young {
		c.note("compare.young", diagnose.Flag("earlier", !c.After.Young))
	}
	if c.Before.CatchingUp || c.After.CatchingUp {
		c.note("compare.catching-up", diagnose.Flag("earlier", !c.After.CatchingUp))
	}
	if c.State.Low.Above(c.settings.Limit(analysis.StateRise)) && c.State.After.AtLeast(c.settings.Limit(analysis.LargeState)) {
		c.note("compare.more-state", c.figures(c.State, diagnose.UnitBytes)...)
	}
	if slices.ContainsFunc(c.pairs, func(p analysis.Pair) bool { return p.Before == nil || p.After == nil }) {
		c.note("compare.new-plan")
	}
	if v := list.Find(c.After.Vertices, func(v diagnose.ObservedVertex) bool { return v.Async }); v != nil {
		c.note("compare.async", diagnose.Text("vertex", v.Name))
	}
}

func (c *comparison) findSlower() {
	wanted := diagnose.Inconclusive
	if slices.ContainsFunc(c.pairs, func(p analysis.Pair) bool { return p.Result == diagnose.Worse }) {
		wanted = diagnose.Worse
	}
	for _, p := range slices.SortedStableFunc(slices.Values(c.pairs), mostExtraFirst) {
		if p.Result == wanted && p.Cost.Rose() {
			c.Slower = list.Find(c.Vertices, func(v diagnose.VertexComparison) bool { return v.After == p.After })
			slowdown := p.Slowdown()
			c.Operator, c.Frame = slowdown.Operator, slowdown.Frame
			return
		}
	}
}
