package analysis

import (
	"slices"
	"strings"
	"time"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/internal/list"
)

// ObservationOf has a reading for each sample that measures one deployment. It is nil if there is none.
func ObservationOf(past *diagnose.Past, deployment diagnose.Job, settings diagnose.Settings) *diagnose.Observation {
	samples := list.Filter(past.Samples, func(s diagnose.Sample) bool { return s.Measures(deployment) })
	if len(samples) == 0 {
		return nil
	}
	// Only vertices that still ran at the end are compared, in the samples that have them all.
	last := samples[len(samples)-1]
	var inputs []*diagnose.Series
	for i := range past.Series {
		if s := &past.Series[i]; s.Measure == diagnose.MeasureThroughput && valueAt(s, last.At).Known {
			inputs = append(inputs, s)
		}
	}
	samples = list.Filter(samples, func(sample diagnose.Sample) bool {
		return !slices.ContainsFunc(inputs, func(s *diagnose.Series) bool { return !valueAt(s, sample.At).Known })
	})
	o := &diagnose.Observation{Job: deployment, Period: diagnose.Period{From: samples[0].At, To: last.At}}
	ofJob := func(m diagnose.Measure) []float64 { return valuesIn(past.Find(m, ""), samples) }
	o.Throughput, o.Checkpoints, o.State =
		ofJob(diagnose.MeasureThroughput), ofJob(diagnose.MeasureCheckpoint), ofJob(diagnose.MeasureState)
	o.FailedCheckpoints = len(list.Filter(samples, func(s diagnose.Sample) bool { return s.CheckpointFailed }))
	for _, input := range inputs {
		if input.VertexID != "" {
			o.Vertices = append(o.Vertices, sweptVertex(past, input, samples))
		}
	}
	held := Mean(ofJob(diagnose.MeasureBackpressure)) >= settings.Limit(SustainedBackpressure)
	lag := ofJob(diagnose.MeasureLag)
	o.CatchingUp = held && len(lag) > 1 && lag[len(lag)-1] < lag[0]
	// A job of one chain shows no backpressure, however far behind it is.
	grows := len(lag) >= FewestReadings && slices.IsSorted(list.Last(lag, FewestReadings)) &&
		lag[len(lag)-1]-lag[0] > Mean(o.Throughput)*settings.Limit(LagGrowth)*o.Period.To.Sub(o.Period.From).Seconds()
	o.Behind = grows || held && !o.CatchingUp
	return o
}

func sweptVertex(past *diagnose.Past, input *diagnose.Series, samples []diagnose.Sample) diagnose.ObservedVertex {
	v := diagnose.ObservedVertex{
		Chain: diagnose.ChainNamed(input.VertexID, input.Vertex), Name: input.Vertex, Records: valuesIn(input, samples),
		Source: strings.HasPrefix(input.Vertex, "Source: "), Parallelism: samples[len(samples)-1].Parallelism[input.VertexID],
	}
	if busy := valuesIn(past.Find(diagnose.MeasureBusy, input.VertexID), samples); len(busy) == len(samples) {
		for i, sample := range samples {
			v.Time = append(v.Time, busy[i]*float64(sample.Parallelism[input.VertexID]))
		}
	}
	return v
}

// valuesIn leaves out the samples in which a series has no value. s may be nil.
func valuesIn(s *diagnose.Series, samples []diagnose.Sample) (values []float64) {
	for _, sample := range samples {
		if value := valueAt(s, sample.At); value.Known {
			values = append(values, value.Value)
		}
	}
	return values
}

func valueAt(s *diagnose.Series, at time.Time) diagnose.Reading {
	if s == nil {
		return diagnose.Reading{}
	}
	i, found := slices.BinarySearchFunc(s.Points, at, func(p diagnose.Point, at time.Time) int { return p.At.Compare(at) })
	if !found {
		return diagnose.Reading{}
	}
	return diagnose.Measured(s.Points[i].Value)
}
