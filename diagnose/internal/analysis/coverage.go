package analysis

import (
	"slices"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/internal/knowledge"
)

// This file says what a Snapshot can rule out. In a large job, not every vertex is read.

// HasPeaks reports whether the load of the vertex's busiest subtask is known.
func (v *Node) HasPeaks() bool { return v.Measured() && !v.Unread }

// HasRates reports whether the input of each of its subtasks is known.
func (v *Node) HasRates() bool {
	return len(v.Active) > 0 && !slices.ContainsFunc(v.Active, func(sub diagnose.Subtask) bool { return !sub.In.Known })
}

// SkewChecked reports whether the vertex would show a subtask that uneven input overloads.
func (j *Job) SkewChecked(v *Node) bool {
	hasRoom := v.HasPeaks() && !v.Peak.Busy.AtLeast(strained)
	return v.Parallelism <= 1 || v.State == "FINISHED" || v.HasRates() || hasRoom
}

// LagUnread reports whether nobody asked how far behind a source is.
func (j *Job) LagUnread(v *Node) bool {
	return v.Lag == nil && !j.gapAt(diagnose.DataBacklog, v).IsZero()
}

// MayHave reports whether the job could use a connector that only metrics show, in a source or sink
// whose metrics were not read. Of the sources, only those that feed v count, unless v is nil.
func (j *Job) MayHave(c *knowledge.Connector, v *Node) bool {
	// Only the entries of sources name a gauge of delay.
	isSource, ends := c.Delay != "", j.Ordered
	if isSource && v != nil {
		ends = v.Sources()
	}
	return len(c.Metrics) > 0 && slices.ContainsFunc(ends, func(end *Node) bool {
		return (isSource && end.IsSource() || !isSource && len(end.Out) == 0) && !j.gapAt(diagnose.DataConnectors, end).IsZero()
	})
}

func (j *Job) gapAt(data diagnose.Data, v *Node) diagnose.Note {
	if i := slices.IndexFunc(j.Gaps, func(g diagnose.Gap) bool { return g.Data == data && g.VertexID == v.ID }); i >= 0 {
		return j.Gaps[i].Reason
	}
	return diagnose.Note{}
}

// mayHideTrouble reports whether v could hold the job back unseen. Any bottleneck
// backpressures a source, so of the unread vertices only the sources matter.
func (j *Job) mayHideTrouble(v *Node) bool {
	switch {
	case v.State == "FINISHED":
		return false
	case v.Unread:
		return v.IsSource() && (!v.Measured() || v.Parallelism > 1)
	}
	return !v.Measured() || v.OneReading && !j.gapAt(diagnose.DataMetrics, v).IsZero()
}
