package diagnose

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/montanaflynn/stats"
)

// job is a Snapshot with what the rules need worked out once.
type job struct {
	*Snapshot
	settings Settings
	// vertices has inputs before their consumers, whatever the Snapshot's order.
	vertices []*vertex
	byID     map[string]*vertex
	// chokes are the bottlenecks, worst first.
	chokes []*choke
	// distrust is why the metrics must not be judged; zero if they may be.
	distrust Note
	// slowCheckpoints is nil while checkpoints complete in good time.
	slowCheckpoints *slowCheckpoints
}

// vertex is a Vertex in its graph.
type vertex struct {
	*Vertex
	in, out []edge
	// active are the subtasks that still run. For a legacy source chain, their busy
	// time is estimated from stack samples.
	active []Subtask
	// spot is what the busiest sampled subtask does; nil without samples.
	spot *hotSpot
	// sampled is set if there are usable samples, even if they show no work.
	sampled bool
	// bursting is set if it would be a bottleneck, but has not been one for long.
	bursting bool
	choke    *choke
}

type edge struct {
	from, to *vertex
	ship     string
}

func newJob(s *Snapshot, settings Settings) *job {
	j := &job{Snapshot: s, settings: settings, byID: make(map[string]*vertex, len(s.Vertices))}
	j.buildGraph()
	for _, v := range j.vertices {
		v.active = slices.DeleteFunc(slices.Clone(v.Subtasks), func(sub Subtask) bool { return sub.Finished })
		j.readProfiles(v)
	}
	if j.distrust = j.whyDistrust(); j.distrust.IsZero() {
		j.locateChokes()
	}
	j.slowCheckpoints = j.findSlowCheckpoints()
	return j
}

func (j *job) buildGraph() {
	var all []*vertex
	for i := range j.Vertices {
		v := &vertex{Vertex: &j.Vertices[i]}
		all, j.byID[v.ID] = append(all, v), v
	}
	slices.SortFunc(all, func(a, b *vertex) int { return cmp.Compare(a.ID, b.ID) })
	for _, v := range all {
		for _, input := range v.Inputs {
			if from := j.byID[input.From]; from != nil {
				e := edge{from, v, input.Ship}
				v.in, from.out = append(v.in, e), append(from.out, e)
			}
		}
	}
	placed := map[*vertex]bool{}
	var place func(v *vertex)
	place = func(v *vertex) {
		if placed[v] {
			return
		}
		placed[v] = true
		for _, e := range v.in {
			place(e.from)
		}
		j.vertices = append(j.vertices, v)
	}
	for _, v := range all {
		place(v)
	}
}

// whyDistrust rules out metrics that look like trouble but mean nothing: a task
// that has just started reads 100% busy.
func (j *job) whyDistrust() Note {
	if !j.Job.Running() {
		return NewNote("reason.not-running", Text("state", j.Job.State))
	}
	if loop := j.restartLoop(); loop != nil && loop.rapid {
		return NewNote("reason.restarting")
	}
	for _, v := range j.vertices {
		if v.State == "RUNNING" && float64(v.Age) < j.limit(warmUp) {
			return NewNote("reason.warming-up", Span("age", v.Age), Number("needed", UnitMillis, j.limit(warmUp)))
		}
	}
	return Note{}
}

func (v *vertex) isSource() bool { return len(v.Inputs) == 0 }

// measured reports whether the vertex has metrics at all.
func (v *vertex) measured() bool { return v.Peak.Backpressured.Known }

// upstream lists v and everything that feeds it, nearest first.
func (v *vertex) upstream() []*vertex {
	return v.reach(func(u *vertex) []edge { return u.in }, func(e edge) *vertex { return e.from })
}

// downstream lists v and everything that it feeds, nearest first.
func (v *vertex) downstream() []*vertex {
	return v.reach(func(u *vertex) []edge { return u.out }, func(e edge) *vertex { return e.to })
}

func (v *vertex) reach(edges func(*vertex) []edge, end func(edge) *vertex) []*vertex {
	reached, seen := []*vertex{v}, map[*vertex]bool{v: true}
	for i := 0; i < len(reached); i++ {
		for _, e := range edges(reached[i]) {
			if next := end(e); !seen[next] {
				reached, seen[next] = append(reached, next), true
			}
		}
	}
	return reached
}

func (v *vertex) sources() []*vertex {
	return slices.DeleteFunc(v.upstream(), func(u *vertex) bool { return !u.isSource() })
}

// connects reports whether upstream subtask from sends to downstream subtask to.
func (e edge) connects(from, to int) bool {
	senders, receivers := e.from.Parallelism, e.to.Parallelism
	switch {
	case e.ship == "GLOBAL":
		return to == 0
	case e.ship != "FORWARD" && e.ship != "RESCALE":
		return true
	}
	// Pointwise: the two subtasks' shares of the stream overlap.
	return from*receivers < (to+1)*senders && to*senders < (from+1)*receivers
}

// origin follows FORWARD edges back to the vertex whose input decided which
// subtask gets a record: a source, or the consumer of a shuffle.
func (v *vertex) origin() *vertex {
	for range 1000 { // bounded, since a snapshot from a file may hold a cycle
		var main *edge
		for i, e := range v.in {
			if e.ship == "HASH" {
				return v
			}
			if e.ship != "BROADCAST" && (main == nil || e.from.Total.Out.Value > main.from.Total.Out.Value) {
				main = &v.in[i]
			}
		}
		if main == nil || main.ship != "FORWARD" {
			break
		}
		v = main.from
	}
	return v
}

func (v *vertex) isKeyed() bool {
	return slices.ContainsFunc(v.in, func(e edge) bool { return e.ship == "HASH" })
}

// keyGroups is how many of total key groups Flink gives to a subtask.
func keyGroups(total, parallelism, subtask int) int {
	first := func(i int) int { return (i*total + parallelism - 1) / parallelism }
	return first(subtask+1) - first(subtask)
}

// versionAtLeast is false for an unknown version, which gets the older spellings:
// newer releases still accept those.
func (j *job) versionAtLeast(major, minor int) bool {
	first, rest, _ := strings.Cut(j.Cluster.Version, ".")
	gotMajor, _ := strconv.Atoi(first)
	gotMinor, _ := strconv.Atoi(rest[:len(rest)-len(strings.TrimLeft(rest, "0123456789"))])
	return gotMajor > major || gotMajor == major && gotMinor >= minor
}

func (j *job) taskManager(id string) *TaskManager {
	if i := slices.IndexFunc(j.Cluster.TaskManagers, func(tm TaskManager) bool { return tm.ID == id }); i >= 0 {
		return &j.Cluster.TaskManagers[i]
	}
	return nil
}

// at starts a finding about a vertex.
func (v *vertex) at(severity Severity, summary Note) Finding {
	return Finding{Severity: severity, VertexID: v.ID, Vertex: v.Name, Summary: summary}
}

func (v *vertex) value() Value { return Text("vertex", v.Name) }

func indexes(subs []Subtask) []int {
	list := make([]int, len(subs))
	for i, sub := range subs {
		list[i] = sub.Index
	}
	slices.Sort(list)
	return list
}

func filter[T any](items []T, keep func(T) bool) (kept []T) {
	for _, item := range items {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

// medianOf is 0 for no items.
func medianOf[T any](items []T, measure func(T) float64) float64 {
	values := make([]float64, len(items))
	for i, item := range items {
		values[i] = measure(item)
	}
	m, _ := stats.Median(values)
	return Measured(m).Value
}

func inRate(sub Subtask) float64 { return sub.In.Value }
