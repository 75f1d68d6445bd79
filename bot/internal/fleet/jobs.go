package fleet

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/flink"
)

const (
	// listPatience is how long a listing waits for its slowest cluster.
	listPatience = 3 * time.Second
	// namesakePatience is how long a job that was found waits for the other
	// clusters, which may have one of the same name.
	namesakePatience = 400 * time.Millisecond
)

// View limits what someone may see; config.Channel is one. Nil sees everything.
type View interface {
	Searches(cluster string) bool
	SeesCluster(name string) bool
	Sees(job diagnose.Job) bool
}

// Listing is the jobs of the clusters that answered, and why the others did not.
type Listing struct {
	// Jobs is sorted by cluster, name and id, and includes recently ended ones.
	Jobs   []diagnose.Job
	Failed []Failure
}

// Failure is a cluster whose jobs could not be listed, or a discovery source
// whose clusters could not. flink.Explain words Err.
type Failure struct {
	Cluster string
	Err     error
}

// ResolveError says why Resolve found no one job. With Failed clusters, the job
// may well exist.
type ResolveError struct {
	*flink.ResolveError
	Failed []Failure
	// Answered counts the clusters whose jobs were searched.
	Answered int
}

func (e *ResolveError) Error() string { return errors.Join(e.Unwrap()...).Error() }

// Unwrap returns the failed match, if any cluster answered, and the failures.
func (e *ResolveError) Unwrap() []error {
	var errs []error
	if e.Answered > 0 || len(e.Failed) == 0 {
		errs = append(errs, e.ResolveError)
	}
	for _, f := range e.Failed {
		errs = append(errs, f.Err)
	}
	return errs
}

// OnListing has every list of a cluster's jobs shown to listed, before the caller
// who asked gets it. Call it before any use of the fleet.
func (f *Fleet) OnListing(listed func(context.Context, *Cluster, []diagnose.Job)) { f.listed = listed }

// listRequest is one request for a cluster's jobs, shared by all who ask meanwhile.
type listRequest struct {
	// overdue is closed once Flink has had listPatience to answer. Our own waiting does not count.
	overdue, done chan struct{}
	jobs          []diagnose.Job
	err           error
}

func (c *Cluster) requestJobs() *listRequest {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.listing != nil {
		return c.listing
	}
	r := &listRequest{overdue: make(chan struct{}), done: make(chan struct{})}
	c.listing = r
	go func() {
		// It has a person's priority, since one may come to share it.
		timed, cancel := flink.WithTimeout(context.Background(), listPatience)
		defer cancel()
		stop := context.AfterFunc(timed, func() { close(r.overdue) })
		r.jobs, r.err = c.Client.Jobs(context.WithoutCancel(timed))
		stop()
		if r.err == nil && c.fleet.listed != nil {
			c.fleet.listed(context.Background(), c, r.jobs)
		}
		c.mu.Lock()
		defer c.mu.Unlock()
		c.listing = nil
		close(r.done)
	}()
	return r
}

// Jobs lists the cluster's jobs. Simultaneous callers share one request, and the
// slice, which they must not change.
func (c *Cluster) Jobs(ctx context.Context) ([]diagnose.Job, error) { return c.jobs(ctx, true) }

func (c *Cluster) jobs(ctx context.Context, patient bool) ([]diagnose.Job, error) {
	r := c.requestJobs()
	overdue := r.overdue
	if patient {
		overdue = nil
	}
	select {
	case <-r.done:
		return r.jobs, r.err
	case <-overdue:
		return nil, context.DeadlineExceeded
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// Jobs lists the jobs in view, asking all clusters at once. One that takes over
// three seconds is listed as failed.
func (f *Fleet) Jobs(ctx context.Context, view View) Listing {
	listing := list(ctx, f.inView(view), view, false, func([]diagnose.Job) {})
	listing.Failed = f.failuresIn(view, listing.Failed)
	return listing
}

// Resolve finds the job in view that query means; see flink.Resolve. The error
// is a *ResolveError. Once a running job of that very name or id turns up, slow
// clusters get only a moment longer.
func (f *Fleet) Resolve(ctx context.Context, query string, view View) (diagnose.Job, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	clusters := f.inView(view)
	var hurry *time.Timer
	listing := list(ctx, clusters, view, true, func(jobs []diagnose.Job) {
		if hurry != nil {
			return
		}
		if job, err := flink.Resolve(query, jobs); err == nil && !job.Ended() {
			patience := namesakePatience
			if strings.Contains(query, job.Cluster+"/"+job.Name) {
				patience = 0
			}
			hurry = time.AfterFunc(patience, cancel)
		}
	})
	if hurry != nil {
		hurry.Stop()
	}
	job, err := flink.Resolve(query, listing.Jobs)
	var unresolved *flink.ResolveError
	if errors.As(err, &unresolved) {
		return job, &ResolveError{unresolved, f.failuresIn(view, listing.Failed), len(clusters) - len(listing.Failed)}
	}
	return job, err
}

func (f *Fleet) inView(view View) []*Cluster {
	return slices.DeleteFunc(f.Clusters(), func(c *Cluster) bool { return view != nil && !view.Searches(c.Name) })
}

// failuresIn adds the failing sources, and folds whatever the view may not name
// into one last failure, which has no Cluster.
func (f *Fleet) failuresIn(view View, clusters []Failure) []Failure {
	var shown []Failure
	hidden := false
	for _, failure := range append(clusters, f.Undiscovered()...) {
		if view == nil || view.SeesCluster(failure.Cluster) {
			shown = append(shown, failure)
		} else if view.Searches(failure.Cluster) {
			hidden = true
		}
	}
	if hidden {
		shown = append(shown, Failure{Err: hiddenError{}})
	}
	return shown
}

type hiddenError struct{}

func (hiddenError) Error() string       { return "some clusters could not be searched" }
func (hiddenError) Note() diagnose.Note { return diagnose.NewNote("flink.hidden") }

// list asks the clusters at once, and shows each one's jobs to arrived as they come.
func list(ctx context.Context, clusters []*Cluster, view View, patient bool, arrived func([]diagnose.Job)) Listing {
	type answer struct {
		cluster string
		jobs    []diagnose.Job
		err     error
	}
	answers := make(chan answer, len(clusters))
	for _, c := range clusters {
		go func() {
			jobs, err := c.jobs(ctx, patient)
			answers <- answer{c.Name, jobs, err}
		}()
	}
	var l Listing
	for range clusters {
		a := <-answers
		if a.err != nil {
			l.Failed = append(l.Failed, Failure{a.cluster, a.err})
			continue
		}
		before := len(l.Jobs)
		for _, job := range a.jobs {
			if view == nil || view.Sees(job) {
				l.Jobs = append(l.Jobs, job)
			}
		}
		arrived(l.Jobs[before:])
	}
	slices.SortFunc(l.Jobs, func(a, b diagnose.Job) int {
		return cmp.Or(cmp.Compare(a.Cluster, b.Cluster), cmp.Compare(a.Name, b.Name), cmp.Compare(a.ID, b.ID))
	})
	slices.SortFunc(l.Failed, func(a, b Failure) int { return cmp.Compare(a.Cluster, b.Cluster) })
	return l
}
