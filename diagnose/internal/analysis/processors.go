package analysis

import (
	"maps"
	"math"
	"slices"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/internal/list"
	"github.com/flink-bp/flink-bp/diagnose/internal/stack"
)

const (
	// usableProcessors is the share that the system leaves to the JVMs.
	usableProcessors = 0.95
	// fullProcessors is the share from which threads queue for one.
	fullProcessors = 0.85
	// idleCores is what a TaskManager uses without any records.
	idleCores = 0.03
	// tellingCores is more than checkpoints, metrics and compiling commonly take.
	tellingCores = 0.25
	// mostlyComputing of a few samples is more than chance gives a vertex that mostly waits.
	mostlyComputing = 0.8
)

// Host is the processors that one or more of the job's TaskManagers share. Times are in seconds per second.
type Host struct {
	TaskManagers []string
	// Processors is what they can get. That is less than they have if Starved: other
	// processes take the rest, or a limit throttles them.
	Processors float64
	Starved    bool
	// Used is the time that those JVMs got, and Own the part of it that grows with this job's input.
	Used, Own float64
	// Shared is set if other jobs hold slots there.
	Shared bool
	// computing is the busy time of the job's subtasks that was not seen to be a wait.
	computing float64
	// runnable is the part of that which stacks show on a processor or in line for one, in threads subtasks.
	runnable, threads float64
}

// Hosts lists those whose processors and use are known.
func (j *Job) Hosts() (hosts []Host) {
	byName := map[string]*Host{}
	for _, tm := range j.Cluster.TaskManagers {
		if !tm.Cores.Known || tm.Size.Processors == 0 {
			continue
		}
		h := byName[tm.Size.Host]
		if h == nil {
			h = &Host{}
			byName[tm.Size.Host] = h
		}
		h.TaskManagers, h.Processors = append(h.TaskManagers, tm.ID), max(h.Processors, tm.Size.Processors)
		var computing float64
		slots := map[string]int{}
		for _, v := range j.Ordered {
			there := list.Filter(v.Active, func(sub diagnose.Subtask) bool { return sub.TaskManager == tm.ID })
			slots[v.SlotSharingGroup] = max(slots[v.SlotSharingGroup], len(there))
			for _, sub := range there {
				computing += sub.Busy.Value * (1 - v.activityShare(stack.BlockedOnCall, stack.AsyncQueueFull))
				if share := v.activityShare(stack.Computing, stack.Serializing); share >= mostlyComputing {
					h.runnable, h.threads = h.runnable+share*sub.Busy.Value, h.threads+1
				}
			}
		}
		own := max(tm.Cores.Value-idleCores, 0)
		// The JVM's time is not told by job, but a job's cannot be much more than its subtasks were busy.
		if tm.Size.Slots-tm.Size.FreeSlots > sum(slots) {
			own, h.Shared = min(own, computing), true
		}
		h.Used, h.Own, h.computing = h.Used+tm.Cores.Value, h.Own+own, h.computing+computing
	}
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		hosts = append(hosts, byName[name].asServed())
	}
	return hosts
}

// asServed lowers Processors to what the threads got, if they stood in line although some seemed free.
func (h Host) asServed() Host {
	if h.runnable < tellingCores || h.Used >= starved*h.runnable {
		return h
	}
	if most := h.threads * h.Used / h.runnable; most < starved*h.Processors {
		h.Processors, h.Starved = most, true
	}
	return h
}

func sum(counts map[string]int) (total int) {
	for _, n := range counts {
		total += n
	}
	return total
}

// activityShare is the share of a vertex's working time that its stacks show in the given activities.
func (v *Node) activityShare(activities ...stack.Activity) (share float64) {
	for spot := v.Stacks; spot != nil; spot = spot.Next {
		if slices.Contains(activities, spot.Activity) {
			share += spot.Share
		}
	}
	return share
}

// Factor is how many times what it reads now the job can read before the processors are full.
func (h Host) Factor() float64 {
	if h.Own < idleCores {
		return math.Inf(1)
	}
	return 1 + max(usableProcessors*h.Processors-h.Used, 0)/h.Own
}

// Telling reports whether the job's time is enough to stand out from what an idle JVM may use.
func (h Host) Telling() bool {
	return h.Own >= max(tellingCores*float64(len(h.TaskManagers)), lightBusy*h.Processors)
}

// Full reports whether threads queue for the processors.
func (h Host) Full() bool { return h.Used >= fullProcessors*h.Processors }

