package past

import "github.com/flink-bp/flink-bp/diagnose"

func FromSamples(job diagnose.Job, samples []*diagnose.Snapshot) *diagnose.Past {
	r := newRecorder(job)
	for _, s := range samples {
		r.add(s)
	}
	return r.Past
}
