package command

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"time"

	"github.com/flink-bp/flink-bp/bot/internal/lineage"
	"github.com/flink-bp/flink-bp/diagnose"
)

// follow returns the run that a thread or a button now means: the same run while
// it lives, then its successor, and failing that how it ended.
func (r *Router) follow(ctx context.Context, c *Call, command Command, ref jobRef) (diagnose.Job, error) {
	listed, err := r.jobsOf(ctx, c, ref.isOn)
	latest, found := r.latest(c, ref, listed)
	if found && (latest.Stopped || !ref.isOn(latest.Cluster) || r.Fleet.Cluster(latest.Cluster) == nil) {
		// The successor may be on a cluster that nothing has asked yet.
		r.Fleet.Jobs(ctx, c.Channel)
		latest, _ = r.latest(c, ref, listed)
		listed, err = r.jobsOf(ctx, c, func(cluster string) bool { return cluster == latest.Cluster })
	}
	if !found || !c.Channel.Sees(latest.Job) {
		return diagnose.Job{}, cmp.Or(err, Refuse("job.gone", diagnose.Text("command", c.Slash())))
	}
	// A run that failed as soon as it started is on no record.
	listed = slices.DeleteFunc(slices.Clone(listed), func(job diagnose.Job) bool {
		failedRetry := latest.Stopped && job.Ended() && job.Name == latest.Name && job.Started.After(latest.Started)
		return job.ID != latest.ID && !failedRetry || !c.Channel.Sees(job)
	})
	switch {
	case len(listed) > 0:
		return slices.MaxFunc(listed, func(a, b diagnose.Job) int { return a.Started.Compare(b.Started) }), nil
	case command.Offline:
		return latest.Job, nil
	}
	return diagnose.Job{}, cmp.Or(err, Refuse("job.gone", diagnose.Text("command", c.Slash())))
}

// jobsOf lists the jobs of the cluster that pick accepts, if the channel may search it.
func (r *Router) jobsOf(ctx context.Context, c *Call, pick func(cluster string) bool) ([]diagnose.Job, error) {
	for _, cluster := range r.Fleet.Clusters() {
		if pick(cluster.Name) && c.Channel.Searches(cluster.Name) {
			return cluster.Jobs(ctx)
		}
	}
	return nil, nil
}

// latest returns what has become of the run that ref was made for.
func (r *Router) latest(c *Call, ref jobRef, listed []diagnose.Job) (lineage.Run, bool) {
	job, found := ref.restore(slices.Concat(r.Lineage.Runs(ref.isOn), listed, r.withRemembered(c, nil)))
	latest, known := r.Lineage.Current(job)
	return latest, found && (known || job.ID != "")
}

func (ref jobRef) isOn(cluster string) bool { return digest(cluster) == ref.cluster }

// restore undoes the digests as far as the known runs allow. If the run itself
// is not among them, the job that it returns has no id.
func (ref jobRef) restore(known []diagnose.Job) (diagnose.Job, bool) {
	known = slices.DeleteFunc(known, func(job diagnose.Job) bool { return !ref.isOn(job.Cluster) })
	for _, job := range known {
		if job.ID == ref.id && job.Started.Unix() == ref.started {
			return job, true
		}
	}
	started := time.Unix(ref.started, 0)
	for _, job := range known {
		if digest(job.Name) == ref.name {
			return diagnose.Job{Cluster: job.Cluster, Name: job.Name, Started: started}, true
		}
	}
	for _, job := range known {
		if stem, fits := ref.stemOf(job); fits {
			return diagnose.Job{Cluster: job.Cluster, Name: stem, Started: started}, true
		}
	}
	return diagnose.Job{}, false
}

var separators = regexp.MustCompile(`[-_.@#:()\[\]\s]+`)

// stemOf returns the job's stem, if it is the one in ref. The stem in an older
// button can have some of the name's numbers in it, as in s3-sink for s3-sink-v2.
func (ref jobRef) stemOf(job diagnose.Job) (stem string, fits bool) {
	stem = lineage.Stem(job.Name)
	candidates := []string{stem}
	for _, end := range append(separators.FindAllStringIndex(job.Name, -1), []int{len(job.Name)}) {
		candidates = append(candidates, separators.ReplaceAllString(job.Name[:end[0]], "-"))
	}
	return stem, slices.ContainsFunc(candidates, func(candidate string) bool {
		return stemDigest(job.Cluster, candidate) == ref.stem && lineage.Stem(candidate) == stem
	})
}
