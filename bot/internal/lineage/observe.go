package lineage

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/flink-bp/flink-bp/bot/internal/baseline"
	"github.com/flink-bp/flink-bp/bot/internal/fleet"
	"github.com/flink-bp/flink-bp/diagnose"
)

const (
	// graphPatience bounds the wait for graphs, which delays a listing. Those that
	// take longer are asked for again at the next one.
	graphPatience = 2 * time.Second
	// maxStopped bounds the record of a cluster that runs many short jobs.
	maxStopped = 5000
)

// observe takes in a cluster's list of jobs, and links the redeploys that it shows.
func (r *Registry) observe(ctx context.Context, listed *fleet.Cluster, jobs []diagnose.Job) {
	r.mu.Lock()
	now := clock()
	r.update(listed, jobs, now)
	r.noteRemovedClusters(now)
	unread := r.link(r.clusters[listed.Name].group())
	r.mu.Unlock()
	if len(unread) == 0 {
		return
	}
	r.readGraphs(ctx, unread)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.link(r.cluster(listed.Name).group())
}

func (r *Registry) update(listed *fleet.Cluster, jobs []diagnose.Job, now time.Time) {
	c := r.cluster(listed.Name)
	if c.Origin != listed.Origin {
		c.Origin, c.undecided = listed.Origin, true
		c.locate(listed.Name)
	}
	running := map[*run]bool{}
	for _, job := range jobs {
		known := r.runs[idOf(job)]
		if known == nil && !job.Ended() {
			known = r.add(job, now)
			if known.Began.Before(c.Listed) || job.Started.IsZero() && !c.Listed.IsZero() {
				known.Began = c.Listed
			}
		}
		if known == nil {
			continue
		}
		renamed := known.Name != job.Name
		known.Job = job
		if renamed {
			known.parseName()
		}
		if !job.Ended() {
			running[known], known.Seen = true, now
			r.revive(known)
		}
	}
	for _, known := range c.Runs {
		if !running[known] {
			r.stop(known, now)
		}
	}
	c.Listed, c.inFleet, c.unsaved = now, true, true
}

// revive takes back that a run has stopped. A JobManager lists no jobs while it recovers them.
func (r *Registry) revive(known *run) {
	if known.alive() {
		return
	}
	if next := r.runs[known.Next]; next != nil {
		next.Previous, next.Continues, next.cluster.unsaved = runID{}, runID{}, true
	}
	known.Missed, known.Next, known.Replaced = time.Time{}, runID{}, false
	known.cluster.undecided, r.changed = true, true
}

func (r *Registry) stop(known *run, now time.Time) {
	if known.alive() {
		known.Missed = now
		known.cluster.undecided, known.cluster.unsaved, r.changed = true, true, true
	}
}

// noteRemovedClusters stops the runs of clusters that have left the fleet. Just
// after a start, a cluster may be missing only because its source is down.
func (r *Registry) noteRemovedClusters(now time.Time) {
	allDiscovered := len(r.fleet.Undiscovered()) == 0
	for name, c := range r.clusters {
		if (c.inFleet || allDiscovered) && r.fleet.Cluster(name) == nil {
			for _, known := range c.Runs {
				r.stop(known, now)
			}
		}
	}
}

// link joins each stopped run to its successor, in every group of clusters that
// has changed. It returns the runs of one group whose graphs it needs to go on.
func (r *Registry) link(own [2]string) (unread []diagnose.Job) {
	changed := map[[2]string][]*run{}
	for _, c := range r.clusters {
		if c.undecided {
			changed[c.group()], c.undecided = nil, false
		}
	}
	if len(changed) == 0 {
		return nil
	}
	r.linkRenamedClusters()
	for _, c := range r.clusters {
		if runs, ok := changed[c.group()]; ok {
			changed[c.group()] = append(runs, c.Runs...)
		}
	}
	for group, runs := range changed {
		for _, waiting := range r.linkGroup(runs) {
			waiting.cluster.undecided = true
			if group == own {
				unread = append(unread, waiting.Job)
			}
		}
	}
	return unread
}

// linkGroup tries the strongest evidence first. A run that it leaves in doubt is not matched on weaker evidence.
func (r *Registry) linkGroup(runs []*run) (unread []*run) {
	taken := map[*run]bool{}
	for level := range unrelated {
		matches := matchesIn(runs, level, taken)
		for _, m := range matches {
			taken[m.old], taken[m.next] = true, true
		}
		d := decide(matches)
		for _, m := range d.certain {
			r.join(m)
		}
		for _, old := range d.replaced {
			r.setReplaced(old)
		}
		unread = append(unread, d.unread...)
	}
	for _, old := range runs {
		if old.awaitsSuccessor() && withdrawn(old, runs) {
			r.setReplaced(old)
		}
	}
	return unread
}

func (r *Registry) setReplaced(old *run) {
	old.Replaced, old.cluster.unsaved, r.changed = true, true, true
}

// linkRenamedClusters finds the runs that go on as they were, on a cluster with another name.
func (r *Registry) linkRenamedClusters() {
	type unplaced struct {
		id      runID
		jobName string
	}
	key := func(known *run) unplaced {
		return unplaced{runID{Job: known.ID, Started: known.id().Started}, known.Name}
	}
	newcomers := map[unplaced]*run{}
	for _, known := range r.runs {
		if known.mayBeSuccessor() && known.Continues == (runID{}) && !known.Started.IsZero() {
			newcomers[key(known)] = known
		}
	}
	for _, old := range r.runs {
		if next := newcomers[key(old)]; next != nil && old.awaitsSuccessor() {
			delete(newcomers, key(old))
			r.join(match{old, next, sameID})
		}
	}
}

func (r *Registry) join(m match) {
	old, next := m.old, m.next
	old.Next, old.cluster.unsaved, next.cluster.unsaved, r.changed = next.id(), true, true, true
	if m.evidence == sameID {
		// It may yet turn out to replace a job that it runs beside.
		next.Continues, next.Previous, next.Began, next.cluster.undecided = old.id(), old.Previous, old.Began, true
		return
	}
	next.Previous = old.id()
	r.log.Info("a job was redeployed",
		"cluster", next.Cluster, "job", next.Name, "old_cluster", old.Cluster, "old_job", old.Name)
}

func (r *Registry) readGraphs(ctx context.Context, jobs []diagnose.Job) {
	ctx, cancel := context.WithTimeout(ctx, graphPatience)
	defer cancel()
	var reading sync.WaitGroup
	for _, job := range jobs {
		if c := r.fleet.Cluster(job.Cluster); c != nil {
			reading.Go(func() {
				vertices, err := c.Client.Graph(ctx, job.ID)
				if err != nil {
					r.log.Debug("could not read a job's graph", "cluster", job.Cluster, "job", job.Name, "error", err)
				}
				r.SetGraph(job, vertices)
			})
		}
	}
	reading.Wait()
}

// expire forgets the runs that stopped so long ago that no history of them is left.
func (r *Registry) expire(c *cluster, now time.Time) {
	stopped := slices.DeleteFunc(slices.Clone(c.Runs), (*run).alive)
	slices.SortStableFunc(stopped, func(a, b *run) int { return b.Missed.Compare(a.Missed) })
	expired := map[*run]bool{}
	for i, old := range stopped {
		if i >= maxStopped || now.Sub(old.Missed) > baseline.Retention {
			expired[old], c.unsaved = true, true
		}
	}
	if len(expired) > 0 {
		c.Runs = slices.DeleteFunc(c.Runs, func(old *run) bool { return expired[old] })
		maps.DeleteFunc(r.runs, func(_ runID, old *run) bool { return expired[old] })
	}
}
