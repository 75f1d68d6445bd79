package inbound

import (
	"cmp"
	"encoding/json"
	"strconv"
	"time"
)

// EditWithin is how long after a mention was written an edit of it is still handed on.
const EditWithin = 24 * time.Hour

// unknownTeam is the Team of someone in a shared channel whose workspace Slack did not name.
const unknownTeam = "unknown"

// message is the event for a mention or a direct message.
type message struct {
	Type, Subtype, User, Channel, Text, TS string

	ChannelType string `json:"channel_type"`
	Thread      string `json:"thread_ts"`
	Bot         string `json:"bot_id"`
	Edited      struct{ TS string }
	// In a shared channel Team can be the app's workspace, and UserTeam is then the user's.
	Team     string
	UserTeam string `json:"user_team"`
}

// event returns the challenge to echo, if Slack is verifying the URL.
func (r *Receiver) event(payload []byte) (challenge string, err error) {
	var p struct {
		Challenge string
		ID        string `json:"event_id"`
		Shared    bool   `json:"is_ext_shared_channel"`
		Event     json.RawMessage
	}
	if err := json.Unmarshal(payload, &p); err != nil || p.Event == nil {
		return p.Challenge, err
	}
	var m message
	// Other events have other shapes, and two bots could answer each other for ever.
	if isMessage := json.Unmarshal(p.Event, &m) == nil; !isMessage || m.Bot != "" {
		return "", nil
	}
	request := Request{
		User: m.User, Team: cmp.Or(m.UserTeam, m.Team), Channel: m.Channel, Text: m.Text,
		Message: m.TS, Thread: m.Thread, HasReplies: m.Thread != "",
	}
	if p.Shared {
		request.Team = cmp.Or(request.Team, unknownTeam)
	}
	switch {
	case m.Type == "app_mention" && !m.editedLate():
		request.Kind, request.Thread = Mention, cmp.Or(m.Thread, m.TS)
		r.deliver(p.ID, request)
	case m.Type == "message" && m.ChannelType == "im" && (m.Subtype == "" || m.Subtype == "thread_broadcast"):
		request.Kind = Direct
		r.deliver(p.ID, request)
	}
	return "", nil
}

func (m message) editedLate() bool {
	written, _ := strconv.ParseFloat(m.TS, 64)
	edited, _ := strconv.ParseFloat(m.Edited.TS, 64) // Zero if it was not edited.
	return edited-written > EditWithin.Seconds()
}
