package incident

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"runtime/debug"
	"time"

	"github.com/flink-bp/flink-bp/bot/internal/chat"
)

const longestPause = 5 * time.Minute

// step sends Slack whatever it lacks, and reports whether that was the last of it.
type step func(context.Context) (done bool, err error)

// scribe is the one writer of a thread or of a storm's summary.
type scribe struct {
	id   string
	wake signal
	step step
}

// write repeats the scribe's step until it is done or ctx ends.
func (d *Desk) write(ctx, work context.Context, s scribe) {
	defer func() {
		d.mu.Lock()
		defer d.mu.Unlock()
		delete(d.scribes, s.id)
		d.wake.send()
	}()
	for backoff := d.Tick; ctx.Err() == nil; {
		done, err := s.try(work)
		wake, pause := s.wake, d.Tick
		switch {
		case err != nil:
			d.Log.Warn("could not bring an incident up to date", "error", err, "again_in", backoff)
			wake, pause, backoff = nil, backoff, min(2*backoff, longestPause)
		case done:
			return
		default:
			backoff = d.Tick
		}
		select {
		case <-ctx.Done():
		case <-wake:
		case <-time.After(pause):
		}
	}
}

// try keeps one bad record from stopping the bot at every start.
func (s scribe) try(ctx context.Context) (done bool, err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("panic: %v\n%s", p, debug.Stack())
		}
	}()
	return s.step(ctx)
}

// keep makes a message in the channel say m, unless it already does.
func (d *Desk) keep(ctx context.Context, channel string, p posted, m chat.Message) (posted, error) {
	if p.Shown == hash(m) {
		return p, nil
	}
	at, err := d.Chat.Put(ctx, chat.Ref{Channel: channel}, p.TS, m)
	if err != nil {
		return p, err
	}
	return posted{at.TS, hash(m)}, nil
}

func hash(m chat.Message) string {
	data, _ := json.Marshal(m) // A message is only text.
	return fmt.Sprintf("%.12x", sha256.Sum256(data))
}
