package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/internal/analysis"
	"github.com/flink-bp/flink-bp/diagnose/internal/list"
)

// advise says how to apply the sizes, in the way that works for this job.
func (p *planner) advise() {
	j, f := p.job, &finding{job: p.job}
	if p.Rough {
		return
	}
	if p.SlotsEach < j.TaskManagerSize().Slots {
		f.advise("advice.plan-processors", diagnose.Exact("slots", p.SlotsEach),
			diagnose.Exact("managers", p.TaskManagers.Planned))
	}
	if len(p.changed()) > 0 {
		p.adviseSizes(f)
	}
	p.Advice = f.Advice
}

func (p *planner) adviseSizes(f *finding) {
	// The option replaces an earlier value whole, so it names the unchanged vertices too.
	var overrides []string
	for _, v := range p.job.Ordered {
		overrides = append(overrides, fmt.Sprintf("%s:%d", v.ID, p.vertices[v].planned()))
	}
	value := strings.Join(overrides, ",")
	switch {
	case p.Autoscaled:
		f.advise("advice.plan-autoscaled")
	case p.job.Cluster.Deployment.Reactive:
		f.advise("advice.plan-reactive")
	case p.job.Version().AtLeast("2.0") && !isOverridden(p.job):
		p.adviseWithoutOverrides(f)
	case f.advise("advice.plan-overrides", diagnose.Text("overrides", value), diagnose.Flag("replaces", isOverridden(p.job))):
		p.Overrides = value
	}
}

// isOverridden reports whether a vertex has its parallelism from the option, which then wins over the job's code.
func isOverridden(j *analysis.Job) bool {
	entries := strings.Split(strings.ReplaceAll(j.Option("pipeline.jobvertex-parallelism-overrides"), " ", ""), ",")
	return slices.ContainsFunc(j.Ordered, func(v *analysis.Node) bool {
		return slices.Contains(entries, fmt.Sprintf("%s:%d", v.ID, v.Parallelism))
	})
}

// adviseWithoutOverrides gives a query one parallelism, and the job's other vertices their own.
func (p *planner) adviseWithoutOverrides(f *finding) {
	if slices.ContainsFunc(p.changed(), (*analysis.Node).IsSQL) {
		query, all := list.Filter(p.job.Ordered, (*analysis.Node).IsSQL), 0
		for _, v := range query {
			all = max(all, p.vertices[v].planned())
		}
		spare := slices.ContainsFunc(query, func(v *analysis.Node) bool { return len(v.Partitions) > 0 && len(v.Partitions) < all })
		f.advise("advice.plan-in-sql", diagnose.Exact("all", all), diagnose.Flag("spare", spare))
	}
	if slices.ContainsFunc(p.changed(), func(v *analysis.Node) bool { return !v.IsSQL() }) {
		f.advise("advice.plan-in-code")
	}
}

// explain adds the verdict, and what the reader must know to trust it.
func (p *planner) explain() {
	j := p.job
	p.Verdict = p.verdict()
	note := func(id string, values ...diagnose.Value) { p.Notes = append(p.Notes, diagnose.NewNote(id, values...)) }
	if p.Rough {
		note("plan.note.rough")
	}
	if !p.Input.Known && p.Changes() {
		note("plan.note.hidden-input")
	}
	if p.Limit.High.Known {
		note("plan.note.range")
	}
	if len(p.hosts) == 0 && !p.Rough {
		note("plan.note.no-processors")
	}
	if slices.ContainsFunc(p.hosts, func(h analysis.Host) bool { return h.Shared }) {
		note("plan.note.shared")
	}
	if h := list.Find(p.hosts, func(h analysis.Host) bool { return h.Starved }); h != nil {
		note("plan.note.starved", diagnose.Text("host", h.TaskManagers[0]),
			diagnose.Number("got", diagnose.UnitCount, h.Processors))
	}
	if !p.noCuts.IsZero() {
		p.Notes = append(p.Notes, p.noCuts)
	} else if p.Autoscaled {
		note("plan.note.autoscaled")
	}
	if gap := j.Gap(diagnose.DataPeaks); !gap.IsZero() {
		p.Notes = append(p.Notes, gap)
	}
	if more := p.Slots.Planned - p.Slots.Now; more > 0 && j.Cluster.FreeSlots.Below(float64(more)) {
		note("plan.note.free-slots", diagnose.Exact("more", more), diagnose.Exact("free", int(j.Cluster.FreeSlots.Value)))
	}
	for _, v := range j.Ordered {
		switch {
		case !p.grows(v):
		case v.IsKeyed() && v.Parallelism == 1:
			note("plan.note.keys-unseen", vertexValue(v))
		case v.IsSource() && len(v.Partitions) == 0:
			note("plan.note.splits-unseen", vertexValue(v))
		}
	}
	p.Assumptions = []diagnose.Note{
		diagnose.NewNote("plan.assumes.outside"), diagnose.NewNote("plan.assumes.mix"),
		diagnose.NewNote("plan.assumes.room", diagnose.Share("busy", j.Limit(analysis.TargetBusy)),
			diagnose.Share("most", j.MostBusy()), diagnose.Span("downtime", j.RestartTime()),
			diagnose.Span("within", j.Limit(analysis.CatchUpTime))),
	}
}

func (p *planner) verdict() diagnose.Note {
	unseen := list.First(p.job.Ordered, func(v *analysis.Node) bool {
		c := p.vertices[v].capacity
		return c.InFlight || c.Unfired ||
			!slices.Contains([]analysis.Blindness{"", analysis.TooLight, analysis.NoRecords}, c.Blind)
	})
	p.AtMost = unseen != nil
	switch {
	case !p.Limit.Rate.Known && unseen != nil:
		return diagnose.NewNote("plan.verdict.unseen", vertexValue(unseen))
	case !p.Limit.Rate.Known:
		return diagnose.NewNote("plan.verdict.light")
	}
	rate := diagnose.NewNote("plan.rate", diagnose.Rate("rate", p.Limit.Rate.Value), diagnose.Flag("most", p.AtMost))
	if p.Limit.High.Known {
		rate = diagnose.NewNote("plan.range", diagnose.Number("low", diagnose.UnitCount, p.Limit.Rate.Value),
			diagnose.Rate("high", p.Limit.High.Value), diagnose.Flag("most", p.AtMost))
	}
	limit, headroom := diagnose.Nested("limit", rate), p.Headroom()
	switch {
	case !headroom.Known:
		return diagnose.NewNote("plan.verdict.behind", limit)
	case headroom.Value < 1:
		return diagnose.NewNote("plan.verdict.overloaded", limit, diagnose.Rate("input", p.Input.Value))
	}
	return diagnose.NewNote("plan.verdict.room", limit, diagnose.Factor("headroom", headroom.Value),
		diagnose.Flag("range", p.Limit.High.Known))
}
