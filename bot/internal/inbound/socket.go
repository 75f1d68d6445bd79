package inbound

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"sync"
	"time"

	"github.com/slack-go/slack"
	"github.com/slack-go/slack/socketmode"
	"golang.org/x/time/rate"
)

// A refused token may be reinstated, so it is tried again this often.
const retryRefused = time.Minute

// Socket is a Socket Mode connection that reconnects by itself.
type Socket struct {
	receiver *Receiver
	client   *socketmode.Client
	// deliveries are taken concurrently, because each waits for the disk.
	deliveries sync.WaitGroup

	mu      sync.Mutex
	trouble error
}

// Socket returns a connection that is not yet open.
func (r *Receiver) Socket(appToken, apiURL string) *Socket {
	dialer := &pacedDialer{
		client: &http.Client{
			Timeout:       20 * time.Second,
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
		limit: rate.NewLimiter(rate.Every(5*time.Second), 5),
	}
	api := slack.New("",
		slack.OptionAppLevelToken(appToken), slack.OptionAPIURL(apiURL), slack.OptionHTTPClient(dialer))
	return &Socket{receiver: r, client: socketmode.New(api), trouble: errConnecting}
}

var errConnecting = errors.New("the Socket Mode connection is not open yet")

// pacedDialer keeps slack-go from redialling without pause when Slack keeps
// closing the connection.
type pacedDialer struct {
	client *http.Client
	limit  *rate.Limiter
}

func (d *pacedDialer) Do(r *http.Request) (*http.Response, error) {
	if err := d.limit.Wait(r.Context()); err != nil {
		return nil, err
	}
	r.Close = true // The next dial is hours away.
	return d.client.Do(r)
}

// Ready returns why nothing can be received at present, or nil.
func (s *Socket) Ready() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.trouble
}

// Run receives until ctx ends.
func (s *Socket) Run(ctx context.Context) {
	defer s.deliveries.Wait()
	stopped := make(chan error, 1)
	connect := func() { stopped <- s.client.RunContext(ctx) }
	go connect()
	var retry <-chan time.Time
	for {
		select {
		case event := <-s.client.Events:
			s.handle(ctx, event)
		case err := <-stopped:
			if ctx.Err() != nil {
				return
			}
			s.fail(fmt.Errorf("check SLACK_APP_TOKEN: %w", err))
			retry = time.After(retryRefused)
		case <-retry:
			retry = nil
			go connect()
		case <-ctx.Done():
			if retry == nil {
				<-stopped
			}
			return
		}
	}
}

func (s *Socket) handle(ctx context.Context, event socketmode.Event) {
	switch data := event.Data.(type) {
	case *slack.ConnectingEvent:
		if s.Ready() == nil {
			s.setTrouble(errConnecting)
		}
	case *slack.ConnectionErrorEvent:
		s.fail(data.ErrorObj)
	case *socketmode.ErrorBadMessage:
		// slack-go could not decode the payload, but the envelope still needs its ack.
		var envelope socketmode.Request
		if json.Unmarshal(data.Message, &envelope) == nil {
			event.Request = &envelope
		}
	}
	if event.Request == nil {
		return
	}
	if event.Type == socketmode.EventTypeHello {
		s.setTrouble(nil)
		s.receiver.log.Info("connected to Slack", "connections", event.Request.NumConnections)
	}
	if event.Request.EnvelopeID == "" {
		return
	}
	s.deliveries.Go(func() { s.take(ctx, event.Request) })
}

// take hands an envelope on before it acknowledges it.
func (s *Socket) take(ctx context.Context, envelope *socketmode.Request) {
	err := s.open(envelope)
	// An ack that cannot be queued belongs to a connection that has gone.
	ctx, cancel := context.WithTimeout(ctx, 3*time.Second)
	defer cancel()
	if err := errors.Join(err, s.client.AckCtx(ctx, envelope.EnvelopeID, nil)); err != nil {
		s.receiver.log.Warn("could not take a delivery", "type", envelope.Type, "error", err)
	}
}

func (s *Socket) open(envelope *socketmode.Request) (err error) {
	switch envelope.Type {
	case socketmode.RequestTypeSlashCommands:
		var command slack.SlashCommand
		err = json.Unmarshal(envelope.Payload, &command)
		if err == nil {
			s.receiver.command(command)
		}
	case socketmode.RequestTypeInteractive:
		err = s.receiver.interaction(envelope.Payload)
	case socketmode.RequestTypeEventsAPI:
		_, err = s.receiver.event(envelope.Payload)
	}
	return err
}

func (s *Socket) fail(err error) {
	// A socket's URL holds a ticket, and a url.Error quotes it.
	if e, ok := errors.AsType[*url.Error](err); ok {
		err = e.Err
	}
	s.receiver.log.Error("cannot connect to Slack", "error", err)
	s.setTrouble(fmt.Errorf("the Socket Mode connection failed: %w", err))
}

func (s *Socket) setTrouble(err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.trouble = err
}
