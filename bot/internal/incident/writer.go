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

// step sends Slack whatever it lacks, and reports whether nothing more will follow.
type step func(context.Context) (done bool, err error)

// threadWriter is the one writer of a thread or of a storm's summary.
type threadWriter struct {
	id   string
	wake signal
	step step
}

// write repeats the threadWriter's step until it is done or ctx ends.
func (m *Manager) write(ctx, work context.Context, s threadWriter) {
	defer func() {
		m.mu.Lock()
		defer m.mu.Unlock()
		delete(m.writers, s.id)
		m.wake.send()
	}()
	for backoff := m.Tick; ctx.Err() == nil; {
		done, err := s.try(work)
		wake, pause := s.wake, m.Tick
		switch {
		case err != nil:
			m.Log.Warn("could not bring an incident up to date", "error", err, "again_in", backoff)
			wake, pause, backoff = nil, backoff, min(2*backoff, longestPause)
		case done:
			return
		default:
			backoff = m.Tick
		}
		select {
		case <-ctx.Done():
		case <-wake:
		case <-time.After(pause):
		}
	}
}

// try keeps one bad record from stopping the bot at every start.
func (s threadWriter) try(ctx context.Context) (done bool, err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("panic: %v\n%s", p, debug.Stack())
		}
	}()
	return s.step(ctx)
}

// putIfChanged makes a message in the channel say m, unless it already does.
func (m *Manager) putIfChanged(ctx context.Context, channel string, p posted, message chat.Message) (posted, error) {
	if p.Shown == hash(message) {
		return p, nil
	}
	at, err := m.Chat.Put(ctx, chat.Ref{Channel: channel}, p.TS, message)
	if err != nil {
		return p, err
	}
	return posted{at.TS, hash(message)}, nil
}

func hash(m chat.Message) string {
	data, _ := json.Marshal(m) // A message is only text.
	return fmt.Sprintf("%.12x", sha256.Sum256(data))
}
