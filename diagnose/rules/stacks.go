package rules

import (
	"cmp"
	"slices"
	"strings"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/abbreviate"
	"github.com/flink-bp/flink-bp/diagnose/internal/analysis"
	"github.com/flink-bp/flink-bp/diagnose/internal/knowledge"
	"github.com/flink-bp/flink-bp/diagnose/internal/stack"
)

// This file has what the rules that read stacks say in the same way.

// waitOf returns the path that shows what a wait is for. A connector's lock or queue only
// stands for what its own thread waits for meanwhile.
func waitOf(spot *stack.HotSpot) stack.Path {
	other := cmp.Or(spot.Holder, spot.Helper)
	if other != nil && spot.WaitsOnSystem() && other.WaitsOnSystem() && other.System() != nil {
		return other.Path
	}
	return spot.Path
}

// nameSystem turns the summary into its variant that names the system that the task waits for.
func (f *finding) nameSystem(spot *stack.HotSpot) {
	f.Origin = systemOrigin(waitOf(spot))
	if system, ok := systemValue(waitOf(spot)); ok {
		f.Summary = diagnose.NewNote(f.Summary.ID+"-system", append(f.Summary.Values, system)...)
	}
}

func systemValue(path stack.Path) (system diagnose.Value, ok bool) {
	switch c := path.System(); {
	case path.Activity == stack.InRocksDB || path.Activity == stack.WaitingForWorker:
		return diagnose.Text("system", path.Library.Name), true
	case !path.WaitsOnSystem():
		return system, false
	case c != nil && !c.Named().IsZero():
		return diagnose.Nested("system", c.Named()), true
	}
	return diagnose.Text("system", path.Package), path.Package != ""
}

// explainStack adds to the summary why the task waits or computes, and to the evidence what else the stacks show.
func (f *finding) explainStack(b *analysis.Bottleneck) {
	spot := b.HotSpot
	f.inSQL = spot.InSQL
	if len(spot.Branches) > 1 && b.SlowOperator == nil && b.Concentrated {
		f.nameBranches(spot)
	}
	switch system, holderWaits := holderSystem(spot); {
	case spot.Profile.Deadlock && b.Hung:
		f.addReason(diagnose.NewNote("why.deadlock"))
	case spot.Case != nil:
		f.addReason(spot.Case.Reason())
		f.inSummary = &spot.Case.Entry
	case holderWaits:
		f.addReason(diagnose.NewNote("why.holder-waits", system))
	}
	if spot.Holder != nil {
		f.evidence("evidence.holder", diagnose.Nested("spot", hotSpotNote(spot.Holder)))
	}
	if spot.Helper != nil {
		f.evidence("evidence.helper", diagnose.Nested("spot", hotSpotNote(spot.Helper)))
	}
	if b.QueuesForSharedThing() && b.Cause != analysis.CauseStuck && b.Cause != analysis.CauseLock {
		f.wontHelp("wont.parallelism-shared")
	}
}

func holderSystem(spot *stack.HotSpot) (system diagnose.Value, ok bool) {
	if spot.Activity != stack.BlockedOnLock || spot.Holder == nil {
		return system, false
	}
	return systemValue(spot.Holder.Path)
}

func holderValue(holder *stack.HotSpot) diagnose.Value {
	return diagnose.FrameName("holder", cmp.Or(holder.UserFrame, holder.Call))
}

// nameBranches puts the branches that the stacks fit in place of the whole chain. Sinks of one
// class look alike on a stack, but the line that sends to the slow one tells its author which it is.
func (f *finding) nameBranches(spot *stack.HotSpot) {
	var names []string
	for _, op := range spot.Branches {
		names = append(names, abbreviate.NameTo(op.Name, abbreviate.InList))
	}
	branch := diagnose.NewNote("place.branch",
		diagnose.Text("operators", strings.Join(names, ", ")), diagnose.FrameName("sender", spot.Sender))
	at := slices.IndexFunc(f.Summary.Values, func(v diagnose.Value) bool { return v.Name == "operator" })
	f.Summary.Values[at] = diagnose.Nested("operator", branch)
}

func (f *finding) addReason(why diagnose.Note) {
	f.Summary = diagnose.NewNote("summary.because", diagnose.Nested("what", f.Summary), diagnose.Nested("why", why))
}

// adviseOnCase gives the fixes of the case that the stacks show. It reports whether
// there were any, and whether they settle the matter, which those of a broad case do not.
func (f *finding) adviseOnCase(b *analysis.Bottleneck) (advised, settled bool) {
	path := b.HotSpot.Path
	advised = f.adviseFrom(caseEntry(path), placeValue(b))
	computes := path.Activity == stack.Computing || path.Activity == stack.Serializing
	inConnector := path.UserFrame == "" && path.Connector != nil
	if advised && computes && inConnector && path.Case.IsGeneral() && !path.Case.Broad {
		f.advise("advice.newer-connector")
	}
	return advised, advised && !path.Case.Broad
}

// adviseOnWait gives the fixes of the case, and unless they settle it, those of the system.
// It reports whether there were any.
func (f *finding) adviseOnWait(b *analysis.Bottleneck) bool {
	advised, settled := f.adviseOnCase(b)
	path := waitOf(b.HotSpot)
	entries := libraryEntry(path.Library)
	if path.SleepsItself() {
		entries = libraryEntry(knowledge.LibraryOf(path.Call))
	}
	if path.WaitsOnSystem() {
		entries = append(entries, systemEntries(path)...)
	}
	return settled || f.adviseFrom(entries, placeValue(b)) || advised
}
