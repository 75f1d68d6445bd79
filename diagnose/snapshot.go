// Package diagnose holds the types that the whole diagnosis shares. It judges
// nothing: package flink fills a Snapshot, package rules turns that into a
// Report, and package render puts the Report into words and pictures.
package diagnose

import (
	"regexp"
	"slices"
	"strings"
	"time"
)

// SnapshotFormat is the version of the Snapshot JSON that this release writes.
const SnapshotFormat = 1

// Snapshot is everything that was observed about one job at one time.
type Snapshot struct {
	Format int `json:"format"`
	// Synthetic is set when the data was not recorded from Flink.
	Synthetic bool `json:"synthetic,omitempty"`
	// Taken is the time of the last reading, on the JobManager's clock.
	Taken time.Time `json:"taken"`
	// Window is the time between the two readings that rates and time shares
	// come from. Zero means a first look: they are Flink's one-minute averages.
	Window Millis `json:"window_ms"`
	// Refreshes divides the Window, oldest first. It is set only if a long window was asked for.
	Refreshes []Refresh `json:"refreshes,omitempty"`
	// Batch is set if Flink says that the job runs in batch mode.
	Batch bool `json:"batch,omitempty"`

	Job     Job     `json:"job"`
	Cluster Cluster `json:"cluster"`
	// Vertices may come in any order.
	Vertices []Vertex `json:"vertices"`
	// Checkpoints and Failures are nil when they could not be read; Gaps says why.
	Checkpoints *Checkpoints `json:"checkpoints,omitempty"`
	Failures    *Failures    `json:"failures,omitempty"`
	Profiles    []Profile    `json:"profiles,omitempty"`
	Gaps        []Gap        `json:"gaps,omitempty"`
	// History is what earlier sweeps learned about this job, if any ran.
	History *History `json:"history,omitempty"`
}

// Job identifies one run of a job. Cluster and Name identify it across runs.
type Job struct {
	ID      string    `json:"id"`
	Name    string    `json:"name"`
	Cluster string    `json:"cluster"`
	State   string    `json:"state"`
	Started time.Time `json:"started,omitzero"`
}

// Running reports whether Flink calls the job RUNNING.
func (j Job) Running() bool { return j.State == "RUNNING" }

// Ended reports whether the job is in a state that it cannot leave.
func (j Job) Ended() bool {
	return j.State == "FINISHED" || j.State == "CANCELED" || j.State == "FAILED"
}

// Cluster describes the Flink cluster around the job.
type Cluster struct {
	// Version is Flink's, such as "1.20.1"; empty if unknown.
	Version string `json:"version,omitempty"`
	// Config holds the few JobManager settings that rules read. An absent key is
	// unknown rather than unset, and the job may override a present one.
	Config map[string]string `json:"config,omitempty"`
	// TaskManagers are those that run the subtasks in this Snapshot.
	TaskManagers []TaskManager `json:"task_managers,omitempty"`
	FreeSlots    Reading       `json:"free_slots,omitzero"`
	// Size counts all of the cluster's TaskManagers.
	Size       Reading    `json:"size,omitzero"`
	Deployment Deployment `json:"deployment,omitzero"`
	// Heap is the largest task heap, in bytes. Only a sweep's sample of growing state has it, in place of TaskManagers.
	Heap Reading `json:"heap,omitzero"`
}

// TaskManager returns the TaskManager with the given id, or nil.
func (c *Cluster) TaskManager(id string) *TaskManager {
	if i := slices.IndexFunc(c.TaskManagers, func(tm TaskManager) bool { return tm.ID == id }); i >= 0 {
		return &c.TaskManagers[i]
	}
	return nil
}

// TaskManager is one worker JVM, which other jobs may share.
type TaskManager struct {
	ID string `json:"id"`
	// GC is the share of the window spent in collections that stop the JVM.
	GC Reading `json:"gc,omitzero"`
	// CPU is the JVM's share of its machine's processors.
	CPU Reading `json:"cpu,omitzero"`
	// Cores is the processor time that the JVM got for each second of the window. It is read
	// only in a long window, or where several subtasks of one vertex are busy on it.
	Cores Reading `json:"cores,omitzero"`
	// HeapUsed is the lowest reading seen, in bytes: the nearest to live data.
	HeapUsed Reading `json:"heap_used,omitzero"`
	HeapMax  Reading `json:"heap_max,omitzero"`
	// Size is read only in an observation that lasts for a window.
	Size TaskManagerSize `json:"size,omitzero"`
}

