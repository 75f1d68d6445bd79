package alert

import (
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/flink-bp/flink-bp/bot/internal/chat"
	"github.com/flink-bp/flink-bp/bot/internal/config"
	"github.com/flink-bp/flink-bp/bot/internal/fleet"
	"github.com/flink-bp/flink-bp/bot/internal/incident"
	"github.com/flink-bp/flink-bp/bot/internal/lineage"
	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/flink"
	"github.com/flink-bp/flink-bp/diagnose/prometheus"
)

const (
	// quickTimeout is how long a slow cluster may delay the alerts of the others.
	quickTimeout, longTimeout = 500 * time.Millisecond, 3 * time.Second
	// lookups is how many TaskManagers are asked about at once.
	lookups = 16
)

// finding is the jobs that a target means, or else why there are none.
type finding struct {
	jobs []diagnose.Job
	// namesakes are several jobs that the name fits equally well.
	namesakes []diagnose.Job
	// failed has the clusters that could have the job but did not answer.
	failed []fleet.Failure
	// hostFound is set if the TaskManager is there, whether or not it runs anything.
	hostFound bool
	// cluster is the one that the cluster label names, if it names one.
	cluster string
	// mapped is the job that the configuration gives for a consumer group.
	mapped string
	// mismatch has the labels that the jobs were found in spite of.
	mismatch incident.Mismatch
}

// spellings returns name as a label would have it, without and with the filter
// that Flink's Prometheus reporter applies by default.
func spellings(name string) []string {
	return []string{text(name, maxLabel), text(prometheus.Filtered(name), maxLabel)}
}

// findJobs looks for the jobs of all firing alerts in one listing.
func (rc *Receiver) findJobs(ctx context.Context, notices []notice, timeout time.Duration) map[target]finding {
	targets := map[target]bool{}
	for _, n := range notices {
		if !n.Resolved {
			targets[n.About] = true
		}
	}
	if len(targets) == 0 {
		return nil
	}
	// The long timeout leaves out the wait for a turn, and a listing has it already.
	listing, withTimeout := ctx, flink.WithTimeout
	if timeout < longTimeout {
		var cancel context.CancelFunc
		withTimeout = context.WithTimeout
		listing, cancel = withTimeout(ctx, timeout)
		defer cancel()
	}
	s := rc.newSearch(rc.Fleet.Jobs(listing, nil))
	ctx, _ = flink.WithPriority(ctx, flink.ForAlert)
	ctx, cancel := withTimeout(ctx, timeout)
	defer cancel()
	return s.findAll(ctx, targets)
}

// search is one listing of all clusters, indexed.
type search struct {
	fleet.Listing
	fleet        *fleet.Fleet
	lineage      *lineage.Registry
	byID, byName map[string][]diagnose.Job
	// recorded has, by id, the runs that the bot has seen. Flink may no longer list them.
	recorded map[string][]diagnose.Job

	alerts       config.Alerts
	cache        *topicCache
	topicsOnce   sync.Once
	topicsByRun  map[run][]string
	topicsFailed []fleet.Failure
}

func (rc *Receiver) newSearch(listing fleet.Listing) *search {
	s := &search{
		Listing: listing, fleet: rc.Fleet, lineage: rc.Lineage, alerts: rc.Config().Alerts, cache: rc.topics,
		byID: map[string][]diagnose.Job{}, byName: map[string][]diagnose.Job{}, recorded: map[string][]diagnose.Job{},
	}
	for _, run := range rc.Lineage.Runs(func(string) bool { return true }) {
		s.recorded[run.ID] = append(s.recorded[run.ID], run)
	}
	for _, job := range listing.Jobs {
		s.byID[job.ID] = append(s.byID[job.ID], job)
		for _, label := range slices.Compact(spellings(job.Name)) {
			s.byName[label] = append(s.byName[label], job)
		}
	}
	return s
}

func (s *search) findAll(ctx context.Context, targets map[target]bool) map[target]finding {
	found := map[target]finding{}
	hosts := sync.OnceValues(func() ([]host, []fleet.Failure) { return s.hosts(ctx) })
	var mu sync.Mutex
	var group errgroup.Group
	group.SetLimit(lookups)
	for t := range targets {
		group.Go(func() error {
			var f finding
			narrowed := t
			narrowed.Cluster = s.clusterNamed(t.Cluster)
			switch {
			case t.JobID != "" || t.JobName != "":
				f = s.job(narrowed)
			case t.TaskManager != "":
				all, failed := hosts()
				f = s.jobsOn(ctx, narrowed, all, failed)
			case t.Group != "" || t.Topic != "":
				f = s.consumer(ctx, narrowed)
			}
			f.cluster = narrowed.Cluster
			if f.cluster == "" && t.Cluster != "" {
				f.mismatch.Cluster = chat.Clip(t.Cluster, maxName)
			}
			mu.Lock()
			defer mu.Unlock()
			found[t] = f
			return nil
		})
	}
	_ = group.Wait()
	return found
}

// clusterNamed returns the cluster that a label means, whatever its case and
// punctuation. It returns "" for none: such a label is usually about Kubernetes.
func (s *search) clusterNamed(label string) string {
	if label == "" || s.fleet.Cluster(label) != nil {
		return label
	}
	for _, c := range s.fleet.Clusters() {
		if strings.EqualFold(spellings(c.Name)[1], spellings(label)[1]) {
			return c.Name
		}
	}
	return ""
}

