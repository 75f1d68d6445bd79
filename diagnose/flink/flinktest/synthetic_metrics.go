package flinktest

import (
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
)

// task is one subtask as the JobManager's copy of the metrics has it.
type task struct {
	// known is false while the copy has nothing of it.
	known bool
	// age is in seconds. total is since the start, and minute the average of Flink's gauges.
	age           float64
	total, minute load
}

func (q *query) totals(v *vertex, subtask int) task {
	age, known := q.reported(subtask / slots)
	if !known {
		return task{}
	}
	return task{known: true, age: age, total: q.job.between(v, subtask, 0, age)}
}

// tasks has each subtask of the query's vertex, with its gauges, which move every 5 s.
func (q *query) tasks() []task {
	tasks := make([]task, q.job.Parallelism)
	for i := range tasks {
		tasks[i] = q.totals(q.vertex, i)
		tick := math.Floor(tasks[i].age/5) * 5
		l := q.job.between(q.vertex, i, tick-60, tick)
		tasks[i].minute = load{l.in / 60, l.out / 60, l.busy / 60, l.backpressured / 60}
	}
	return tasks
}

// counters writes the sums over some subtasks of a vertex. Between tasks, a source reads nothing and a sink writes nothing.
func (q *query) counters(v *vertex, from, to int) {
	var read, written, busy, backpressured, age float64
	complete := true
	for i := from; i < to; i++ {
		t := q.totals(v, i)
		read, written, age = read+math.Floor(t.total.in), written+math.Floor(t.total.out), age+math.Floor(1000*t.age)
		busy, backpressured = busy+math.Floor(1000*t.total.busy), backpressured+math.Floor(1000*t.total.backpressured)
		complete = complete && t.known
	}
	read, written = read*oneIf(!v.isSource()), written*oneIf(!v.isSink())
	q.printf(`"metrics":{"read-bytes":%d,"read-bytes-complete":%t,"write-bytes":%d,"write-bytes-complete":%[2]t,`+
		`"read-records":%[4]d,"read-records-complete":%[2]t,"write-records":%[5]d,"write-records-complete":%[2]t,`+
		`"accumulated-backpressured-time":%[6]d,"accumulated-idle-time":%d,"accumulated-busy-time":%d.0}`,
		int64(100*read), complete, int64(100*written), int64(read), int64(written),
		int64(backpressured), int64(max(age-busy-backpressured, 0)), int64(busy))
}

func oneIf(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}

func (q *query) details() {
	j, started, now := q.job, q.job.started.UnixMilli(), q.now.UnixMilli()
	q.printf(`{"jid":%q,"name":%q,"state":"RUNNING","job-type":"STREAMING","start-time":%d,"end-time":-1,"duration":%d,`+
		`"now":%d,"vertices":`, j.id, j.Name, started, now-started, now)
	q.list(len(j.vertices), func(i int) {
		v := j.vertices[i]
		q.printf(`{"id":%q,"slotSharingGroupId":"default","name":%q,"maxParallelism":%d,"parallelism":%d,"status":"RUNNING",`+
			`"start-time":%d,"end-time":-1,"duration":%d,"tasks":{"RUNNING":%[4]d,"DEPLOYING":0,"INITIALIZING":0},`,
			v.id, v.name(), 32*j.Parallelism, j.Parallelism, started, now-started)
		q.counters(v, 0, j.Parallelism)
		q.printf(`}`)
	})
	q.printf(`,"plan":{"jid":%q,"type":"STREAMING","nodes":`, j.id)
	q.list(len(j.vertices), func(i int) {
		v := j.vertices[i]
		q.printf(`{"id":%q,"parallelism":%d,"description":"%s<br/>+- %s<br/>","inputs":`, v.id, j.Parallelism, v.head, v.tail)
		q.list(len(v.inputs), func(n int) {
			q.printf(`{"num":%d,"id":%q,"ship_strategy":"HASH","exchange":"pipelined_bounded"}`, n, v.inputs[n].id)
		})
		q.printf(`}`)
	})
	q.printf(`}}`)
}

func (q *query) subtasks() {
	j, v, started, now := q.job, q.vertex, q.job.started.UnixMilli(), q.now.UnixMilli()
	q.printf(`{"id":%q,"name":%q,"parallelism":%d,"now":%d,"subtasks":`, v.id, v.name(), j.Parallelism, now)
	q.list(j.Parallelism, func(i int) {
		q.printf(`{"subtask":%d,"status":"RUNNING","attempt":0,"endpoint":"%s:6122","taskmanager-id":%[2]q,`+
			`"start-time":%d,"end-time":-1,"duration":%d,`+
			`"status-duration":{"SCHEDULED":0,"RUNNING":%[4]d,"DEPLOYING":0,"CREATED":0,"INITIALIZING":0},`,
			i, j.taskManagerID(i/slots), started, now-started)
		q.counters(v, i, i+1)
		q.printf(`}`)
	})
	q.printf(`}`)
}

func isKnown(t task) bool { return t.known }

func (q *query) backpressure() {
	tasks := q.tasks()
	if !slices.ContainsFunc(tasks, isKnown) {
		q.printf(`{"status":"deprecated"}`)
		return
	}
	q.printf(`{"status":"ok","end-timestamp":%d,"subtasks":`, q.began.UnixMilli())
	q.list(len(tasks), func(i int) {
		if l := tasks[i].minute; tasks[i].known {
			q.printf(`{"subtask":%d,"ratio":%.3f,"idleRatio":%.3f,"busyRatio":%.3f}`, i, l.backpressured, l.idle(1), l.busy)
		}
	})
	q.printf(`}`)
}

