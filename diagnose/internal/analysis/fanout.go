package analysis

import (
	"regexp"
	"strings"

	"github.com/flink-bp/flink-bp/diagnose"
)

// FanOutKind is the way in which one record becomes many.
type FanOutKind int

// The kinds of fan-out.
const (
	// FanOutFunction is a flatMap, a process function, or a table function in SQL.
	FanOutFunction FanOutKind = iota
	FanOutJoin
	// FanOutWindows is overlapping windows, each of which takes the record.
	FanOutWindows
)

// FanOut is an operator that multiplies the work of a bottleneck.
type FanOut struct {
	*Node
	Operator *diagnose.Operator
	Kind     FanOutKind
	Factor   float64
	// Size and Slide are those of overlapping windows, where the plan has them.
	Size, Slide diagnose.Millis
}

const (
	// A function that makes ExtremeFanOut times the threshold is a cause in itself. Below that, it
	// most often unpacks batches, as it is meant to.
	ExtremeFanOut = 10
	// Below this many records a second, their ratio within one window is mostly chance.
	steadyRate = 3
)

var overlapPlan = regexp.MustCompile(`Sliding\w*Window|HOP\(|CUMULATE\(`)

// FanOutBefore returns the operator that multiplies the bottleneck's work most, or nil.
func (j *Job) FanOutBefore(b *Bottleneck) (most *FanOut) {
	for _, v := range b.Upstream() {
		for i := range v.Operators {
			f := fanOutOf(v, &v.Operators[i])
			// Windows emit once for each key and slide, so their overlap can be to blame at a lower factor.
			least := j.Limit(FanOutFactor)
			if f.Slide > 0 && float64(f.Size/f.Slide) >= least {
				least /= 2
			}
			if f.Factor >= least && f.reaches(b) && (most == nil || f.Factor > most.Factor) {
				most = &f
			}
		}
	}
	// DataStream adds each record to every window that it falls in, whatever those emit. SQL adds it to one slice.
	if op := b.SlowOperator; op != nil && op.SQLKind() == "" {
		size, slide := WindowSpans(*op)
		if slide > 0 && float64(size/slide) >= j.Limit(FanOutFactor) {
			return &FanOut{b.Node, op, FanOutWindows, float64(size / slide), size, slide}
		}
	}
	return most
}

// FanOutInPulses returns an operator of v that now and then makes so many records of one that
// checkpoints suffer, although the job keeps up; or nil.
func (j *Job) FanOutInPulses(v *Node) *FanOut {
	if v.minutePressure(true) <= LevelOK || len(j.delayedCheckpoints()) == 0 || v.isDrivenByTimers() ||
		v.BottleneckDownstream() != nil {
		return nil
	}
	for i := range v.Operators {
		if f := fanOutOf(v, &v.Operators[i]); f.Factor >= ExtremeFanOut*j.Limit(FanOutFactor) {
			return &f
		}
	}
	return nil
}

func fanOutOf(v *Node, op *diagnose.Operator) FanOut {
	f := FanOut{Node: v, Operator: op}
	isHead := op.Depth == 0
	switch {
	case overlapPlan.MatchString(op.Plan):
		f.Kind = FanOutWindows
		f.Size, f.Slide = WindowSpans(*op)
	case isHead && v.IsSource() || isHead && v.isDrivenByTimers() && v.WindowOperator() == nil:
		return f
	case strings.HasSuffix(op.SQLKind(), "Join") || isHead && len(v.In) > 1 && v.IsKeyed() && !v.FedBy("BROADCAST"):
		f.Kind = FanOutJoin
	}
	// What a window emits now was read long before, so only the totals compare.
	isWindow := isHead && v.WindowOperator() != nil
	switch {
	case op.Read.Above(0) && (isWindow || !op.In.AtLeast(steadyRate)):
		f.Factor = op.Written.Value / op.Read.Value
	case op.In.Above(MinRate) && !isWindow:
		f.Factor = op.Out.Value / op.In.Value
	}
	return f
}

// reaches reports whether the extra records get as far as the slow operator, and are not dropped or merged before.
func (f FanOut) reaches(b *Bottleneck) bool {
	arriving := b.Total.In
	if slow := b.SlowOperator; f.Node == b.Node {
		if slow == nil || slow == f.Operator {
			return true
		}
		if slow.Depth <= f.Operator.Depth {
			return false
		}
		arriving = slow.In
	}
	made := f.Operator.Out.Value
	return made > 0 && arriving.AtLeast(made/4) && arriving.Below(4*made)
}
