package slacktest

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// Delivery is something that a user did, on its way to the bot.
type Delivery struct {
	kind    string
	payload reply
	// Acked is how long the bot took to acknowledge it.
	Acked time.Duration
}

// The kinds of Delivery, as Socket Mode names them.
const (
	kindCommand     = "slash_commands"
	kindInteractive = "interactive"
	kindEvent       = "events_api"
)

// Command types "/flink-bp text" as User and waits for the acknowledgement.
func (s *Server) Command(channel, text string) Delivery { return s.CommandFrom(User, channel, text) }

// CommandFrom is Command for another user.
func (s *Server) CommandFrom(user, channel, text string) Delivery {
	return s.Deliver(Delivery{kind: kindCommand, payload: reply{
		"team_id": "T0TEAM", "api_app_id": "A0APP", "channel_id": channel, "user_id": user,
		"command": "/flink-bp", "text": text, "trigger_id": s.newID("trigger"), "is_enterprise_install": "false",
		"response_url": s.issueResponseURL(&responseURL{channel: channel, user: user}),
	}})
}

// Mention writes "@flink-bp text" as User, in the thread of root if it has a TS.
func (s *Server) Mention(root Message, text string) Delivery {
	text = "<@" + BotUser + "> " + text
	s.mu.Lock()
	m := &Message{Channel: root.Channel, TS: s.nextTS(), Thread: root.TS, Text: text}
	s.messages = append(s.messages, m)
	s.mu.Unlock()
	event := reply{"type": "app_mention", "user": User, "channel": m.Channel, "ts": m.TS, "event_ts": m.TS, "text": text}
	if m.Thread != "" {
		event["thread_ts"] = m.Thread
	}
	return s.Deliver(Delivery{kind: kindEvent, payload: reply{
		"type": "event_callback", "team_id": "T0TEAM", "event_id": s.newID("Ev"), "event": event,
	}})
}

// Click presses the first button of m with this label.
func (s *Server) Click(m Message, label string) Delivery {
	s.t.Helper()
	e := s.control(m, label)
	return s.act(m, reply{"type": e.Type, "action_id": e.ActionID, "value": e.Value})
}

// Choose picks the first option that contains text from the menu with this label.
func (s *Server) Choose(m Message, label, text string) Delivery {
	s.t.Helper()
	e := s.control(m, label)
	var offered []string
	for _, o := range e.Options {
		if strings.Contains(o.Text.Text, text) {
			return s.act(m, reply{"type": e.Type, "action_id": e.ActionID, "selected_option": o})
		}
		offered = append(offered, o.Text.Text)
	}
	s.t.Fatalf("menu %q has no option %q, only %q", label, text, offered)
	return Delivery{}
}

func (s *Server) control(m Message, label string) element {
	s.t.Helper()
	i := slices.Index(m.Controls(), label)
	if i < 0 {
		s.t.Fatalf("no control %q on:\n%s", label, m)
	}
	return m.controls[i]
}

func (s *Server) act(m Message, action reply) Delivery {
	s.mu.Lock()
	clicked := s.find(m.Channel, m.TS)
	s.mu.Unlock()
	action["block_id"] = s.newID("block")
	container := reply{"type": "message", "channel_id": m.Channel, "message_ts": m.TS, "is_ephemeral": m.OnlyFor != ""}
	if m.Thread != "" {
		container["thread_ts"] = m.Thread
	}
	return s.Deliver(Delivery{kind: kindInteractive, payload: reply{
		"type": "block_actions", "user": reply{"id": User}, "channel": reply{"id": m.Channel},
		"container": container, "actions": []reply{action}, "trigger_id": s.newID("trigger"),
		"response_url": s.issueResponseURL(&responseURL{channel: m.Channel, user: User, clicked: clicked}),
	}})
}

func (s *Server) newID(prefix string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return fmt.Sprint(prefix, s.next())
}
