package flink

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/internal/list"
)

// This file decides what one reading asks for, and in which order: what the answer
// needs first, and the rest as time allows.

const (
	// A job within both limits is always read whole.
	smallJobVertices, smallJobSubtasks = 5, 500
	// Besides the suspects, the most loaded vertices are read by subtask until either budget is spent.
	maxDetailedVertices = 24
	maxDetailedSubtasks = 6000
	// Without a bottleneck, the trouble may be in any vertex's watermarks, so more are read if there is time.
	maxSearchedVertices = 100

	// The first look waits for more than its suspects only if those took under half of lookTime.
	lookTime = time.Second
	// The first reading goes on for troubledTime, or for readingTime if nothing holds the job back.
	// Later ones, which repeat it, have readingTime.
	troubledTime = 3 * time.Second
	readingTime  = 6 * time.Second
)

// reading is everything read under one refresh of the metrics.
type reading struct {
	refresh
	gapList
	// seen is when the refresh was seen, on our own clock.
	seen time.Time
	// surveyed has when each JobManager's refresh began, if several answer at one address.
	surveyed []int64
	// ranInto has a later refresh, if some answers came from that, and the TaskManagers as of it.
	ranInto  *reading
	vertices map[string]*vertexReading
	// running are the vertices that can have metrics, in the job's order.
	running      []*vertexReading
	taskManagers []taskManagerReading
	checkpoints  *diagnose.Checkpoints
	failures     *diagnose.Failures
	// These are set once the TaskManagers, and the checkpoints' details, have been asked for.
	askedTaskManagers, askedPhases bool
	// taskManagersLate is set if theirs may be of the next refresh. They have no clock to tell.
	taskManagersLate bool
}

// plan reads the job's graph, unless it has been.
func (col *collection) plan(job *jobDetail) {
	if col.chains == nil {
		col.chains = readPlan(job)
		col.recallSweep(job)
	}
}

func (col *collection) newReading(fresh refresh) *reading {
	r := &reading{refresh: fresh, seen: fresh.job.came, vertices: map[string]*vertexReading{}}
	col.plan(fresh.job)
	for _, detail := range fresh.job.Vertices {
		v := &vertexReading{detail: detail, chain: col.chains[detail.ID]}
		r.vertices[detail.ID] = v
		if fresh.job.measurable() && detail.Status == "RUNNING" && v.chain != nil {
			r.running = append(r.running, v)
		}
	}
	for _, v := range r.running {
		for _, input := range v.chain.inputs {
			if from := r.vertices[input.From]; from != nil && from.chain != nil && from.detail.Status == "RUNNING" {
				v.feeders, from.consumers = append(v.feeders, from), append(from.consumers, v)
			}
		}
	}
	return r
}

func (r *reading) isSmall() bool {
	subtasks := 0
	for _, v := range r.running {
		subtasks += v.detail.Parallelism
	}
	return len(r.running) <= smallJobVertices && subtasks <= smallJobSubtasks
}

// read takes a reading. The first stops at what a first look needs, and readOn completes it.
func (col *collection) read(ctx context.Context, fresh refresh) *reading {
	r := col.newReading(fresh)
	whole := r.isSmall() || col.repeating
	col.search(ctx, r, col.repeating)
	var beside sync.WaitGroup
	beside.Go(func() {
		inParallel(ctx, append(col.startingSteps(r),
			func(ctx context.Context) { r.failures = col.readFailures(ctx, r) },
			func(ctx context.Context) { col.readCheckpoints(ctx, r, whole) },
		)...)
	})
	if whole {
		col.readRest(ctx, r, r.seen.Add(readingTime))
	} else {
		col.run(ctx, r, r.lookSteps())
	}
	beside.Wait()
	if !whole && time.Since(r.seen) < lookTime/2 {
		col.readOn(ctx, r, r.seen.Add(lookTime))
	}
	return r
}

