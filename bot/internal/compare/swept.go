package compare

import (
	"slices"
	"time"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/rules"
)

// comparedSamples is how many of a deployment's latest samples stand for it: two hours of the default schedule.
const comparedSamples = 24

// swept returns what sweeps saw of a deployment and of the one before it. Either may be nil.
func swept(sweeps Sweeps, job diagnose.Job, settings diagnose.Settings) (before, after *diagnose.Observation, err error) {
	// Without the series of vertices, this is a cheap list of all samples.
	all, err := sweeps.Past(job, diagnose.Period{From: time.Unix(0, 0), To: time.Now().AddDate(1, 0, 0)})
	if err != nil {
		return nil, nil, err
	}
	observe := func(deployment diagnose.Job) (*diagnose.Observation, error) {
		samples := measured(all.Samples, deployment)
		if len(samples) == 0 {
			return nil, nil
		}
		samples = samples[max(len(samples)-comparedSamples, 0):]
		period := diagnose.Period{From: samples[0].At, To: samples[len(samples)-1].At}
		past, err := sweeps.Past(job, period, diagnose.MeasureThroughput, diagnose.MeasureBusy)
		if err != nil {
			return nil, err
		}
		return rules.ObservePast(past, deployment, settings), nil
	}
	if earlier, found := earlierDeployment(all.Samples, job); found {
		before, err = observe(earlier)
	}
	// Older samples say nothing of a job that has stopped or restarted since.
	if before != nil && job.Running() && all.Samples[len(all.Samples)-1].Measures(job) {
		after, err = observe(job)
	}
	return before, after, err
}

func measured(samples []diagnose.Sample, deployment diagnose.Job) []diagnose.Sample {
	return slices.DeleteFunc(slices.Clone(samples), func(s diagnose.Sample) bool { return !s.Measures(deployment) })
}

// earlierDeployment passes over one that was replaced before it could be measured, if an older one was.
func earlierDeployment(samples []diagnose.Sample, job diagnose.Job) (earlier diagnose.Job, found bool) {
	tried, count := job, 0
	for _, s := range slices.Backward(samples) {
		deployment := diagnose.Job{ID: s.JobID, Name: job.Name, Cluster: job.Cluster, Started: s.Started}
		if s.Hourly || s.Measures(job) || !s.Measures(deployment) {
			continue
		}
		if deployment != tried {
			tried, count = deployment, 0
		}
		if count++; count == rules.FewestReadings {
			return deployment, true
		}
		if !found {
			earlier, found = deployment, true
		}
	}
	return earlier, found
}

// isEnough is false for a legacy source's chain too, whose work only stack samples show.
func isEnough(o *diagnose.Observation) bool {
	untimed := func(v diagnose.ObservedVertex) bool { return v.Time == nil && len(v.Operators) > 1 }
	return o != nil && o.Readings() >= rules.FewestReadings && !slices.ContainsFunc(o.Vertices, untimed)
}
