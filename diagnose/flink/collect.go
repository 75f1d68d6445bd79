package flink

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/ctxtime"
)

const (
	// collectDeadline bounds a collection, however Flink behaves.
	collectDeadline = 40 * time.Second
	// newLagDeadline leaves two more windows in which to find the input rate of a Kafka source.
	newLagDeadline = collectDeadline + 20*time.Second
	// forcedDeadline leaves room for the longest thread dumps that can be forced.
	forcedDeadline = collectDeadline + fewestDumps*(longestDump+longestRest)
	// stepDeadline bounds one round of requests, so that an endpoint that hangs
	// leaves time for the rounds after it.
	stepDeadline = 8 * time.Second
	// longestWindow is the longest wait for a second reading that still fits.
	longestWindow = 20 * time.Second
)

// CollectOptions adjusts one collection.
type CollectOptions struct {
	// Quick stops after the first look, in about a second.
	Quick bool
	// FirstLook, if set, gets the first look while the collection goes on. It
	// runs on the collecting goroutine and should return at once.
	FirstLook func(*diagnose.Snapshot)
	// Sampled, if set, gets the first look again with the stack samples so far, while the second
	// reading is awaited. Unless it has enough, it may get more. It runs on another goroutine.
	Sampled func(*diagnose.Snapshot) (enough bool)
	// Window, if set, is how long to observe, up to LongestWindow. The snapshot's rates cover all
	// of it, and it keeps each refresh. Stacks are sampled afterwards, of the costliest vertices too.
	Window time.Duration
	// Progress, if set, is told after each refresh how much of the Window has passed.
	Progress func(elapsed time.Duration)
	// Profile names vertices, by id, whose stacks are sampled even if they are
	// not suspects.
	Profile []string
	// ForceDumps takes a few thread dumps even where they pause a TaskManager for longer
	// than their budget allows. It is for a person who has been told the DumpCost.
	ForceDumps bool
	// BeforeDumps, if set, is told the cost of forced dumps before they are taken. It
	// runs on the collecting goroutine.
	BeforeDumps func(cost diagnose.Note)
}

// collection is the state of one call of Collect.
type collection struct {
	*Client
	jobID    string
	cluster  diagnose.Cluster
	interval time.Duration
	// long is set while CollectOptions.Window is.
	long bool
	// What to read is settled at the first reading, so that the two compare.
	chains             map[string]*chain
	taskManagerMetrics map[string][]string
	// repeating is set once the first reading is complete.
	repeating bool
}

// Collect observes a job across two of Flink's metric refreshes, about 11 s, or across
// o.Window, and samples the stacks of its suspects. It fails only if the job
// cannot be read at all; whatever else is missing becomes a Gap.
func (c *Client) Collect(ctx context.Context, jobID string, o CollectOptions) (*diagnose.Snapshot, error) {
	if o.ForceDumps && c.forbidDumps {
		return nil, &noStacksError{dumpsForbidden}
	}
	caller := ctx
	ctx, cancel := WithTimeout(ctx, collectDeadline)
	defer cancel()

	col := &collection{Client: c, jobID: jobID, long: o.Window > 0}
	first, err := col.firstReading(ctx)
	if err != nil {
		return nil, err
	}
	look := col.snapshot(nil, first)
	if !o.Quick && !first.job.measurable() {
		col.sampleStarting(ctx, first.job, look)
	}
	if o.Quick || !first.job.measurable() || col.interval == 0 {
		return look, nil
	}
	if o.FirstLook != nil {
		o.FirstLook(look)
	}
	if slices.ContainsFunc(look.Vertices, hasNewLag) {
		ctx, cancel = WithTimeout(caller, newLagDeadline)
		defer cancel()
	}

	stacks := col.newSampler(first.job, col.interval)
	stacks.taskManagers = look.Cluster.TaskManagers
	var final *diagnose.Snapshot
	if o.ForceDumps || col.long {
		// Pauses between the readings would distort the rates, so they come after.
		if col.long {
			w, err := col.observe(caller, col.complete(ctx, first), o)
			if err != nil {
				return nil, err
			}
			final = col.windowSnapshot(w)
			col.addSizes(caller, &final.Cluster)
			stacks.job, stacks.taskManagers = w.last().job, final.Cluster.TaskManagers
			o.Profile = append(costliest(final), o.Profile...)
		} else {
			final = col.confirm(ctx, col.complete(ctx, first))
		}
		if o.ForceDumps {
			stacks.forced, stacks.announce = true, o.BeforeDumps
		}
		ctx, cancel = WithTimeout(caller, forcedDeadline)
		defer cancel()
		targets := suspects(final, o.Profile)
		if len(targets) == 0 && o.ForceDumps {
			targets = suspects(look, o.Profile)
		}
		stacks.sample(ctx, targets)
	} else {
		final = col.confirmWhileSampling(ctx, first, look, stacks, o)
	}
	if !col.long && final.Checkpoints != nil && strings.Contains(final.Checkpoints.Backend, "RocksDB") {
		col.addSizes(ctx, &final.Cluster)
	}
	if err := caller.Err(); err != nil {
		return nil, err
	}
	stacks.catchUp(ctx, lateSuspects(final))
	final.Profiles = stacks.profiles
	final.Gaps = sortGaps(append(final.Gaps, stacks.gaps...))
	return final, nil
}

