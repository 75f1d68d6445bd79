package prove

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/flink-bp/flink-bp/cmd/flink-lab/internal/scenario"
	"github.com/flink-bp/flink-bp/cmd/flink-lab/internal/trial"
	"github.com/flink-bp/flink-bp/diagnose"
)

// A change to the advice that leaves a proof with nothing to apply shows here, without Flink.
func TestEveryFixCanBeReadOffItsRecordedReport(t *testing.T) {
	for _, proof := range All() {
		s, err := scenario.Find(proof.Scenario)
		require.NoError(t, err)
		results, err := trial.Load("../../testdata", []scenario.Scenario{s})
		require.NoError(t, err)
		for _, r := range results {
			o := Outcome{Proof: proof}
			o.plan(r.Snapshot, r.Report())
			assert.NoError(t, o.err, "%s on %s", proof.Name, r.Version)
			assert.True(t, o.before.Known, "%s on %s", proof.Name, r.Version)
		}
	}
}

func TestSettingsArePastedFromYAMLAndSQL(t *testing.T) {
	for _, code := range []string{"# config.yaml\na.b-c: true\na.wait: 2 s", "SET 'a.b-c' = 'true';\nSET 'a.wait' = '2 s';"} {
		advice := []diagnose.Advice{{}, {Snippet: diagnose.Snippet{Code: code}}, {Snippet: diagnose.Snippet{Code: "a.later: 1"}}}
		params, err := pasteSettings()(advice, diagnose.Forecast{})
		require.NoError(t, err)
		assert.Equal(t, []string{"a.b-c=true", "a.wait=2 s"}, params)
	}
}

func TestWhenAProofHolds(t *testing.T) {
	rate := Proof{figure: rateInto("map"), promise: expected}
	futile := Proof{figure: rateInto("map"), promise: scalingLimit, futile: true}
	size := Proof{figure: stateSize}
	for _, c := range []struct {
		proof                   Proof
		before, forecast, after float64
		failure                 string
	}{
		{rate, 100, 360, 300, ""},
		{rate, 100, 400, 300, "too far out"},
		{rate, 100, 200, 300, "too far out"},
		{rate, 100, 110, 110, "no improvement"},
		{futile, 100, 105, 102, ""},
		{futile, 100, 200, 200, "it helped"},
		{size, 80, 0, 10, ""},
		{size, 80, 0, 200, "no improvement"},
	} {
		o := Outcome{
			Proof: c.proof, before: diagnose.Measured(c.before), forecast: diagnose.Measured(c.forecast), after: diagnose.Measured(c.after),
		}
		if c.failure == "" {
			assert.NoError(t, o.Err())
		} else {
			assert.ErrorContains(t, o.Err(), c.failure)
		}
	}
	unmeasured := Outcome{Proof: size, before: diagnose.Measured(80)}
	assert.ErrorContains(t, unmeasured.Err(), "could not be measured")
}
