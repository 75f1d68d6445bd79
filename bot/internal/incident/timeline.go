package incident

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/flink-bp/flink-bp/bot/internal/chat"
	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/store"
)

const (
	// A timeline outlasts its incident's record, until this long after the opening.
	timelineLasts = 90 * 24 * time.Hour
	// Beyond maxStoredEvents the oldest timelines go early.
	maxStoredEvents = 200_000
	// A timeline of this length takes only what changes the incident's state.
	maxEvents = 300
)

// timelines has each event under its incident's timelineKey and its number, so oldest first.
const timelines = store.Table[event]("incidents.events")

// event is one entry of a timeline. It can be read without its incident's record.
type event struct {
	At   time.Time `json:"at"`
	Kind eventKind `json:"kind"`
	// Job is set on openings, reopenings and closings.
	Job diagnose.Job `json:"job,omitzero"`

	// User did it and wrote Text, in the call with the id Request. They are empty for the bot.
	User    string `json:"user,omitempty"`
	Text    string `json:"text,omitempty"`
	Request string `json:"request,omitempty"`

	// Cause is what was reported or diagnosed, or what a group shares. A closing has the diagnosis.
	Cause cause `json:"cause,omitzero"`
	// These are a closing's.
	Ending ending          `json:"ending,omitempty"`
	Peak   Peak            `json:"peak,omitzero"`
	Thread chat.Ref        `json:"thread,omitzero"`
	Began  time.Time       `json:"began,omitzero"`
	Lasted diagnose.Millis `json:"lasted,omitempty"`
}

type eventKind string

const (
	eventOpened   eventKind = "opened"
	eventReopened eventKind = "reopened"
	eventClosed   eventKind = "closed"
	// eventReported is a new alert or sign, or a known one that has become more serious.
	eventReported eventKind = "reported"
	// eventDiagnosed is the first diagnosis, or one with another main cause.
	eventDiagnosed eventKind = "diagnosed"
	eventGrouped   eventKind = "grouped"
	// eventSeparated is a job that stayed in trouble when the rest of its group recovered.
	eventSeparated eventKind = "separated"

	eventAcknowledged eventKind = "acknowledged"
	eventNote         eventKind = "note"
	eventAccepted     eventKind = "accepted"
	eventReset        eventKind = "reset"
)

func (r *record) timelineKey() string { return fmt.Sprintf("%015d/%s/", r.Opened.UnixMilli(), r.ID) }

func (r *record) log(e event) { r.events = append(r.events, e) }

func (r *record) timelineFull() bool { return len(r.events) >= maxEvents }

// period returns the events since the incident was last opened or reopened.
func (r *record) period() []event {
	for i, e := range slices.Backward(r.events) {
		if e.Kind == eventReopened {
			return r.events[i:]
		}
	}
	return r.events
}

// last returns the latest event of this period that has one of the kinds, or the zero event.
func (r *record) last(kinds ...eventKind) event {
	for _, e := range slices.Backward(r.period()) {
		if slices.Contains(kinds, e.Kind) {
			return e
		}
	}
	return event{}
}

// level is that of the most serious thing reported in this period.
func (r *record) level() (level int) {
	for _, e := range r.period() {
		if e.Kind == eventReported {
			level = max(level, e.Cause.level())
		}
	}
	return level
}

// acknowledgement returns the latest of this period, and whether it still stands:
// it lapses when something more serious is reported.
func (r *record) acknowledgement() (ack event, stands bool) {
	level := 0
	for _, e := range r.period() {
		switch {
		case e.Kind == eventAcknowledged:
			ack, stands = e, true
		case e.Kind == eventReported && e.Cause.level() > level:
			level, stands = e.Cause.level(), false
		}
	}
	return ack, stands
}

func (r *record) acknowledged() bool {
	_, stands := r.acknowledgement()
	return stands
}

