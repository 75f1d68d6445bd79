package baseline

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/abbreviate"
)

// maxChanges keeps a job in a restart loop from filling its record.
const maxChanges = 60

// run is the job as the latest sample found it. Times are in epoch milliseconds.
type run struct {
	JobID       string             `json:"job_id"`
	Started     int64              `json:"started"`
	Seen        int64              `json:"seen"`
	Vertices    []vertex           `json:"vertices,omitempty"`
	Checkpoints checkpointSettings `json:"checkpoints,omitzero"`
	// Triggered identifies the latest checkpoint that is in a row.
	Triggered int64            `json:"triggered,omitempty"`
	Restarts  diagnose.Reading `json:"restarts,omitzero"`
	// Failed is when the latest failure that has been counted happened, by Flink's clock.
	Failed int64 `json:"failed,omitempty"`
}

type vertex struct {
	Slot        slot   `json:"slot"`
	ID          string `json:"id"`
	Name        string `json:"name"`
	Parallelism int    `json:"parallelism"`
	// Operators are the chain's names without the numbers that SQL gives them.
	Operators []string `json:"operators,omitempty"`
}

type checkpointSettings struct {
	Known       bool            `json:"known"`
	Interval    diagnose.Millis `json:"interval,omitempty"`
	Timeout     diagnose.Millis `json:"timeout,omitempty"`
	MinPause    diagnose.Millis `json:"min_pause,omitempty"`
	AtLeastOnce bool            `json:"at_least_once,omitempty"`
	Unaligned   bool            `json:"unaligned,omitempty"`
	Backend     string          `json:"backend,omitempty"`
}

// vertex returns the vertex in a slot; the zero vertex for the whole job.
func (r *run) vertex(s slot) vertex {
	for _, v := range r.Vertices {
		if v.Slot == s {
			return v
		}
	}
	return vertex{}
}

// follow brings the run up to date with a sample and notes what changed. It
// returns the restarts since the previous one that followed a failure.
func (t *Track) follow(s *diagnose.Snapshot) (restarted diagnose.Reading) {
	old, at := t.Run, s.Taken
	t.Run.JobID, t.Run.Started, t.Run.Seen = s.Job.ID, s.Job.Started.UnixMilli(), s.Taken.UnixMilli()
	// A job can keep its id across deployments, but not its start time.
	if old.JobID != "" && (old.JobID != t.Run.JobID || old.Started != t.Run.Started) {
		at = time.UnixMilli(min(max(t.Run.Started, old.Seen), t.Run.Seen)).UTC()
		t.note(diagnose.Change{At: at, Kind: diagnose.ChangeRedeploy, Before: old.JobID, After: s.Job.ID})
		t.Run.Restarts = diagnose.Measured(0)
	}
	if s.Failures != nil && s.Failures.Restarts.Known {
		if t.Run.Restarts.Known {
			restarted = diagnose.Measured(max(s.Failures.Restarts.Value-t.Run.Restarts.Value, 0))
		}
		t.Run.Restarts = s.Failures.Restarts
		if restarted.Value > 0 {
			t.note(diagnose.Change{At: s.Taken, Kind: diagnose.ChangeRestart})
		}
		if restarted.Value > 0 || !restarted.Known {
			restarted.Value = t.Run.countFailures(s, restarted.Value)
		}
	}
	// A job that is starting has no vertices yet.
	if len(s.Vertices) > 0 {
		t.followPlan(s.Vertices, at)
	}
	t.followCheckpoints(s.Checkpoints, at)
	return restarted
}

// countFailures returns how many of some new restarts were failures, which are in the
// exception history, and not rescales, which Flink 1.x counts as restarts too.
func (r *run) countFailures(s *diagnose.Snapshot, restarts float64) float64 {
	if slices.ContainsFunc(s.Gaps, func(g diagnose.Gap) bool { return g.Data == diagnose.DataFailures }) {
		return restarts
	}
	counted, fresh := r.Failed, 0
	for _, f := range s.Failures.Recent {
		if at := f.At.UnixMilli(); at > counted {
			r.Failed, fresh = max(r.Failed, at), fresh+1
		}
	}
	// A history of Flink's default length that is all new may have dropped some.
	const kept = 16
	if fresh >= kept {
		return restarts
	}
	return min(restarts, float64(fresh))
}

func (t *Track) note(c diagnose.Change) {
	n := len(t.Changes)
	if c.Kind == diagnose.ChangeRestart && n > 0 && t.Changes[n-1].Kind == c.Kind &&
		c.At.Sub(t.Changes[n-1].At) < time.Hour {
		return
	}
	t.Changes = append(t.Changes, c)
	t.Changes = slices.Delete(t.Changes, 0, max(len(t.Changes)-maxChanges, 0))
}

