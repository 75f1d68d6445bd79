package inbound

import (
	"cmp"
	"context"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/flink-bp/flink-bp/bot/internal/chat"
	"github.com/flink-bp/flink-bp/bot/internal/slacktest"
)

func newReceiver() (*Receiver, chan Request) {
	got := make(chan Request, 10)
	return New(func(r Request) { got <- r }, slog.New(slog.DiscardHandler)), got
}

func serveHTTP(t *testing.T, r *Receiver) (url string) {
	mux := http.NewServeMux()
	r.Mount(mux, slacktest.SigningSecret)
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	return server.URL
}

func connect(t *testing.T, r *Receiver, slack *slacktest.Server, token string) *Socket {
	socket := r.Socket(token, slack.APIURL())
	ctx, cancel := context.WithCancel(t.Context())
	done := make(chan struct{})
	go func() {
		defer close(done)
		socket.Run(ctx)
	}()
	t.Cleanup(func() {
		cancel()
		<-done
	})
	return socket
}

func TestBothTransportsGiveTheSameRequestsOnce(t *testing.T) {
	for name, open := range map[string]func(*testing.T, *Receiver, *slacktest.Server){
		"http":   func(t *testing.T, r *Receiver, slack *slacktest.Server) { slack.UseHTTP(serveHTTP(t, r)) },
		"socket": func(t *testing.T, r *Receiver, slack *slacktest.Server) { connect(t, r, slack, slacktest.AppToken) },
	} {
		t.Run(name, func(t *testing.T) {
			slack := slacktest.New(t)
			receiver, got := newReceiver()
			open(t, receiver, slack)
			client := chat.New(chat.Options{Token: slacktest.BotToken, APIURL: slack.APIURL()})
			_, err := client.Post(t.Context(), chat.Ref{Channel: slacktest.Channel}, chat.Say("root").With(
				chat.Control{Label: "Go", Action: "same", Value: "now"},
				chat.Control{Label: "Menu", Action: "same", Options: []chat.Option{{Label: "One", Value: "1"}}}))
			require.NoError(t, err)
			root := slack.Messages()[0]

			slack.UnknownEvent()
			slack.Deliver(slack.Command(slacktest.Channel, "a &amp; b"))
			slack.Deliver(slack.Click(root, "Go"))
			slack.Deliver(slack.Choose(root, "Menu", "One"))
			slack.Deliver(slack.Mention(root, "skew"))
			slack.Deliver(slack.Direct(slacktest.Message{}, "help"))
			slack.Command(slacktest.Channel, "last")
			for _, want := range []Request{
				{Kind: Slash, Command: "/flink-bp", Text: "a &amp; b"},
				{Kind: Click, Thread: root.TS, Action: "same", Value: "now"},
				{Kind: Click, Thread: root.TS, Action: "same", Value: "1"},
				{Kind: Mention, Thread: root.TS, HasReplies: true, Text: "<@U0BOT> skew"},
				{Kind: Direct, Channel: slacktest.DM(slacktest.User), Text: "help"},
				{Kind: Slash, Command: "/flink-bp", Text: "last"},
			} {
				request := <-got
				assert.Equal(t, want.Kind == Mention || want.Kind == Direct, request.ResponseURL == "")
				assert.Equal(t, want.Kind == Slash, request.Message == "")
				want.User, want.Team, want.Channel = slacktest.User, slacktest.Team, cmp.Or(want.Channel, slacktest.Channel)
				want.Message, want.ResponseURL = request.Message, request.ResponseURL
				assert.Equal(t, want, request)
			}
		})
	}
}

func TestHTTPTakesOnlyFreshSignedRequests(t *testing.T) {
	receiver, got := newReceiver()
	url := serveHTTP(t, receiver)
	const command, secret = "command=%2Fflink-bp&channel_id=C1&text=orders", slacktest.SigningSecret
	for name, c := range map[string]struct {
		path, body, secret string
		age                time.Duration
		status             int
		answer             string
	}{
		"wrong secret":     {"commands", command, "other", 0, 401, "SLACK_SIGNING_SECRET"},
		"stale":            {"commands", command, secret, 6 * time.Minute, 401, "5 minutes"},
		"from the future":  {"events", "{}", secret, -6 * time.Minute, 401, "clock"},
		"too large":        {"commands", strings.Repeat("a", maxBody+1), secret, 0, 413, "1 MiB"},
		"not a command":    {"commands", "a=b", secret, 0, 400, "not a slash command"},
		"not JSON":         {"interactions", "payload=%7B", secret, 0, 400, "malformed"},
		"certificate test": {"commands", "ssl_check=1&" + command, "other", 0, 200, ""},
		"URL verification": {"events", `{"type":"url_verification","challenge":"abc"}`, secret, 0, 200, "abc"},
		"another bot":      {"events", `{"event":{"type":"app_mention","bot_id":"B1"}}`, secret, 0, 200, ""},
		"its own answer":   {"events", `{"event":{"type":"message","channel_type":"im","bot_id":"B1"}}`, secret, 0, 200, ""},
		"its own edit":     {"events", `{"event":{"type":"message","channel_type":"im","subtype":"message_changed"}}`, secret, 0, 200, ""},
		"not direct":       {"events", `{"event":{"type":"message","channel_type":"channel","user":"U1"}}`, secret, 0, 200, ""},
	} {
		resp, err := http.DefaultClient.Do(slacktest.SignedRequest(url+"/slack/"+c.path, c.body, c.secret, time.Now().Add(-c.age)))
		require.NoError(t, err, name)
		answer, _ := io.ReadAll(resp.Body)
		resp.Body.Close()
		assert.Equal(t, c.status, resp.StatusCode, name)
		assert.Contains(t, string(answer), c.answer, name)
	}
	assert.Empty(t, got)
}

func TestARequestIsHandedOnBeforeItIsAcknowledged(t *testing.T) {
	slack := slacktest.New(t)
	var handled atomic.Int32
	receiver := New(func(Request) {
		time.Sleep(10 * time.Millisecond) // A slow disk.
		handled.Add(1)
	}, slog.New(slog.DiscardHandler))
	connect(t, receiver, slack, slacktest.AppToken)
	slack.Command(slacktest.Channel, "over the socket")
	assert.EqualValues(t, 1, handled.Load())
	slack.UseHTTP(serveHTTP(t, receiver))
	slack.Command(slacktest.Channel, "over HTTP")
	assert.EqualValues(t, 2, handled.Load())
}

func TestSocketComesBackAfterItIsClosed(t *testing.T) {
	slack := slacktest.New(t)
	receiver, got := newReceiver()
	socket := connect(t, receiver, slack, slacktest.AppToken)
	for _, lose := range []func(){slack.DropSockets, slack.Disconnect} {
		slack.WaitSocket()
		lose()
		slack.Command(slacktest.Channel, "again")
		assert.Equal(t, "again", (<-got).Text)
		assert.NoError(t, socket.Ready())
	}
}

func TestSocketSaysWhyItCannotConnect(t *testing.T) {
	for token, want := range map[string]string{
		"xapp-wrong": "SLACK_APP_TOKEN: invalid_auth", slacktest.BotToken: "not_allowed_token_type",
	} {
		receiver, _ := newReceiver()
		socket := connect(t, receiver, slacktest.New(t), token)
		assert.EventuallyWithT(t, func(t *assert.CollectT) {
			assert.ErrorContains(t, socket.Ready(), want)
		}, time.Minute, 5*time.Millisecond)
	}
}
