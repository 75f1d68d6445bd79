// Package lineage knows which runs are deployments of one job. Baselines, mutes,
// watches, buttons and incidents all name a run, and ask here what it has become.
//
// It reads every list of jobs that the fleet fetches. A run that has stopped is
// linked to the one new run that fits it by graph, start time and name. Where
// several fit equally well, none is linked.
package lineage

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/flink-bp/flink-bp/bot/internal/fleet"
	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/store"
)

// The two tables are one: records are encoded under the lock and written outside it.
const (
	clusters        = store.Table[*cluster]("lineage")
	encodedClusters = store.Table[[]byte](clusters)
)

// saveEvery is how far the stored times of the last listings may fall behind.
const saveEvery = 5 * time.Minute

// Registry has the runs that were seen lately. It is safe for concurrent use.
type Registry struct {
	db    *store.DB
	fleet *fleet.Fleet
	log   *slog.Logger

	saving sync.Mutex

	mu       sync.Mutex
	clusters map[string]*cluster
	runs     map[runID]*run
	// changed is set if more than the time of a listing has changed since saved.
	changed bool
	saved   time.Time
}

// Run is the latest deployment of a job, as it was last listed.
type Run struct {
	diagnose.Job
	// Stopped is set if the run has ended or is no longer listed. Replaced is set
	// if that is no loss, although no one run can be called its successor.
	Stopped, Replaced bool
}

// New returns the registry that is kept in db, and has it follow the fleet's listings.
func New(db *store.DB, f *fleet.Fleet, log *slog.Logger) (*Registry, error) {
	stored, err := clusters.List(db, "")
	if err != nil {
		return nil, err
	}
	r := &Registry{db: db, fleet: f, log: log, clusters: map[string]*cluster{}, runs: map[runID]*run{}}
	for _, record := range stored {
		c := record.Value
		r.clusters[record.Key], c.undecided = c, true
		c.locate(record.Key)
		for _, known := range c.Runs {
			r.runs[known.id()] = known
		}
	}
	f.OnListing(r.observe)
	return r, nil
}

// Follow returns what exactly this run has become, if it is on record.
func (r *Registry) Follow(job diagnose.Job) (latest Run, known bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.describe(job, r.runs[idOf(job)])
}

// Current is Follow for a run that may not be on record, because it is very new,
// very old, or known only by name. If nothing fits, it returns the job as it is.
func (r *Registry) Current(job diagnose.Job) (latest Run, known bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.describe(job, r.find(job))
}

// Same reports whether two runs are deployments of one job.
func (r *Registry) Same(a, b diagnose.Job) bool {
	x, xKnown := r.Current(a)
	y, yKnown := r.Current(b)
	if !xKnown && !yKnown {
		return a.Cluster == b.Cluster && a.Name == b.Name
	}
	return idOf(x.Job) == idOf(y.Job)
}

// RanBeside reports whether a run was already running on the cluster of an earlier one, at some time.
func (r *Registry) RanBeside(earlier, job diagnose.Job, at time.Time) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	old, known := r.runs[idOf(earlier)], r.runs[idOf(job)]
	return old != nil && known != nil && old.Cluster == known.Cluster &&
		match{old: old, next: known}.ranTogether() && known.Began.Before(at) && known.Started.Before(at)
}

// Clusters returns the other clusters that earlier deployments of a run were on.
func (r *Registry) Clusters(job diagnose.Job) (names []string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	earlier := []runID{idOf(job)}
	for i := 0; i < len(earlier); i++ {
		known := r.runs[earlier[i]]
		if known == nil {
			continue
		}
		if known.Cluster != job.Cluster && !slices.Contains(names, known.Cluster) {
			names = append(names, known.Cluster)
		}
		for _, id := range []runID{known.Previous, known.Continues} {
			if !slices.Contains(earlier, id) {
				earlier = append(earlier, id)
			}
		}
	}
	return names
}

// Runs returns the runs on record, stopped ones too, of the clusters that pick accepts.
func (r *Registry) Runs(pick func(cluster string) bool) (jobs []diagnose.Job) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for name, c := range r.clusters {
		if pick(name) {
			for _, known := range c.Runs {
				jobs = append(jobs, known.Job)
			}
		}
	}
	return jobs
}

// Add puts a run on record that was last seen at some time, unless it is there already.
func (r *Registry) Add(job diagnose.Job, seen time.Time, stopped bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.runs[idOf(job)] != nil {
		return
	}
	added := r.add(job, seen)
	if stopped {
		added.Missed = seen
	}
}

