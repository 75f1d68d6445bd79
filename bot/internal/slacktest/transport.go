package slacktest

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/gorilla/websocket"
)

// UseHTTP sends deliveries to the bot at this URL, and not over a socket.
func (s *Server) UseHTTP(botURL string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.botURL = botURL
}

// Deliver sends d, perhaps for the second time, and waits for the
// acknowledgement. The test fails without one. Slack's 3 s are not enforced,
// since a loaded machine could miss them; benchmarks read Acked.
func (s *Server) Deliver(d Delivery) Delivery {
	s.mu.Lock()
	botURL := s.botURL
	s.mu.Unlock()
	if botURL == "" {
		s.WaitSocket()
	}
	start := time.Now()
	var err error
	if botURL != "" {
		err = deliverHTTP(botURL, d)
	} else {
		err = s.deliverSocket(d)
	}
	if err != nil {
		s.t.Errorf("the bot did not acknowledge %s: %v", d.kind, err)
	}
	d.Acked = time.Since(start)
	return d
}

// SignedRequest returns a POST as Slack would sign it at the given time.
func SignedRequest(target, body, secret string, at time.Time) *http.Request {
	r, err := http.NewRequest(http.MethodPost, target, strings.NewReader(body))
	if err != nil {
		panic(err)
	}
	mac := hmac.New(sha256.New, []byte(secret))
	fmt.Fprintf(mac, "v0:%d:%s", at.Unix(), body)
	r.Header.Set("X-Slack-Request-Timestamp", fmt.Sprint(at.Unix()))
	r.Header.Set("X-Slack-Signature", fmt.Sprintf("v0=%x", mac.Sum(nil)))
	r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	if strings.HasPrefix(body, "{") {
		r.Header.Set("Content-Type", "application/json")
	}
	return r
}

func deliverHTTP(botURL string, d Delivery) error {
	payload, err := json.Marshal(d.payload)
	if err != nil {
		return err
	}
	path, body := "/slack/events", string(payload)
	switch d.kind {
	case kindCommand:
		form := url.Values{}
		for key, value := range d.payload {
			form.Set(key, fmt.Sprint(value))
		}
		path, body = "/slack/commands", form.Encode()
	case kindInteractive:
		path, body = "/slack/interactions", url.Values{"payload": {body}}.Encode()
	}
	request := SignedRequest(botURL+path, body, SigningSecret, time.Now())
	request.Close = true
	resp, err := (&http.Client{Timeout: patience}).Do(request)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		return fmt.Errorf("POST %s: %s", path, resp.Status)
	}
	return nil
}

type socket struct {
	conn    *websocket.Conn
	writing sync.Mutex
}

func (c *socket) send(frame reply) error {
	c.writing.Lock()
	defer c.writing.Unlock()
	return c.conn.WriteJSON(frame)
}

func (s *Server) serveSocket(w http.ResponseWriter, r *http.Request) {
	upgrader := websocket.Upgrader{CheckOrigin: func(*http.Request) bool { return true }}
	conn, err := upgrader.Upgrade(w, r, nil)
	if err != nil {
		return
	}
	defer conn.Close()
	c := &socket{conn: conn}
	if c.send(reply{"type": "hello", "num_connections": 1, "connection_info": reply{"app_id": "A0APP"}}) != nil {
		return
	}
	s.change(func() { s.sockets = append(s.sockets, c) })
	defer s.change(func() { s.sockets = slices.DeleteFunc(s.sockets, func(other *socket) bool { return other == c }) })

	closed := make(chan struct{})
	defer close(closed)
	go c.ping(closed)
	for {
		var ack struct {
			ID string `json:"envelope_id"`
		}
		if conn.ReadJSON(&ack) != nil {
			return
		}
		s.change(func() {
			if acked := s.acks[ack.ID]; acked != nil {
				close(acked)
				delete(s.acks, ack.ID)
			}
		})
	}
}

func (c *socket) ping(closed <-chan struct{}) {
	for {
		select {
		case <-closed:
			return
		case <-time.After(5 * time.Second):
			// The reader notices a dead socket.
			_ = c.conn.WriteControl(websocket.PingMessage, nil, time.Now().Add(time.Second))
		}
	}
}

func (s *Server) change(f func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	f()
	s.announce()
}

// WaitSocket waits until the bot is connected in Socket Mode.
func (s *Server) WaitSocket() { s.Until("a socket", func() bool { return s.newestSocket() != nil }) }

func (s *Server) newestSocket() *socket {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.sockets) == 0 {
		return nil
	}
	return s.sockets[len(s.sockets)-1]
}

func (s *Server) deliverSocket(d Delivery) error {
	id, acked := s.newID("envelope"), make(chan struct{})
	s.change(func() { s.acks[id] = acked })
	c := s.newestSocket()
	if c == nil {
		return websocket.ErrCloseSent
	}
	err := c.send(reply{
		"envelope_id": id, "type": d.kind, "payload": d.payload, "accepts_response_payload": d.kind == kindCommand,
	})
	if err != nil {
		return err
	}
	select {
	case <-acked:
		return nil
	case <-time.After(patience):
		return fmt.Errorf("no answer in %s", patience)
	}
}

// UnknownEvent sends an event of a type that no client library knows yet.
func (s *Server) UnknownEvent() Delivery {
	return s.Deliver(Delivery{kind: kindEvent, payload: reply{
		"type": "event_callback", "event_id": s.newID("Ev"), "event": reply{"type": "not_invented_yet"},
	}})
}

// DropSockets cuts every connection without warning.
func (s *Server) DropSockets() {
	for _, c := range s.takeSockets() {
		c.conn.Close()
	}
}

// Disconnect asks the bot to open a new connection, as Slack does every few hours.
func (s *Server) Disconnect() {
	for _, c := range s.takeSockets() {
		_ = c.send(reply{"type": "disconnect", "reason": "refresh_requested"}) // A dead socket is disconnected too.
	}
}

func (s *Server) takeSockets() (taken []*socket) {
	s.change(func() { taken, s.sockets = s.sockets, nil })
	return taken
}
