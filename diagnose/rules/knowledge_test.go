package rules

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/internal/knowledge"
	"github.com/flink-bp/flink-bp/diagnose/internal/list"
)

// entryCases makes a job out of the example of each knowledge entry that has fixes,
// so that a new entry is tested from stack or exception to advice.
func entryCases() (cases []adviceCase) {
	add := func(rule diagnose.RuleID, entry *knowledge.Entry, suffix string, job *testJob) {
		if len(entry.FixesFor(rule)) > 0 {
			cases = append(cases, adviceCase{rule, entry.ID + suffix, job})
		}
	}
	for _, l := range knowledge.Libraries {
		frames := append([]string{"com.acme.Enrich.map:40"}, l.Example.Frames...)
		add("code/serialization", &l.Entry, "", doing(true, frames...))
		add("code/blocking-call", &l.Entry, "", doing(false, frames...))
		add("code/cpu", &l.Entry, "", doing(false, l.Example.Frames...))
		add("code/stuck", &l.Entry, "", hanging(doing(l.Activity != knowledge.Sleep, frames...)))
		add("state/rocksdb", &l.Entry, "", doing(true, frames...).on("2.2.0"))
	}
	for _, c := range knowledge.Connectors {
		writing := append(slices.Clone(c.Example.Frames), socketRead)
		add("sink/slow", &c.Entry, "", slowSinkOf(c, writing))
		add("sink/slow", &c.Entry, " in SQL", slowSinkOf(c, writing).planned("a", "[2]:Sink(table=[t])"))
		add("code/stuck", &c.Entry, "", hanging(slowSinkOf(c, writing)))
		if len(c.SinkFrames) == 0 {
			add("code/blocking-call", &c.Entry, "", doing(true, append([]string{"com.acme.Enrich.map:40"}, writing...)...))
		}
		reading := slices.DeleteFunc(slices.Clone(c.Example.Frames), c.IsSinkFrame)
		lookup := doing(true, slices.Concat([]string{lookupFrame}, reading, []string{socketRead})...)
		if len(c.SinkOperators) == 0 {
			add("sql/sync-lookup", &c.Entry, "", lookup.planned("a", "[2]:LookupJoin(table=[dim])"))
		}
		lagging := snapshotOf(sourceOf(c, 2).lag(9000, 100))
		if len(c.Example.Metrics) == 0 {
			lagging = fetching(c.Example.Frames...).after(func(s *testJob) { s.Vertices[0].Backlog = lagging.Vertices[0].Backlog })
		}
		add("capacity/source-lag", &c.Entry, "", lagging)
		add("skew/source", &c.Entry, "", snapshotOf(sourceOf(c, 2).rates(100, 0).backpressured(0.9, 0),
			chainOf(2, "a").from("source", "FORWARD").rates(100, 0).busy(1, 0)))
		for _, ship := range c.Ships {
			add("skew/partitioner", &c.Entry, "", oneHotKey().after(func(s *testJob) { s.Vertex("a").Inputs[0].Ship = ship }))
		}
	}
	for _, c := range caseExamples() {
		if slices.ContainsFunc(c.Fixes, func(fix knowledge.EntryFix) bool { return slices.Contains(fix.For, "code/stuck") }) {
			add("code/stuck", &c.Entry, "", hanging(c.job()))
		}
		add(c.rule, &c.Entry, "", c.job())
		if slices.ContainsFunc(c.FixesFor(c.rule), func(id string) bool {
			return knowledge.FixOf(id).API == knowledge.SQL || knowledge.FixOf(id).SQL.Source != ""
		}) {
			add(c.rule, &c.Entry, " in SQL", c.job().planned("a", "[2]:Calc(select=[id])"))
		}
	}
	for _, o := range knowledge.SQLOperators {
		add("state/unbounded-sql", &o.Entry, "", withState(100, 200, 300, 400, 500).planned("a", o.Example.Plan))
		add("state/growth", &o.Entry, "", withState(100, 200, 300, 400, 500).planned("a", o.Example.Plan))
		add("skew/hot-key", &o.Entry, "", oneHotKey().planned("a", o.Example.Plan))
	}
	for _, f := range knowledge.Failures {
		add("job/not-running", &f.Entry, "", calmJob().failedWith(diagnose.Failure{Cause: f.Example.Exception, Family: f.ID}))
	}
	return cases
}