func (col *collection) confirmWhileSampling(
	ctx context.Context, first *reading, look *diagnose.Snapshot, stacks *sampler, o CollectOptions,
) *diagnose.Snapshot {
	var enough atomic.Bool
	// Where Flink refreshes its metrics faster than this, the second reading comes before the stacks.
	const shortestInterval = 2 * time.Second
	enough.Store(o.Sampled == nil || col.interval < shortestInterval)
	stacks.soFar = func(profiles []diagnose.Profile) {
		sampled := *look
		sampled.Profiles = profiles
		if len(profiles) > 0 && !enough.Load() && o.Sampled(&sampled) {
			enough.Store(true)
		}
	}
	var sampling sync.WaitGroup
	defer sampling.Wait()
	defer enough.Store(true)
	sampling.Go(func() {
		stacks.sample(ctx, suspects(look, o.Profile))
		stacks.soFar(slices.Clone(stacks.profiles))
	})
	return col.confirm(ctx, col.complete(ctx, first))
}

func (col *collection) firstReading(ctx context.Context) (*reading, error) {
	routing := col.routing.Load()
	var stale refresh
	var err error
	inParallel(ctx,
		func(ctx context.Context) { col.cluster = col.readCluster(ctx) },
		func(ctx context.Context) { stale, err = col.probe(ctx, col.jobID) },
	)
	if err != nil {
		return nil, err
	}
	col.interval = refreshInterval(col.cluster.Config)
	if col.interval == 0 {
		return col.read(ctx, stale), nil
	}
	// A reading must not straddle two refreshes, so let one that is nearly due happen.
	wait := stale.untilNext(col.interval)
	reuse := wait < 0 || wait > col.interval/20
	if !reuse {
		_ = ctxtime.Sleep(ctx, wait) // a cancelled context fails the next request too
	}
	fresh, err := col.awaitRefresh(ctx, stale, col.interval, reuse)
	if err != nil {
		return nil, err
	}
	// Flink's old copy dates from its last visitor.
	col.plan(fresh.job)
	col.remember(stale.job)
	return col.fromOneCache(ctx, col.readOnTime(ctx, fresh, firstLatePolls), routing)
}

// confirm takes the second reading. Failing that, it returns the first look.
func (col *collection) confirm(ctx context.Context, first *reading) *diagnose.Snapshot {
	unconfirmed := func(reason diagnose.Note) *diagnose.Snapshot {
		s := col.snapshot(nil, first)
		s.Gaps = append(s.Gaps, diagnose.Gap{Data: diagnose.DataRates, Reason: reason})
		return s
	}
	last := cmp.Or(first.ranInto, first)
	wait := last.untilNext(col.interval) - time.Since(last.seen)
	if wait > longestWindow {
		return unconfirmed(diagnose.NewNote("gap.slow-refresh",
			diagnose.Duration("interval", col.interval)))
	}
	if first.surveyed != nil {
		confirmed, reason := col.confirmAllCaches(ctx, first)
		if confirmed == nil {
			return unconfirmed(reason)
		}
		return confirmed
	}
	if err := ctxtime.Sleep(ctx, wait); err != nil {
		return unconfirmed(Explain(err))
	}
	fresh, err := col.awaitRefresh(ctx, last.refresh, col.interval, false)
	if err != nil {
		return unconfirmed(Explain(err))
	}
	second := col.readOnTime(ctx, fresh, secondLatePolls)
	return col.settleInput(ctx, first, second)
}

// inParallel runs one round of requests. The Client limits how many are in flight.
func inParallel(ctx context.Context, steps ...func(context.Context)) {
	ctx, cancel := WithTimeout(ctx, stepDeadline)
	defer cancel()
	var wg sync.WaitGroup
	for _, step := range steps {
		wg.Go(func() { step(ctx) })
	}
	wg.Wait()
}

// gapList collects gaps from concurrent requests.
type gapList struct {
	mu   sync.Mutex
	gaps []diagnose.Gap
}

func (l *gapList) note(data diagnose.Data, vertexID string, reason diagnose.Note) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.gaps = append(l.gaps, diagnose.Gap{Data: data, VertexID: vertexID, Reason: reason})
}

// failed notes err, if there is one, and reports whether there was.
func (l *gapList) failed(data diagnose.Data, vertexID string, err error) bool {
	if err != nil {
		l.note(data, vertexID, Explain(err))
	}
	return err != nil
}

// sortGaps keeps one gap for each kind of data and vertex, in a fixed order.
func sortGaps(gaps []diagnose.Gap) []diagnose.Gap {
	order := func(a, b diagnose.Gap) int {
		return cmp.Or(cmp.Compare(a.Data, b.Data), cmp.Compare(a.VertexID, b.VertexID))
	}
	slices.SortStableFunc(gaps, order)
	return slices.CompactFunc(gaps, func(a, b diagnose.Gap) bool { return order(a, b) == 0 })
}
