package flink

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/ctxtime"
)

// A thread dump pauses a whole TaskManager, so their number is limited. See also dumpBudget.
const (
	fullDumps             = 20
	quickDumps            = 10
	usableDumps           = 3
	fewestDumps           = 5
	maxDumpedTaskManagers = 4
	dumpOvertime          = 12 * time.Second
)

// thread is one subtask's thread in a TaskManager's dumps.
type thread struct {
	name string
	// Other jobs' tasks can have the same name. Then rank is the position of ours
	// among all of them by age, and namesakes their number; 0 until worked out.
	rank, namesakes int
	vertex          vertexDetail
	row             subtaskDetail
	tree            *callTree
	others          otherThreads
	err             error
}

// dumpThreads samples the targets with n dumps of each TaskManager, over spread.
func (s *sampler) dumpThreads(ctx context.Context, targets []target, n int, spread time.Duration) {
	threads := make([][]*thread, len(targets))
	byHost := map[string][]*thread{}
	rows := map[string][]subtaskDetail{}
	for i, t := range targets {
		if _, asked := rows[t.vertexID]; !asked {
			var err error
			rows[t.vertexID], err = s.subtaskRows(ctx, s.job.ID, t.vertexID)
			s.failed(diagnose.DataStacks, t.vertexID, err)
		}
		for _, row := range rows[t.vertexID] {
			wanted := row.Index == t.subtask || t.subtask == diagnose.AllSubtasks && len(threads[i]) < maxDumpedSubtasks
			hasRoom := byHost[row.TaskManager] != nil || len(byHost) < maxDumpedTaskManagers
			if wanted && row.hasThread() && hasRoom {
				th := s.threadOf(t, row)
				threads[i] = append(threads[i], th)
				byHost[row.TaskManager] = append(byHost[row.TaskManager], th)
			}
		}
	}

	hosts := slices.Sorted(maps.Keys(byHost))
	for _, host := range hosts {
		s.budgetFor(ctx, host)
	}
	s.announceCost(hosts)
	var wg sync.WaitGroup
	for host, onHost := range byHost {
		wg.Go(func() { s.dumpHost(ctx, host, onHost, n, spread/time.Duration(n)) })
	}
	dumping, done := context.WithCancel(ctx)
	var preview sync.WaitGroup
	preview.Go(func() {
		if s.soFar != nil && n == fullDumps && ctxtime.Sleep(dumping, s.window/2) == nil {
			s.soFar(s.profilesSoFar(targets, threads))
		}
	})
	wg.Wait()
	done()
	preview.Wait()

	for i, t := range targets {
		if p := t.profileOf(threads[i]); p.Root.Samples() >= usableDumps {
			s.add(p)
			continue
		}
		var why error = &noStacksError{diagnose.NewNote("gap.thread-not-found")}
		for _, th := range threads[i] {
			why = cmp.Or(th.err, why)
		}
		s.note(diagnose.DataStacks, t.vertexID, whyNoStacks(why))
	}
}

func (t target) profileOf(threads []*thread) diagnose.Profile {
	all, others := new(callTree), new(otherThreads)
	for _, th := range threads {
		all.absorb(th.tree)
		others.absorb(&th.others)
	}
	p := t.profile(diagnose.FromThreadDumps, all)
	others.addTo(&p)
	return p
}

// profilesSoFar adds to the finished profiles those of the targets that have enough dumps to name a cause.
func (s *sampler) profilesSoFar(targets []target, threads [][]*thread) []diagnose.Profile {
	s.profilesMu.Lock()
	defer s.profilesMu.Unlock()
	profiles := slices.Clone(s.profiles)
	for i, t := range targets {
		if p := t.profileOf(threads[i]); p.Root.Samples() >= fewestDumps {
			profiles = append(profiles, p)
		}
	}
	return profiles
}

func (s *sampler) threadOf(t target, row subtaskDetail) *thread {
	v := s.job.Vertices[slices.IndexFunc(s.job.Vertices, func(v vertexDetail) bool { return v.ID == t.vertexID })]
	name := fmt.Sprintf("%s (%d/%d)#%d", v.Name, row.Index+1, v.Parallelism, row.Attempt)
	if t.legacy {
		name = "Legacy Source Thread - " + name
	}
	return &thread{name: name, vertex: v, row: row, tree: new(callTree)}
}

