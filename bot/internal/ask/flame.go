package ask

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/flink-bp/flink-bp/bot/internal/chat"
	"github.com/flink-bp/flink-bp/bot/internal/command"
	"github.com/flink-bp/flink-bp/bot/internal/investigate"
	"github.com/flink-bp/flink-bp/bot/internal/words"
	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/abbreviate"
	"github.com/flink-bp/flink-bp/diagnose/flink"
	"github.com/flink-bp/flink-bp/diagnose/render"
	"github.com/flink-bp/flink-bp/diagnose/rules"
)

// flameArgs is "[vertex] [subtask=N] [type=T]".
type flameArgs struct {
	vertex string
	// subtask is nil if the choice is left to the bot.
	subtask *int
	mode    render.FlameMode
}

var flameModes = map[string]render.FlameMode{
	"mixed": render.Mixed, "full": render.Mixed, "oncpu": render.OnCPU, "cpu": render.OnCPU, "offcpu": render.OffCPU,
}

var (
	chineseSubtask = regexp.MustCompile(`[，、]?子任务\s*[=＝：:]?\s*([\d０-９]+|全部)[，、。]?`)
	chineseType    = regexp.MustCompile(`[，、]?类型\s*[=＝：:]\s*`)
	chineseValues  = strings.NewReplacer("=全部", "=all", "=混合", "=mixed")
)

func parseFlameArgs(text string) (flameArgs, error) {
	text = chineseSubtask.ReplaceAllString(chineseType.ReplaceAllString(text, " type="), " subtask=$1 ")
	text = chineseValues.Replace(text)
	args := flameArgs{mode: render.Mixed}
	var vertex []string
	for fields := strings.Fields(text); len(fields) > 0; fields = fields[1:] {
		word := command.Word(fields[0])
		option := strings.TrimLeft(word, "-–—")
		key, value, hasValue := strings.Cut(option, "=")
		if !hasValue && (key == "subtask" || key == "type" && option != word) && len(fields) > 1 {
			fields = fields[1:]
			value, hasValue = command.Word(fields[0]), true
		}
		mode := func(s string) render.FlameMode { return flameModes[strings.NewReplacer("-", "", "_", "").Replace(s)] }
		switch {
		case hasValue && key == "subtask":
			n, err := strconv.Atoi(value)
			if value == "all" {
				n = diagnose.AllSubtasks
			} else if err != nil || n < 0 {
				return args, command.Refuse("flame.bad-subtask", diagnose.Text("subtask", value))
			}
			args.subtask = &n
		case hasValue && key == "type":
			args.mode = mode(value)
			if args.mode == "" {
				return args, command.Refuse("flame.bad-type", diagnose.Text("type", value))
			}
		case mode(word) == render.OnCPU && word != "cpu", mode(word) == render.OffCPU:
			args.mode = mode(word)
		default:
			vertex = append(vertex, fields[0])
		}
	}
	args.vertex = command.Word(strings.Join(vertex, " "))
	return args, nil
}

func (h *Handler) flame(ctx context.Context, c *command.Call) error {
	args, err := parseFlameArgs(c.Args)
	if err != nil {
		return err
	}
	look := func(ctx context.Context, client *flink.Client) (*diagnose.Snapshot, error) {
		return client.Collect(ctx, c.Job.ID, flink.CollectOptions{Quick: true})
	}
	snapshot, err := h.runner.Ask(ctx, investigate.Question{Job: c.Job, Key: "look", Caller: c}, look)
	if err != nil {
		return err
	}
	if !snapshot.Job.Running() || len(snapshot.Vertices) == 0 {
		return command.Refuse("flame.not-running", words.Job(c.Job), diagnose.Text("state", snapshot.Job.State))
	}
	want := investigate.Suspect(snapshot, rules.Diagnose(snapshot, diagnose.Settings{}))
	want.Mode = args.mode
	if args.vertex != "" {
		matches := findVertices(snapshot, args.vertex)
		if len(matches) != 1 {
			which := c.Words.Text("flame.which-vertex", diagnose.Text("vertex", chat.Clip(args.vertex, 100)),
				diagnose.Exact("count", len(matches)), words.Job(c.Job))
			return c.Reply(ctx, c.Words.Message(which).With(investigate.FlameMenu(c.Words, snapshot, want)))
		}
		if matches[0].ID != want.VertexID {
			want.VertexID, want.Subtask = matches[0].ID, diagnose.AllSubtasks
		}
	}
	if args.subtask != nil {
		want.Subtask = *args.subtask
	}
	return h.drawFlame(ctx, c, snapshot, want)
}

