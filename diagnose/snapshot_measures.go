package diagnose

import "slices"

// Reading returns a measure of v, or of the whole job if v is nil. Restarts need
// two snapshots, so they are always unknown.
func (s *Snapshot) Reading(m Measure, v *Vertex) Reading {
	switch {
	case m == MeasureCheckpoint || m == MeasureState:
		return s.checkpointReading(m, v)
	case v != nil:
		return s.vertexReading(m, v)
	case m == MeasureCost:
		return Reading{}
	}
	var job Reading
	for i := range s.Vertices {
		v := &s.Vertices[i]
		if v.State == "FINISHED" || m == MeasureThroughput && len(v.Inputs) > 0 {
			continue
		}
		switch r := s.vertexReading(m, v); {
		case !r.Known && m == MeasureThroughput:
			return Reading{}
		case !r.Known:
		case m == MeasureThroughput || m == MeasureLag:
			job = Measured(job.Value + r.Value)
		default:
			job = Measured(max(job.Value, r.Value))
		}
	}
	return job
}

// Below this many records in a window, cost and skew are mostly chance.
const fewestRecordsForRatio = 30

func (s *Snapshot) vertexReading(m Measure, v *Vertex) Reading {
	enough := v.Total.In.Known && v.Total.In.Value*s.Window.Seconds() >= fewestRecordsForRatio
	switch {
	case (m == MeasureThroughput || m == MeasureCost) && s.hasOnlyOutputOf(v):
	case m == MeasureThroughput:
		return v.Total.In
	case m == MeasureBusy:
		return v.Total.Busy
	case m == MeasureBackpressure && v.Total.Backpressured.Known:
		// Like Flink's own level, a vertex takes its worst subtask.
		return Measured(max(v.Total.Backpressured.Value, v.Peak.Backpressured.Value))
	case m == MeasureLag && v.Backlog != nil:
		return v.Backlog.Records
	case m == MeasureCost && enough && v.Total.Busy.Above(0):
		return Measured(v.Total.Busy.Value * 1000 * float64(v.Parallelism) / v.Total.In.Value)
	case m == MeasureSkew && enough && v.Peak.In.Known:
		return Measured(max(v.Peak.In.Value*float64(v.Parallelism)/v.Total.In.Value, 1))
	}
	return Reading{}
}

// hasOnlyOutputOf reports whether a source's output stands for its input. A filter in its chain would then look like a slowdown.
func (s *Snapshot) hasOnlyOutputOf(v *Vertex) bool {
	return len(v.Inputs) == 0 && len(v.Operators) > 1 && !v.Operators[0].Out.Known &&
		slices.ContainsFunc(s.Gaps, func(g Gap) bool { return g.Data == DataConnectors && g.VertexID == v.ID })
}

func (s *Snapshot) checkpointReading(m Measure, v *Vertex) Reading {
	c := s.Checkpoints.LatestCompleted()
	if c == nil {
		return Reading{}
	}
	part := &VertexCheckpoint{Duration: c.Duration, Size: c.Size, InFlight: c.InFlight}
	if v != nil {
		part = c.Part(v.ID)
	}
	switch {
	case part == nil:
		return Reading{}
	case m == MeasureState:
		return Measured(float64(part.StateSize()))
	}
	return Measured(float64(part.Duration))
}