// reportedIn reports whether events have c's symptom, at level or above.
func reportedIn(events []event, c cause, level int) bool {
	return slices.ContainsFunc(events, func(e event) bool {
		return e.Kind == eventReported && e.Cause.sameSymptom(c) && e.Cause.level() >= level
	})
}

// logCauses adds the causes that are new in this period.
func (r *record) logCauses(causes []cause, now time.Time) {
	if len(r.events) == 0 {
		r.log(event{At: r.Opened, Kind: eventOpened, Job: r.Job})
	}
	for _, c := range causes {
		if !reportedIn(r.period(), c, c.level()) && (!r.timelineFull() || c.level() > r.level()) {
			r.log(event{At: now, Kind: eventReported, Cause: c})
		}
	}
}

// logDiagnosis adds a report that found trouble, unless the last had the same main cause.
func (r *record) logDiagnosis(report *diagnose.Report, now time.Time) {
	main := report.Findings[0]
	if r.last(eventDiagnosed).Cause.Kind != string(main.Rule) && !r.timelineFull() {
		r.log(event{At: now, Kind: eventDiagnosed, Cause: cause{
			Kind: string(main.Rule), Severity: main.Severity, Summary: report.Verdict, VertexID: main.VertexID,
		}})
	}
}

// logClosing adds e, which may say who closed the incident and why.
func (r *record) logClosing(e event) {
	e.At, e.Kind, e.Job, e.Ending, e.Peak = r.Closed, eventClosed, r.Job, r.Ending, r.Peak
	e.Began, e.Lasted = r.began(), diagnose.Millis(r.lasted().Milliseconds())
	e.Cause = cause{Kind: string(r.Before.Main()), Severity: r.Worst.Severity, Summary: r.summary()}
	if r.Thread.Root != "" {
		e.Thread = chat.Ref{Channel: r.Thread.Channel, TS: r.Thread.Root}
	}
	r.log(e)
}

// loadTimeline reads the record's events. A record from before there were timelines
// gets one from what it holds.
func (r *record) loadTimeline(db *store.DB) error {
	stored, err := timelines.List(db, r.timelineKey())
	for _, e := range stored {
		r.log(e.Value)
	}
	r.storedEvents = len(r.events)
	if err != nil || len(stored) > 0 {
		return err
	}
	causes := append([]cause{r.Worst}, r.Troubles...)
	for _, a := range r.Alerts {
		causes = append(causes, a.cause())
	}
	r.logCauses(causes, r.Opened)
	if !r.Verdict.IsZero() {
		r.log(event{At: r.Opened, Kind: eventDiagnosed, Cause: cause{Kind: string(r.Before.Main()), Summary: r.Verdict}})
	}
	if !r.open() {
		r.logClosing(event{})
	}
	return nil
}

func (r *record) saveTimeline(tx *store.Tx) (err error) {
	for i := r.storedEvents; i < len(r.events); i++ {
		err = errors.Join(err, timelines.Put(tx, fmt.Sprintf("%s%04d", r.timelineKey(), i), r.events[i]))
	}
	return err
}

// Forget drops old timelines and retirements. Call it daily.
func (m *Manager) Forget(now time.Time) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	oldest := fmt.Sprintf("%015d/", now.Add(-timelineLasts).UnixMilli())
	return m.DB.Update(func(tx *store.Tx) error {
		keys, err := timelines.Keys(tx, "")
		if surplus := len(keys) - maxStoredEvents; surplus > 0 {
			opened, _, _ := strings.Cut(keys[surplus], "/")
			oldest = max(oldest, opened+"/")
		}
		for _, key := range keys {
			if id := strings.Split(key, "/")[1]; key < oldest && m.records[id] == nil {
				err = errors.Join(err, timelines.Delete(tx, key))
			}
		}
		for key, at := range m.retired {
			if now.Sub(at) > timelineLasts {
				delete(m.retired, key)
				err = errors.Join(err, retirements.Delete(tx, key))
			}
		}
		return err
	})
}
