// Package capacity holds capacity plans against what real jobs behind Kafka then do.
package capacity

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Job is a job behind Kafka. Its parameter "rate" is about half of what it can take.
type Job struct {
	Name   string
	Params string
}

// Large records fill the buffers of a shuffle in seconds.
var jobs = []Job{
	{"chained", "job=steps steps=wait:8 parallelism=2 partitions=12 rate=125"},
	{"keyed", "job=steps steps=hash,wait:10 parallelism=3 readers=2 payload=2000 rate=150"},
	{"two-groups", "job=steps steps=rebalance,wait:3,split:3,rebalance,wait:4,group:pricing parallelism=2 " +
		"payload=2000 rate=80"},
	{"hot-key", "job=steps steps=hash,wait:8 hot=0.5 parallelism=4 readers=2 payload=2000 rate=100"},
	{"full-partition", "job=steps steps=wait:6 first-partition=0.25 parallelism=2 partitions=12 rate=140"},
	{"windowed", "job=steps steps=window:5s:8,wait:12 keys=200 parallelism=2 partitions=8 payload=2000 rate=125"},
	{"sql", "job=auctions query=appraise cost=8 parallelism=2 partitions=8 rate=125"},
	{"sql-lookup", "job=auctions query=lookup query-time=12 parallelism=2 partitions=8 rate=75"},
	{"cpu", "job=steps steps=compute:4 parallelism=1 partitions=4 rate=120"},
	{"cpu-shared", "job=steps steps=rebalance,compute:4 parallelism=4 readers=1 payload=2000 rate=225"},
}

// Find returns the jobs that the arguments name, or else those named in usual. An argument is a
// name, or a name and parameters: "keyed parallelism=5" changes a job, and a new name defines one.
func Find(args, usual []string) (found []Job, err error) {
	if len(args) == 0 {
		args = usual
	}
	for _, arg := range args {
		name, params, _ := strings.Cut(strings.TrimSpace(arg), " ")
		job := Job{name, params}
		if i := slices.IndexFunc(jobs, func(j Job) bool { return j.Name == name }); i >= 0 {
			job.Params = jobs[i].Params + " " + params
		}
		if job.param("job") == "" || job.number("rate") <= 0 {
			return nil, fmt.Errorf(`unknown job %q: name one of %s, or define one as "mine job=steps steps=wait:8 rate=125"`,
				name, strings.Join(All(), ", "))
		}
		found = append(found, job)
	}
	return found, nil
}

// All names every job.
func All() (names []string) {
	for _, job := range jobs {
		names = append(names, job.Name)
	}
	return names
}

// param is the last value of a parameter, or "".
func (j Job) param(key string) (value string) {
	for param := range strings.FieldsSeq(j.Params) {
		if v, ok := strings.CutPrefix(param, key+"="); ok {
			value = v
		}
	}
	return value
}

func (j Job) number(key string) float64 {
	n, _ := strconv.ParseFloat(j.param(key), 64)
	return n
}

// rate is the job's "rate" times a factor.
func (j Job) rate(factor float64) int { return int(j.number("rate") * factor) }

// alone is the one parameter that is for the proof and not for the job: it needs the processors to itself.
const alone = "alone=true"

func (j Job) computes() bool {
	return strings.Contains(j.param("steps"), "compute:") || slices.Contains(strings.Fields(j.Params), alone)
}

// args runs the job at a rate. Offsets are committed with each checkpoint, so those are frequent.
func (j Job) args(rate int, extra ...string) []string {
	params := slices.DeleteFunc(strings.Fields(j.Params), func(param string) bool { return param == alone })
	return slices.Concat([]string{"checkpoints=2s"}, params, []string{fmt.Sprint("rate=", rate)}, extra)
}

// waves has the jobs that wait side by side, and each that computes alone.
func waves(jobs []Job) (waves [][]Job) {
	if waiting := slices.DeleteFunc(slices.Clone(jobs), Job.computes); len(waiting) > 0 {
		waves = append(waves, waiting)
	}
	for _, job := range jobs {
		if job.computes() {
			waves = append(waves, []Job{job})
		}
	}
	return waves
}