// SetGraph records a run's graph, by which its successor will be known.
func (r *Registry) SetGraph(job diagnose.Job, vertices []diagnose.Vertex) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if known := r.find(job); known != nil && known.ID == job.ID && len(known.Graph) == 0 && len(vertices) > 0 {
		known.Graph, known.cluster.unsaved, r.changed = graphOf(vertices), true, true
	}
}

// Keep stores a run and its graph now, for something that is about to refer to it.
func (r *Registry) Keep(ctx context.Context, job diagnose.Job) error {
	r.mu.Lock()
	known := r.find(job)
	if known == nil {
		known = r.add(job, clock())
	}
	unread := known.alive() && len(known.Graph) == 0
	job = known.Job
	r.mu.Unlock()
	if unread {
		r.readGraphs(ctx, []diagnose.Job{job})
	}
	return r.Save()
}

// Save writes what has changed. Call it often: it does nothing when little has.
func (r *Registry) Save() error {
	r.saving.Lock()
	defer r.saving.Unlock()
	records, err := r.takeUnsaved()
	if len(records) > 0 && err == nil {
		err = r.db.Update(func(tx *store.Tx) (err error) {
			for name, data := range records {
				if data == nil {
					err = errors.Join(err, encodedClusters.Delete(tx, name))
				} else {
					err = errors.Join(err, encodedClusters.Put(tx, name, data))
				}
			}
			return err
		})
	}
	if err != nil {
		r.mu.Lock()
		defer r.mu.Unlock()
		for name := range records {
			r.cluster(name).unsaved, r.changed = true, true
		}
	}
	return err
}

// takeUnsaved encodes the records that are due. That of a cluster without runs is nil.
func (r *Registry) takeUnsaved() (records map[string][]byte, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	now := clock()
	if !r.changed && now.Sub(r.saved) < saveEvery {
		return nil, nil
	}
	r.changed, r.saved, records = false, now, map[string][]byte{}
	for name, c := range r.clusters {
		r.expire(c, now)
		switch {
		case len(c.Runs) == 0 && r.fleet.Cluster(name) == nil:
			records[name] = nil
			delete(r.clusters, name)
		case c.unsaved:
			data, failure := json.Marshal(c)
			records[name], c.unsaved, err = data, false, errors.Join(err, failure)
		}
	}
	return records, err
}

func (r *Registry) cluster(name string) *cluster {
	if r.clusters[name] == nil {
		r.clusters[name] = new(cluster)
		r.clusters[name].locate(name)
	}
	return r.clusters[name]
}

func (r *Registry) add(job diagnose.Job, seen time.Time) *run {
	added := &run{Job: job, Began: job.Started, Seen: seen, cluster: r.cluster(job.Cluster)}
	if job.Started.IsZero() || job.Started.After(seen) {
		added.Began = seen
	}
	added.parseName()
	added.cluster.Runs, r.runs[added.id()] = append(added.cluster.Runs, added), added
	added.cluster.undecided, added.cluster.unsaved, r.changed = true, true, true
	return added
}

func (r *Registry) latest(known *run) *run {
	for r.runs[known.Next] != nil {
		known = r.runs[known.Next]
	}
	return known
}

func (r *Registry) describe(job diagnose.Job, known *run) (Run, bool) {
	if known == nil {
		return Run{Job: job}, false
	}
	known = r.latest(known)
	return Run{known.Job, !known.alive(), known.Replaced}, true
}

// find returns the record of a run. Failing that, it returns that of the only job
// on the cluster with its id, or its name, or its name's words and a later start.
func (r *Registry) find(job diagnose.Job) *run {
	if known := r.runs[idOf(job)]; known != nil || r.clusters[job.Cluster] == nil {
		return known
	}
	stem := Stem(job.Name)
	for _, fits := range []func(*run) bool{
		func(known *run) bool { return known.ID == job.ID && known.Name == job.Name },
		func(known *run) bool { return known.Name == job.Name && r.latest(known).alive() },
		func(known *run) bool { return known.Name == job.Name },
		func(known *run) bool {
			return known.name.stem == stem && stem != "" && r.runs[known.Previous] == nil &&
				known.Started.After(job.Started)
		},
	} {
		var found *run
		for _, known := range r.clusters[job.Cluster].Runs {
			switch {
			case !fits(known):
			case found != nil && found != r.latest(known):
				return nil
			default:
				found = r.latest(known)
			}
		}
		if found != nil {
			return found
		}
	}
	return nil
}

// clock has no monotonic reading, so that a time equals itself after being stored.
func clock() time.Time { return time.Now().UTC().Round(0) }
