package render

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/abbreviate"
	"github.com/flink-bp/flink-bp/diagnose/flink"
	"github.com/flink-bp/flink-bp/diagnose/render/rendertest/golden"
	"github.com/flink-bp/flink-bp/diagnose/rules"
)

// verbatim is a Note that says text, so that these tests do not depend on the
// wording of any rule.
func verbatim(text string) diagnose.Note { return diagnose.NewNote("x", diagnose.Text("text", text)) }

func notes(texts ...string) []diagnose.Note { return mapped(texts, verbatim) }

func worded(t *testing.T, s *diagnose.Snapshot, r *diagnose.Report) *Document {
	t.Helper()
	catalog, err := NewCatalog(fstest.MapFS{"locales/en/x.yaml": {Data: []byte(`x: "{{.text}}"`)}})
	require.NoError(t, err)
	return catalog.In(English).Document(s, r)
}

func hotKeyReport() (*diagnose.Snapshot, *diagnose.Report) {
	job := diagnose.Job{ID: "0123", Name: "calls", Cluster: "prod", State: "RUNNING"}
	rebalance := diagnose.Advice{
		Action: verbatim("Put rebalance() before Map."), Risk: verbatim("Per-key order is lost."),
		Snippet: diagnose.Snippet{Language: "java", Code: "stream.rebalance()\n    .map(f)\n"},
	}
	return &diagnose.Snapshot{Job: job, Taken: noon, Window: 10_000, Cluster: diagnose.Cluster{Version: "2.2.0"}}, &diagnose.Report{
		Job: job, Health: diagnose.Failing, Confirmed: true, Verdict: verbatim("one hot key is backpressuring the job"),
		Brief: diagnose.Brief{
			Impact: verbatim("4 min behind, and growing."), Where: verbatim("Map, subtask 1 of 8: Job$1.map:113"),
			Changed: diagnose.Difference{
				Kind: diagnose.MoreInput, Since: noon, Measure: diagnose.MeasureThroughput,
				Before: diagnose.Measured(300), After: diagnose.Measured(900), Says: verbatim("Input 300 → 900."),
			},
			Now: diagnose.Step{
				Kind: diagnose.Rescale, Action: verbatim("Raise the parallelism."), Risk: verbatim("It restarts."),
				Command: `flink stop --savepointPath "${SAVEPOINT_DIR:?}" -Dclient.timeout=1h 0123`,
			},
			Later: rebalance.Action, Also: notes("State keeps growing"),
		},
		Figures: diagnose.Figures{
			Throughput: diagnose.Measured(900), Vertices: []diagnose.VertexFigures{{VertexID: "v", Vertex: "Reduce -> Map", Parallelism: 8}},
		},
		Bottlenecks: []diagnose.Bottleneck{{
			VertexID: "v", Vertex: "Reduce -> Map", Operator: "Map", Subtasks: []int{1}, Frame: "com.acme.Job$1.map:113",
			Profile: profileOf(stack(100, "com.acme.Job$1.map:113")),
			Where:   verbatim("Map, subtask 1 of 8: 100% busy"), HotSpot: verbatim("Job$1.map:113, waiting in Thread.sleep"),
		}},
		Findings: []diagnose.Finding{
			{
				Rule: "skew/hot-key", Severity: diagnose.Critical, VertexID: "v", Vertex: "Reduce -> Map", Subtasks: []int{1},
				Summary: verbatim("One key floods subtask 1"), Evidence: notes("It gets 97% of the records."),
				Advice:   []diagnose.Advice{rebalance, {Action: verbatim("Salt the key.")}},
				WontHelp: notes("Raising the whole job's parallelism will not help."),
			},
			{
				Rule: "checkpoint/barrier-delay", Severity: diagnose.Warning, Summary: verbatim("Barriers are late"),
				Evidence: notes("By 40 s."), Advice: []diagnose.Advice{rebalance}, CausedBy: "skew/hot-key",
			},
			{Rule: "state/growth", Severity: diagnose.Warning, Summary: verbatim("State keeps growing")},
		},
		Analyses: []diagnose.Analysis{{Topic: diagnose.TopicBackpressure, Lines: notes("The source is backpressured.", "So is Filter.")}},
		NotChecked: []diagnose.Skipped{
			{Rule: "regression/cost", Reason: verbatim("No history.")}, {Rule: "host/gc", Reason: verbatim("No metrics.")},
			{Rule: "regression/state", Reason: verbatim("No history.")},
		},
		Forecast: &diagnose.Forecast{
			Rule: "skew/hot-key", VertexID: "v", Parallelism: 8, Now: 900, Expected: diagnose.Measured(3000),
			Lines: notes("Expect about 3k records/s.", "The sink saturates next."),
		},
	}
}

