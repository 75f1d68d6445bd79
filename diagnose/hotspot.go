package diagnose

import (
	"slices"
	"strings"
)

// Nothing is concluded from fewer stack samples than minSamples, or than
// minAgreeing if they all stand in one place.
const (
	minSamples  = 5
	minAgreeing = 3
)

// lockShare is how much of an operator's time spent waiting for a lock makes that the cause.
const lockShare = 0.3

// hotSpot is where a subtask's working time goes. Its shares are of the samples
// in which the subtask was not waiting for input or for room to write.
type hotSpot struct {
	profile *Profile
	// working is the share of all samples that the other shares are taken of.
	working float64
	// operator takes operatorShare of the time. It is nil if it cannot be told.
	operator      *Operator
	operatorShare float64
	// The path is the most frequent one of the activity that takes share of the time.
	callPath
	share float64
	// chained is the share spent beyond the head of the chain, or on decoding: for a
	// source, the time that cannot be a wait for records.
	chained float64
	// unchanged is set if nearly every sample stood in one place.
	unchanged bool
}

// hotSpot returns what the vertex's busiest sampled subtask does, or nil.
func (j *job) hotSpot(vertexID string) *hotSpot {
	if v := j.byID[vertexID]; v != nil {
		return v.spot
	}
	return nil
}

func (j *job) readProfiles(v *vertex) {
	busiest := -1.0
	for i := range j.Profiles {
		p := &j.Profiles[i]
		if p.VertexID != v.ID || p.Root.Samples() < minAgreeing {
			continue
		}
		spot := readHotSpot(p, v.Operators)
		if p.Root.Samples() < minSamples && !spot.unchanged {
			continue
		}
		v.sampled = true
		busy := 0.0
		if at := slices.IndexFunc(v.active, func(sub Subtask) bool { return sub.Index == p.Subtask }); at >= 0 {
			sub := &v.active[at]
			// A legacy source waits for records in its own code, so only the time
			// in the operators behind it is known to be work.
			if v.isSource() && !sub.Busy.Known && v.measured() {
				sub.Busy = Measured(spot.working * spot.chained)
			}
			busy = sub.Busy.Value
			if sub.In.below(minRate) && spot.unchanged {
				busy *= 2 // a subtask that hangs matters more than its busy peers
			}
		}
		if spot.working > 0 && busy > busiest {
			v.spot, busiest = spot, busy
		}
	}
}

func readHotSpot(p *Profile, chain []Operator) *hotSpot {
	working := filter(groupSamples(&p.Root), func(g sampleGroup) bool {
		return g.activity != waitingForInput && g.activity != waitingForOutput
	})
	total := countSamples(working)
	spot := &hotSpot{profile: p, working: total / float64(p.Root.Samples())}
	if total == 0 {
		return spot
	}
	spot.chained = countSamples(filter(working, func(g sampleGroup) bool { return g.hops > 0 || g.decoding })) / total
	spot.unchanged = countSamples(mostFrequent(working, func(g sampleGroup) [2]string { return [2]string{g.userFrame, g.leaf} })) >= 0.95*float64(p.Root.Samples())

	type place struct {
		hops           int
		anchored, sink bool
	}
	inOperator := mostFrequent(working, func(g sampleGroup) place { return place{g.hops, g.anchored, g.sink} })
	inActivity := mostFrequent(inOperator, func(g sampleGroup) activity { return g.activity })
	// Subtasks that share a lock spend part of their time holding it, and the lock is still the limit.
	if locked := filter(inOperator, func(g sampleGroup) bool { return g.activity == blockedOnLock }); countSamples(locked) >= lockShare*countSamples(inOperator) {
		inActivity = locked
	}
	inMethod := mostFrequent(inActivity, func(g sampleGroup) string { return withoutLine(g.userFrame) })
	onLine := mostFrequent(inMethod, func(g sampleGroup) string { return g.userFrame })
	top := mostFrequent(onLine, func(g sampleGroup) [2]string { return [2]string{withoutLine(g.call), g.library} })[0]

	spot.callPath, spot.share, spot.operatorShare = top.callPath, countSamples(inActivity)/total, countSamples(inOperator)/total
	if spot.call == "" && spot.userFrame == "" {
		spot.call = top.leaf
	}
	spot.operator = operatorAt(top.callPath, chain)
	return spot
}

// operatorAt finds the one operator that a call path can be in, or nil.
func operatorAt(path callPath, chain []Operator) *Operator {
	var candidates []*Operator
	for i := range chain {
		if chain[i].Depth == path.hops || !path.anchored && chain[i].Depth >= path.hops {
			candidates = append(candidates, &chain[i])
		}
	}
	// Branches of a chain have operators of equal depth; the frames may still tell them apart.
	for _, fits := range []func(*Operator) bool{
		func(op *Operator) bool { return op.IsSink() == path.sink },
		func(op *Operator) bool { return op.is("LookupJoin") == path.lookup },
	} {
		if len(candidates) > 1 {
			candidates = filter(candidates, fits)
		}
	}
	if len(candidates) != 1 {
		return nil
	}
	return candidates[0]
}

// mostFrequent returns the groups that share the key with the most samples.
func mostFrequent[K comparable](groups []sampleGroup, key func(sampleGroup) K) []sampleGroup {
	samples := map[K]int{}
	var best K
	for _, g := range groups {
		k := key(g)
		if samples[k] += g.samples; samples[k] > samples[best] {
			best = k
		}
	}
	return filter(groups, func(g sampleGroup) bool { return key(g) == best })
}

func countSamples(groups []sampleGroup) (n float64) {
	for _, g := range groups {
		n += float64(g.samples)
	}
	return n
}

func withoutLine(frame string) string {
	method, _, _ := strings.Cut(frame, ":")
	return method
}

// note says where the time goes and what that rests on.
func (s *hotSpot) note() Note {
	return NewNote("hotspot",
		FrameName("frame", s.userFrame), FrameName("caller", s.caller),
		Nested("doing", NewNote("doing."+string(s.activity), FrameName("call", withoutLine(s.call)), Text("library", s.library))),
		Share("share", s.share*s.working),
		Nested("samples", NewNote("samples."+string(s.profile.Source), Count("count", s.profile.Root.Samples()))),
	)
}