func (l load) idle(seconds float64) float64 { return max(seconds-l.busy-l.backpressured, 0) }

var scopeFilter = strings.NewReplacer(" ", "_", ":", "_")

// vertexMetrics gives each metric of the query's vertex as a function of the subtask.
func (q *query) vertexMetrics() map[string]func(task) float64 {
	j, v := q.job, q.vertex
	reads, writes := oneIf(!v.isSource()), oneIf(!v.isSink())
	watermark := func(t task) float64 {
		return float64(j.started.UnixMilli()) + math.Floor(1000*(t.age-1-j.behind(v, t.age)))
	}
	all := map[string]func(task) float64{
		"busyTimeMsPerSecond":           func(t task) float64 { return math.Round(1000 * t.minute.busy) },
		"idleTimeMsPerSecond":           func(t task) float64 { return math.Round(1000 * t.minute.idle(1)) },
		"backPressuredTimeMsPerSecond":  func(t task) float64 { return math.Round(1000 * t.minute.backpressured) },
		"accumulateBusyTimeMs":          func(t task) float64 { return math.Floor(1000 * t.total.busy) },
		"accumulateIdleTimeMs":          func(t task) float64 { return math.Floor(1000 * t.total.idle(t.age)) },
		"accumulateBackPressuredTimeMs": func(t task) float64 { return math.Floor(1000 * t.total.backpressured) },
	}
	count := func(name string, records func(load) float64) {
		all[name] = func(t task) float64 { return math.Floor(records(t.total)) }
		all[name+"PerSecond"] = func(t task) float64 { return records(t.minute) }
	}
	head, tail := scopeFilter.Replace(v.head)+".", scopeFilter.Replace(v.tail)+"."
	count("numRecordsIn", func(l load) float64 { return reads * l.in })
	count("numRecordsOut", func(l load) float64 { return writes * l.out })
	count(head+"numRecordsIn", func(l load) float64 { return l.in })
	count(head+"numRecordsOut", func(l load) float64 { return l.out })
	count(tail+"numRecordsIn", func(l load) float64 { return l.out })
	count(tail+"numRecordsOut", func(l load) float64 { return writes * l.out })
	all[head+"currentOutputWatermark"], all[tail+"currentOutputWatermark"] = watermark, watermark
	if v.isSource() {
		all[head+"pendingRecords"] = func(t task) float64 { return math.Floor(usualRate * j.behind(v, t.age)) }
		return all
	}
	all["currentInputWatermark"] = watermark
	all["numFiredTimers"] = func(task) float64 { return 0 }
	all["Shuffle.Netty.Input.Buffers.inputQueueLength"] = func(t task) float64 {
		return math.Floor(10 * (t.minute.busy + t.minute.backpressured))
	}
	return all
}

func (q *query) aggregates() {
	all, names := q.vertexMetrics(), q.asked()
	tasks := slices.DeleteFunc(q.tasks(), func(t task) bool { return !t.known })
	switch {
	// One unknown name empties the whole answer.
	case len(tasks) == 0 || slices.ContainsFunc(names, func(name string) bool { return all[name] == nil }):
		q.printf(`[]`)
	case names == nil:
		q.names(slices.Sorted(maps.Keys(all)))
	default:
		q.list(len(names), func(i int) {
			least, most, sum, metric := math.Inf(1), math.Inf(-1), 0.0, all[names[i]]
			for _, t := range tasks {
				value := metric(t)
				least, most, sum = min(least, value), max(most, value), sum+value
			}
			q.printf(`{"id":%q,"min":%v,"max":%v,"avg":%v,"sum":%v}`, names[i], least, most, sum/float64(len(tasks)), sum)
		})
	}
}

func (q *query) subtaskMetrics() { q.bySubtask(q.asked()) }

func (q *query) watermarks() {
	var names []string
	for i := range q.job.Parallelism {
		names = append(names, strconv.Itoa(i)+".currentInputWatermark")
	}
	q.bySubtask(names)
}

// bySubtask gives the values of names such as "3.numRecordsIn", and skips unknown ones.
func (q *query) bySubtask(names []string) {
	all, tasks := q.vertexMetrics(), q.tasks()
	q.list(len(names), func(n int) {
		index, name, _ := strings.Cut(names[n], ".")
		if i, err := strconv.Atoi(index); err == nil && i >= 0 && i < len(tasks) && tasks[i].known && all[name] != nil {
			q.printf(`{"id":%q,"value":%q}`, names[n], strconv.FormatFloat(all[name](tasks[i]), 'f', -1, 64))
		}
	})
}

func (q *query) jobMetrics() {
	var all map[string]float64
	if age, ok := q.reported(0); ok {
		all = map[string]float64{"numRestarts": 0, "runningTime": math.Floor(1000 * age)}
	}
	q.values(all)
}

func (q *query) taskManagerMetrics() {
	var all map[string]float64
	if age, ok := q.reported(q.host); ok {
		const jvm, young = "Status.JVM.", "Status.JVM.GarbageCollector.G1_Young_Generation."
		all = map[string]float64{
			jvm + "Memory.Heap.Used": 200<<20 + math.Floor(math.Mod(age, 7)*1e6), jvm + "Memory.Heap.Max": 4 << 30,
			jvm + "CPU.Load": 0.4, jvm + "CPU.Time": math.Floor(age * 0.4 * 2 * slots * 1e9),
			young + "Time": math.Floor(10 * age), young + "TimeMsPerSecond": 10,
		}
	}
	q.values(all)
}

func (q *query) exceptions() { q.printf(`{"exceptionHistory":{"entries":[],"truncated":false}}`) }
