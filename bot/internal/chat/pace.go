package chat

import (
	"context"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/flink-bp/flink-bp/diagnose/ctxtime"
)

// limit is one of Slack's rate limits. Slack tolerates short bursts but does
// not say how long; a 429 corrects the guess.
type limit struct {
	perSecond rate.Limit
	burst     int
}

var (
	// The burst lets two threads through at once.
	channelPosts = limit{1, 8}
	methodLimits = map[string]limit{
		methodPost:           {300.0 / 60, 50},
		methodUpdate:         {50.0 / 60, 30},
		methodEphemeral:      {100.0 / 60, 30},
		methodReserveUpload:  {100.0 / 60, 30},
		methodCompleteUpload: {100.0 / 60, 30},
	}
)

// givesWayTo is how many requests a background one lets pass before it takes a turn.
const givesWayTo = 4

// gate spaces out the requests that share a limit. Background requests leave a
// third of the burst unused and give way to the others, so that a command
// finds room however long their queue is.
type gate struct {
	tokens *rate.Limiter
	// The turns keep each kind in order. Only their holders may reserve a token,
	// so that neither kind waits for the other's whole queue.
	turn, backgroundTurn chan struct{}
}

func (g *gate) wait(ctx context.Context, background bool) error {
	turn := g.turn
	if background {
		turn = g.backgroundTurn
	}
	select {
	case turn <- struct{}{}:
		defer func() { <-turn }()
	case <-ctx.Done():
		return ctx.Err()
	}
	if background {
		if err := g.giveWay(ctx); err != nil {
			return err
		}
	}
	return g.tokens.Wait(ctx)
}

func (g *gate) giveWay(ctx context.Context) error {
	for left := float64(givesWayTo); ; {
		short := min(float64(g.tokens.Burst()/3+1)-g.tokens.Tokens(), left)
		if short <= 0 {
			return nil
		}
		left -= short
		refill := time.Duration(short / float64(g.tokens.Limit()) * float64(time.Second))
		if err := ctxtime.Sleep(ctx, refill+time.Millisecond); err != nil {
			return err
		}
	}
}

// pacer holds requests back until Slack will take them.
type pacer struct {
	unpaced bool

	mu    sync.Mutex
	gates map[string]*gate
	// held has the end of the last Retry-After, by method and channel.
	held map[request]time.Time
}

// request is what Slack counts a call under. Only posts have a channel.
type request struct{ method, channel string }

func (p *pacer) wait(ctx context.Context, r request, background bool) error {
	if r.channel != "" && !p.unpaced {
		if err := p.gate(r.channel, channelPosts).wait(ctx, background); err != nil {
			return err
		}
	}
	if l, limited := methodLimits[r.method]; limited && !p.unpaced {
		if err := p.gate(r.method, l).wait(ctx, background); err != nil {
			return err
		}
	}
	for {
		p.mu.Lock()
		remaining := time.Until(p.held[r])
		p.mu.Unlock()
		if remaining <= 0 {
			return nil
		}
		if err := ctxtime.Sleep(ctx, remaining); err != nil {
			return err
		}
	}
}

// spare reports whether a request could go at once and leave room for others.
func (p *pacer) spare(r request) bool {
	tokens := p.gate(r.method, methodLimits[r.method]).tokens
	p.mu.Lock()
	defer p.mu.Unlock()
	return time.Now().After(p.held[r]) && tokens.Tokens() > float64(tokens.Burst())/2
}

// hold stops all requests like r for as long as Slack asked. It also spends the
// channel's burst, since Slack has just shown that none is left.
func (p *pacer) hold(r request, d time.Duration) {
	if r.channel != "" {
		tokens := p.gate(r.channel, channelPosts).tokens
		tokens.AllowN(time.Now(), max(0, int(tokens.Tokens())))
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.held[r] = time.Now().Add(d)
}

func (p *pacer) gate(key string, l limit) *gate {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.gates[key] == nil {
		p.gates[key] = &gate{
			tokens: rate.NewLimiter(l.perSecond, l.burst),
			turn:   make(chan struct{}, 1), backgroundTurn: make(chan struct{}, 1),
		}
	}
	return p.gates[key]
}