type formats struct{ text, markdown, json string }

func written(t *testing.T, d *Document, terminal Terminal) formats {
	t.Helper()
	var text, markdown, encoded strings.Builder
	require.NoError(t, d.WriteText(&text, terminal))
	require.NoError(t, d.WriteMarkdown(&markdown, []Picture{{Name: "job-graph.png", Alt: d.Job.Name}}))
	require.NoError(t, d.WriteJSON(&encoded))
	return formats{text.String(), markdown.String(), encoded.String()}
}

func TestEveryFormatOfAReport(t *testing.T) {
	s, r := hotKeyReport()
	got := written(t, worded(t, s, r), Terminal{Columns: 60})
	golden.Check(t, "testdata/hot-key.txt", got.text)
	golden.Check(t, "testdata/hot-key.md", got.markdown)
	golden.Check(t, "testdata/hot-key.json", got.json)
}

func TestRiskStaysWithItsAdvice(t *testing.T) {
	s, r := hotKeyReport()
	r.Forecast.Rule, r.Forecast.Lines = "capacity/under-provisioned", notes("Expect twice as much.")
	r.Findings = append(r.Findings, diagnose.Finding{
		Rule: r.Forecast.Rule, VertexID: r.Forecast.VertexID, Severity: diagnose.Warning,
		Summary: notes("too few subtasks")[0], Advice: []diagnose.Advice{{Action: notes("Add subtasks.")[0]}},
	})
	d := worded(t, s, r)
	steps := d.Sections()[1].Items
	assert.Equal(t, []string{"Risk: Per-key order is lost."}, steps[0].Lines)
	scaling := slices.IndexFunc(steps, func(step Item) bool { return step.Rule == r.Forecast.Rule })
	assert.Equal(t, []string{"Expect twice as much."}, steps[scaling].Lines)
}

func TestHealthyJobGetsAShortAnswer(t *testing.T) {
	s, r := hotKeyReport()
	r = &diagnose.Report{Job: r.Job, Health: diagnose.Healthy, Confirmed: true, Verdict: verbatim("healthy"), Analyses: r.Analyses}
	d := worded(t, s, r)
	assert.Equal(t, []Field{{Label: "Backpressure", Lines: []string{"The source is backpressured."}}}, d.Root().Fields)
	assert.Empty(t, d.Sections())

	var lists map[string]json.RawMessage
	require.NoError(t, json.Unmarshal([]byte(written(t, d, Terminal{}).json), &lists))
	for _, key := range []string{"bottlenecks", "findings", "not_checked"} {
		assert.Equal(t, "[]", string(lists[key]), key)
	}
}

func TestRootSaysWhatTheReportRestsOn(t *testing.T) {
	s, r := hotKeyReport()
	s.Synthetic, r.Confirmed, r.Brief.Now = true, false, diagnose.Step{}
	notices := worded(t, s, r).Root().Notices
	require.Len(t, notices, 2)
	assert.Contains(t, notices[0], "Synthetic data")
	assert.Contains(t, notices[1], "First look")
}

func TestLongListsSayWhatTheyLeftOut(t *testing.T) {
	s, r := hotKeyReport()
	for i := range 40 {
		r.Findings = append(r.Findings,
			diagnose.Finding{Rule: "code/cpu", Severity: diagnose.Warning, Summary: verbatim(fmt.Sprint("Problem ", i))})
		r.Findings[0].Evidence = append(r.Findings[0].Evidence, verbatim(fmt.Sprint("Fact ", i)))
		r.Brief.Also = append(r.Brief.Also, verbatim(fmt.Sprint("Problem ", i)))
	}
	d := worded(t, s, r)
	got := written(t, d, Terminal{})
	assert.Contains(t, got.text, "State keeps growing\n         … and 40 more.")
	assert.Contains(t, got.text, "- … and 33 more.")
	assert.Contains(t, got.text, "… and 28 more, which the JSON report lists.")
	assert.Contains(t, got.json, "Problem 39")
}

