package incident

import (
	"fmt"
	"slices"

	"github.com/flink-bp/flink-bp/bot/internal/chat"
	"github.com/flink-bp/flink-bp/bot/internal/investigate"
	"github.com/flink-bp/flink-bp/bot/internal/words"
	"github.com/flink-bp/flink-bp/diagnose"
)

// update is a fact that a thread is told once, however often it comes and goes.
type update struct {
	key string
	// text is empty for a fact that needs no reply.
	text chat.Text
	// An urgent update notifies the owner and the watchers.
	urgent bool
	// changesJob is set if the diagnosis may no longer hold.
	changesJob bool
}

func keys(all []update) (keys []string) {
	for _, n := range all {
		keys = append(keys, n.key)
	}
	return keys
}

// updates returns every fact about the incident as it stands.
func (t *thread) updates() (all []update) {
	r, w := t.r, t.words()
	if !r.open() {
		return []update{{key: fmt.Sprint("closed ", r.Returns), text: r.closingMessage(w)}}
	}
	if r.Returns > 0 {
		text := ":rotating_light: " + chat.Bold(w.Label("incident.returned"))
		all = append(all, update{key: fmt.Sprint("returned ", r.Returns), text: text, urgent: true})
	}
	if r.Quiet.IsZero() && !r.aboutCluster() {
		run := fmt.Sprint("run ", r.Job.ID, " ", r.Job.Started.Unix())
		all = append(all, update{key: run, text: w.Text("incident.redeployed", words.Job(r.Job)), changesJob: true})
	}
	add := func(c cause, line chat.Text) {
		// A higher severity gets a reply. A lower one only changes the root.
		for milder := range c.Severity.Rank() {
			all = append(all, update{key: r.causeKey(c.Kind, milder)})
		}
		lead := "incident.now-also"
		if slices.Contains(r.Told, r.causeKey(c.Kind, 0)) {
			lead = "incident.now-" + string(c.Severity)
		}
		all = append(all, update{
			key: r.causeKey(c.Kind, c.Severity.Rank()), text: w.Text(lead) + " " + line,
			urgent: c.Severity == diagnose.Critical, changesJob: true,
		})
	}
	for _, c := range r.Troubles {
		add(c, c.line(w))
	}
	for _, a := range r.Alerts {
		if a.firing() > 0 {
			add(a.cause(), a.line(w))
		}
	}
	if r.doubtful() {
		all = append(all, update{key: "doubtful"})
	} else if slices.Contains(r.Told, "doubtful") {
		all = append(all, update{key: "confirmed", text: w.Text("incident.mismatch.confirmed"), urgent: true})
	}
	if r.Revisions > 0 && !r.Verdict.IsZero() {
		text := w.Text("incident.revised", diagnose.Nested("verdict", r.Verdict))
		all = append(all, update{key: fmt.Sprint("revised ", r.Revisions), text: text})
	}
	if r.unfixed() {
		text := chat.Lines(w.Text("incident.lingers"), r.comparison(w))
		all = append(all, update{key: fmt.Sprint("lingers ", r.Returns), text: text})
	}
	return all
}

func (r *record) causeKey(kind string, rank int) string {
	return fmt.Sprint(kind, " ", rank, " ", r.Returns)
}

// closingMessage is empty for a job whose end was the incident, and has been reported.
func (r *record) closingMessage(w words.Words) chat.Text {
	if r.Ending == ended && slices.Contains(r.Told, r.causeKey(vanished, 0)) {
		return ""
	}
	lasted := w.Text("incident.took", r.span())
	var presumed chat.Text
	if r.anySeries(func(s series) bool { return s.Presumed }) {
		presumed = w.Text("incident.presumed-ended")
	}
	return chat.Lines(r.headline(w)+" "+lasted, r.comparison(w), presumed)
}

func (r *record) comparison(w words.Words) chat.Text {
	if r.Before == nil || r.After == nil {
		return ""
	}
	return investigate.Compare(w, *r.Before, *r.After)
}

// reply joins updates into one message, which is zero if there is nothing to say.
func (t *thread) reply(untold []update) chat.Message {
	var lines []chat.Text
	for _, n := range untold {
		lines = append(lines, n.text)
	}
	text := chat.Lines(lines...)
	switch {
	case text == "":
	case slices.ContainsFunc(untold, func(n update) bool { return n.urgent }):
		text = chat.Lines(text, mentions(t.audience(t.r)))
	case !t.r.open():
		// Those who began to watch after the root was posted do not follow its thread.
		text = chat.Lines(text, mentions(t.watching(t.r)))
	}
	return t.words().Message(text)
}