func (t *Track) followCheckpoints(c *diagnose.Checkpoints, at time.Time) {
	if c == nil {
		return
	}
	old := t.Run.Checkpoints
	now := checkpointSettings{true, c.Interval, c.Timeout, c.MinPause, c.AtLeastOnce, c.Unaligned, c.Backend}
	t.Run.Checkpoints = now
	if !old.Known || old == now {
		return
	}
	before, after := old.texts(), now.texts()
	for i, name := range []string{"interval", "timeout", "min-pause", "mode", "unaligned", "backend"} {
		if before[i] != after[i] {
			t.note(diagnose.Change{
				At: at, Kind: diagnose.ChangeCheckpoints, Subject: name, Before: before[i], After: after[i],
			})
		}
	}
}

func (c checkpointSettings) texts() []string {
	text := func(m diagnose.Millis) string {
		return strconv.FormatFloat(m.Seconds(), 'f', -1, 64) + " s"
	}
	mode := "EXACTLY_ONCE"
	if c.AtLeastOnce {
		mode = "AT_LEAST_ONCE"
	}
	return []string{
		text(c.Interval), text(c.Timeout), text(c.MinPause), mode, strconv.FormatBool(c.Unaligned), c.Backend,
	}
}

func (t *Track) followPlan(now []diagnose.Vertex, at time.Time) {
	old := t.Run.Vertices
	if slices.EqualFunc(old, now, func(a vertex, b diagnose.Vertex) bool {
		return a.ID == b.ID && a.Name == b.Name && a.Parallelism == b.Parallelism
	}) {
		return
	}
	t.Run.Vertices = matchVertices(old, now)
	if len(old) > 0 && !slices.ContainsFunc(t.Run.Vertices, func(v vertex) bool { return v.Slot != wholeJob }) {
		// Another job under the same name, such as Flink's default one.
		t.Reset()
	}
	ids := map[string]string{"": ""}
	for i := range t.Run.Vertices {
		v := &t.Run.Vertices[i]
		if v.Slot == wholeJob {
			t.LastSlot++
			v.Slot = t.LastSlot
			continue
		}
		was := (&run{Vertices: old}).vertex(v.Slot)
		ids[was.ID] = v.ID
		if was.Parallelism != v.Parallelism {
			t.note(diagnose.Change{
				At: at, Kind: diagnose.ChangeParallelism, Subject: v.Name, Before: strconv.Itoa(was.Parallelism),
				After: strconv.Itoa(v.Parallelism),
			})
		}
	}
	gone, come := missingFrom(t.Run.Vertices, old), missingFrom(old, t.Run.Vertices)
	if len(old) > 0 && (gone != "" || come != "" || len(old) != len(now)) {
		t.note(diagnose.Change{At: at, Kind: diagnose.ChangePlan, Before: gone, After: come})
	}

	t.Models = slices.DeleteFunc(t.Models, func(m *model) bool {
		return m.Slot != wholeJob && t.Run.vertex(m.Slot).ID == ""
	})
	t.Shifts = slices.DeleteFunc(t.Shifts, func(s diagnose.Shift) bool { _, kept := ids[s.VertexID]; return !kept })
	for i := range t.Shifts {
		t.Shifts[i].VertexID = ids[t.Shifts[i].VertexID]
	}
}

// missingFrom lists the operators of plan that other lacks.
func missingFrom(other, plan []vertex) string {
	var names []string
	for _, v := range plan {
		for _, op := range v.Operators {
			if !slices.ContainsFunc(other, func(o vertex) bool { return slices.Contains(o.Operators, op) }) &&
				!slices.Contains(names, op) {
				names = append(names, op)
			}
		}
	}
	const most = 5
	if len(names) > most {
		names = append(names[:most], "…")
	}
	for i, name := range names {
		names[i] = abbreviate.NameTo(name, abbreviate.InList)
	}
	return strings.Join(names, ", ")
}

// matchVertices gives each vertex the slot of the old one that did the same work, or none.
func matchVertices(old []vertex, now []diagnose.Vertex) []vertex {
	was, is := make([]diagnose.Chain, len(old)), make([]diagnose.Chain, len(now))
	for i, v := range old {
		was[i] = diagnose.Chain{VertexID: v.ID, Operators: v.Operators}
	}
	for i := range now {
		is[i] = now[i].Chain()
	}
	matched := make([]vertex, len(now))
	for i, k := range diagnose.MatchChains(was, is) {
		matched[i] = vertex{ID: now[i].ID, Name: now[i].Name, Parallelism: now[i].Parallelism, Operators: is[i].Operators}
		if k != diagnose.Unmatched {
			matched[i].Slot = old[k].Slot
		}
	}
	return matched
}