func slowSinkOf(c *knowledge.Connector, frames []string) *testJob {
	if len(c.SinkOperators) == 0 {
		return doing(true, append([]string{sinkFrame}, frames...)...)
	}
	return doing(true, frames...).after(func(s *testJob) { s.Vertex("a").Operators[0].Name = c.Example.Operator })
}

func sourceOf(c *knowledge.Connector, parallelism int) *testVertex {
	return chainOf(parallelism, "source").with(func(v *diagnose.Vertex) { v.Operators[0].MetricGroups = c.Example.Metrics })
}

func TestAnEntrysExampleGetsItsMeaningAndFixes(t *testing.T) {
	for _, c := range entryCases() {
		id, _, _ := strings.Cut(c.name, " ")
		entry := list.First(knowledge.Entries(), func(e *knowledge.Entry) bool { return e.ID == id })
		f := findingOf(t, c.job, c.rule)
		advised := false
		for _, id := range entry.FixesFor(c.rule) {
			advised = advised || slices.Contains(adviceIDs(f), id)
			v := c.job.Vertex(f.VertexID)
			target := knowledge.Target{Version: diagnose.Version(c.job.Cluster.Version), SQLVertex: v != nil &&
				v.Operators[0].SQLKind() != ""}
			assert.Equal(t, knowledge.FixOf(id).Suits(target), slices.Contains(adviceIDs(f), id), "%s: %s", c.name, id)
		}
		if knowledge.FailureByID(id) != nil {
			assert.Equal(t, id, f.Summary.Values[0].Note.ID)
		} else if advised && !entry.Meaning().IsZero() {
			said := strings.ToLower(inEnglish(f.Summary) + ".")
			assert.True(t, strings.HasSuffix(said, strings.ToLower(inEnglish(entry.Meaning()))) ||
				slices.ContainsFunc(f.Evidence, func(n diagnose.Note) bool { return n.ID == entry.ID }), c.name)
		}
	}
}

func labSnapshots(t *testing.T) (jobs []*testJob) {
	paths, err := filepath.Glob("../../cmd/flink-lab/testdata/*/*.json.gz")
	require.NoError(t, err)
	for _, path := range paths {
		zipped, err := os.ReadFile(path)
		require.NoError(t, err)
		text, err := gzip.NewReader(bytes.NewReader(zipped))
		require.NoError(t, err)
		job := new(testJob)
		require.NoError(t, json.NewDecoder(text).Decode(&job.Snapshot))
		jobs = append(jobs, job)
	}
	return jobs
}

// With this, no fix can change without a golden file changing.
func TestEveryFixIsInAGoldenFile(t *testing.T) {
	var findings []diagnose.Finding
	for _, job := range labSnapshots(t) {
		findings = append(findings, job.report().Findings...)
	}
	for _, c := range adviceCases() {
		findings = append(findings, findingOf(t, c.job, c.rule))
	}
	for _, c := range planCases() {
		findings = append(findings, diagnose.Finding{Advice: c.plan().Advice})
	}
	languages := map[string][]string{}
	jobs := labSnapshots(t)
	for _, c := range briefCases() {
		jobs = append(jobs, c.job)
	}
	for _, job := range jobs {
		brief := job.report().Brief
		for _, id := range []string{brief.Now.Action.ID, brief.Later.ID} {
			languages[id] = append(languages[id], "")
		}
	}
	for _, f := range findings {
		for _, a := range f.Advice {
			languages[a.Action.ID] = append(languages[a.Action.ID], a.Snippet.Language)
			assert.Equal(t, a.Snippet.Language == "", a.Snippet.Code == "", "the snippet of %s lacks a value", a.Action.ID)
		}
	}
	for _, fix := range knowledge.Fixes() {
		assert.NotEmpty(t, languages[fix.ID], "no lab snapshot or advice case gets %s", fix.ID)
		if fix.Java.Source != "" && fix.SQL.Source != "" {
			assert.Subset(t, languages[fix.ID], []string{"java", "sql"}, fix.ID)
		}
	}
}
