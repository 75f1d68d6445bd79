package flink

import (
	"maps"
	"sync"
	"weak"
)

// sweptJobs lets a collection use each job's last sample. The sweep's Cursor owns
// it, so it takes no memory of its own, and goes when the job does.
type sweptJobs struct {
	mu   sync.Mutex
	last map[string]weak.Pointer[sampleReading]
}

// keep takes a reading that will not change any more, or nil.
func (s *sweptJobs) keep(jobID string, r *sampleReading) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.last == nil {
		s.last = map[string]weak.Pointer[sampleReading]{}
	}
	if _, known := s.last[jobID]; !known {
		maps.DeleteFunc(s.last, func(_ string, p weak.Pointer[sampleReading]) bool { return p.Value() == nil })
	}
	s.last[jobID] = weak.Make(r)
}

func (s *sweptJobs) of(jobID string) *sampleReading {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.last[jobID].Value()
}

// recallSweep takes from the last sweep each vertex's counters, and the prefix of each source's metrics.
func (col *collection) recallSweep(job *jobDetail) {
	swept := col.swept.of(job.ID)
	if swept == nil || len(swept.vertices) != len(job.Vertices) {
		return
	}
	for i, v := range job.Vertices {
		if c, sample := col.chains[v.ID], swept.vertices[i]; sample.started == v.Started {
			c.earlier, c.scopes[0] = append(c.earlier, sample.counters), sample.scope
		}
	}
}
