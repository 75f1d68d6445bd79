package analysis

import (
	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/internal/stack"
)

// Slowdown is the part of a chain that a rise in cost comes from, as far as can be told.
type Slowdown struct {
	Operator, Frame string
	Evidence        []diagnose.Note
}

// SlowdownOf names the operator that got slower, which need not be the one that
// takes most of the time.
func (j *Job) SlowdownOf(v *diagnose.Vertex, shift diagnose.Shift) (found Slowdown) {
	if len(v.Operators) == 1 {
		found.Operator = v.Operators[0].Name
	}
	node := j.byID[v.ID]
	if node == nil || node.Stacks == nil {
		return found
	}
	now := stack.WorkOf(node.Stacks.Profile, v.Operators, shift.After)
	if now.Samples < stack.MinSamples {
		return found
	}
	if ref := j.History.Reference(v.ID); ref != nil {
		if before := stack.WorkOf(&ref.Profile, ref.Operators, shift.Before); before.Samples >= stack.MinSamples {
			found.compare(now, before, ref)
			return found
		}
	}
	if node.Stacks.Operator != nil && found.Operator == "" {
		found.infer(now, node.Stacks, shift.Before)
	}
	return found
}

// compare sets the present samples against those from when the job was healthy.
func (s *Slowdown) compare(now, before stack.Work, ref *diagnose.Reference) {
	if name := now.SlowerOperator(before); name != "" {
		s.Operator = name
		s.Evidence = append(s.Evidence, diagnose.NewNote("history.operator.compared",
			diagnose.Text("operator", name), diagnose.Time("taken", ref.Taken),
			diagnose.Span("before", before.CostOf(before.ByOperator[name])),
			diagnose.Span("after", now.CostOf(now.ByOperator[name]))))
	}
	if line := now.SlowerLine(before); line != "" {
		s.Frame = line
		s.Evidence = append(s.Evidence, diagnose.NewNote("history.operator.frame", diagnose.FrameName("frame", line)))
	}
}

// infer does without earlier samples: an operator that alone takes longer than the
// whole chain used to must have slowed.
func (s *Slowdown) infer(now stack.Work, spot *stack.HotSpot, costBefore float64) {
	operator, samples := diagnose.Text("operator", spot.Operator.Name), spot.OperatorShare*now.Samples
	note := diagnose.NewNote("history.operator.unknown", operator, diagnose.Share("share", spot.OperatorShare))
	if now.CostOf(samples)-2*now.StandardError(samples) > costBefore {
		s.Operator, s.Frame = spot.Operator.Name, spot.UserFrame
		note = diagnose.NewNote("history.operator.exceeds", operator, diagnose.Span("after", now.CostOf(samples)))
	}
	s.Evidence = []diagnose.Note{note}
}