// readOn adds to a first reading what later ones will be compared with.
func (col *collection) readOn(ctx context.Context, r *reading, until time.Time) {
	var beside sync.WaitGroup
	if time.Now().Before(until) {
		beside.Go(func() { inParallel(ctx, func(ctx context.Context) { col.readCheckpointDetails(ctx, r) }) })
	}
	// Only its sources can show that nothing holds a job back.
	if !r.isTroubled() && !col.long {
		col.runUntil(ctx, r, until, stepsFor(r.sources(), gaugesPart))
	}
	col.search(ctx, r, true)
	col.readRest(ctx, r, until)
	beside.Wait()
}

func (col *collection) readRest(ctx context.Context, r *reading, until time.Time) {
	if r.isSmall() || col.long {
		col.run(ctx, r, col.wanted(r.aggregateSteps()))
		col.run(ctx, r, append(col.wanted(r.detailSteps(maxDetailedVertices)), r.suspectSteps()...))
		col.readTaskManagers(ctx, r)
		return
	}
	col.run(ctx, r, r.suspectSteps())
	col.readTaskManagers(ctx, r)
	if !r.isTroubled() {
		col.runUntil(ctx, r, until, col.wanted(r.eventTimeSteps()))
	}
	col.runUntil(ctx, r, until, col.wanted(r.aggregateSteps()))
	// Those may have shown other suspects.
	col.run(ctx, r, r.suspectSteps())
	most := maxDetailedVertices
	if !r.isTroubled() {
		most = maxSearchedVertices
	}
	col.runUntil(ctx, r, until, col.wanted(r.detailSteps(most)))
}

// step asks for some parts of a vertex.
type step struct {
	*vertexReading
	want parts
}

func stepsFor(vertices []*vertexReading, want parts) (steps []step) {
	for _, v := range vertices {
		steps = append(steps, step{v, want})
	}
	return steps
}

// wanted leaves out of a later reading what the first has nothing to compare with.
func (col *collection) wanted(steps []step) []step {
	if col.repeating {
		for i, s := range steps {
			if s.chain.baseline&rowsPart == 0 {
				s.want &^= ratesPart
			}
			steps[i].want = s.want & (s.chain.baseline | ratesPart)
		}
	}
	return steps
}

// lookSteps read the suspects far enough to tell skew from slowness, and the lag of a few sources.
func (r *reading) lookSteps() (steps []step) {
	// Each subtask's rate takes a request for every hundred subtasks.
	const mostRates = 1000
	subtasks := 0
	for _, v := range r.suspects() {
		steps = append(steps, step{v, aggregatesPart | rowsPart})
		if subtasks < mostRates {
			steps = append(steps, step{v, ratesPart})
		}
		subtasks += v.detail.Parallelism
	}
	if sources := r.sources(); len(sources) <= maxInFlight {
		steps = append(steps, stepsFor(sources, aggregatesPart)...)
	}
	return steps
}

// suspectSteps read all that the rules use of a bottleneck: its subtasks, those that it holds
// back, and the job's lag and connectors. Without a suspect, the most loaded vertex stands for the job.
func (r *reading) suspectSteps() (steps []step) {
	suspects := r.suspects()
	for _, v := range suspects {
		want := aggregatesPart | rowsPart | ratesPart
		// Its watermarks can wait, unless they come with the counts of a source's readers.
		if v.chain.isSource() || v.detail.Parallelism <= smallJobSubtasks {
			want |= perSubtaskPart
		}
		steps = append(steps, step{v, want})
		steps = append(steps, stepsFor(firstOf(mostBackpressured(v.feeders), 2), aggregatesPart|rowsPart)...)
	}
	if len(suspects) == 0 {
		steps = stepsFor(firstOf(r.byLoad(), 1), aggregatesPart|rowsPart)
	}
	// A source that shows its lag in event time gives its input rate only reader by reader.
	heldReaders := list.Filter(r.sources(), func(v *vertexReading) bool { return isBackpressured(v) && v.chain.source.delay != "" })
	steps = append(steps, stepsFor(firstOf(mostBackpressured(heldReaders), 2), aggregatesPart|rowsPart|perSubtaskPart)...)
	sinks := list.Filter(r.running, func(v *vertexReading) bool { return !v.chain.feeds })
	ends := slices.Concat(firstOf(mostBackpressured(r.sources()), maxInFlight), firstOf(sinks, maxInFlight))
	return append(steps, stepsFor(ends, aggregatesPart)...)
}

