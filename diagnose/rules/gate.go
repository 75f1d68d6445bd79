package rules

import (
	"slices"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/internal/analysis"
	"github.com/flink-bp/flink-bp/diagnose/internal/knowledge"
)

// advise adds a fix from the knowledge files to the finding, and reports whether it
// did. All advice passes through here. It drops a fix that the job's version or API
// cannot follow, that the job has already, or that would hurt this job;
// and every fix that the second reading might take back.
func (f *finding) advise(fixID string, values ...diagnose.Value) bool {
	fix, target := knowledge.FixOf(fixID), f.target()
	if f.job.AwaitsConfirmation() || !fix.Suits(target) || fix.IsInEffect(target) {
		return false
	}
	if why := f.whyNot(fix); !why.IsZero() {
		f.wontHelpAs(why)
		return false
	}
	if fixID == "advice.sql-ttl" && f.job.ExpiryLosesUpdates() {
		return false
	}
	f.Advice = append(f.Advice, fix.Advice(target, values...))
	return true
}

// whyNot is zero unless the fix would hurt. The reader gets the reason, since they may think of the fix anyway.
func (f *finding) whyNot(fix *knowledge.Fix) diagnose.Note {
	for _, part := range f.job.Parts {
		if why := part.WhyNot(fix.ID); !why.IsZero() {
			return why
		}
	}
	for _, c := range knowledge.Connectors {
		if !c.WhyNot(fix.ID).IsZero() && f.job.MayHave(c, f.node) {
			return diagnose.NewNote("wont.connector-unread")
		}
	}
	if fix.Now == diagnose.Rescale && f.node != nil && keepsChangesInOrder(f.job, f.node.Origin()) {
		return diagnose.NewNote("wont.parallelism-order")
	}
	if fix.AddsConcurrency() && f.node != nil {
		return whyNotWiden(f.job, f.node)
	}
	return diagnose.Note{}
}

// keepsChangesInOrder reports whether a second subtask of v would turn its input into a rebalance that the job forbids.
func keepsChangesInOrder(j *analysis.Job, v *analysis.Node) bool {
	return v.Parallelism == 1 && !v.IsKeyed() && v.FedBy("REBALANCE", "SHUFFLE", "RESCALE") &&
		slices.ContainsFunc(j.Parts, func(part *knowledge.Entry) bool { return !part.WhyNot("advice.rebalance").IsZero() })
}

// whyNotWiden is zero unless more subtasks or calls at v would be wasted, or do harm.
func whyNotWiden(j *analysis.Job, v *analysis.Node) diagnose.Note {
	// Room to spare at another vertex takes the same restart.
	onlyForRoom := v.Bottleneck == nil && !j.LagGrows(v)
	passes := func(b *analysis.Bottleneck) bool { return j.DifferenceAt(b.Node).Passes }
	switch d := j.DifferenceAt(v); {
	case d.Passes, onlyForRoom && slices.ContainsFunc(j.Bottlenecks, passes):
		return diagnose.NewNote("wont.restart-catching-up")
	case d.SystemStruggles:
		return diagnose.NewNote("wont.load-slower-system")
	case v.Bottleneck != nil && v.Bottleneck.QueuesForSharedThing():
		return diagnose.NewNote("wont.parallelism-shared")
	}
	return diagnose.Note{}
}

func (f *finding) target() knowledge.Target {
	sql := f.job.IsSQL()
	sqlVertex := f.inSQL || sql && (f.node == nil || f.node.IsSQL())
	return knowledge.Target{Version: f.job.Version(), SQLJob: sql, SQLVertex: sqlVertex, Value: f.job.Option}
}
