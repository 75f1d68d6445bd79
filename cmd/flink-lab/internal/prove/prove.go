// Package prove diagnoses faulty jobs, runs them again with the advice applied,
// and compares the forecast with the outcome.
package prove

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/flink-bp/flink-bp/cmd/flink-lab/internal/cluster"
	"github.com/flink-bp/flink-bp/cmd/flink-lab/internal/scenario"
	"github.com/flink-bp/flink-bp/cmd/flink-lab/internal/trial"
	"github.com/flink-bp/flink-bp/diagnose"
)

const (
	// tolerance is how far from the outcome a forecast may be, as a share of the outcome.
	tolerance = 0.25
	// realGain is the factor by which a figure must improve to be more than noise.
	realGain = 1.25
)

// Outcome is what came of one proof.
type Outcome struct {
	Proof
	applied                 []string
	before, forecast, after diagnose.Reading
	// err says why the advice could not be applied.
	err error
}

// Run runs every proof's job, and then every fixed job.
func Run(ctx context.Context, version string, proofs []Proof) ([]*Outcome, error) {
	outcomes := map[string]*Outcome{}
	var ordered []*Outcome
	var faulty, fixed []scenario.Scenario
	for _, p := range proofs {
		s, err := p.job()
		if err != nil {
			return nil, err
		}
		outcomes[p.Name] = &Outcome{Proof: p}
		ordered, faulty = append(ordered, outcomes[p.Name]), append(faulty, s)
	}
	if err := trial.Run(ctx, version, faulty, func(r trial.Result) error {
		outcomes[r.Scenario.Name].plan(r.Snapshot, r.Report())
		return nil
	}); err != nil {
		return nil, err
	}
	for _, s := range faulty {
		if o := outcomes[s.Name]; o.err == nil {
			s.Added = o.applied
			fixed = append(fixed, s)
		}
	}
	return ordered, trial.Run(ctx, version, fixed, func(r trial.Result) error {
		o := outcomes[r.Scenario.Name]
		o.after = o.figure.read(r.Snapshot)
		return nil
	})
}

// job is the proof's scenario under the proof's name. It gets more of the
// machine than in a score, since here rates are compared between two runs.
func (p Proof) job() (scenario.Scenario, error) {
	s, err := scenario.Find(p.Scenario)
	s.Name, s.Params = p.Name, s.Params+" "+p.params
	s.Cluster, s.Load = cluster.Options{Connectors: s.Cluster.Connectors}, min(2*max(s.Load, 1), scenario.Alone)
	return s, err
}

// plan reads the figure, the fix and the forecast off the faulty job's diagnosis.
func (o *Outcome) plan(snapshot *diagnose.Snapshot, report *diagnose.Report) {
	o.before = o.figure.read(snapshot)
	i := slices.IndexFunc(report.Findings, func(f diagnose.Finding) bool { return f.Rule == o.rule })
	if i < 0 {
		o.err = fmt.Errorf("%s was not found", o.rule)
		return
	}
	var forecast diagnose.Forecast
	if report.Forecast != nil && report.Forecast.Rule == o.rule {
		forecast = *report.Forecast
	}
	if o.promise != nil {
		o.forecast = o.promise(&forecast)
	}
	o.applied, o.err = o.apply(report.Findings[i].Advice, forecast)
}

// Err says why the proof failed; nil if it held.
func (o *Outcome) Err() error {
	improved := o.figure.improved(o.before, o.after)
	switch {
	case o.err != nil:
		return o.err
	case !o.before.Known || !o.after.Known:
		return errors.New("the figure could not be measured")
	case o.futile && improved:
		return errors.New("it helped, though the report said it would not")
	case !o.futile && !improved:
		return errors.New("no improvement")
	case o.promise != nil && !o.forecast.Known:
		return errors.New("no forecast")
	case o.promise != nil && math.Abs(o.miss()) > tolerance:
		return errors.New("the forecast is too far out")
	}
	return nil
}

func (o *Outcome) miss() float64 { return o.forecast.Value/o.after.Value - 1 }

// Write prints a line for each outcome.
func Write(w io.Writer, outcomes []*Outcome) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "PROOF\tFIGURE\tBEFORE\tFORECAST\tAFTER\tMISS\tRESULT\tAPPLIED")
	for _, o := range outcomes {
		miss, result := "-", "improved"
		if o.forecast.Known && o.after.Known {
			miss = fmt.Sprintf("%+.0f%%", 100*o.miss())
		}
		if err := o.Err(); err != nil {
			result = "FAILED: " + err.Error()
		} else if o.futile {
			result = "no help, as forecast"
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%s\t%s\t%s\n", o.Name, o.figure.name,
			cell(o.before), cell(o.forecast), cell(o.after), miss, result, strings.Join(o.applied, " "))
	}
	return table.Flush()
}

func cell(r diagnose.Reading) string {
	if !r.Known {
		return "-"
	}
	return fmt.Sprintf("%.0f", r.Value)
}
