package ask

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/flink-bp/flink-bp/bot/internal/chat"
	"github.com/flink-bp/flink-bp/bot/internal/command"
	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/abbreviate"
	"github.com/flink-bp/flink-bp/diagnose/render"
)

func TestFlameArguments(t *testing.T) {
	for typed, want := range map[string]flameArgs{
		"":                              {"", nil, render.Mixed},
		"“Keyed Aggregation”":           {"keyed aggregation", nil, render.Mixed},
		"Map subtask=3 type=off-cpu":    {"map", new(3), render.OffCPU},
		"—subtask 0 --type ON_CPU Map":  {"map", new(0), render.OnCPU},
		"Map，子任务３，类型：off-cpu":           {"map", new(3), render.OffCPU},
		"Map subtask all off-CPU":       {"map", new(diagnose.AllSubtasks), render.OffCPU},
		"cpu type check where=(a=mixed": {"cpu type check where=(a=mixed", nil, render.Mixed},
	} {
		got, err := parseFlameArgs(typed)
		require.NoError(t, err, typed)
		assert.Equal(t, want, got, typed)
	}
	for _, typed := range []string{"subtask=-1", "subtask=x", "subtask=", "type=hot"} {
		_, err := parseFlameArgs(typed)
		assert.Error(t, err, typed)
	}
}

func FuzzFlameArguments(f *testing.F) {
	f.Add("Map subtask=3 --type off-cpu")
	f.Fuzz(func(t *testing.T, typed string) {
		if args, err := parseFlameArgs(typed); err == nil {
			require.NotEmpty(t, args.mode)
			require.True(t, args.subtask == nil || *args.subtask >= diagnose.AllSubtasks)
		}
	})
}

func TestRulePagesBecomeSlackText(t *testing.T) {
	page := "# a/b: Title\n\nUse `x < y`.\n\n## Fix\n\n- one & two\n\n```yaml\n# not a heading\nk: v\n```\n\nDone.\n"
	assert.Equal(t, []chat.Text{
		"*a/b: Title*\nUse `x &lt; y`.", "*Fix*\n• one &amp; two\n```\n# not a heading\nk: v\n```\nDone.",
	}, pageText(render.Blocks(page)))
}

func TestAVertexIsFoundByTheChecksumThatAListShows(t *testing.T) {
	name := "parse -> enrich\nby customer -> format -> warehouse: Writer"
	s := &diagnose.Snapshot{Vertices: []diagnose.Vertex{{ID: "a", Name: name}, {ID: "b", Name: "Source"}}}
	shown := abbreviate.NameTo(render.Clean(name), abbreviate.InList)
	for _, typed := range []string{shown, shown[strings.LastIndexByte(shown, '#'):]} {
		assert.Equal(t, s.Vertices[:1], findVertices(s, command.Word(typed)), typed)
	}
}
