package rules

import (
	"slices"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/internal/analysis"
	"github.com/flink-bp/flink-bp/diagnose/internal/knowledge"
	"github.com/flink-bp/flink-bp/diagnose/internal/list"
	"github.com/flink-bp/flink-bp/diagnose/internal/stack"
)

// advise adds a fix from the knowledge files to the finding, and reports whether it
// did. All advice passes through here. It drops a fix that the job's version or API
// cannot follow, that the job has already, or that one of the job's parts forbids;
// and every fix that the second reading might take back.
func (f *finding) advise(fixID string, values ...diagnose.Value) bool {
	fix, target := knowledge.FixOf(fixID), f.target()
	if f.job.AwaitsConfirmation() || !fix.Suits(target) || fix.IsInEffect(target) {
		return false
	}
	for _, part := range f.job.Parts {
		why := part.WhyNot(fixID)
		if why.IsZero() {
			continue
		}
		if !slices.ContainsFunc(f.WontHelp, func(n diagnose.Note) bool { return n.ID == why.ID }) {
			f.WontHelp = append(f.WontHelp, why)
		}
		return false
	}
	f.Advice = append(f.Advice, fix.Advice(target, values...))
	return true
}

func (f *finding) target() knowledge.Target {
	sql := f.job.IsSQL()
	return knowledge.Target{
		Version: f.job.Version(), SQLJob: sql, SQLVertex: sql && (f.node == nil || f.node.IsSQL()), Value: f.job.Option,
	}
}

// adviseFrom takes the first of the entries that has fixes for the finding's rule and job,
// and adds its meaning and those fixes. It reports whether there was one.
func (f *finding) adviseFrom(entries []*knowledge.Entry, values ...diagnose.Value) bool {
	for _, entry := range entries {
		fixes := list.Filter(entry.FixesFor(f.Rule), func(id string) bool {
			return knowledge.FixOf(id).Suits(f.target())
		})
		if len(fixes) == 0 {
			continue
		}
		f.add(entry.Meaning())
		for _, id := range fixes {
			f.advise(id, values...)
		}
		return true
	}
	return false
}

// entriesOf lists what a stack shows, from the most to the least specific.
func entriesOf(path stack.Path) (entries []*knowledge.Entry) {
	if path.Case != nil {
		entries = append(entries, &path.Case.Entry)
	}
	if path.Library != nil {
		entries = append(entries, &path.Library.Entry)
	}
	return append(entries, connectorEntry(path.Connector)...)
}

func connectorEntry(c *knowledge.Connector) []*knowledge.Entry {
	if c == nil {
		return nil
	}
	return []*knowledge.Entry{&c.Entry}
}

func operatorEntry(op *diagnose.Operator) []*knowledge.Entry {
	if op == nil || knowledge.SQLOperatorOf(*op) == nil {
		return nil
	}
	return []*knowledge.Entry{&knowledge.SQLOperatorOf(*op).Entry}
}

// sinkEntries lists what stacks and operators show of the sinks in a vertex.
func sinkEntries(v *analysis.Node) (entries []*knowledge.Entry) {
	for spot := v.Stacks; spot != nil; spot = spot.Next {
		if spot.InSink {
			entries = append(entries, entriesOf(spot.Path)...)
		}
	}
	for _, op := range list.Filter(v.Operators, knowledge.IsSink) {
		entries = append(entries, connectorEntry(knowledge.ConnectorOfOperator(op))...)
	}
	return entries
}