// Uncontended takes out of a vertex's busy time the part in which it waited for a processor, on hosts
// that are full. That part goes away with more TaskManagers, so it is no reason for more subtasks.
func (c Capacity) Uncontended(hosts []Host) Capacity {
	if len(hosts) == 0 || slices.ContainsFunc(hosts, func(h Host) bool { return !h.Full() || h.Shared }) {
		return c
	}
	var got float64
	for _, h := range hosts {
		got = max(got, min(h.Own/max(h.computing, idleCores), 1))
	}
	kept := 1 - c.activityShare(stack.Computing, stack.Serializing)*(1-got)
	c.Low, c.perSubtask = c.Low/kept, c.perSubtask/kept
	return c
}

// ComputesMost returns the vertex that takes the most processor time, as far as that can be told.
func (j *Job) ComputesMost() (most *Node) {
	highest := -1.0
	for _, v := range j.Ordered {
		time := v.Total.Busy.Value * float64(v.Parallelism) * (1 - v.activityShare(stack.BlockedOnCall))
		if time > highest {
			most, highest = v, time
		}
	}
	return most
}

// Processors is the job's processor time on a typical one of its TaskManagers.
type Processors struct {
	// Each is what one has, Own what the job uses of it, and Others what all else does.
	Each, Own, Others float64
}

// ProcessorsOf averages over the hosts, which are a sample in a large job.
func ProcessorsOf(hosts []Host) (p Processors) {
	var count float64
	for _, h := range hosts {
		count += float64(len(h.TaskManagers))
	}
	for _, h := range hosts {
		p.Each, p.Own, p.Others = p.Each+h.Processors/count, p.Own+h.Own/count, p.Others+(h.Used-h.Own)/count
	}
	return p
}

// ProcessorsAtWorst takes all busy time for processor time, where that was not read.
func (j *Job) ProcessorsAtWorst() Processors {
	var busy float64
	for _, v := range j.Ordered {
		busy += v.Total.Busy.Value * float64(v.Parallelism)
	}
	return Processors{Each: j.TaskManagerSize().Processors, Own: busy / float64(max(j.TaskManagersInUse(), 1))}
}

// TaskManagersFor is how many the job needs to read factor times as much as it does on now of them.
// Like a vertex, they may run somewhat above the target before more are asked for.
func (j *Job) TaskManagersFor(p Processors, now int, factor float64) int {
	own, target := p.Own*float64(now)*factor, j.Limit(TargetBusy)
	if p.Own < idleCores || p.Each == 0 {
		return 1
	}
	// New TaskManagers come without the other jobs.
	needed := int(math.Ceil((own + p.Others*float64(now)) / (target * p.Each)))
	if own/float64(now)+p.Others <= min(j.MostBusy(), usableProcessors)*p.Each {
		return min(needed, now)
	}
	return needed
}

// Factor is Host.Factor for a job that has moved from now TaskManagers to planned.
func (p Processors) Factor(now, planned int) float64 {
	if p.Own < idleCores {
		return math.Inf(1)
	}
	return (usableProcessors*p.Each*float64(planned) - p.Others*float64(min(now, planned))) / (p.Own * float64(now))
}

// Slots is how many the job takes at some parallelism of its vertices. A slot sharing group needs
// as many as its widest vertex.
func (j *Job) Slots(parallelism func(*Node) int) int {
	widest := map[string]int{}
	for _, v := range j.Ordered {
		widest[v.SlotSharingGroup] = max(widest[v.SlotSharingGroup], parallelism(v))
	}
	return sum(widest)
}

// TaskManagerSize is that of the one with the fewest slots; zero if none is known.
func (j *Job) TaskManagerSize() (size diagnose.TaskManagerSize) {
	for _, tm := range j.Cluster.TaskManagers {
		if tm.Size.Slots > 0 && (size.Slots == 0 || tm.Size.Slots < size.Slots) {
			size = tm.Size
		}
	}
	return size
}

// TaskManagersInUse is at least as many as the job's slots fill. It is 0 if their size is unknown.
func (j *Job) TaskManagersInUse() int {
	size := j.TaskManagerSize()
	if size.Slots == 0 {
		return 0
	}
	seen := map[string]bool{}
	for _, v := range j.Ordered {
		for _, sub := range v.Active {
			seen[sub.TaskManager] = true
		}
	}
	slots := j.Slots(func(v *Node) int { return v.Parallelism })
	return max(len(seen), (slots+size.Slots-1)/size.Slots)
}
