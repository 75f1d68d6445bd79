package main

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/render/rendertest"
	"github.com/flink-bp/flink-bp/diagnose/rules"
)

// redeploys compares each pair of snapshots that "flink-lab prove --compare" saved.
func redeploys(t *testing.T, dir string) map[string]*diagnose.Comparison {
	paths, err := filepath.Glob(filepath.Join("testdata", dir, "*.before.json.gz"))
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	observe := func(path string) *diagnose.Observation {
		s, err := loadSnapshot(path)
		require.NoError(t, err)
		require.False(t, s.Synthetic)
		return rules.Observe(s, diagnose.Settings{})
	}
	all := map[string]*diagnose.Comparison{}
	for _, path := range paths {
		name := strings.TrimSuffix(path, ".before.json.gz")
		c := rules.Compare(observe(path), observe(name+".after.json.gz"), diagnose.Settings{}, 0)
		rendertest.CheckNotes(t, c.Reasons, c.Notes)
		all[filepath.Base(name)] = c
	}
	return all
}

func TestRedeploysWithFlinksAverages(t *testing.T) {
	all := redeploys(t, "averaged")
	require.Len(t, all, 30)
	for name, c := range all {
		want := diagnose.Passes
		if strings.HasSuffix(name, "-costlier") {
			want = diagnose.Worse
		}
		assert.Equal(t, want, c.Result, name)
	}
	assert.Less(t, all["sql-lookup-unchanged"].Cost.High.Value, 1.06, "its records come in batches")
}

// These snapshots have only the counters.
func TestRecordedRedeploys(t *testing.T) {
	// These compute, and are too lightly loaded for two minutes to tell.
	mayBeInconclusive := []string{"rank-double-traffic", "rank-keyed-unchanged", "rocksdb-unchanged", "rocksdb-costlier"}
	all := redeploys(t, "redeploys")
	require.Len(t, all, 30)
	for name, c := range all {
		want := []diagnose.Result{diagnose.Passes}
		if strings.HasSuffix(name, "-costlier") {
			want[0] = diagnose.Worse
		}
		if slices.Contains(mayBeInconclusive, name) {
			want = append(want, diagnose.Inconclusive)
		}
		assert.Contains(t, want, c.Result, name)
	}
	assert.Equal(t, "enrich", all["rank-costlier"].Operator)
	assert.Contains(t, all["rank-costlier"].Frame, "Ranking.map")
	assert.Contains(t, all["sql-group-costlier"].Frame, "Risk.accumulate", "its operators are numbered afresh")
}

// These were recorded while builds took most of the machine, at times.
func TestACrowdedMachineGivesNoWrongVerdict(t *testing.T) {
	for name, c := range redeploys(t, "crowded") {
		wrong := diagnose.Worse
		if strings.HasSuffix(name, "-costlier") {
			wrong = diagnose.Passes
		}
		assert.NotEqual(t, wrong, c.Result, name)
	}
}

func TestReadingsOfAJobThatIsWarmingUpAreLeftOut(t *testing.T) {
	s, err := loadSnapshot("testdata/crowded/lookup-unchanged.before.json.gz")
	require.NoError(t, err)
	assert.Equal(t, 12, rules.Observe(s, diagnose.Settings{}).Readings())
	s.Vertices[0].Age = s.Window + 5000
	assert.Equal(t, 7, rules.Observe(s, diagnose.Settings{}).Readings())
	s.Vertices[0].Age = 75_000
	assert.True(t, rules.Observe(s, diagnose.Settings{}).Young)
	s.Vertices[0].Age = 45_000
	young := rules.Observe(s, diagnose.Settings{})
	assert.Equal(t, "compare.warming-up", young.Unfit.ID)
	assert.Equal(t, diagnose.Inconclusive, rules.Compare(young, young, diagnose.Settings{}, 0).Result)
}

func TestCostLimitsAsPeopleTypeThem(t *testing.T) {
	var limit costLimit
	for _, text := range []string{"1.25x", "1.25", "1,25", "1.25X", "x1.25", "125%", "+25%", "+25 %", "１.２５倍", " 1.25× "} {
		require.NoError(t, limit.UnmarshalText([]byte(text)), text)
		assert.InDelta(t, 1.25, float64(limit), 1e-9, text)
	}
	for _, text := range []string{"", "20%", "0.8x", "+1.2", "-20%", "+NaN%", "+Inf%", "1000x", "much"} {
		assert.ErrorContains(t, limit.UnmarshalText([]byte(text)), "write 1.2x or +20%", text)
	}
}
