package flink

import (
	"cmp"
	"slices"
	"strings"

	"github.com/flink-bp/flink-bp/diagnose"
)

// This file fills in what one of two readings lacks, from the other or from the job's details.

// alone measures the vertex by one reading's one-minute averages.
func (m measurement) alone(r *vertexReading) diagnose.Vertex {
	one := measurement{chain: m.chain, now: r}
	v := diagnose.Vertex{Parallelism: r.detail.Parallelism, Operators: slices.Clone(m.operators)}
	one.fill(&v)
	return v
}

// fillLacking completes a vertex that was not read alike at both ends of the window.
func (m measurement) fillLacking(v *diagnose.Vertex) {
	v.Unread = isUnread(m.now) && (m.window == 0 || isUnread(m.before))
	if m.window > 0 {
		for _, r := range []*vertexReading{m.now, m.before} {
			if len(m.now.aggregates) != len(m.before.aggregates) {
				takeAggregates(v, m.alone(r))
			}
			if v.Subtasks == nil && r.subtasks != nil {
				takeSubtasks(v, m.alone(r))
			}
		}
		if v.Unread || m.now.aggregates == nil && v.Subtasks == nil && v.Peak.Backpressured.Known {
			v.Peak.Busy, v.Peak.Idle = higher(v.Peak.Busy, v.Total.Busy), higher(v.Peak.Idle, v.Total.Idle)
			v.Peak.Backpressured = higher(v.Peak.Backpressured, v.Total.Backpressured)
		}
	}
	// Without its operators' metrics, what a source passes on stands for what it reads.
	if m.isSource() && !m.listed() && m.feeds {
		v.Total.In = cmp.Or(v.Total.In, v.Total.Out)
	}
}

func takeAggregates(v *diagnose.Vertex, from diagnose.Vertex) {
	if !v.Peak.Backpressured.Known {
		v.Peak = from.Peak
	}
	v.Total.In = cmp.Or(v.Total.In, from.Total.In)
	v.Backlog, v.Delay = cmp.Or(v.Backlog, from.Backlog), cmp.Or(v.Delay, from.Delay)
	v.Timers, v.InputQueues = cmp.Or(v.Timers, from.Timers), cmp.Or(v.InputQueues, from.InputQueues)
	for i, other := range from.Operators {
		op := &v.Operators[i]
		op.In, op.Out = cmp.Or(op.In, other.In), cmp.Or(op.Out, other.Out)
		op.Read, op.Written = cmp.Or(op.Read, other.Read), cmp.Or(op.Written, other.Written)
		op.Late, op.LostCommits = cmp.Or(op.Late, other.Late), cmp.Or(op.LostCommits, other.LostCommits)
		op.CacheHitRate = cmp.Or(op.CacheHitRate, other.CacheHitRate)
	}
}

func takeSubtasks(v *diagnose.Vertex, from diagnose.Vertex) {
	if from.Subtasks != nil {
		v.Subtasks, v.Peak, v.OneReading = from.Subtasks, from.Peak, true
	}
}

// keepFirstLook measures a vertex whose metrics did not come a second time as the first look did.
func (m measurement) keepFirstLook(v *diagnose.Vertex, first *reading) {
	look := measurement{chain: m.chain, now: m.before}
	if m.before != nil && !isUnread(m.before) && look.unusable() == "" && !first.hasLate(m.before.subtasks, m.before.rowsAt) {
		look.fill(v)
		v.OneReading = true
	}
}

// keepFirstSummaries takes the checkpoints and the failures from the first reading if the second lacks them.
func keepFirstSummaries(s *diagnose.Snapshot, first *reading) {
	lacksPhases := func(g diagnose.Gap) bool { return g.Data == diagnose.DataPhases }
	hadPhases := first.askedPhases && first.checkpoints != nil && !slices.ContainsFunc(first.gaps, lacksPhases)
	if s.Checkpoints == nil || hadPhases && slices.ContainsFunc(s.Gaps, lacksPhases) {
		s.Checkpoints = first.checkpoints
		if !hadPhases && s.Checkpoints != nil {
			s.Gaps = append(s.Gaps, diagnose.Gap{Data: diagnose.DataPhases, Reason: s.Gap(diagnose.DataCheckpoints)})
		}
	}
	s.Failures = cmp.Or(s.Failures, first.failures)
}

var notRead = diagnose.NewNote("gap.not-read")

// noteUnread records what there was no time or room to ask for.
func noteUnread(gaps *gapList, before, now *reading) {
	lacksWatermarks := false
	for _, v := range now.running {
		unlisted := !v.chain.listed() && v.asked&operatorsPart == 0
		if unlisted && v.chain.isSource() {
			gaps.note(diagnose.DataBacklog, v.detail.ID, notRead)
		}
		if unlisted && (v.chain.isSource() || !v.chain.feeds) {
			gaps.note(diagnose.DataConnectors, v.detail.ID, notRead)
		}
		if unlisted && v.chain.isKeyed() {
			gaps.note(diagnose.DataLateRecords, "", notRead)
		}
		if unlisted && (!v.chain.feeds || strings.Contains(v.detail.Name, "Committer")) {
			gaps.note(diagnose.DataLostCommits, "", notRead)
		}
		if before != nil && before.vertices[v.detail.ID] != nil {
			lacksWatermarks = lacksWatermarks || v.asked&before.vertices[v.detail.ID].asked&perSubtaskPart == 0
		}
	}
	if lacksWatermarks && len(now.running) == len(before.running) {
		gaps.note(diagnose.DataWatermarks, "", notRead)
	}
	if now.checkpoints != nil && !now.askedPhases {
		gaps.note(diagnose.DataPhases, "", notRead)
	}
}
