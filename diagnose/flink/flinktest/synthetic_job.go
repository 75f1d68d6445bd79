package flinktest

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"
)

// Shape is the form of a synthetic job's graph.
type Shape string

// The shapes.
const (
	// Chain is one line from a source to a sink.
	Chain Shape = "chain"
	// FanOut has one source, and each vertex feeds three. Two thirds are sinks.
	FanOut Shape = "fan-out"
	// Join has one sink, and each vertex reads two. Half are sources.
	Join Shape = "join"
	// Mixed is drawn from the seed: several sources and sinks, branches and joins.
	Mixed Shape = "mixed"
)

// Fault is what is wrong with a synthetic job.
type Fault string

// The faults.
const (
	NoFault Fault = ""
	// SlowCall has every subtask of a vertex wait for a remote call, at HotLine.
	SlowCall Fault = "slow-call"
	// HotKey sends 60% of a vertex's records to one subtask, which computes at HotLine.
	HotKey Fault = "hot-key"
	// SlowSink has a sink's writer wait for its system, at HotLine.
	SlowSink Fault = "slow-sink"
	// SlowSource has the operator that is chained to a source compute, at HotLine.
	SlowSource Fault = "slow-source"
)

// HotLine is the frame of user code in which a fault's time goes.
const HotLine = "com.example.Orders.handle:42"

// SyntheticJob describes a job for a Synthetic cluster.
type SyntheticJob struct {
	Name                  string
	Vertices, Parallelism int
	// Shape is Chain if empty.
	Shape Shape
	Fault Fault
	// At places the fault on the first vertex from this index on, counting round, that can have it.
	At int
	// Age is how long the job has run when the cluster is made; 3 days if zero. A twentieth of
	// its life before the fault went to an earlier slow call elsewhere, so its totals mislead.
	Age time.Duration
	// FaultAge is how long the fault has lasted by then; the job's whole life if zero.
	FaultAge time.Duration
	// Seed decides a Mixed graph, and each vertex's usual load.
	Seed uint64
}

// FaultVertex returns the id of the vertex that has the fault, or "".
func (d SyntheticJob) FaultVertex() string {
	if j := newJob(d, 0, time.Time{}); j.faulty != nil {
		return j.faulty.id
	}
	return ""
}

const (
	// usualRate is the records per second out of each subtask of a healthy job.
	usualRate = 5000.0
	// slowedTo is the share of its input that a slow vertex still takes.
	slowedTo = 0.3
	hotShare = 0.6
	// slots is how many subtasks of each vertex a TaskManager runs.
	slots = 8
)

type job struct {
	SyntheticJob
	id       string
	number   int
	started  time.Time
	vertices []*vertex
	byID     map[string]*vertex
	faulty   *vertex
	// phases follow each other from the job's start. The last has no end.
	phases []phase
}

type vertex struct {
	id              string
	index           int
	inputs, outputs []*vertex
	// head and tail are its two chained operators.
	head, tail string
	usualBusy  float64
}

func (v *vertex) name() string   { return v.head + " -> " + v.tail }
func (v *vertex) isSource() bool { return len(v.inputs) == 0 }
func (v *vertex) isSink() bool   { return len(v.outputs) == 0 }

// phase is a stretch of the job's life in which its load is steady.
type phase struct {
	// from and to are the job's age in seconds.
	from, to float64
	loads    []load
	// hot is the vertex whose hotSubtask has a hot key, or nil.
	hot *vertex
}

// load is what one subtask does in a second, or has done in all: records, and seconds.
type load struct{ in, out, busy, backpressured float64 }

func newJob(d SyntheticJob, number int, now time.Time) *job {
	d.Age = cmp.Or(d.Age, 72*time.Hour)
	d.FaultAge = cmp.Or(d.FaultAge, d.Age)
	j := &job{
		SyntheticJob: d, id: fmt.Sprintf("%032x", 0xf00000+number), number: number,
		started: now.Add(-d.Age), byID: map[string]*vertex{},
	}
	random := rand.New(rand.NewPCG(d.Seed, 0))
	for i := range d.Vertices {
		id := fmt.Sprintf("%016x%016x", random.Uint64(), random.Uint64())
		v := &vertex{id: id, index: i, usualBusy: 0.05 + 0.45*random.Float64()}
		for _, input := range d.inputsOf(i, random) {
			from := j.vertices[input]
			v.inputs, from.outputs = append(v.inputs, from), append(from.outputs, v)
		}
		j.vertices, j.byID[id] = append(j.vertices, v), v
	}
	for i, v := range j.vertices {
		v.head, v.tail = fmt.Sprint("Aggregate ", i), fmt.Sprint("Enrich ", i)
		if v.isSource() {
			v.head, v.tail = fmt.Sprint("Source: events ", i), fmt.Sprint("Parse ", i)
		} else if v.isSink() {
			v.tail = fmt.Sprintf("store %d: Writer", i)
		}
	}
	j.faulty = j.place(d.Fault, d.At)
	const forever = 1e12
	began := d.Age.Seconds()
	if j.faulty != nil {
		began -= d.FaultAge.Seconds()
	}
	j.phases = []phase{
		j.phase(0, began/20, SlowCall, j.place(SlowCall, random.IntN(d.Vertices))),
		j.phase(began/20, began, NoFault, nil),
		j.phase(began, forever, d.Fault, j.faulty),
	}
	return j
}