// Vertex is a chain of operators that Flink runs as one task.
type Vertex struct {
	ID               string `json:"id"`
	Name             string `json:"name"`
	State            string `json:"state"`
	Parallelism      int    `json:"parallelism"`
	MaxParallelism   int    `json:"max_parallelism"`
	SlotSharingGroup string `json:"slot_sharing_group,omitempty"`
	// Age is the time since the vertex last started or restarted.
	Age Millis `json:"age_ms"`
	// Inputs is empty for a source.
	Inputs []Input `json:"inputs,omitempty"`
	// Operators lists the chain head first, each after the one that feeds it.
	Operators []Operator `json:"operators,omitempty"`

	// Total has the mean time shares and the summed rates of all subtasks.
	Total Load `json:"total"`
	// Peak has the highest value of each measure on any subtask.
	Peak Load `json:"peak"`
	// Subtasks is in index order. In a large job only suspects have them.
	Subtasks []Subtask `json:"subtasks,omitempty"`
	// Unread is set if there was no time to ask about this vertex. Within a Window it still has a Total,
	// from the job's counters, and Peak has the mean time shares, which a single subtask may far exceed.
	Unread bool `json:"unread,omitempty"`
	// OneReading is set if, within a Window, Peak and Subtasks are one-minute averages as in a first look.
	OneReading bool `json:"one_reading,omitempty"`
	// Backlog is set for a source whose connector reports one.
	Backlog *Backlog `json:"backlog,omitempty"`
	// Delay is that of a source's reader that is furthest behind, for the connectors known to show it.
	Delay *Delay `json:"delay,omitempty"`
	// Partitions is set for a source whose metrics name them.
	Partitions []Partition `json:"partitions,omitempty"`
	// PartitionInput is the records per second that reach each of them. It is known only where
	// readers that are behind went through several, and found them alike.
	PartitionInput Reading `json:"partition_input,omitzero"`
	// Restore is the longest time that a subtask took to load its state.
	Restore Millis `json:"restore_ms,omitempty"`
	// Starting lists the subtasks that have not finished starting.
	Starting []StartingSubtask `json:"starting,omitempty"`
	// Timers counts those that fired, from Flink 1.20 on. Like InputQueues, it is read only after a keyBy.
	Timers      Counter      `json:"timers,omitzero"`
	InputQueues *InputQueues `json:"input_queues,omitempty"`
}

// IsSource reports whether the vertex has no inputs.
func (v *Vertex) IsSource() bool { return len(v.Inputs) == 0 }

// Input is one edge into a vertex.
type Input struct {
	From string `json:"from"`
	// Ship is Flink's ship strategy: FORWARD, HASH, REBALANCE, RESCALE and so on.
	Ship string `json:"ship"`
}

// Operator is one step of a chain.
type Operator struct {
	// Name is the name in the vertex name; Plan is the plan's text, which for SQL
	// spells out the operation.
	Name string `json:"name"`
	Plan string `json:"plan,omitempty"`
	// Depth is the number of chained hops from the head, whose Depth is 0.
	Depth int `json:"depth,omitempty"`
	// In and Out are records per second over all subtasks.
	In  Reading `json:"in,omitzero"`
	Out Reading `json:"out,omitzero"`
	// Read and Written count the records since the tasks last started.
	Read    Reading `json:"read,omitzero"`
	Written Reading `json:"written,omitzero"`
	// Late counts the records that it dropped because they came after the watermark.
	Late Counter `json:"late,omitzero"`
	// LostCommits counts the commits that a committer has given up.
	LostCommits Counter `json:"lost_commits,omitzero"`
	// MetricGroups has the first part of the name of each of its own metrics, which can show a connector.
	MetricGroups []string `json:"metric_groups,omitempty"`
	// CacheHitRate is known for a lookup join with a cache.
	CacheHitRate Reading `json:"cache_hit_rate,omitzero"`
}

// IsSink reports whether Flink named the operator as it names the parts of a sink.
func (o Operator) IsSink() bool {
	return strings.HasPrefix(o.Name, "Sink: ") || strings.HasSuffix(o.Name, ": Writer") ||
		strings.HasSuffix(o.Name, "Committer")
}

// The SQL planner describes its operators as "[4]:Calc(select=[...])".
var sqlPlan = regexp.MustCompile(`^\[\d+\]:(\w+)(?:\(|$)`)

// SQLKind is the SQL operation, such as "Calc"; "" for any other operator.
func (o Operator) SQLKind() string {
	if parts := sqlPlan.FindStringSubmatch(o.Plan); parts != nil {
		return parts[1]
	}
	return ""
}

// Load is how a task spends its time and how many records it moves.
type Load struct {
	// Busy, Idle and Backpressured are shares of time from 0 to 1. They need not
	// sum to 1. Busy includes waiting inside user code, and is unknown for a
	// chain that starts with a legacy source.
	Busy          Reading `json:"busy,omitzero"`
	Idle          Reading `json:"idle,omitzero"`
	Backpressured Reading `json:"backpressured,omitzero"`
	// In and Out are records per second. For a source, In is what it reads.
	In  Reading `json:"in,omitzero"`
	Out Reading `json:"out,omitzero"`
}

