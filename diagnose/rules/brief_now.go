package rules

import (
	"slices"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/internal/analysis"
	"github.com/flink-bp/flink-bp/diagnose/internal/command"
	"github.com/flink-bp/flink-bp/diagnose/internal/knowledge"
	"github.com/flink-bp/flink-bp/diagnose/internal/list"
	"github.com/flink-bp/flink-bp/diagnose/internal/trace"
)

// step passes a fix through the gate. It is zero if the gate drops it.
func (t *trouble) step(fixID string, values ...diagnose.Value) diagnose.Step {
	f := &finding{job: t.Job, node: t.node}
	if !f.advise(fixID, values...) {
		return diagnose.Step{}
	}
	return stepOf(f.Advice[0])
}

func stepOf(a diagnose.Advice) diagnose.Step {
	return diagnose.Step{Kind: knowledge.FixOf(a.Action.ID).Now, Action: a.Action, Risk: a.Risk}
}

// run adds a command to a step that the gate has passed.
func run(step diagnose.Step, line string) diagnose.Step {
	if step.Kind != "" {
		step.Command = line
	}
	return step
}

// now is the one thing to do at once: against what changed if that is known, and else against the symptom.
func (t *trouble) now() diagnose.Step {
	d, b := t.changed, t.bottleneck
	switch {
	case d.CatchesUpIn.Known:
		return t.step("advice.now.wait")
	case d.Passes:
		return t.step("advice.now.watch")
	case d.Kind == diagnose.Deploy:
		return t.rollBack()
	case t.mayStartAgain():
		return t.step("advice.now.start-again")
	case d.Kind == diagnose.LostTaskManager:
		return t.step("advice.now.lost-taskmanager")
	case b != nil && b.Hung:
		return t.unblock()
	case b != nil && t.SlowHostOf(b) != "" && d.Kind != diagnose.GrownState:
		if b.GCBoundHost != nil {
			return t.restart("advice.now.restart-paused", b.GCBoundHost.ID)
		}
		return t.restart("advice.now.replace-taskmanager", t.SlowHostOf(b))
	case d.SystemStruggles:
		return t.step("advice.now.spare-system", t.system())
	}
	scales := func(f *finding) bool {
		return f.scaling != nil && b != nil && f.VertexID == b.ID && (f.Rule == underProvisioned.id || f.Rule == keyGroups.id)
	}
	if f := list.First(t.causes, scales); f != nil && !t.Batch {
		return t.rescale(f)
	}
	return t.check()
}

// mayStartAgain is for a job that one passing failure has ended. After several, Flink has tried that already.
func (t *trouble) mayStartAgain() bool {
	family := trace.FamilyOf(t.LatestFailures().Trigger)
	failedOnce := t.Snapshot.Job.State == "FAILED" && t.Failures != nil && len(t.Failures.Recent) == 1
	return failedOnce && !t.Batch && family != nil &&
		(family.Restart == "helps" || family.Restart == "briefly")
}

func (t *trouble) waitsForCalls() bool {
	return t.node != nil && t.node.WaitsForCalls() && (t.bottleneck == nil || len(t.bottleneck.Distribution.Slow) == 0)
}

// system names what the node waits for, or else the place from which it calls.
func (t *trouble) system() diagnose.Value {
	if system, ok := systemValue(t.wait()); ok {
		return system
	}
	place := diagnose.Text("place", t.operator().Text)
	if frame := t.node.Stacks.UserFrame; frame != "" {
		place = diagnose.FrameName("place", frame)
	}
	return diagnose.Nested("system", diagnose.NewNote("now.system-of", place))
}

