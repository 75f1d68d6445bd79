package rules

import (
	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/internal/knowledge"
)

// advise adds a fix from the knowledge files to the finding, and reports whether it
// did. All advice passes through here, so none is given that the job rules out.
func (f *finding) advise(fixID string, values ...diagnose.Value) bool {
	fix := knowledge.FixOf(fixID)
	if !f.job.Version().AtLeast(fix.Since) {
		return false
	}
	for _, part := range f.job.Parts {
		if why := part.WhyNot(fixID); !why.IsZero() {
			f.WontHelp = append(f.WontHelp, why)
			return false
		}
	}
	target := knowledge.Target{
		Version: f.job.Version(), SQLJob: f.job.IsSQL(), SQLVertex: f.node != nil && f.node.IsSQL(),
	}
	f.Advice = append(f.Advice, fix.Advice(target, values...))
	return true
}

// adviseFrom adds what an entry means, and its fixes for the finding's rule. It
// reports whether the entry has any such fixes.
func (f *finding) adviseFrom(entry *knowledge.Entry, values ...diagnose.Value) bool {
	f.add(entry.Meaning())
	fixes := entry.FixesFor(f.Rule)
	for _, id := range fixes {
		f.advise(id, values...)
	}
	return len(fixes) > 0
}