func (s *sampler) dumpHost(ctx context.Context, host string, threads []*thread, n int, spacing time.Duration) {
	// Slow dumps give fewer samples rather than a later report, down to the fewest of any use.
	enough := time.Now().Add(spacing*time.Duration(n) + time.Second)
	if !s.forced {
		var cancel context.CancelFunc
		ctx, cancel = WithTimeout(ctx, time.Until(enough)+dumpOvertime)
		defer cancel()
	}
	for i := 0; i < n && (i < fewestDumps || time.Now().Before(enough)); i++ {
		rest := longRest
		if i+1 < fewestDumps {
			rest = shortRest
		}
		dump, err := s.dumpWithinBudget(ctx, host, max(usableDumps-i, 1), unevenly(spacing, i), rest)
		if err != nil {
			for _, th := range threads {
				th.err = cmp.Or(th.err, err)
			}
			return
		}
		all := allStacks(dump)
		for _, th := range threads {
			var named []threadStack
			for _, dumped := range dump.Threads {
				if dumped.Name == th.name {
					named = append(named, parseThread(dumped.Stack))
				}
			}
			if own, ok := s.pickOwn(ctx, th, named); ok {
				s.profilesMu.Lock()
				th.tree.addStack(own)
				th.others.follow(own, all)
				s.profilesMu.Unlock()
			}
		}
	}
}

// unevenly returns the time from dump i to the next, which is spacing on average. At an even
// pace, every dump could find a task at the same point of its work on a record. The golden
// ratio fits no such cycle.
func unevenly(spacing time.Duration, i int) time.Duration {
	late := func(i int) float64 { return math.Mod(float64(i)*math.Phi, 1) }
	return time.Duration(float64(spacing) * (1 + late(i+1) - late(i)))
}

// dumpWithinBudget takes the next dump if there is room for it and for the rest of those needed.
func (s *sampler) dumpWithinBudget(
	ctx context.Context, host string, needed int, spacing time.Duration, rest int,
) (threadDump, error) {
	if err := ctx.Err(); err != nil {
		return threadDump{}, err
	}
	budget := s.budgets[host]
	if why := budget.refusal(needed, s.dumps.recent(host)); !why.IsZero() {
		return threadDump{}, &noStacksError{why}
	}
	dump, err := s.nextDump(ctx, host, spacing, rest)
	budget.charge(dump.took)
	return dump, err
}

// pickOwn tells our thread from others of its name. A dump does not say which job
// a thread belongs to, but the JVM numbers threads in the order they start.
func (s *sampler) pickOwn(ctx context.Context, th *thread, named []threadStack) (threadStack, bool) {
	if len(named) > 1 && th.namesakes == 0 && th.err == nil {
		th.rank, th.namesakes, th.err = s.rankAmongNamesakes(ctx, th)
	}
	if th.err != nil || len(named) == 0 {
		return threadStack{}, false
	}
	if len(named) != max(th.namesakes, 1) {
		th.err = &noStacksError{diagnose.NewNote("gap.thread-ambiguous")}
		return threadStack{}, false
	}
	slices.SortFunc(named, func(a, b threadStack) int { return cmp.Compare(a.id, b.id) })
	return named[th.rank], true
}

// rankAmongNamesakes finds every task on the TaskManager whose thread has our
// thread's name, and counts those that started earlier.
func (s *sampler) rankAmongNamesakes(ctx context.Context, th *thread) (rank, namesakes int, err error) {
	// Tasks that started closer together than this may have got their threads in either order.
	const tooCloseMillis = 500
	jobs, err := s.Jobs(ctx)
	if err != nil {
		return 0, 0, err
	}
	for _, job := range jobs {
		if job.Ended() {
			continue
		}
		detail := s.job
		if job.ID != s.job.ID {
			detail = new(jobDetail)
			if err := s.get(ctx, jobPath(job.ID), detail); err != nil {
				return 0, 0, err
			}
		}
		for _, v := range detail.Vertices {
			isOwn := job.ID == s.job.ID && v.ID == th.vertex.ID
			if v.Name != th.vertex.Name || v.Parallelism != th.vertex.Parallelism || isOwn {
				continue
			}
			rows, err := s.subtaskRows(ctx, job.ID, v.ID)
			if err != nil {
				return 0, 0, err
			}
			for _, row := range rows {
				if row.Index != th.row.Index || row.Attempt != th.row.Attempt ||
					row.TaskManager != th.row.TaskManager || !row.hasThread() {
					continue
				}
				// A task's thread starts on deployment, a legacy source's after the restore.
				apart := th.row.Started - row.Started
				apartRestored := apart + th.row.Spent.Initializing - row.Spent.Initializing
				if min(apart, apartRestored) > tooCloseMillis {
					rank++
				} else if max(apart, apartRestored) > -tooCloseMillis {
					return 0, 0, &noStacksError{diagnose.NewNote("gap.thread-ambiguous")}
				}
				namesakes++
			}
		}
	}
	return rank, namesakes + 1, nil
}

func (t *callTree) addStack(stack threadStack) {
	t.count(1, stack.runnable)
	for _, frame := range slices.Backward(stack.frames) {
		t = t.child(frame)
		t.count(1, stack.runnable)
	}
}

func (t *callTree) absorb(other *callTree) {
	t.onCPU, t.offCPU = t.onCPU+other.onCPU, t.offCPU+other.offCPU
	for name, child := range other.children {
		t.child(name).absorb(child)
	}
}
