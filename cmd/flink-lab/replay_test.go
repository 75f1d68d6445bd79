package main

import (
	"encoding/json"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/flink-bp/flink-bp/cmd/flink-lab/internal/scenario"
	"github.com/flink-bp/flink-bp/cmd/flink-lab/internal/score"
	"github.com/flink-bp/flink-bp/cmd/flink-lab/internal/trial"
	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/render"
	"github.com/flink-bp/flink-bp/diagnose/rules"
)

func recorded(t *testing.T) []trial.Result {
	results, err := trial.Load("testdata", scenario.All())
	require.NoError(t, err)
	return results
}

func TestRecordingsGetExactlyTheirFindings(t *testing.T) {
	for _, r := range recorded(t) {
		t.Run(r.Version+"/"+r.Scenario.Name, func(t *testing.T) {
			assert.Empty(t, score.Judge(r.Scenario, r.Report()).All())
		})
	}
}

func TestOneReadingOfAnyJobNeverPassesAComparison(t *testing.T) {
	var before *diagnose.Observation
	for _, r := range recorded(t) {
		after := rules.Observe(r.Snapshot, diagnose.Settings{})
		if before != nil && min(before.Readings(), after.Readings()) < rules.FewestReadings {
			c := rules.Compare(before, after, diagnose.Settings{}, 0)
			assert.NotEqual(t, diagnose.Passes, c.Result, r.Scenario.Name)
			assert.Equal(t, c.Result == diagnose.Worse, !after.Failing.IsZero() && before.Failing.IsZero(), r.Scenario.Name)
			assert.NoError(t, render.In(render.English).Comparison(c).WriteJSON(io.Discard), r.Scenario.Name)
		}
		before = after
	}
}

func TestEveryScenarioIsRecordedFromRealFlink(t *testing.T) {
	versions := map[string][]string{}
	for _, r := range recorded(t) {
		versions[r.Scenario.Name] = append(versions[r.Scenario.Name], r.Version)
		assert.Equal(t, r.Version, r.Snapshot.Cluster.Version)
		assert.False(t, r.Snapshot.Synthetic)
		text, err := json.Marshal(r.Snapshot)
		require.NoError(t, err)
		assert.NotRegexp(t, `/(tmp|home|root|Users|var)/`, string(text), "%s names a local path", r.Scenario.Name)
	}
	for _, s := range scenario.All() {
		want := []string{"1.20.1", "2.2.0"}
		if s.Core {
			want = append(want, "1.18.1", "2.3.0")
		}
		if s.Since == "2.3" {
			want = []string{"2.3.0"}
		}
		assert.ElementsMatch(t, want, versions[s.Name], s.Name)
	}
}

func TestEveryRuleHasATriggerAndANearMiss(t *testing.T) {
	var triggered, missed []diagnose.RuleID
	for _, s := range scenario.All() {
		triggered = slices.Concat(triggered, s.Warnings(), s.Info)
		missed = append(missed, s.NearMiss...)
	}
	needsHistory := func(id diagnose.RuleID) bool {
		return strings.HasPrefix(string(id), "regression/") || id == "capacity/burst"
	}
	rules := slices.Sorted(slices.Values(slices.DeleteFunc(rules.IDs(), needsHistory)))
	assert.Equal(t, rules, slices.Compact(slices.Sorted(slices.Values(triggered))), "triggers")
	assert.Equal(t, rules, slices.Compact(slices.Sorted(slices.Values(missed))), "near misses")
}

func TestNoScenarioExpectsWhatItForbids(t *testing.T) {
	for _, s := range scenario.All() {
		for _, rule := range s.NearMiss {
			assert.NotContains(t, slices.Concat(s.Warnings(), s.Info), rule, s.Name)
		}
	}
}

func TestEveryConnectorFaultHasAFixAndAHealthyTwin(t *testing.T) {
	for _, s := range scenario.All() {
		if !s.Cluster.Connectors || len(s.Faults) == 0 {
			continue
		}
		assert.NotEmpty(t, s.Fix, s.Name)
		twin, err := scenario.Find(s.Twin)
		require.NoError(t, err, s.Name)
		assert.Empty(t, twin.Warnings(), s.Name)
	}
}
