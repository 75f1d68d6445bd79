package investigate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/flink-bp/flink-bp/bot/internal/chat"
	"github.com/flink-bp/flink-bp/bot/internal/command"
	"github.com/flink-bp/flink-bp/bot/internal/watch"
	"github.com/flink-bp/flink-bp/bot/internal/words"
	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/abbreviate"
	"github.com/flink-bp/flink-bp/diagnose/render"
)

// Menus share a message's size with its text. Any other vertex or subtask can be typed.
const (
	maxMenuVertices = 12
	maxMenuSubtasks = 12
)

// controls returns the root's buttons. Without evidence it has fewer.
func (w *writer) controls(e *Evidence) []chat.Control {
	job, before := w.Job, w.Before
	if e != nil {
		job = e.Snapshot.Job
		// A report without a verdict is nothing to compare the next one with.
		if now := e.Outcome(); before == nil || now.Health != diagnose.Unknown {
			before = &now
		}
	}
	controls := []chat.Control{command.Button(w.Words, "recheck", job, before.String())}
	if e != nil && job.Running() && len(e.Snapshot.Vertices) > 0 {
		controls = append(controls, FlameMenu(w.Words, e.Snapshot, Suspect(e.Snapshot, e.Report)))
	}
	controls = append(controls, watch.Controls(w.Words, job)...)
	if e != nil && slices.ContainsFunc(e.Report.Findings, isRegression) {
		controls = append(controls, command.Button(w.Words, "accept", job, ""))
	}
	if url := w.runner.Fleet.JobURL(job); url != "" {
		controls = append(controls, chat.Control{Label: w.Words.Label("button.open"), URL: url})
	}
	return controls
}

// DumpsArg makes the default command force thread dumps. That command takes no typed
// arguments, so only the button beneath the stated cost can pass it.
const DumpsArg = "thread-dumps"

func dumpsButton(w words.Words, job diagnose.Job) chat.Control {
	button := command.Button(w, command.Default, job, DumpsArg)
	button.Label = w.Label("button.dumps")
	return button
}

func isRegression(f diagnose.Finding) bool { return strings.HasPrefix(string(f.Rule), "regression/") }

// Flame says which flame graph is wanted.
type Flame struct {
	VertexID string
	Subtask  int
	Mode     render.FlameMode
}

// args returns f as it would be typed after "flame <job>".
func (f Flame) args() string {
	subtask := fmt.Sprint(f.Subtask)
	if f.Subtask == diagnose.AllSubtasks {
		subtask = "all"
	}
	return fmt.Sprintf("%s subtask=%s type=%s", chat.Clip(f.VertexID, 64), subtask, f.Mode)
}

// Suspect returns the flame graph to look at first: of the bottleneck, or else of
// the busiest vertex. The snapshot must have a vertex.
func Suspect(s *diagnose.Snapshot, r *diagnose.Report) Flame {
	if len(r.Bottlenecks) == 0 {
		return Flame{slices.MinFunc(s.Vertices, busiestFirst).ID, diagnose.AllSubtasks, render.Mixed}
	}
	f := Flame{r.Bottlenecks[0].VertexID, diagnose.AllSubtasks, render.Mixed}
	if hot := r.Bottlenecks[0].Subtasks; len(hot) == 1 {
		f.Subtask = hot[0]
	}
	return f
}

func busiestFirst(a, b diagnose.Vertex) int {
	return cmp.Or(cmp.Compare(b.Peak.Busy.Value, a.Peak.Busy.Value), cmp.Compare(a.ID, b.ID))
}

// FlameMenu offers the flame graphs that differ from f in type, in subtask or in
// vertex, the busiest first.
func FlameMenu(w words.Words, s *diagnose.Snapshot, f Flame) chat.Control {
	var options []chat.Option
	add := func(f Flame) {
		v := s.Vertex(f.VertexID)
		if v != nil && !slices.ContainsFunc(options, func(o chat.Option) bool { return o.Value == f.args() }) {
			options = append(options, chat.Option{Label: f.Label(w, abbreviate.NameTo(v.Name, abbreviate.InList)), Value: f.args()})
		}
	}
	for _, mode := range []render.FlameMode{render.Mixed, render.OnCPU, render.OffCPU} {
		add(Flame{f.VertexID, f.Subtask, mode})
	}
	vertices := slices.SortedFunc(slices.Values(s.Vertices), busiestFirst)
	for _, v := range vertices[:min(len(vertices), maxMenuVertices)] {
		add(Flame{v.ID, diagnose.AllSubtasks, f.Mode})
	}
	if v := s.Vertex(f.VertexID); v != nil && v.Parallelism > 1 {
		subtasks := slices.SortedStableFunc(slices.Values(v.Subtasks), func(a, b diagnose.Subtask) int {
			return cmp.Compare(b.Busy.Value, a.Busy.Value)
		})
		for _, subtask := range subtasks[:min(len(subtasks), maxMenuSubtasks)] {
			add(Flame{f.VertexID, subtask.Index, f.Mode})
		}
	}
	return command.Menu(w, "flame", s.Job, options...)
}

// Label names the flame graph, given what to call its vertex.
func (f Flame) Label(w words.Words, vertex string) string {
	id := "flame.of-subtask"
	if f.Subtask == diagnose.AllSubtasks {
		id = "flame.of-vertex"
	}
	return w.Label(id, diagnose.Text("vertex", vertex), diagnose.Exact("subtask", f.Subtask),
		diagnose.Nested("type", diagnose.NewNote("flame.type."+string(f.Mode))))
}
