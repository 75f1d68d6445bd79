package incident

import (
	"hash/crc32"
	"slices"
	"strings"
	"time"

	"github.com/flink-bp/flink-bp/bot/internal/chat"
	"github.com/flink-bp/flink-bp/bot/internal/investigate"
	"github.com/flink-bp/flink-bp/diagnose"
)

const (
	maxFindings = 8
	catchingUp  = "capacity/catching-up"
	sourceLag   = "capacity/source-lag"
	// A rise in cost that has grown or shrunk by this factor is another one.
	otherCostRise = 1.5
)

// problem is the little of a diagnosis that tells it from another. It is zero if nothing was found.
type problem struct {
	// Findings are those of a warning or worse, the main cause first.
	Findings []finding `json:"findings,omitempty"`
	// Change is what the job's history shows to have set it off; empty if it shows nothing.
	Change diagnose.DifferenceKind `json:"change,omitempty"`
	// CostRise is how many times slower records are, if input has risen as well.
	CostRise float64 `json:"cost_rise,omitempty"`
	// Origin is what the main cause blames that other jobs share.
	Origin diagnose.Origin `json:"origin,omitzero"`
	// Besides is a second cause, which the main one does not explain.
	Besides diagnose.Note `json:"besides,omitzero"`
}

type finding struct {
	Rule     diagnose.RuleID `json:"rule"`
	VertexID string          `json:"vertex_id,omitempty"`
	Vertex   string          `json:"vertex,omitempty"`
	// Checksum is of the whole name, if Vertex is only its start.
	Checksum uint32 `json:"checksum,omitempty"`
	Symptom  bool   `json:"symptom,omitempty"`
}

func findingOf(f diagnose.Finding) finding {
	kept := finding{Rule: f.Rule, VertexID: f.VertexID, Vertex: chat.Clip(f.Vertex, maxClause), Symptom: f.CausedBy != ""}
	if kept.Vertex != f.Vertex {
		kept.Checksum = crc32.ChecksumIEEE([]byte(f.Vertex))
	}
	return kept
}

func problemOf(report *diagnose.Report) (p problem) {
	for _, f := range report.Findings {
		if f.Severity == diagnose.Info || len(p.Findings) == maxFindings {
			continue
		}
		p.Findings = append(p.Findings, findingOf(f))
		main := p.Findings[0]
		related := f.VertexID == main.VertexID || f.CausedBy == main.Rule
		switch {
		case related && p.Origin.IsZero():
			p.Origin = f.Origin
		case !related && f.CausedBy == "" && p.Besides.IsZero():
			p.Besides = f.Summary
		}
	}
	switch kind := report.Brief.Changed.Kind; kind {
	case diagnose.MoreInput, diagnose.Deploy, diagnose.NewSkew:
		// The job may wait for a shared system, but that is not what changed.
		p.Change, p.Origin = kind, diagnose.Origin{}
	case diagnose.SlowerCalls, diagnose.SlowerRecords:
		// Only stack samples tell these two apart, and they are not always to be had.
		p.Change = diagnose.SlowerRecords
	}
	p.CostRise = report.Brief.Changed.CostRise
	return p
}

// sameChange allows for the time of day, which decides whether input or cost is named when both have risen.
func (p problem) sameChange(next problem) bool {
	sameRises := max(p.CostRise, next.CostRise) < otherCostRise*min(p.CostRise, next.CostRise)
	return p.Change == "" || next.Change == "" || p.Change == next.Change || sameRises
}

func (p problem) found() bool { return len(p.Findings) > 0 }