// within reports whether t may be on a cluster.
func (t target) within(cluster string) bool { return t.Cluster == "" || t.Cluster == cluster }

func (t target) failures(all []fleet.Failure) []fleet.Failure {
	return slices.DeleteFunc(slices.Clone(all), func(f fleet.Failure) bool { return !t.within(f.Cluster) })
}

// job trusts the id most. An alert about a run that has been replaced goes to its successor.
func (s *search) job(t target) finding {
	elsewhere := func(job diagnose.Job) bool { return !t.within(job.Cluster) }
	jobs := slices.DeleteFunc(slices.Clone(s.byID[strings.ToLower(t.JobID)]), elsewhere)
	if len(jobs) == 0 {
		jobs = s.successorsOf(t)
	}
	failed := t.failures(s.Failed)
	// In application mode with high availability, jobs on many clusters have one id.
	if t.JobName != "" && (len(jobs) > 1 || strings.Trim(t.JobID, "0") == "") {
		jobs = slices.DeleteFunc(jobs, func(job diagnose.Job) bool {
			return !slices.Contains(spellings(job.Name), t.JobName)
		})
	}
	var mismatch incident.Mismatch
	switch {
	case len(jobs) == 1:
		jobs[0] = s.current(jobs[0])
	case len(jobs) == 0 && t.JobID != "" && len(failed) > 0:
		// A job of the same name on another cluster would be the wrong one.
	case len(jobs) == 0 && t.JobName != "":
		jobs = slices.DeleteFunc(slices.Clone(s.byName[t.JobName]), elsewhere)
		if t.JobID != "" {
			mismatch.JobID = chat.Clip(t.JobID, maxName)
		}
	}
	if t.JobID != "" && len(jobs) > 0 {
		failed = nil
	}
	f := choose(jobs, failed)
	f.mismatch = mismatch
	return f
}

// current returns the live run that has replaced an ended job, or else the job.
func (s *search) current(job diagnose.Job) diagnose.Job {
	if !job.Ended() {
		return job
	}
	if latest, known := s.lineage.Current(job); known && !latest.Stopped && !latest.Started.Before(job.Started) {
		return latest.Job
	}
	return job
}

// choose prefers a live job. It takes an ended one only if every cluster answered.
func choose(jobs []diagnose.Job, failed []fleet.Failure) finding {
	live := slices.DeleteFunc(slices.Clone(jobs), diagnose.Job.Ended)
	switch {
	case len(live) > 1:
		return finding{namesakes: live}
	case len(live) == 1:
		return finding{jobs: live}
	case len(jobs) == 0 || len(failed) > 0:
		return finding{failed: failed}
	}
	latest := slices.MaxFunc(jobs, func(a, b diagnose.Job) int { return a.Started.Compare(b.Started) })
	return finding{jobs: []diagnose.Job{latest}}
}

// successorsOf returns the listed jobs that have replaced a run with t's id.
func (s *search) successorsOf(t target) (jobs []diagnose.Job) {
	for _, run := range s.recorded[strings.ToLower(t.JobID)] {
		latest, _ := s.lineage.Follow(run)
		for _, job := range s.byID[latest.ID] {
			if t.within(run.Cluster) && job.Cluster == latest.Cluster && !slices.Contains(jobs, job) {
				jobs = append(jobs, job)
			}
		}
	}
	return jobs
}

// host is one TaskManager.
type host struct {
	cluster *fleet.Cluster
	id      string
	// labels are the spellings of id.
	labels []string
}

// hosts lists the TaskManagers of the clusters that have just answered.
func (s *search) hosts(ctx context.Context) (all []host, failed []fleet.Failure) {
	failed = slices.Clone(s.Failed)
	var mu sync.Mutex
	var asking sync.WaitGroup
	for _, c := range s.fleet.Clusters() {
		if slices.ContainsFunc(s.Failed, func(f fleet.Failure) bool { return f.Cluster == c.Name }) {
			continue
		}
		asking.Go(func() {
			ids, err := c.Client.TaskManagers(ctx)
			mu.Lock()
			defer mu.Unlock()
			if err != nil {
				failed = append(failed, fleet.Failure{Cluster: c.Name, Err: err})
			}
			for _, id := range ids {
				all = append(all, host{c, id, spellings(id)})
			}
		})
	}
	asking.Wait()
	return all, failed
}

func (s *search) jobsOn(ctx context.Context, t target, hosts []host, failed []fleet.Failure) (f finding) {
	failed = t.failures(failed)
	for _, h := range hosts {
		if !slices.Contains(h.labels, t.TaskManager) || !t.within(h.cluster.Name) {
			continue
		}
		ids, err := h.cluster.Client.JobsOn(ctx, h.id)
		if err != nil {
			return finding{failed: []fleet.Failure{{Cluster: h.cluster.Name, Err: err}}}
		}
		f.hostFound, failed = true, nil
		for _, job := range s.Jobs {
			if job.Cluster == h.cluster.Name && !job.Ended() && slices.Contains(ids, job.ID) {
				f.jobs = append(f.jobs, job)
			}
		}
	}
	f.failed = failed
	return f
}
