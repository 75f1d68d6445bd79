package lineage

import (
	"slices"
	"time"

	"github.com/flink-bp/flink-bp/bot/internal/discovery"
	"github.com/flink-bp/flink-bp/diagnose"
)

// runID has the start time because a job can keep its id across deployments.
type runID struct {
	Cluster string `json:"cluster"`
	Job     string `json:"job"`
	// Started is in epoch milliseconds.
	Started int64 `json:"started"`
}

func idOf(job diagnose.Job) runID { return runID{job.Cluster, job.ID, job.Started.UnixMilli()} }

// run is one deployment of a job.
type run struct {
	diagnose.Job
	Graph graph `json:"graph,omitempty"`
	// Began is Started, kept between the two listings that it must lie between,
	// since a JobManager's clock may be off. Seen is the last listing that had the
	// run, and Missed the first that did not.
	Began  time.Time `json:"began"`
	Seen   time.Time `json:"seen"`
	Missed time.Time `json:"missed,omitzero"`

	// Previous is the deployment that this one replaced. Continues is the record
	// of this same deployment before a failover, or before its cluster was renamed.
	Previous  runID `json:"previous,omitzero"`
	Continues runID `json:"continues,omitzero"`
	Next      runID `json:"next,omitzero"`
	// Replaced is set if the job's work goes on, but no one run can be called its successor.
	Replaced bool `json:"replaced,omitempty"`

	cluster *cluster
	// plainName is the job's name without its cluster's colour, and name is that in parts.
	plainName string
	name      name
	// parts has those of the cluster's name and then of the job's.
	parts []string
}

func (r *run) id() runID { return idOf(r.Job) }

func (r *run) alive() bool { return r.Missed.IsZero() }

// awaitsSuccessor and mayBeSuccessor pick the two sides of a redeploy.
func (r *run) awaitsSuccessor() bool { return !r.alive() && r.Next == runID{} && !r.Replaced }
func (r *run) mayBeSuccessor() bool  { return r.alive() && r.Previous == runID{} }

func (r *run) parseName() {
	r.plainName = r.Name
	if r.cluster.coloured {
		r.plainName = withoutColour(r.Name)
	}
	r.name = parseName(r.plainName)
	r.parts = slices.Concat(r.cluster.placeName.parts, r.name.parts)
}

// cluster is the stored record of one cluster's runs.
type cluster struct {
	Origin discovery.Origin `json:"origin,omitzero"`
	// Listed is when the cluster last answered.
	Listed time.Time `json:"listed,omitzero"`
	Runs   []*run    `json:"runs"`

	// place is the same for clusters that count as one: the two colours of a
	// deployment, and YARN applications of one name. placeName is it in parts.
	place     string
	placeName name
	coloured  bool
	// inFleet is set once the cluster has answered since the bot started.
	inFleet bool
	// undecided is set if a change here may have completed a redeploy.
	undecided, unsaved bool
}

func (c *cluster) locate(clusterName string) {
	if c.Origin.Application != "" {
		clusterName = c.Origin.Application
	}
	c.place = withoutColour(clusterName)
	c.placeName, c.coloured = parseName(c.place), c.place != clusterName
	for _, r := range c.Runs {
		r.cluster = c
		r.parseName()
	}
}

// group is the same for clusters between which a redeploy may move a job. A
// cluster that is made for each deployment may have the release in its name, but
// configured ones such as prod-1 and prod-2 are never in one group.
func (c *cluster) group() [2]string {
	if c.Origin.Scope == "" || c.placeName.stem == "" {
		return [2]string{c.Origin.Scope, c.place}
	}
	return [2]string{c.Origin.Scope, c.placeName.stem}
}
