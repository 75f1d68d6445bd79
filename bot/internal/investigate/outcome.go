package investigate

import (
	"encoding/json"
	"slices"
	"time"

	"github.com/flink-bp/flink-bp/bot/internal/chat"
	"github.com/flink-bp/flink-bp/bot/internal/words"
	"github.com/flink-bp/flink-bp/diagnose"
)

const maxOutcomeRules = 8

// Outcome is the little of a report that a later one is compared with. It is
// stored, and rides in the Re-check button.
type Outcome struct {
	At      time.Time       `json:"at"`
	JobID   string          `json:"id"`
	Started time.Time       `json:"started,omitzero"`
	Health  diagnose.Health `json:"health"`
	// Rules are those that found a warning or worse, the main cause first.
	Rules []diagnose.RuleID `json:"rules,omitempty"`
	// Throughput is what the sources read, in records per second.
	Throughput diagnose.Reading `json:"throughput,omitzero"`
	// Backpressured and Busy are the highest shares of time on any subtask.
	Backpressured diagnose.Reading `json:"backpressured,omitzero"`
	Busy          diagnose.Reading `json:"busy,omitzero"`
	// Checkpoint is the duration of the last completed one, in milliseconds.
	Checkpoint diagnose.Reading `json:"checkpoint,omitzero"`
	Backlog    diagnose.Reading `json:"backlog,omitzero"`
	// Costs are those of the bottleneck and of the busiest vertices.
	Costs []Cost `json:"costs,omitempty"`

	// These are not stored: only the later of two outcomes needs them.
	movement backlogMovement
	// unread are the rules that lacked some of their data.
	unread []diagnose.RuleID
}

// Outcome sums the evidence up.
func (e *Evidence) Outcome() Outcome {
	s := e.Snapshot
	o := Outcome{
		At: s.Taken.Truncate(time.Second), JobID: chat.Clip(s.Job.ID, 64), Started: s.Job.Started,
		Health: e.Report.Health,
	}
	for _, f := range e.Report.Findings {
		if f.Severity != diagnose.Info && !o.has(f.Rule) && len(o.Rules) < maxOutcomeRules {
			o.Rules = append(o.Rules, f.Rule)
		}
	}
	if !s.Job.Running() {
		return o
	}
	o.unread = e.unreadRules()
	o.Throughput = s.Reading(diagnose.MeasureThroughput, nil)
	for _, v := range s.Vertices {
		o.Backpressured, o.Busy = higher(o.Backpressured, v.Peak.Backpressured), higher(o.Busy, v.Peak.Busy)
		if v.Backlog != nil && v.Backlog.Records.Known {
			o.Backlog = diagnose.Measured(o.Backlog.Value + v.Backlog.Records.Value)
		}
	}
	o.movement, o.Costs = movementOf(s), costsOf(s, e.Report)
	if s.Checkpoints != nil {
		for _, c := range s.Checkpoints.Recent {
			if c.Status == diagnose.CheckpointCompleted {
				o.Checkpoint = diagnose.Measured(float64(c.Duration))
			}
		}
	}
	return o
}

// unreadRules leaves out those that lack only stacks, which explain trouble that the metrics show.
func (e *Evidence) unreadRules() (unread []diagnose.RuleID) {
	for _, skipped := range e.Report.NotChecked {
		if slices.ContainsFunc(e.Snapshot.Gaps, func(g diagnose.Gap) bool {
			return g.Reason.ID == skipped.Reason.ID && g.Data != diagnose.DataStacks && g.Data != diagnose.DataFlameGraph
		}) {
			unread = append(unread, skipped.Rule)
		}
	}
	return unread
}

// MayHaveMissed reports whether the rule found nothing, but did not have all of its data.
func (o Outcome) MayHaveMissed(rule diagnose.RuleID) bool {
	return !o.has(rule) && slices.Contains(o.unread, rule)
}

func higher(a, b diagnose.Reading) diagnose.Reading {
	if !a.Known || b.Known && b.Value > a.Value {
		return b
	}
	return a
}

// String returns the outcome as ParseOutcome reads it, or "" for nil.
func (o *Outcome) String() string {
	if o == nil {
		return ""
	}
	data, _ := json.Marshal(o) // Readings are finite.
	return string(data)
}