func (h *Handler) drawFlame(
	ctx context.Context, c *command.Call, snapshot *diagnose.Snapshot, want investigate.Flame,
) error {
	w, vertex := c.Words, snapshot.Vertex(want.VertexID)
	if want.Subtask >= vertex.Parallelism {
		return command.Refuse("flame.no-such-subtask", diagnose.Text("vertex", vertex.Name),
			diagnose.Exact("last", vertex.Parallelism-1))
	}
	what := []diagnose.Value{words.Job(c.Job), diagnose.Text("what", want.Label(w, vertex.Name))}
	c.Hint(ctx, w.Text("flame.sampling", what...))
	key := fmt.Sprint("profile ", want.VertexID, " ", want.Subtask)
	sample := func(ctx context.Context, client *flink.Client) (*diagnose.Snapshot, error) {
		profile, err := client.Profile(ctx, c.Job.ID, want.VertexID, want.Subtask)
		if err != nil {
			return nil, err
		}
		return &diagnose.Snapshot{Profiles: []diagnose.Profile{*profile}}, nil
	}
	sampled, err := h.runner.Ask(ctx, investigate.Question{Job: c.Job, Key: key, Caller: c}, sample)
	if err != nil {
		return err
	}
	profile := &sampled.Profiles[0]
	files, warning := investigate.Files(h.runner.Draw(w, func(p render.Painter) []render.Picture {
		return []render.Picture{p.FlameGraph(vertex.Name, profile, want.Mode)}
	})...)
	if len(files) == 0 {
		return command.Refuse("command.failed")
	}
	source := w.Text("flame.from-"+string(profile.Source), diagnose.Exact("count", profile.Root.Samples()))
	m := w.Message(":fire: " + chat.Bold(w.Label("flame.title", what...))).
		Aside(chat.Join(" ", source, warning))
	return c.Post(ctx, m.With(investigate.FlameMenu(w, snapshot, want)), files...)
}

// findVertices returns the vertices that fit the most literal reading of typed.
func findVertices(s *diagnose.Snapshot, typed string) []diagnose.Vertex {
	const minIDPrefix = 4
	for _, fits := range []func(diagnose.Vertex) bool{
		func(v diagnose.Vertex) bool { return v.ID == typed || command.Word(v.Name) == typed },
		func(v diagnose.Vertex) bool {
			return slices.ContainsFunc(v.Operators, func(o diagnose.Operator) bool {
				return command.Word(o.Name) == typed
			})
		},
		func(v diagnose.Vertex) bool { return strings.Contains(command.Word(v.Name), typed) },
		// A shortened name as it was shown, or its checksum.
		func(v diagnose.Vertex) bool {
			name := render.Clean(v.Name)
			return strings.HasSuffix(typed, abbreviate.Checksum(name)) || strings.HasSuffix(command.Word(abbreviate.Name(name)), typed)
		},
		func(v diagnose.Vertex) bool { return len(typed) >= minIDPrefix && strings.HasPrefix(v.ID, typed) },
	} {
		matches := slices.DeleteFunc(slices.Clone(s.Vertices), func(v diagnose.Vertex) bool { return !fits(v) })
		if len(matches) > 0 {
			return matches
		}
	}
	return nil
}
