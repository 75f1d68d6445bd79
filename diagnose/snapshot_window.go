package diagnose

import "time"

// Refresh is what a job did between two of Flink's metric refreshes, which are about 10 s apart.
type Refresh struct {
	// End is on the JobManager's clock.
	End    time.Time `json:"end"`
	Length Millis    `json:"length_ms"`
	// Vertices leaves out those that could not be measured.
	Vertices     []VertexRefresh `json:"vertices"`
	TaskManagers []TaskManager   `json:"task_managers,omitempty"`
}

// VertexRefresh is one vertex's part in a Refresh. Its fields mean what they do in Vertex.
type VertexRefresh struct {
	VertexID string   `json:"vertex_id"`
	Total    Load     `json:"total"`
	Peak     Load     `json:"peak"`
	Backlog  *Backlog `json:"backlog,omitempty"`
	Delay    *Delay   `json:"delay,omitempty"`
	// Minute is Flink's own average of Busy and In, over the minute before.
	Minute Load `json:"minute,omitzero"`
}

// Part returns a vertex's part in the refresh, or nil.
func (r *Refresh) Part(vertexID string) *VertexRefresh {
	for i := range r.Vertices {
		if r.Vertices[i].VertexID == vertexID {
			return &r.Vertices[i]
		}
	}
	return nil
}

// AsRefresh returns the snapshot's whole window as one Refresh.
func (s *Snapshot) AsRefresh() Refresh {
	r := Refresh{End: s.Taken, Length: s.Window, TaskManagers: s.Cluster.TaskManagers}
	for _, v := range s.Vertices {
		if v.Total != (Load{}) {
			r.Vertices = append(r.Vertices,
				VertexRefresh{VertexID: v.ID, Total: v.Total, Peak: v.Peak, Backlog: v.Backlog, Delay: v.Delay})
		}
	}
	return r
}

// Age is the time since the last of the running vertices started or restarted; 0 if none runs.
func (s *Snapshot) Age() (age Millis) {
	found := false
	for _, v := range s.Vertices {
		if v.State == "RUNNING" && (!found || v.Age < age) {
			age, found = v.Age, true
		}
	}
	return age
}

// Continues reports whether s is of the same deployment as an earlier snapshot, at the same
// parallelism. A job can keep its id across deployments, but not its start time.
func (s *Snapshot) Continues(earlier *Snapshot) bool {
	for _, v := range s.Vertices {
		if was := earlier.Vertex(v.ID); was != nil && was.Parallelism != v.Parallelism {
			return false
		}
	}
	return s.Job.ID == earlier.Job.ID && s.Job.Started.Equal(earlier.Job.Started)
}
