package flink

import (
	"context"
	"slices"

	"github.com/flink-bp/flink-bp/diagnose/internal/analysis"
	"github.com/flink-bp/flink-bp/diagnose/internal/list"
)

// This file finds a large job's suspects without reading every vertex. A bottleneck
// backpressures all that feeds it, back to a source, so it lies just below the last vertex that is
// backpressured. One request gives a vertex's gauges, and a round of them narrows the search ninefold.

const (
	maxSearchRounds = 16
	// maxSearchedSources is how many sources are asked for backpressure, however long that takes.
	maxSearchedSources = 64
	// saturatedBusy is how busy a suspect must be to end the search.
	saturatedBusy = 0.9
)

// search reads gauges until it has found a bottleneck, or with all, every one that it can.
func (col *collection) search(ctx context.Context, r *reading, all bool) {
	if len(r.running) <= maxInFlight || col.long && all {
		col.run(ctx, r, r.aggregateSteps())
		return
	}
	ctx, cancel := WithTimeout(ctx, stepDeadline)
	defer cancel()
	hinted := col.hints(r)
	for range maxSearchRounds {
		last := r.lastBackpressured()
		next := hinted
		if all || !slices.ContainsFunc(last, feedsSaturated) {
			next = slices.Concat(hinted, r.feedersOfBusy(), r.below(last))
			// Later readings have the counters of the whole window for hints.
			if !col.repeating && (all || len(last) == 0) {
				next = append(next, r.sourcesToAsk()...)
			}
		}
		steps := firstOf(merged(stepsFor(next, gaugesPart)), maxInFlight)
		if len(steps) == 0 || ctx.Err() != nil {
			return
		}
		for i, s := range steps {
			steps[i].want |= s.chain.baseline & aggregatesPart
		}
		col.run(ctx, r, steps)
	}
}

func isBackpressured(v *vertexReading) bool { return v.backpressured() > analysis.LevelOK }

// isTroubled reports whether some vertex is saturated or held back. One that is merely busy explains nothing.
func (r *reading) isTroubled() bool {
	return slices.ContainsFunc(r.running, func(v *vertexReading) bool { return v.busy() >= saturatedBusy || isBackpressured(v) })
}

func isUnread(v *vertexReading) bool { return v.asked == 0 }

func feedsSaturated(v *vertexReading) bool {
	return slices.ContainsFunc(v.consumers, func(next *vertexReading) bool { return next.busy() >= saturatedBusy })
}

// reach lists the vertices that one or more steps lead to from the given ones, nearest first.
func reach(from []*vertexReading, step func(*vertexReading) []*vertexReading) (reached []*vertexReading, has vertexSet) {
	has = vertexSet{}
	for queue := slices.Clone(from); len(queue) > 0; queue = queue[1:] {
		for _, next := range step(queue[0]) {
			if !has[next] {
				has[next], reached, queue = true, append(reached, next), append(queue, next)
			}
		}
	}
	return reached, has
}

type vertexSet map[*vertexReading]bool

func (s vertexSet) lacks(v *vertexReading) bool { return !s[v] }

// lastBackpressured lists the backpressured vertices below which no other is known to be.
func (r *reading) lastBackpressured() []*vertexReading {
	held := list.Filter(r.running, isBackpressured)
	_, above := reach(held, func(v *vertexReading) []*vertexReading { return v.feeders })
	return mostBackpressured(list.Filter(held, above.lacks))
}

// below lists the unread vertices that could hold the given ones back: their consumers, and a sample
// of those further down. The sample leaves out what is also fed by a vertex without backpressure.
func (r *reading) below(held []*vertexReading) (next []*vertexReading) {
	unreadConsumers := func(v *vertexReading) []*vertexReading { return list.Filter(v.consumers, isUnread) }
	direct := vertexSet{}
	for _, v := range held {
		for _, consumer := range list.Filter(unreadConsumers(v), direct.lacks) {
			direct[consumer], next = true, append(next, consumer)
		}
	}
	free := list.Filter(r.running, func(v *vertexReading) bool { return !isUnread(v) && !isBackpressured(v) })
	_, unlikely := reach(free, func(v *vertexReading) []*vertexReading { return v.consumers })
	further, _ := reach(next, unreadConsumers)
	further = list.Filter(list.Filter(further, direct.lacks), unlikely.lacks)
	return append(next, evenSample(further, maxInFlight-len(next))...)
}

// evenSample picks n vertices that divide the list into equal parts.
func evenSample(vertices []*vertexReading, n int) (sample []*vertexReading) {
	if len(vertices) <= n {
		return vertices
	}
	for i := range n {
		sample = append(sample, vertices[(i+1)*len(vertices)/(n+1)])
	}
	return sample
}

// feedersOfBusy lists the feeders that would show whether a busy vertex holds the job back.
func (r *reading) feedersOfBusy() (feeders []*vertexReading) {
	for _, v := range r.running {
		if v.busy() >= suspectBusy && !isBackpressured(v) && !slices.ContainsFunc(v.feeders, isBackpressured) {
			feeders = append(feeders, v.feeders...)
		}
	}
	return feeders
}

