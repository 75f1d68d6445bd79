package capacity

import (
	"io"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/flink-bp/flink-bp/cmd/flink-lab/internal/trial"
	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/rules"
)

// recorded reads a snapshot that a proof saved from real Flink.
func recorded(t *testing.T, name string) *diagnose.Snapshot {
	s, err := trial.ReadSnapshot("testdata/" + name + ".json.gz")
	require.NoError(t, err)
	require.False(t, s.Synthetic)
	return s
}

// sizes are those that the job has once the plan is followed.
func sizes(plan *diagnose.Plan) (sizes []int) {
	for _, v := range plan.Vertices {
		if v.Changes() {
			v.Parallelism = v.Recommended
		}
		sizes = append(sizes, v.Parallelism)
	}
	return sizes
}

func TestRecordedLimitsAreForecast(t *testing.T) {
	for _, version := range []string{"1.20.1", "2.2.0"} {
		limits, err := SavedLimits("testdata/" + version)
		require.NoError(t, err)
		assert.GreaterOrEqual(t, len(limits), 8, version)
		assert.NoError(t, WriteLimits(io.Discard, limits), version)
	}
}

func TestOtherRecordedLimitsAreForecast(t *testing.T) {
	limits, err := SavedLimits("testdata/2.2.0-others")
	require.NoError(t, err)
	var missed []string
	for _, l := range limits {
		if l.Err() != nil {
			missed = append(missed, l.Name)
		}
	}
	// Flooded, this window reads faster than it can emit, and keeps the rest in state.
	assert.Equal(t, []string{"own-keys"}, missed)
}

// Other sizes than these have not been seen to clear the lag: run the proof again.
func TestOverloadedJobsGetTheSizesThatWereApplied(t *testing.T) {
	for job, want := range map[string][]int{
		"chained": {4}, "keyed": {2, 5}, "two-groups": {2, 2, 4}, "hot-key": {2, 4}, "full-partition": {4},
		"windowed": {2, 5}, "sql": {4}, "sql-lookup": {4}, "cpu": {2},
	} {
		plan := rules.Plan(recorded(t, "1.20.1/"+job+"-overloaded"), diagnose.Settings{}, 1)
		assert.Equal(t, want, sizes(plan), job)
		assert.Equal(t, job == "hot-key", plan.Blocked, job)
		assert.Equal(t, plan.Overrides, pasted(plan), job)
	}
}

func TestOversizedJobsGetTheCutsThatHeld(t *testing.T) {
	for job, want := range map[string][]int{
		"chained": {6}, "keyed": {1, 8}, "two-groups": {4, 2, 6}, "sql": {8},
	} {
		s := recorded(t, "1.20.1/"+job+"-oversized")
		assert.Equal(t, want, sizes(rules.Plan(Seed(s), diagnose.Settings{}, 1)), job)
		assert.False(t, rules.Plan(s, diagnose.Settings{}, 1).Changes(), "%s is cut without history", job)
	}
}

func TestAWindowThatHasNotFiredIsNotCut(t *testing.T) {
	plan := rules.Plan(Seed(recorded(t, "1.20.1/window-unfired")), diagnose.Settings{}, 1)
	assert.True(t, plan.AtMost)
	assert.Zero(t, plan.Vertices[1].Recommended)
}

// Other processes had half of this machine.
func TestStarvedSubtasksAreNotMultiplied(t *testing.T) {
	plan := rules.Plan(recorded(t, "1.20.1/cpu-starved"), diagnose.Settings{}, 1)
	assert.Equal(t, diagnose.LimitedByProcessors, plan.LimitedBy)
	assert.Equal(t, []int{1, 4}, sizes(plan))
	assert.Greater(t, plan.TaskManagers.Planned, plan.TaskManagers.Now)
}

func TestCallsInFlightAreSeenUnderAnyName(t *testing.T) {
	assert.True(t, rules.Plan(recorded(t, "2.2.0-others/async-half"), diagnose.Settings{}, 1).AtMost)
	assert.False(t, rules.Plan(recorded(t, "2.2.0-others/filtered-half"), diagnose.Settings{}, 1).AtMost)
}

func TestALagIsJudgedByItsTrend(t *testing.T) {
	const rate = 100
	for perReading, want := range map[int]string{
		-500: "cleared in 55s", -50: "would clear in 10m0s", -5: "not cleared (59s to 57s)",
		0: "not cleared (60s to 60s)", 50: "not cleared (60s to 69s)",
	} {
		var a Applied
		var lags []int
		for ; !a.judge(lags, rate); a.Took += lagEvery {
			lags = append(lags, 60*rate+perReading*(len(lags)+1))
		}
		assert.Equal(t, want, a.outcome(), perReading)
	}
}