// check is for trouble that nothing done to the job at once would cure.
func (t *trouble) check() diagnose.Step {
	b, advice := t.bottleneck, t.lead.Advice
	skewed := b != nil && b.Distribution.Kind == analysis.HotKey || t.lead.Rule == movingKey.id
	failing := t.lead.Rule == restartLoop.id || t.lead.Rule == notRunning.id
	trigger := t.PresentFailures().Trigger
	family := trace.FamilyOf(trigger)
	first := list.Find(advice, func(a diagnose.Advice) bool {
		return slices.Contains([]diagnose.StepKind{diagnose.Check, diagnose.Wait}, stepOf(a).Kind)
	})

	switch {
	case skewed || t.changed.Kind == diagnose.NewSkew:
		return t.step("advice.now.hot-key")
	case t.changed.Kind == diagnose.MoreInput && b != nil:
		return t.step("advice.now.producers")
	case len(t.lead.deadlines) > 0 && t.lead.deadlines[0].Kind == analysis.HeapFills:
		return t.step("advice.now.more-heap")
	case t.changed.Kind == diagnose.GrownState && b == nil && len(t.FailedInARow()) == 0:
		return t.step("advice.now.room-for-state")
	// Only SQL keeps a watermark in its state.
	case t.lead.Rule == futureWatermark.id && !t.IsSQL() && command.For(t.Job).Stop() != "":
		return t.step("advice.now.reset-watermark")
	case first != nil:
		return stepOf(*first)
	case failing && family != nil && family.Owner == "outside":
		return t.step("advice.now.outside", diagnose.Text("system", trigger.System))
	// What is wrong with the cluster takes no change to the job's code.
	case failing && family != nil && family.Owner == "cluster" && len(advice) > 0:
		return diagnose.Step{Kind: diagnose.Check, Action: advice[0].Action, Risk: advice[0].Risk}
	case b != nil && t.waitsForCalls() && !b.Distribution.IsSkew() && b.Cause != analysis.CauseLock:
		return t.step("advice.now.check-system", t.system())
	case len(advice) > 0 && t.changed.Kind == diagnose.NoHistory && (failing || b != nil):
		return t.step("advice.now.maybe-deploy")
	// State that keeps growing does its harm all at once.
	case len(advice) > 0 && t.doesNoHarmYet() &&
		(t.lead.Rule == stateGrowth.id || t.lead.Rule == unboundedSQL.id || len(t.lead.deadlines) > 0):
		return t.step("advice.now.room-for-state")
	case len(advice) > 0 && t.doesNoHarmYet():
		return t.step("advice.now.no-harm")
	case len(advice) > 0:
		return t.step("advice.now.none")
	}
	return diagnose.Step{}
}

// unblock sends the reader to the system first: a restart meets the same lock or outage again.
func (t *trouble) unblock() diagnose.Step {
	if system, named := systemValue(t.wait()); named && t.waitsForCalls() {
		return t.step("advice.now.stuck-system", system)
	}
	still := list.Filter(t.bottleneck.Saturated, t.bottleneck.StandsStill)
	if still[0].TaskManager == "" {
		return t.check()
	}
	return t.restart("advice.now.restart", still[0].TaskManager)
}

// restart has a job fail over by ending one TaskManager, which takes a checkpoint to go back to.
func (t *trouble) restart(fixID, taskManager string) diagnose.Step {
	host := diagnose.Text("host", taskManager)
	if t.Checkpoints.LatestCompleted() == nil {
		return t.step("advice.now.check-taskmanager", host)
	}
	return run(t.step(fixID, host), command.For(t.Job).Restart(taskManager))
}

// managedFlag keeps a message from saying to stop by hand a job that the operator runs.
func (t *trouble) managedFlag() diagnose.Value {
	return diagnose.Flag("managed", t.Cluster.Deployment.Operator)
}

func (t *trouble) rollBack() diagnose.Step {
	onlyWorse := t.node != nil || t.lead.Rule == checkpointRegression.id
	keepsUp := onlyWorse && len(t.Bottlenecks) == 0 && t.lead.Severity != diagnose.Critical
	values := []diagnose.Value{t.clock("at", t.changed.Deploy.At), diagnose.Flag("calm", keepsUp), t.managedFlag()}
	commands := command.For(t.Job)
	slow := commands.CanTakeSavepoint() && t.SavepointMayExpire()
	switch {
	// A JobManager's failover has no previous version.
	case t.changed.Deploy.MayBeFailover():
		return t.step("advice.now.maybe-deploy")
	case t.Cluster.Deployment.Operator && (commands.RollBack() != "" || commands.CanTakeSavepoint() && !slow):
		return run(t.step("advice.now.roll-back-operator", values...), commands.RollBack())
	case slow && commands.CanCancel():
		return t.step("advice.now.roll-back-retained", values...)
	case slow:
		return run(t.step("advice.now.roll-back-try", values...), commands.TrySavepoint())
	case t.Cluster.Deployment.Operator, commands.Stop() == "":
		return t.step("advice.now.roll-back-checkpoint", values...)
	}
	return run(t.step("advice.now.roll-back", values...), commands.Stop())
}
