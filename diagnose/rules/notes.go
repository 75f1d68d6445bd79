package rules

import (
	"slices"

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

// placeValue names the user's lines if the stacks have any, and else the operator.
func placeValue(b *analysis.Bottleneck) diagnose.Value {
	spot := b.HotSpot
	if spot.UserFrame == "" {
		return diagnose.Text("place", operatorValue(b).Text)
	}
	for _, other := range spot.Calls[1:] {
		if other.Activity == spot.Activity && other.Hops == spot.Hops && other.UserFrame != "" {
			return diagnose.Nested("place", diagnose.NewNote("place.both",
				diagnose.FrameName("first", spot.UserFrame), diagnose.FrameName("second", other.UserFrame)))
		}
	}
	return diagnose.FrameName("place", spot.UserFrame)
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

func libraryValue(path stack.Path) diagnose.Value {
	if path.Library == nil {
		return diagnose.Text("library", "")
	}
	return diagnose.Text("library", path.Library.Name)
}

func doingNote(c stack.Call) diagnose.Note {
	return diagnose.NewNote("doing."+string(c.Activity),
		diagnose.FrameName("call", stack.Method(c.Call)), libraryValue(c.Path))
}

// hotSpotNote says where the time goes, with the samples of each call that takes much of it.
func hotSpotNote(s *stack.HotSpot) diagnose.Note {
	const mostCalls = 3
	total := s.Profile.Root.Samples()
	samples := diagnose.Nested("samples",
		diagnose.NewNote("samples."+string(s.Profile.Source), diagnose.Count("count", total)))
	describe := func(c stack.Call, operator string) diagnose.Note {
		return diagnose.NewNote("hotspot", diagnose.FrameName("frame", c.UserFrame),
			diagnose.FrameName("caller", c.Caller), diagnose.Text("operator", operator),
			diagnose.Nested("doing", doingNote(c)),
			diagnose.Share("share", float64(c.Samples)/float64(total)), samples)
	}
	calls := slices.Clone(s.Calls)
	// A Python operator waits for its process both for records and at watermarks, which reads the same.
	if len(calls) == 2 && s.Activity == stack.WaitingForWorker && calls[1].Activity == s.Activity &&
		calls[0].Operator == calls[1].Operator {
		calls[0].Samples += calls[1].Samples
		calls = calls[:1]
	}
	if len(calls) == 1 {
		return describe(calls[0], "")
	}
	parts := []diagnose.Value{diagnose.Text("third", "")}
	for i, c := range calls[:min(len(calls), mostCalls)] {
		operator := ""
		if c.Operator != nil {
			operator = c.Operator.Name
		}
		parts = append(parts, diagnose.Nested([]string{"first", "second", "third"}[i], describe(c, operator)))
	}
	return diagnose.NewNote("hotspot.split", parts...)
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
	lag := source.Lag
	waiting := diagnose.NewNote("lag.records", diagnose.Number("records", diagnose.UnitCount, lag.Records.Value))
	switch {
	// Without a count that can be trusted, there is only the time.
	case source.Backlog == nil || !lag.Records.Known:
		waiting = diagnose.NewNote("lag.time", diagnose.Span("delay", lag.Delay.Value))
	case lag.Delay.Known:
		waiting = diagnose.NewNote("lag.both", waiting.Values[0], diagnose.Span("delay", lag.Delay.Value))
	}
	vertex, behind := vertexValue(source), diagnose.Nested("behind", waiting)
	switch left := lag.TimeLeft(); {
	case lag.Growth.Above(0):
		return diagnose.NewNote("evidence.lag-grows", vertex, behind, diagnose.Rate("growth", lag.Growth.Value))
	case left.Known:
		return diagnose.NewNote("evidence.lag-shrinks", vertex, behind, diagnose.Span("left", left.Value))
	}
	return diagnose.NewNote("evidence.lag", vertex, behind)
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
		diagnose.Span("took", sub.Duration), diagnose.Span("flush", sub.Flush()),
		diagnose.Span("sync", sub.Sync), diagnose.Span("async", sub.Async))
}

func growthEvidence(g analysis.GrowingState) diagnose.Note {
	return diagnose.NewNote("evidence.growth",
		diagnose.Bytes("from", g.From), diagnose.Bytes("to", g.To), diagnose.Span("over", g.Over),
		diagnose.Bytes("hourly", g.Hourly()))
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

func lateEvidence(d analysis.LateDrop) diagnose.Note {
	return diagnose.NewNote("evidence.late-records", diagnose.Text("operator", d.Operator.Name),
		diagnose.Share("share", d.Share), diagnose.Flag("now", d.Now),
		diagnose.Number("total", diagnose.UnitCount, d.Operator.Late.Total.Value))
}