// aggregateSteps begin with the sources and the sinks, whose metrics show lag and connectors.
func (r *reading) aggregateSteps() []step {
	rank := func(v *vertexReading) int {
		return slices.Index([]bool{v.chain.isSource(), !v.chain.feeds, v.chain.isKeyed(), true}, true)
	}
	vertices := slices.Clone(r.running)
	slices.SortStableFunc(vertices, func(a, b *vertexReading) int { return rank(a) - rank(b) })
	return stepsFor(vertices, aggregatesPart)
}

// eventTimeSteps read the watermarks of some sources and of one consumer each, which is where event time stalls.
func (r *reading) eventTimeSteps() (steps []step) {
	const mostSubtasks = 2000
	subtasks := 0
	for _, source := range firstOf(r.sources(), maxInFlight) {
		for _, next := range firstOf(source.consumers, 1) {
			if subtasks += source.detail.Parallelism + next.detail.Parallelism; subtasks <= mostSubtasks {
				steps = append(steps, step{source, allParts}, step{next, allParts})
			}
		}
	}
	return steps
}

// detailSteps read by subtask the vertices that an earlier reading did, and the most loaded up to a number.
func (r *reading) detailSteps(most int) (steps []step) {
	subtasks := 0
	for _, v := range r.byLoad() {
		if v.chain.baseline&rowsPart != 0 || len(steps) < most && subtasks < maxDetailedSubtasks {
			steps, subtasks = append(steps, step{v, allParts}), subtasks+v.detail.Parallelism
		}
	}
	return steps
}

// byLoad puts the busy vertices first, then their backpressured victims.
func (r *reading) byLoad() []*vertexReading {
	return highestFirst(r.running, func(v *vertexReading) float64 { return max(v.busy(), v.backpressured()/2) })
}

func (r *reading) sources() []*vertexReading {
	return list.Filter(r.running, func(v *vertexReading) bool { return v.chain.isSource() })
}

func mostBackpressured(vertices []*vertexReading) []*vertexReading {
	return highestFirst(vertices, (*vertexReading).backpressured)
}

func highestFirst(vertices []*vertexReading, by func(*vertexReading) float64) []*vertexReading {
	vertices = slices.Clone(vertices)
	slices.SortStableFunc(vertices, func(a, b *vertexReading) int { return cmp.Compare(by(b), by(a)) })
	return vertices
}

func firstOf[T any](items []T, n int) []T { return items[:min(len(items), n)] }

// run takes the steps as one round.
func (col *collection) run(ctx context.Context, r *reading, steps []step) {
	var round []func(context.Context)
	for _, s := range merged(steps) {
		round = append(round, func(ctx context.Context) { col.readParts(ctx, r, s) })
	}
	inParallel(ctx, round...)
}

// runUntil takes the steps in order, and begins none after until. That is on the wall
// clock, like Flink's refreshes, so a collection that shares its cluster reads less.
func (col *collection) runUntil(ctx context.Context, r *reading, until time.Time, steps []step) {
	// This many requests keep every slot in use, and take two rounds to finish.
	const ahead = 2 * maxInFlight
	ctx, cancel := WithTimeout(ctx, stepDeadline)
	defer cancel()
	room := semaphore.NewWeighted(ahead)
	var wg sync.WaitGroup
	for _, s := range merged(steps) {
		requests := int64(min(s.requests(), ahead))
		if room.Acquire(ctx, requests) != nil || !time.Now().Before(until) {
			break
		}
		wg.Go(func() {
			defer room.Release(requests)
			col.readParts(ctx, r, s)
		})
	}
	wg.Wait()
}

// merged has one step for each vertex, without the parts that have been asked for.
func merged(steps []step) (left []step) {
	at := map[*vertexReading]int{}
	for _, s := range steps {
		s.want &^= s.asked
		if i, ok := at[s.vertexReading]; ok {
			left[i].want |= s.want
		} else if s.want != 0 {
			at[s.vertexReading], left = len(left), append(left, s)
		}
	}
	return left
}