// Subtask is one parallel instance of a vertex.
type Subtask struct {
	Index       int    `json:"index"`
	TaskManager string `json:"task_manager,omitempty"`
	// Finished is set once a bounded input has ended for this subtask.
	Finished bool `json:"finished,omitempty"`
	Load
	// These are Flink's own averages over the last minute.
	// InMinute is read only where a subtask of the vertex is busy.
	BusyMinute          Reading `json:"busy_minute,omitzero"`
	BackpressuredMinute Reading `json:"backpressured_minute,omitzero"`
	InMinute            Reading `json:"in_minute,omitzero"`
	// BusyEver is the share of busy time since the subtask started.
	BusyEver Reading `json:"busy_ever,omitzero"`
	// Chained is the records per second that pass between the chain's operators,
	// all hops together. It is read only where a subtask of the vertex is busy.
	Chained Reading `json:"chained,omitzero"`
	// Reached counts the records into each of the vertex's Operators but the head. It is read with
	// Chained, and kept only for a chain that branches.
	Reached []Counter `json:"reached,omitempty"`
	// Records counts the input since the subtask started.
	Records Reading `json:"records,omitzero"`
	// Delay is set for the readers of a source that has one.
	Delay *Delay `json:"delay,omitempty"`
	// Partition is set for a reader that read only this one throughout the window.
	Partition string `json:"partition,omitempty"`
	// WatermarkIn and WatermarkOut are nil where Flink has no such metric, as for
	// a source's input, or it was not read.
	WatermarkIn  *Watermark `json:"watermark_in,omitempty"`
	WatermarkOut *Watermark `json:"watermark_out,omitempty"`
}

// Watermark is event time at both ends of the window, in epoch milliseconds. A
// Reading is unknown while there has been no watermark at all.
type Watermark struct {
	Before Reading `json:"before,omitzero"`
	After  Reading `json:"after,omitzero"`
}

// Advances reports whether event time moved within the window. w may be nil.
func (w *Watermark) Advances() bool {
	return w != nil && w.After.Known && (!w.Before.Known || w.After.Value > w.Before.Value)
}

// Failures is the job's record of restarts.
type Failures struct {
	Restarts Reading `json:"restarts,omitzero"`
	// Recent is newest first. Flink keeps 16 by default.
	Recent []Failure `json:"recent,omitempty"`
}

// Failure is one entry of Flink's exception history.
type Failure struct {
	At   time.Time `json:"at"`
	Task string    `json:"task,omitempty"`
	// Cause is the first line of the innermost exception, with secrets masked.
	Cause string `json:"cause"`
	// Frame is the innermost frame of user code, as class.method:line.
	Frame string `json:"frame,omitempty"`
	// Thrower is the frame that threw it, be that a library's, but not the JDK's.
	Thrower string `json:"thrower,omitempty"`
	// Family is the id of its knowledge entry, or UnknownFamily. It is told from the whole
	// trace, which is not kept because it may hold secrets and records.
	Family string `json:"family,omitempty"`
	// System names the outside system whose client failed, if a frame shows one.
	System string `json:"system,omitempty"`
	// OutOfAttempts is set if the job's restart strategy gave up at this failure.
	OutOfAttempts bool `json:"out_of_attempts,omitempty"`
	// Reported is the class of the symptom that Flink lists in its place, if this was a concurrent exception.
	Reported string `json:"reported,omitempty"`
	// Labels are the cluster's own classification, as "key=value, key=value".
	Labels string `json:"labels,omitempty"`
}

// UnknownFamily is the Family of a failure that no knowledge entry fits.
const UnknownFamily = "unknown"

// Class is the class of the exception, without its package.
func (f Failure) Class() string {
	class, _, _ := strings.Cut(f.Cause, ":")
	return class[strings.LastIndexByte(class, '.')+1:]
}

// Gap records data that could not be collected, and why.
type Gap struct {
	Data Data `json:"data"`
	// VertexID is empty when the whole job is affected.
	VertexID string `json:"vertex_id,omitempty"`
	Reason   Note   `json:"reason"`
}

// Data names a kind of evidence that a rule can need.
type Data string

// The kinds of evidence.
const (
	DataMetrics      Data = "metrics"
	DataRates        Data = "rates"
	DataSubtasks     Data = "subtasks"
	DataStacks       Data = "stacks"
	DataFlameGraph   Data = "flame-graph"
	DataCheckpoints  Data = "checkpoints"
	DataPhases       Data = "checkpoint-phases"
	DataFailures     Data = "failures"
	DataTaskManagers Data = "task-managers"
	DataWatermarks   Data = "watermarks"
	DataLateRecords  Data = "late-records"
	DataLostCommits  Data = "lost-commits"
	DataBacklog      Data = "backlog"
	DataConnectors   Data = "connectors"
	DataLagTrend     Data = "lag-trend"
	DataPeaks        Data = "peaks"
	DataHistory      Data = "history"
)

// Vertex returns the vertex with the given id, or nil.
func (s *Snapshot) Vertex(id string) *Vertex {
	for i := range s.Vertices {
		if s.Vertices[i].ID == id {
			return &s.Vertices[i]
		}
	}
	return nil
}

// Gap returns the collector's reason why data is missing, or the zero Note.
func (s *Snapshot) Gap(data Data) Note {
	if i := slices.IndexFunc(s.Gaps, func(g Gap) bool { return g.Data == data }); i >= 0 {
		return s.Gaps[i].Reason
	}
	return Note{}
}
