package analysis

// Lag of fewer seconds of input than this is the source's own batching.
const minLagSeconds = 3

// HasLag reports whether records wait in front of a source.
func (v *Node) HasLag() bool {
	return v.Backlog != nil && v.Backlog.Records.Above(max(v.Total.In.Value*minLagSeconds, 0))
}

// LagGrows reports whether a source is falling further behind.
func (j *Job) LagGrows(source *Node) bool {
	return source.HasLag() && source.Backlog.Growth.Above(source.Total.In.Value*j.Limit(LagGrowth))
}
