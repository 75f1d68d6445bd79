package flink

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/ctxtime"
)

// sampler gathers the stack samples of one job.
type sampler struct {
	*Client
	gapList
	job *jobDetail
	// window is the time there is for sampling; polls and dumps are spread over it.
	window time.Duration
	// taskManagers holds those that are read already, and budgets those that were to be dumped.
	taskManagers []diagnose.TaskManager
	budgets      map[string]*dumpBudget
	// forced and announce are CollectOptions.ForceDumps and BeforeDumps.
	forced   bool
	announce func(cost diagnose.Note)
	// soFar, if set, is given the samples halfway through a full set of thread dumps.
	soFar func([]diagnose.Profile)

	// profilesMu also guards the samples of threads that are being dumped.
	profilesMu sync.Mutex
	profiles   []diagnose.Profile
}

func (c *Client) newSampler(job *jobDetail, window time.Duration) *sampler {
	return &sampler{
		Client: c, job: job, window: min(window, defaultRefreshInterval), budgets: map[string]*dumpBudget{},
	}
}

// Profile samples the stacks of one subtask, or of diagnose.AllSubtasks: from
// Flink's flame graph where that works, otherwise from thread dumps within their budget.
func (c *Client) Profile(ctx context.Context, jobID, vertexID string, subtask int) (*diagnose.Profile, error) {
	ctx, cancel := WithTimeout(ctx, collectDeadline)
	defer cancel()
	// Busy time, which tells a legacy source, shows only once metrics have arrived.
	interval := cmp.Or(refreshInterval(c.readCluster(ctx).Config), defaultRefreshInterval)
	fresh, err := c.probe(ctx, jobID)
	if err == nil && !fresh.job.complete() {
		fresh, err = c.awaitRefresh(ctx, fresh, interval, true)
	}
	// A job that is newer than the last refresh has no metrics until the next.
	if err == nil && !fresh.job.complete() {
		_ = ctxtime.Sleep(ctx, min(fresh.untilNext(interval), longestWindow)) // a cancelled context fails the request
		fresh, err = c.awaitRefresh(ctx, fresh, interval, true)
	}
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(fresh.job.Vertices, func(v vertexDetail) bool { return v.ID == vertexID })
	if i < 0 || subtask < diagnose.AllSubtasks || subtask >= fresh.job.Vertices[i].Parallelism {
		return nil, &noStacksError{diagnose.NewNote("gap.no-such-subtask")}
	}
	v := fresh.job.Vertices[i]
	// Without metrics, a source might be a legacy one, whose flame graph shows the wrong thread.
	if readPlan(fresh.job)[vertexID].isSource() && !v.Counters.complete() {
		return nil, &noStacksError{diagnose.NewNote("gap.metrics-incomplete")}
	}
	s := c.newSampler(fresh.job, interval)
	s.sample(ctx, []target{{vertexID: vertexID, subtask: subtask, legacy: !v.Counters.Busy.Known}})
	if len(s.profiles) == 0 {
		return nil, &noStacksError{s.gaps[len(s.gaps)-1].Reason}
	}
	return &s.profiles[0], nil
}

// noStacksError is why a target has no profile.
type noStacksError struct{ reason diagnose.Note }

func (e *noStacksError) Error() string { return fmt.Sprintf("no stack samples (%s)", e.reason.ID) }

// Note returns the reason, for people.
func (e *noStacksError) Note() diagnose.Note { return e.reason }

func whyNoStacks(err error) diagnose.Note {
	if own := (*noStacksError)(nil); errors.As(err, &own) {
		return own.reason
	}
	return Explain(err)
}

// sample tries Flink's flame graph for each target, and thread dumps for the rest.
func (s *sampler) sample(ctx context.Context, targets []target) {
	var wg sync.WaitGroup
	var now []target
	afterWaiting := make([]bool, len(targets))
	for i, t := range targets {
		if t.legacy {
			now = append(now, t)
			continue
		}
		// The first answer tells whether flame graphs are enabled, and starts the sampling.
		first, err := s.askFlameGraph(ctx, t, "on_cpu")
		if err != nil {
			s.note(diagnose.DataFlameGraph, "", whyNoStacks(err))
			now = append(now, t)
			continue
		}
		wg.Go(func() {
			if err := s.awaitFlameGraph(ctx, t, first); err != nil {
				s.note(diagnose.DataFlameGraph, "", whyNoStacks(err))
				afterWaiting[i] = true
			}
		})
	}
	s.dumpThreads(ctx, now, fullDumps, s.window*3/4)
	wg.Wait()

	var late []target
	for i, t := range targets {
		if afterWaiting[i] {
			late = append(late, t)
		}
	}
	s.catchUp(ctx, late)
}

// catchUp takes a few quick thread dumps for the targets that have no samples yet.
func (s *sampler) catchUp(ctx context.Context, targets []target) {
	missing := slices.DeleteFunc(slices.Clone(targets), func(t target) bool {
		gaveUp := slices.ContainsFunc(s.gaps, func(g diagnose.Gap) bool {
			return g.Data == diagnose.DataStacks && g.VertexID == t.vertexID
		})
		return gaveUp || slices.ContainsFunc(s.profiles, t.servedBy)
	})
	s.dumpThreads(ctx, missing, quickDumps, s.window/8)
	slices.SortFunc(s.profiles, func(a, b diagnose.Profile) int {
		return cmp.Or(cmp.Compare(a.VertexID, b.VertexID), cmp.Compare(a.Subtask, b.Subtask))
	})
}

func (s *sampler) add(p diagnose.Profile) {
	s.profilesMu.Lock()
	defer s.profilesMu.Unlock()
	s.profiles = append(s.profiles, p)
}

func (t target) profile(source diagnose.ProfileSource, tree *callTree) diagnose.Profile {
	return diagnose.Profile{VertexID: t.vertexID, Subtask: t.subtask, Source: source, Root: tree.frame("")}
}

// callTree is a Profile's tree while samples are being added to it.
type callTree struct {
	onCPU, offCPU int
	children      map[string]*callTree
}

func (t *callTree) child(name string) *callTree {
	if t.children == nil {
		t.children = map[string]*callTree{}
	}
	if t.children[name] == nil {
		t.children[name] = new(callTree)
	}
	return t.children[name]
}

func (t *callTree) count(samples int, onCPU bool) {
	if onCPU {
		t.onCPU += samples
	} else {
		t.offCPU += samples
	}
}

func (t *callTree) frame(name string) diagnose.Frame {
	f := diagnose.Frame{Name: name, OnCPU: t.onCPU, OffCPU: t.offCPU}
	for name, child := range t.children {
		f.Children = append(f.Children, child.frame(name))
	}
	slices.SortFunc(f.Children, func(a, b diagnose.Frame) int { return cmp.Compare(a.Name, b.Name) })
	return f
}