// continuesIn reports whether next is the same problem: as it was, better understood, or on the mend.
// Both must have been found.
func (p problem) continuesIn(next problem) bool {
	was, is := p.Findings[0], next.Findings[0]
	bothBlame := !p.Origin.IsZero() && !next.Origin.IsZero()
	switch {
	case bothBlame && p.Origin.ID != next.Origin.ID, !p.sameChange(next):
		return false
	case bothBlame, was.Rule == catchingUp, is.Rule == catchingUp, was.stopsJob() && is.stopsJob():
		return true
	case was.saysOnlyWhere() && is.Vertex != "" && (was.sameVertex(is) || was.Rule == sourceLag),
		is.saysOnlyWhere() && was.Vertex != "" && (was.sameVertex(is) || is.Rule == sourceLag):
		return true
	}
	nowASymptom := func(f finding) bool { return f.Symptom && f.same(was) }
	return slices.ContainsFunc(p.Findings, is.same) || slices.ContainsFunc(next.Findings, nowASymptom)
}

// explains reports whether p, which continues an earlier problem, names a deeper cause than that did.
func (p problem) explains(earlier problem) bool {
	is := p.Findings[0]
	return is.Rule != catchingUp && !is.saysOnlyWhere() && !slices.ContainsFunc(earlier.Findings, is.same)
}

func (f finding) saysOnlyWhere() bool {
	return f.Rule == "backpressure/bottleneck" || f.Rule == sourceLag
}

func (f finding) stopsJob() bool { return f.Rule == restartLoop || f.Rule == notRunning }

func (f finding) same(other finding) bool { return f.Rule == other.Rule && f.sameVertex(other) }

// sameVertex allows for a redeploy, which may change a vertex's id and what is chained to it.
func (f finding) sameVertex(other finding) bool {
	if f.Checksum != 0 && other.Checksum != 0 {
		return f.VertexID == other.VertexID || f.Checksum == other.Checksum
	}
	return f.VertexID == other.VertexID || strings.Contains(f.Vertex, other.Vertex) ||
		strings.Contains(other.Vertex, f.Vertex)
}

// diagnosed makes e the incident's diagnosis. It is nil if the job could not be read.
func (r *record) diagnosed(e *investigate.Evidence, now time.Time) {
	// A report that does not explain the incident is worth another try.
	r.Looked, r.Stale, r.Covered = now, true, nil
	r.Before, r.Verdict, r.Problem, r.Rival = nil, diagnose.Note{}, problem{}, problem{}
	if e == nil {
		return
	}
	r.Before = new(e.Outcome())
	r.measured(r.Before.Backpressured, r.Before.Backlog, r.Before.Checkpoint)
	r.Problem = problemOf(e.Report)
	if r.Problem.found() {
		r.Verdict, r.Stale = e.Report.Verdict, false
		r.logDiagnosis(e.Report, now)
		r.cover(e.Report.Findings)
	}
}

// cover notes the present signs that a report has found too.
func (r *record) cover(findings []diagnose.Finding) {
	for _, c := range r.Troubles {
		found := func(f diagnose.Finding) bool {
			same := c.sameSymptom(cause{Kind: string(f.Rule), VertexID: f.VertexID})
			return f.Severity != diagnose.Info && (same || c.Kind == vanished && f.Rule == notRunning)
		}
		if slices.ContainsFunc(findings, found) {
			r.Covered = append(r.Covered, r.signKey(c))
		}
	}
}

// uncoveredSigns leaves out those that the report in the root speaks for.
func (r *record) uncoveredSigns() []cause {
	return slices.DeleteFunc(slices.Clone(r.Troubles), func(c cause) bool { return slices.Contains(r.Covered, r.signKey(c)) })
}

func (r *record) signKey(c cause) string { return r.causeKey(c.Kind, c.Severity.Rank()) + c.place() }

// freshEvidence returns nil unless triage has only just diagnosed this run.
func (r *record) freshEvidence() *investigate.Evidence {
	if r.evidence == nil || time.Since(r.Looked) > evidenceLasts || r.evidence.Snapshot.Job.ID != r.Job.ID {
		return nil
	}
	return r.evidence
}

// upgrade fills in what a record from an earlier release lacks.
func (r *record) upgrade() {
	if r.Before == nil || r.Problem.found() {
		return
	}
	for _, rule := range r.Before.Rules {
		r.Problem.Findings = append(r.Problem.Findings, finding{Rule: rule})
	}
	r.measured(r.Before.Backpressured, r.Before.Backlog, r.Before.Checkpoint)
}
