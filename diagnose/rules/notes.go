package rules

import (
	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/internal/analysis"
	"github.com/flink-bp/flink-bp/diagnose/internal/stack"
)

// This file has the values and notes that several rules use.

func vertexValue(v *analysis.Node) diagnose.Value { return diagnose.Text("vertex", v.Name) }

func subtasksValue(subs []diagnose.Subtask) diagnose.Value {
	return diagnose.Subtasks("subtasks", analysis.Indexes(subs))
}

// operatorValue is what messages call a bottleneck: its slow operator if known.
func operatorValue(b *analysis.Bottleneck) diagnose.Value {
	if b.SlowOperator != nil {
		return diagnose.Text("operator", b.SlowOperator.Name)
	}
	return diagnose.Text("operator", b.Name)
}

// placeValue names the user's line if the stacks have one, and else the operator.
func placeValue(b *analysis.Bottleneck) diagnose.Value {
	if b.HotSpot.UserFrame != "" {
		return diagnose.FrameName("place", b.HotSpot.UserFrame)
	}
	return diagnose.Text("place", operatorValue(b).Text)
}

// levelValue is Flink's own name for an amount of backpressure.
func levelValue(backpressured float64) diagnose.Value {
	switch {
	case backpressured > analysis.LevelLow:
		return diagnose.Text("level", "HIGH")
	case backpressured > analysis.LevelOK:
		return diagnose.Text("level", "LOW")
	}
	return diagnose.Text("level", "OK")
}

func libraryValue(spot *stack.HotSpot) diagnose.Value {
	if spot.Serializer == nil {
		return diagnose.Text("library", "")
	}
	return diagnose.Text("library", spot.Serializer.Name)
}

// hotSpotNote says where the time goes and what that rests on.
func hotSpotNote(s *stack.HotSpot) diagnose.Note {
	doing := diagnose.NewNote("doing."+string(s.Activity), diagnose.FrameName("call", stack.Method(s.Call)),
		libraryValue(s))
	samples := diagnose.NewNote("samples."+string(s.Profile.Source), diagnose.Count("count", s.Profile.Root.Samples()))
	return diagnose.NewNote("hotspot", diagnose.FrameName("frame", s.UserFrame), diagnose.FrameName("caller", s.Caller),
		diagnose.Nested("doing", doing), diagnose.Share("share", s.Share*s.Working),
		diagnose.Nested("samples", samples))
}

func stacksEvidence(s *stack.HotSpot) diagnose.Note {
	return diagnose.NewNote("evidence.stacks", diagnose.Exact("subtask", s.Profile.Subtask),
		diagnose.Nested("spot", hotSpotNote(s)))
}

// ratesEvidence shows uneven input.
func ratesEvidence(b *analysis.Bottleneck) diagnose.Note {
	d := b.Distribution
	return diagnose.NewNote("evidence.rates", subtasksValue(b.Saturated),
		diagnose.Share("share", d.HotShare), diagnose.Rate("hot", d.HotRate), diagnose.Rate("usual", d.UsualRate))
}

// costsEvidence shows uneven speed.
func costsEvidence(d analysis.Distribution) diagnose.Note {
	return diagnose.NewNote("evidence.costs", subtasksValue(d.Slow),
		diagnose.Span("hot", d.HotCost*1000), diagnose.Span("usual", d.UsualCost*1000),
		diagnose.Rate("hotRate", d.HotRate), diagnose.Rate("usualRate", d.UsualRate))
}

func lagEvidence(source *analysis.Node) diagnose.Note {
	lag := source.Backlog
	vertex, records := vertexValue(source), diagnose.Number("records", diagnose.UnitCount, lag.Records.Value)
	switch {
	case lag.Growth.Above(0):
		return diagnose.NewNote("evidence.lag-grows", vertex, records, diagnose.Rate("growth", lag.Growth.Value))
	case lag.Growth.Below(0):
		left := -1000 * lag.Records.Value / lag.Growth.Value
		return diagnose.NewNote("evidence.lag-shrinks", vertex, records, diagnose.Span("left", left))
	}
	return diagnose.NewNote("evidence.lag", vertex, records)
}

func hostCPUEvidence(tm *diagnose.TaskManager) diagnose.Note {
	return diagnose.NewNote("evidence.host-cpu", diagnose.Text("host", tm.ID), diagnose.Share("cpu", tm.CPU.Value))
}

func planEvidence(op *diagnose.Operator) diagnose.Note {
	return diagnose.NewNote("evidence.plan", diagnose.Text("plan", op.Plan))
}

func phasesEvidence(c *diagnose.Checkpoint, slowest analysis.SlowestSubtask) diagnose.Note {
	sub := slowest.Subtask
	return diagnose.NewNote("evidence.phases",
		vertexValue(slowest.Node), diagnose.Exact("subtask", sub.Index), diagnose.Exact("checkpoint", int(c.ID)),
		diagnose.Span("delay", sub.StartDelay), diagnose.Span("alignment", sub.Alignment),
		diagnose.Span("sync", sub.Sync), diagnose.Span("async", sub.Async))
}

func growthEvidence(g analysis.GrowingState) diagnose.Note {
	perHour := float64(g.To-g.From) / max(g.Over.Seconds(), 1) * 3600
	return diagnose.NewNote("evidence.growth",
		diagnose.Bytes("from", g.From), diagnose.Bytes("to", g.To), diagnose.Span("over", g.Over),
		diagnose.Bytes("hourly", perHour))
}

func failureEvidence(id string, f diagnose.Failure) diagnose.Note {
	return diagnose.NewNote(id,
		diagnose.Time("at", f.At), diagnose.Text("cause", f.Cause), diagnose.Text("task", f.Task),
		diagnose.FrameName("frame", f.Frame))
}

// jobStateNote says what a job that does not run is doing.
func jobStateNote(j *analysis.Job) diagnose.Note {
	switch j.Job.State {
	case "FINISHED":
		return diagnose.NewNote("summary.finished")
	case "CANCELED":
		return diagnose.NewNote("summary.canceled")
	case "FAILED":
		cause := ""
		if j.Failures != nil && len(j.Failures.Recent) > 0 {
			cause = j.Failures.Recent[0].Class()
		}
		return diagnose.NewNote("summary.failed", diagnose.Text("cause", cause))
	}
	return diagnose.NewNote("summary.not-running", diagnose.Text("state", j.Job.State))
}
