package stack

import (
	"strings"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/internal/knowledge"
	"github.com/flink-bp/flink-bp/diagnose/internal/list"
)

// group is the samples that ended on one path.
type group struct {
	Path
	leaf    string
	samples int
}

type operatorKey struct {
	hops           int
	anchored, sink bool
	connector      *knowledge.Connector
}

func (g group) operatorKey() operatorKey {
	// A sink is reached along the chain when it writes, and directly when it flushes.
	if g.InSink && g.Connector != nil {
		return operatorKey{sink: true, connector: g.Connector}
	}
	return operatorKey{hops: g.Hops, anchored: g.anchored, sink: g.InSink}
}

// callKey tells calls apart. A wait stays on one line, but computing moves through its method.
func (g group) callKey() string {
	if g.Activity == BlockedOnCall || g.Activity == BlockedOnLock {
		return g.UserFrame
	}
	return Method(g.UserFrame)
}

// workingGroups flattens a profile, and settles each group's activity. It leaves
// out the samples that wait for input or for room to write.
func workingGroups(root *diagnose.Frame) (groups []group) {
	var walk func(f *diagnose.Frame, path Path)
	walk = func(f *diagnose.Frame, path Path) {
		on, off := f.OnCPU, f.OffCPU
		for i := range f.Children {
			child := &f.Children[i]
			on, off = on-child.OnCPU, off-child.OffCPU
			walk(child, path.enter(child.Name))
		}
		add := func(samples int, onCPU bool) {
			if samples <= 0 {
				return
			}
			g := group{path, f.Name, samples}
			g.Activity = path.activityAt(f.Name, onCPU)
			if g.Activity != WaitingForInput && g.Activity != WaitingForOutput {
				groups = append(groups, g)
			}
		}
		add(on, true)
		add(off, false)
	}
	walk(root, Path{})
	return groups
}

// mostFrequent returns the groups that share the key with the most samples.
func mostFrequent[K comparable](groups []group, key func(group) K) []group {
	samples := map[K]int{}
	var best K
	for _, g := range groups {
		k := key(g)
		samples[k] += g.samples
		if samples[k] > samples[best] {
			best = k
		}
	}
	return list.Filter(groups, func(g group) bool { return key(g) == best })
}

func countSamples(groups []group) (n float64) {
	for _, g := range groups {
		n += float64(g.samples)
	}
	return n
}

// operatorIn finds the one operator of a chain that the path can be in, or nil.
func (p Path) operatorIn(chain []diagnose.Operator) *diagnose.Operator {
	var candidates []*diagnose.Operator
	// A checkpoint calls each operator directly, so hops say nothing there.
	anchored := p.anchored && !p.InCheckpoint
	for i := range chain {
		if chain[i].Depth == p.Hops || !anchored && chain[i].Depth >= p.Hops {
			candidates = append(candidates, &chain[i])
		}
	}
	// Branches of a chain have operators of equal depth; the frames may still tell them apart.
	for _, fits := range []func(*diagnose.Operator) bool{
		func(op *diagnose.Operator) bool { return knowledge.IsSink(*op) == p.InSink },
		func(op *diagnose.Operator) bool { return !strings.Contains(op.Name, "Committer") != p.inCommitter },
		func(op *diagnose.Operator) bool {
			return p.Connector == nil || len(p.Connector.SinkOperators) == 0 ||
				knowledge.ConnectorOfOperator(*op) == p.Connector
		},
		func(op *diagnose.Operator) bool { return (op.SQLKind() == "LookupJoin") == p.InLookup },
		func(op *diagnose.Operator) bool {
			return p.Library == nil || strings.Contains(op.Name, p.Library.Operator)
		},
	} {
		if len(candidates) > 1 {
			candidates = list.Filter(candidates, fits)
		}
	}
	if len(candidates) != 1 {
		return nil
	}
	return candidates[0]
}