// inputsOf lists the vertices, all before vertex i, that feed it.
func (d SyntheticJob) inputsOf(i int, random *rand.Rand) (inputs []int) {
	switch last := d.Vertices - 1; {
	case i == 0:
	case d.Shape == FanOut:
		inputs = []int{(i - 1) / 3}
	case d.Shape == Join:
		inputs = slices.DeleteFunc([]int{2*i - last - 2, 2*i - last - 1}, func(input int) bool { return input < 0 })
	case d.Shape != Mixed:
		inputs = []int{i - 1}
	case i == last || random.IntN(10) > 0:
		inputs = []int{i - 1 - random.IntN(min(i, 4))}
		if other := random.IntN(i); random.IntN(4) == 0 && other != inputs[0] {
			inputs = append(inputs, other)
		}
	}
	return inputs
}

func (j *job) place(fault Fault, at int) *vertex {
	for i := range j.vertices {
		v := j.vertices[(at+i)%len(j.vertices)]
		if fault == SlowSource && v.isSource() || fault == SlowSink && v.isSink() && !v.isSource() ||
			fault == SlowCall && !v.isSource() && !v.isSink() || fault == HotKey && !v.isSource() {
			return v
		}
	}
	return nil
}

// phase works out the loads while at has a fault: backpressure on all that feeds it, and
// fewer records for all that those vertices feed.
func (j *job) phase(from, to float64, fault Fault, at *vertex) phase {
	p := phase{from: from, to: to, loads: make([]load, len(j.vertices))}
	slowed, held := slowedTo, make([]bool, len(j.vertices))
	if fault == HotKey && at != nil {
		p.hot, slowed = at, min(slowedTo, 1/(at.usualBusy*hotShare*float64(j.Parallelism)))
	}
	for i, v := range slices.Backward(j.vertices) {
		held[i] = slices.ContainsFunc(v.outputs, func(next *vertex) bool { return next == at || held[next.index] })
	}
	for i, v := range j.vertices {
		l := &p.loads[i]
		for _, input := range v.inputs {
			l.in += p.loads[input.index].out
		}
		if v.isSource() {
			l.in = usualRate
			if held[i] || v == at {
				l.in *= slowed
			}
		}
		l.out = l.in / float64(max(len(v.inputs), 1))
		l.busy = v.usualBusy * l.out / usualRate
		switch {
		case v == at:
			l.busy = 1
		case held[i]:
			l.backpressured = 0.97 * (1 - l.busy)
		case !v.isSink():
			l.backpressured = v.usualBusy / 50
		}
	}
	return p
}

func (j *job) hotSubtask() int { return j.Parallelism * 2 / 3 }

// loadOf is what one subtask does in each second of a phase.
func (j *job) loadOf(p *phase, v *vertex, subtask int) load {
	l := p.loads[v.index]
	// No two neighbours get quite the same.
	share := 1 + float64(subtask*7%5-2)/100
	if n := float64(j.Parallelism); v == p.hot && n > 1 {
		share *= n * (1 - hotShare) / (n - 1)
		if subtask == j.hotSubtask() {
			share = n * hotShare
		}
		l.busy /= n * hotShare
	}
	l.in, l.out, l.busy = l.in*share, l.out*share, min(l.busy*share, 1-l.backpressured)
	return l
}

// between adds up what one subtask did between two ages of the job.
func (j *job) between(v *vertex, subtask int, from, to float64) (total load) {
	for i := range j.phases {
		p := &j.phases[i]
		if seconds := min(to, p.to) - max(from, p.from); seconds > 0 {
			l := j.loadOf(p, v, subtask)
			total.in, total.out = total.in+l.in*seconds, total.out+l.out*seconds
			total.busy, total.backpressured = total.busy+l.busy*seconds, total.backpressured+l.backpressured*seconds
		}
	}
	return total
}

func (j *job) current() *phase { return &j.phases[len(j.phases)-1] }

// behind is by how many seconds of input the vertex has fallen behind at an age of the job.
func (j *job) behind(v *vertex, age float64) float64 {
	return max(age-j.current().from, 0) * (1 - j.current().loads[v.index].out/usualRate)
}

func (j *job) ageAt(t time.Time) float64 { return t.Sub(j.started).Seconds() }

func (j *job) taskManagers() int { return (j.Parallelism + slots - 1) / slots }

func (j *job) taskManagerID(host int) string { return fmt.Sprintf("tm-%d-%d", j.number, host) }
