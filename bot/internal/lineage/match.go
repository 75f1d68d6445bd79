package lineage

import (
	"slices"
	"strings"
	"time"
)

const (
	// LongestOverlap is how long a job may run beside the one that it replaces.
	LongestOverlap = 6 * time.Hour
	// longestGap is how long after a job stopped one with a new name may replace it.
	longestGap = 24 * time.Hour
	// oneDeploy is as long as stopping one run and starting the next usually takes.
	oneDeploy = 30 * time.Minute

	// unnamedJob is what Flink calls a DataStream job that has no name.
	unnamedJob = "Flink Streaming Job"
)

// evidence is what two runs' ids and names say. Less is stronger.
type evidence int

const (
	// sameID is a run that a failover started again, or whose cluster was renamed.
	sameID evidence = iota
	sameName
	otherNumbers
	otherLabel
	unrelated
)

// match is a stopped run and a running one that may have replaced it.
type match struct {
	old, next *run
	evidence  evidence
}

func evidenceOf(old, next *run) evidence {
	samePlace := old.cluster.place == next.cluster.place
	switch {
	// Older Flink gives every highly available application the id 0.
	case old.ID == next.ID && old.Cluster == next.Cluster && (old.Name == next.Name || strings.Trim(old.ID, "0") != ""):
		return sameID
	case samePlace && old.plainName == next.plainName:
		// Only their graphs can show that two jobs without a name are one.
		if old.Name == unnamedJob {
			return otherNumbers
		}
		return sameName
	case old.plainName == next.plainName || old.name.stem == next.name.stem && old.name.stem != "":
		return otherNumbers
	case samePlace && old.name.differsByLabel(next.name):
		return otherLabel
	}
	return unrelated
}

// fits reports whether the graphs and the times allow the match. The weaker the
// names' evidence, the nearer these must be.
func (m match) fits() bool {
	old, next := m.old, m.next
	graphs := old.Graph.compare(next.Graph)
	switch m.evidence {
	case sameID:
		return true
	case sameName:
		return m.inOrder()
	case otherNumbers:
		return m.inOrder() && !next.Started.Before(old.Started) && graphs != different &&
			next.Began.Sub(old.Missed) <= longestGap
	case otherLabel:
		return m.inOrder() && !next.Started.Before(old.Started) && old.State != "FAILED" &&
			len(old.Graph) > 0 && (graphs == identical || len(next.Graph) == 0) && m.prompt()
	}
	return false
}

// inOrder reports whether next started after old stopped, or shortly before in order to replace it.
func (m match) inOrder() bool {
	overlap, alone := m.old.Seen.Sub(m.next.Began), m.next.Began.Sub(m.old.Began)
	switch {
	case !m.ranTogether():
		return true
	case overlap > LongestOverlap || alone <= 0:
		return false
	case m.switchesColour():
		return true
	}
	// Jobs that were deployed together are neighbours, and no deploy tool makes the old run fail.
	return alone >= overlap && m.old.State != "FAILED"
}

func (m match) ranTogether() bool { return m.next.Began.Before(m.old.Seen) }

func (m match) prompt() bool { return m.next.Began.Sub(m.old.Seen).Abs() <= oneDeploy }

func (m match) switchesColour() bool {
	return m.evidence == sameName && m.old.cluster.coloured && m.old.Cluster != m.next.Cluster
}

// rank is lower for the likelier of two matches with the same evidence.
func (m match) rank() int {
	rank := 2 * int(m.old.Graph.compare(m.next.Graph))
	if !m.prompt() {
		rank++
	}
	return rank
}

// mistakable reports whether next could as well be a new member of a set of
// jobs with one graph, such as shard-3 beside shard-1 and shard-2.
func (m match) mistakable(runs []*run) bool {
	if m.evidence <= sameName {
		return false
	}
	return slices.ContainsFunc(runs, func(other *run) bool {
		if other == m.old || other == m.next || other.Next == m.old.id() || other.Next == m.next.id() {
			return false
		}
		beside := other.alive() || !other.Seen.Before(m.old.Seen) && !other.Began.After(m.next.Began)
		rival := match{m.old, other, evidenceOf(m.old, other)}
		if !beside || rival.evidence == unrelated || m.old.Graph.compare(other.Graph) == different {
			return false
		}
		isCandidate := other.mayBeSuccessor() && rival.fits()
		return !isCandidate && !keepsApart(m.old.parts, other.parts, m.next.parts)
	})
}

// withdrawn reports whether r was the new colour of a switch that was called off.
func withdrawn(r *run, runs []*run) bool {
	brief := r.Previous == runID{} && r.Seen.Sub(r.Began) <= LongestOverlap
	return r.cluster.coloured && brief && r.State != "FAILED" && slices.ContainsFunc(runs, func(old *run) bool {
		return old.alive() && old.Began.Before(r.Began) && match{old, r, evidenceOf(old, r)}.switchesColour()
	})
}
