package flink

import (
	"bytes"
	"strconv"
	"time"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/redact"
)

// number is a metric value. Flink sends some as JSON numbers and some as
// strings, among them "NaN".
type number struct{ diagnose.Reading }

func (n *number) UnmarshalJSON(data []byte) error {
	n.Reading = diagnose.Reading{}
	if v, err := strconv.ParseFloat(string(bytes.Trim(data, `"`)), 64); err == nil {
		n.Reading = diagnose.Measured(v)
	}
	return nil
}

// jobDetail is the answer of /jobs/:id.
type jobDetail struct {
	ID       string         `json:"jid"`
	Name     string         `json:"name"`
	State    string         `json:"state"`
	Type     string         `json:"job-type"`
	Started  int64          `json:"start-time"`
	Now      int64          `json:"now"`
	Vertices []vertexDetail `json:"vertices"`
	Plan     struct {
		Nodes []planNode `json:"nodes"`
	} `json:"plan"`
	// came is when a probe got the answer, on our own clock.
	came time.Time
}

func (j *jobDetail) describe(cluster string) diagnose.Job {
	return diagnose.Job{
		ID: j.ID, Name: redact.Secrets(j.Name), Cluster: cluster, State: j.State,
		Started: time.UnixMilli(j.Started).UTC(),
	}
}

type vertexDetail struct {
	ID               string   `json:"id"`
	Name             string   `json:"name"`
	Status           string   `json:"status"`
	Parallelism      int      `json:"parallelism"`
	MaxParallelism   int      `json:"maxParallelism"`
	SlotSharingGroup string   `json:"slotSharingGroupId"`
	Started          int64    `json:"start-time"`
	Duration         int64    `json:"duration"`
	Counters         counters `json:"metrics"`
	// Tasks counts the subtasks in these states.
	Tasks struct{ Deploying, Initializing, Finished int } `json:"tasks"`
}

type planNode struct {
	ID          string `json:"id"`
	Description string `json:"description"`
	Inputs      []struct {
		ID   string `json:"id"`
		Ship string `json:"ship_strategy"`
	} `json:"inputs"`
}

// counters are totals since a task started, or their sums over a vertex. Where
// the JobManager lacks a task's metrics they read 0 and are not complete.
type counters struct {
	Read          number `json:"read-records"`
	ReadComplete  bool   `json:"read-records-complete"`
	Written       number `json:"write-records"`
	WriteComplete bool   `json:"write-records-complete"`
	Busy          number `json:"accumulated-busy-time"`
	Idle          number `json:"accumulated-idle-time"`
	Backpressured number `json:"accumulated-backpressured-time"`
}

func (c counters) complete() bool { return c.ReadComplete && c.WriteComplete }

// tooOld reports whether Flink has the task's counters, but not those of time that 1.16 added.
func (c counters) tooOld() bool { return c.complete() && !c.Idle.Known && !c.Backpressured.Known }

func (c counters) plus(other counters) counters {
	add := func(a, b number) number { return number{diagnose.Reading{Value: a.Value + b.Value, Known: b.Known}} }
	return counters{
		Read: add(c.Read, other.Read), ReadComplete: c.ReadComplete && other.ReadComplete,
		Written: add(c.Written, other.Written), WriteComplete: c.WriteComplete && other.WriteComplete,
		Busy: add(c.Busy, other.Busy), Idle: add(c.Idle, other.Idle),
		Backpressured: add(c.Backpressured, other.Backpressured),
	}
}

// clock is the task's own age in milliseconds when the counters were read. It is
// unknown for a legacy source.
func (c counters) clock() diagnose.Reading {
	if !c.complete() || !c.Busy.Known {
		return diagnose.Reading{}
	}
	return diagnose.Measured(c.Busy.Value + c.Idle.Value + c.Backpressured.Value)
}

// subtaskDetail is one row of /jobs/:id/vertices/:v.
type subtaskDetail struct {
	Index       int      `json:"subtask"`
	Status      string   `json:"status"`
	Attempt     int      `json:"attempt"`
	TaskManager string   `json:"taskmanager-id"`
	Started     int64    `json:"start-time"`
	Counters    counters `json:"metrics"`
	Spent       struct {
		Deploying    int64 `json:"DEPLOYING"`
		Initializing int64 `json:"INITIALIZING"`
		// Running is unknown before Flink 1.16.
		Running number `json:"RUNNING"`
	} `json:"status-duration"`
}

// backpressureDetail is the answer of /jobs/:id/vertices/:v/backpressure.
type backpressureDetail struct {
	// RefreshBegan is 0 while the JobManager has no metrics for the vertex.
	RefreshBegan int64 `json:"end-timestamp"`
	Subtasks     []struct {
		Index         int    `json:"subtask"`
		Backpressured number `json:"ratio"`
		Idle          number `json:"idleRatio"`
		Busy          number `json:"busyRatio"`
	} `json:"subtasks"`
}

// metric is one entry of any metrics endpoint: a name, a value or aggregates.
type metric struct {
	ID    string `json:"id"`
	Value number `json:"value"`
	Max   number `json:"max"`
	Avg   number `json:"avg"`
	Sum   number `json:"sum"`
}