func TestNamesStayText(t *testing.T) {
	const name = "a\x1b[2J\x07\u009b\u202e\r\n# [x](http://e.example) <img> *b* `c` @d|$e$"
	s, r := hotKeyReport()
	r.Job.Name, r.Job.Cluster, r.Bottlenecks[0].Vertex, r.Findings[0].Vertex, s.Cluster.Version = name, name, name, name, name
	r.Findings[0].Summary, r.Findings[0].Evidence = verbatim(name), notes("- "+name, "1. "+name)
	r.Findings[0].Advice[0].Snippet.Code = "```\n" + name
	r.Brief.Now.Command, r.Brief.Changed.VertexID, r.Figures.Vertices[0].Vertex = name, name, name
	got := written(t, worded(t, s, r), Terminal{})

	for _, output := range []string{got.text, got.markdown, got.json} {
		assert.NotRegexp(t, "[\x1b\x07\u009b\u202e\r]", output)
	}
	const escaped = `a\[2J \# \[x\](http\://e.example) \<img> \*b\* ` + "\\`c\\`" + ` \@d\|\$e\$`
	assert.Contains(t, got.markdown, "# "+escaped+" (")
	assert.Contains(t, got.markdown, `- \- `+escaped)
	assert.Contains(t, got.markdown, `- 1\. `+escaped)
	assert.Contains(t, got.markdown, "````java\n```\n")
}

func TestTerminalWrapsChineseByItsWidth(t *testing.T) {
	measure := func(text string) float64 { return float64(abbreviate.Columns(text)) }
	assert.Equal(t, []string{"一个热点", "key 导致反", "压，请先打", "散。"}, wrap("一个热点 key 导致反压，请先打散。", 10, measure))
	assert.Equal(t, []string{"set", "a.very.long.key", "to 1"}, wrap("set a.very.long.key to 1", 10, measure))
}

func TestRulePageInATerminal(t *testing.T) {
	const page = "# a/b: title\n\n- one two three four five six\n\n```yaml\n# a comment\n```\n"
	assert.Equal(t, page, Terminal{}.Page(page))
	assert.Equal(t, "\x1b[1ma/b: title\x1b[0m\n\n\x1b[2m- \x1b[0mone two three four\n  five six\n\n    \x1b[36m# a comment\x1b[0m\n",
		Terminal{Columns: 22, Color: true}.Page(page))
}

func TestASavedReportCanBeShownAgain(t *testing.T) {
	s := recorded(t, "2.2.0/station", flink.CollectOptions{})
	original := In(Chinese).Document(s, rules.Diagnose(s, diagnose.Settings{}))
	var saved bytes.Buffer
	require.NoError(t, original.WriteJSON(&saved))
	var loaded Document
	require.NoError(t, json.Unmarshal(saved.Bytes(), &loaded))
	assert.Equal(t, original.Root(), loaded.Root())
}

func TestBlocks(t *testing.T) {
	assert.Equal(t, []Block{
		{Heading, []Span{{Text: "Title"}}},
		{Paragraph, []Span{{Text: "One [2] *three, a link and "}, {"a_b *", true}}},
		{ListItem, []Span{{Text: "first"}}},
		{ListItem, []Span{{Text: "second"}}},
		{CodeBlock, []Span{{"# x\n- y", true}}},
	}, Blocks("# Title\n\nOne [2] *three,\n[a link](x.md) and `a_b *`\n\n- first\n- second\n\n```yaml\n# x\n- y\n```\n"))
}

func TestFoldedStacks(t *testing.T) {
	profile := profileOf(stack(5, "a.Main.run:1", "a.B;C.map:2"), stack(2, "a.Main.run:9"))
	profile.Subtask = 3
	profile.Root.Children[0].OffCPU, profile.Root.OffCPU = 1, 1
	var folded strings.Builder
	require.NoError(t, WriteFolded(&folded,
		&diagnose.Snapshot{Vertices: []diagnose.Vertex{{ID: "v", Name: "Map\n"}}, Profiles: []diagnose.Profile{*profile}}))
	assert.Equal(t, `Map ;subtask 3;a.Main.run:1;a.B,C.map:2 5
Map ;subtask 3;a.Main.run:1 1
Map ;subtask 3;a.Main.run:9 2
`, folded.String())
}

func TestLongAdviceIsCutAtASentence(t *testing.T) {
	long := strings.Repeat("word ", 40)
	assert.Equal(t, "Do it. Do it well. …", opening("Do it. Do it well. Then "+long))
	assert.Equal(t, "去做。 …", opening("去做。"+strings.Repeat("字", 90)+"。"))
	assert.Equal(t, long+"only.", opening(long+"only."))
	assert.Equal(t, "Fix Job.map:3. Then go.", opening("Fix Job.map:3. Then go."))
}
