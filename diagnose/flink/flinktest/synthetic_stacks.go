package flinktest

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
)

// callStack is outermost first, with frames as a flame graph names them.
type callStack struct {
	frames   []string
	runnable bool
}

const runtimePackage = "org.apache.flink.streaming.runtime."

var (
	mailboxLoop = []string{
		"java.lang.Thread.run:840", "org.apache.flink.runtime.taskmanager.Task.run:575",
		runtimePackage + "tasks.StreamTask.invoke:917", runtimePackage + "tasks.mailbox.MailboxProcessor.runMailboxLoop:231",
	}
	waiting = callStack{frames: slices.Concat(mailboxLoop, []string{
		runtimePackage + "tasks.mailbox.MailboxProcessor.processMailsWhenDefaultActionUnavailable:379",
		runtimePackage + "tasks.mailbox.TaskMailboxImpl.take:149", "jdk.internal.misc.Unsafe.park:-2",
	})}
	socketRead = []string{"java.net.Socket$SocketInputStream.read:966", "sun.nio.ch.SocketDispatcher.read0:-2"}
)

// working is the stack of a vertex's subtask while it is busy.
func (j *job) working(v *vertex) callStack {
	head := []string{
		runtimePackage + "io.AbstractStreamTaskNetworkInput.emitNext:114",
		runtimePackage + "tasks.OneInputStreamTask$StreamTaskNetworkOutput.emitRecord:238",
		"org.apache.flink.streaming.api.operators.StreamGroupedReduceOperator.processElement:64",
	}
	if v.isSource() {
		head = []string{
			runtimePackage + "io.StreamTaskSourceInput.emitNext:68",
			"org.apache.flink.streaming.api.operators.SourceOperator.emitNext:422",
			runtimePackage + "tasks.SourceOperatorStreamTask$AsyncDataOutputToOutput.emitRecord:310",
		}
	}
	tail := []string{"org.apache.flink.streaming.api.operators.StreamMap.processElement:38"}
	if v.isSink() && !v.isSource() {
		tail = []string{runtimePackage + "operators.sink.SinkWriterOperator.processElement:160"}
	}
	switch {
	case v != j.faulty:
		tail = append(tail, "com.example.Routine.apply:17")
	case j.Fault == SlowCall || j.Fault == SlowSink:
		tail = slices.Concat(tail, []string{HotLine}, socketRead)
	default:
		tail = append(tail, HotLine)
	}
	input := []string{runtimePackage + "tasks.StreamTask.processInput:638", runtimePackage + "io.StreamOneInputProcessor.processInput:65"}
	hop := []string{runtimePackage + "tasks.CopyingChainingOutput.collect:50", runtimePackage + "tasks.CopyingChainingOutput.pushToOperator:75"}
	return callStack{slices.Concat(mailboxLoop, input, head, hop, tail), true}
}

// flameGraph takes 5 s to sample, and then serves that graph for a minute.
func (s *Synthetic) flameGraph(q *query) {
	const sampling, kept, samples = 5 * time.Second, time.Minute, 100
	if !s.FlameGraphs {
		q.printf(`{"endTimestamp":-2}`)
		return
	}
	j, index := q.job, q.URL.Query().Get("subtaskindex")
	key := q.URL.Path + index
	s.mu.Lock()
	if q.now.Sub(s.sampled[key]) > kept {
		s.sampled[key] = q.now.Add(sampling)
	}
	ended := s.sampled[key]
	s.mu.Unlock()
	if q.now.Before(ended) {
		q.printf(`{"endTimestamp":-3}`)
		return
	}
	var busy, idle int
	for i := range j.Parallelism {
		if index == "" || index == strconv.Itoa(i) {
			n := int(math.Round(samples * j.loadOf(j.current(), q.vertex, i).busy))
			busy, idle = busy+n, idle+samples-n
		}
	}
	stack, n := j.working(q.vertex), busy
	if q.URL.Query().Get("type") == "off_cpu" {
		stack, n = waiting, idle
	}
	if n == 0 {
		stack.frames = nil
	}
	q.printf(`{"endTimestamp":%d,"data":`, ended.UnixMilli())
	for _, frame := range append([]string{"root"}, stack.frames...) {
		q.printf(`{"name":%q,"value":%d,"children":[`, frame, n)
	}
	q.printf(`%s}`, strings.Repeat(`]}`, len(stack.frames)+1))
}

// threadDump has the thread of every task on the TaskManager, each at work as often as it is busy.
func (q *query) threadDump() {
	j, idle := q.job, waiting.dumped()
	q.printf(`{"threadInfos":`)
	q.list(len(j.vertices)*slots, func(n int) {
		v, i := j.vertices[n/slots], q.host*slots+n%slots
		if i >= j.Parallelism {
			return
		}
		stack := idle
		if math.Mod(j.ageAt(q.now)*97.3+float64(n)*math.Phi, 1) < j.loadOf(j.current(), v, i).busy {
			stack = j.working(v).dumped()
		}
		name := fmt.Sprintf("%s (%d/%d)#0", v.name(), i+1, j.Parallelism)
		q.printf(`{"threadName":"%s","stringifiedThreadInfo":"\"%[1]s\" Id=%d %s"}`, name, 100+n, stack)
	})
	q.printf(`}`)
}

// dumped is the thread's state and stack as the JVM prints them, escaped for JSON.
func (s callStack) dumped() string {
	lines := []string{"TIMED_WAITING"}
	if s.runnable {
		lines[0] = "RUNNABLE"
	}
	for _, frame := range slices.Backward(s.frames) {
		method, line, _ := strings.Cut(frame, ":")
		place := "Source.java:" + line
		if line == "-2" {
			place = "Native Method"
		}
		lines = append(lines, `\tat `+method+"("+place+")")
	}
	return strings.Join(lines, `\n`)
}