// sourcesToAsk begins with one source for each consumer, since a bottleneck backpressures all of its own.
func (r *reading) sourcesToAsk() []*vertexReading {
	sources := r.sources()
	unread := list.Filter(sources, isUnread)
	feedsUnknown := func(source *vertexReading) bool {
		return slices.ContainsFunc(source.consumers, func(next *vertexReading) bool {
			peers := list.Filter(next.feeders, func(v *vertexReading) bool { return v.chain.isSource() })
			return peers[0] == source && len(list.Filter(peers, isUnread)) == len(peers)
		})
	}
	room := min(maxInFlight, maxSearchedSources-len(sources)+len(unread))
	first := evenSample(list.Filter(unread, feedsUnknown), room)
	rest := list.Filter(unread, func(v *vertexReading) bool { return !slices.Contains(first, v) })
	return slices.Concat(first, evenSample(rest, room-len(first)))
}

// hints lists where the counters of the job's details point, each vertex with its most
// backpressured feeder. They are means, and may cover days, so they only say what to read first.
func (col *collection) hints(r *reading) (hinted []*vertexReading) {
	const mostHints = 3
	busy, held := map[*vertexReading]float64{}, map[*vertexReading]float64{}
	for _, v := range r.running {
		busy[v], held[v] = col.recentShares(v.detail)
		if col.repeating {
			v.recentBusy = busy[v]
		}
	}
	heldFeeder := func(v *vertexReading) []*vertexReading {
		feeders := list.Filter(v.feeders, func(feeder *vertexReading) bool { return held[feeder] > analysis.LevelOK })
		return firstOf(highestFirst(feeders, func(feeder *vertexReading) float64 { return held[feeder] }), 1)
	}
	likelihood := map[*vertexReading]float64{}
	for _, v := range r.running {
		if held[v] <= analysis.LevelOK {
			likelihood[v] = busy[v] + float64(len(heldFeeder(v)))
		}
		if v.chain.suspected {
			hinted = append(hinted, v)
		}
	}
	likely := list.Filter(r.running, func(v *vertexReading) bool { return likelihood[v] >= suspectBusy })
	for _, v := range firstOf(highestFirst(likely, func(v *vertexReading) float64 { return likelihood[v] }), mostHints) {
		hinted = append(append(hinted, v), heldFeeder(v)...)
	}
	return hinted
}

// recentShares is a vertex's mean shares of time since the latest earlier counters, or else since its start.
func (col *collection) recentShares(v vertexDetail) (busy, backpressured float64) {
	// An open wait is booked only every 5 s.
	const shortest = 5000
	now, since, span := v.Counters, counters{}, v.Counters.clock().Value
	for _, earlier := range col.chains[v.ID].earlier {
		passed := now.clock().Value - earlier.clock().Value
		if earlier.clock().Known && passed >= shortest*float64(v.Parallelism) && passed < span {
			since, span = earlier, passed
		}
	}
	span = max(span, 1)
	return (now.Busy.Value - since.Busy.Value) / span, (now.Backpressured.Value - since.Backpressured.Value) / span
}

// remember keeps the counters in a job's details for later hints.
func (col *collection) remember(job *jobDetail) {
	const kept = 2
	for _, v := range job.Vertices {
		if c := col.chains[v.ID]; c != nil {
			c.earlier = list.Last(append(c.earlier, v.Counters), kept)
		}
	}
}

// suspects lists the vertices that most likely limit the job, by the gauges read so far.
func (r *reading) suspects() []*vertexReading {
	holdsBack := map[*vertexReading]float64{}
	for _, v := range r.lastBackpressured() {
		for _, next := range v.consumers {
			holdsBack[next] = 1
		}
	}
	found := list.Filter(r.running, func(v *vertexReading) bool { return v.busy() >= suspectBusy || v.recentBusy >= saturatedBusy })
	if !slices.ContainsFunc(found, func(v *vertexReading) bool { return holdsBack[v] > 0 }) {
		// Subtasks that take turns at being overloaded are not busy on average.
		found = append(found, list.Filter(r.running, func(v *vertexReading) bool { return holdsBack[v] > 0 && !isUnread(v) })...)
	}
	found = highestFirst(found, func(v *vertexReading) float64 { return holdsBack[v] + max(v.busy(), v.recentBusy) })
	// Only stacks show how busy a legacy source's chain is.
	legacy := list.Filter(r.sources(), func(v *vertexReading) bool {
		held := v.aggregates[backpressuredGauge].Avg
		return !v.aggregates[busyGauge].Max.Known && held.Below(1000*analysis.LevelLow) && len(v.chain.operators) > 1
	})
	return slices.Concat(firstOf(found, maxSuspects), firstOf(legacy, maxSuspects))
}