// ParseOutcome returns nil for anything that is not an Outcome.
func ParseOutcome(s string) *Outcome {
	var o Outcome
	if json.Unmarshal([]byte(s), &o) != nil || o.Health == "" {
		return nil
	}
	return &o
}

// Troubled reports whether anything above info was found.
func (o Outcome) Troubled() bool {
	return o.Health == diagnose.Degraded || o.Health == diagnose.Failing
}

func (o Outcome) has(rule diagnose.RuleID) bool { return slices.Contains(o.Rules, rule) }

// Main is the rule of the leading cause; empty for none, or for no Outcome.
func (o *Outcome) Main() diagnose.RuleID {
	if o == nil || len(o.Rules) == 0 {
		return ""
	}
	return o.Rules[0]
}

func (o Outcome) redeployedSince(before Outcome) bool {
	// In application mode with high availability, every deployment has the same id.
	return o.JobID != before.JobID || !o.Started.Equal(before.Started)
}

// Compare says whether a job got better, with its figures before and after.
func Compare(w words.Words, before, after Outcome) chat.Text {
	throughput, cost := changes(before, after)
	icon, id := judge(before, after, throughput, cost)
	headline := icon + " " + chat.Bold(w.Label(id,
		diagnose.Text("before", string(before.Main())), diagnose.Text("after", string(after.Main())),
		diagnose.Nested("faster", speedUp(before, cost))))
	since := "recheck.since"
	if after.redeployedSince(before) {
		since = "recheck.since-redeploy"
	}
	return chat.Lines(headline, w.Text(since, diagnose.Time("time", before.At)), figures(w, before, after, cost))
}

// judge never calls a problem fixed when it could merely not be seen, or when
// the job may only have less to do.
func judge(before, after Outcome, throughput, cost diagnose.Estimate) (icon chat.Text, id string) {
	switch {
	case after.Health == diagnose.Unknown:
		return ":grey_question:", "recheck.cannot-tell"
	case before.Health == diagnose.Unknown:
		return ":grey_question:", "recheck.no-earlier-verdict"
	case !before.Troubled() && !after.Troubled():
		return ":white_check_mark:", "recheck.still-healthy"
	case !before.Troubled():
		return ":x:", "recheck.worse"
	case after.has(before.Main()) && throughput.Rose():
		return ":warning:", "recheck.better"
	case after.has(before.Main()):
		return ":x:", "recheck.not-fixed"
	case after.MayHaveMissed(before.Main()):
		return ":grey_question:", "recheck.unread"
	case after.Main() == "capacity/catching-up":
		return ":large_yellow_circle:", "recheck.catching-up"
	case after.Troubled():
		return ":warning:", "recheck.another-problem"
	case !throughput.Before.Known || !throughput.After.Known:
		return ":grey_question:", "recheck.unmeasured"
	case throughput.Fell() && !cost.Fell():
		return ":grey_question:", "recheck.less-traffic"
	case after.redeployedSince(before):
		return ":white_check_mark:", "recheck.fixed"
	}
	return ":white_check_mark:", "recheck.gone"
}

// figures has a line for each figure that is known both before and after.
func figures(w words.Words, before, after Outcome, cost diagnose.Estimate) chat.Text {
	var lines []chat.Text
	add := func(id string, unit diagnose.Unit, before, after diagnose.Reading) {
		if before.Known && after.Known {
			was, is := diagnose.Number("before", unit, before.Value), diagnose.Number("after", unit, after.Value)
			lines = append(lines, "• "+w.Text(id, was, is))
		}
	}
	add("recheck.throughput", diagnose.UnitRate, before.Throughput, after.Throughput)
	add("recheck.cost", diagnose.UnitMillis, cost.Before, cost.After)
	add("recheck.backpressured", diagnose.UnitShare, before.Backpressured, after.Backpressured)
	add("recheck.busy", diagnose.UnitShare, before.Busy, after.Busy)
	add("recheck.checkpoint", diagnose.UnitMillis, before.Checkpoint, after.Checkpoint)
	if before.Backlog.Known && after.Backlog.Known {
		lines = append(lines, "• "+chat.Plain(w.Say(backlogChange(before, after))))
	}
	return chat.Lines(lines...)
}
