package ask

import (
	"context"
	"crypto/rand"
	"errors"
	"sync"
	"time"

	"github.com/flink-bp/flink-bp/bot/internal/chat"
	"github.com/flink-bp/flink-bp/bot/internal/command"
	"github.com/flink-bp/flink-bp/bot/internal/inbound"
	"github.com/flink-bp/flink-bp/bot/internal/investigate"
	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/render"
	"github.com/flink-bp/flink-bp/store"
)

const (
	// A root that Slack has not let the bot close for this long is given up.
	keepFor = 7 * 24 * time.Hour
	// Only the first records after the disk fills up can be in the store at all.
	maxFinished = 1000
)

// pending is an investigation whose thread is not finished.
type pending struct {
	Request origin               `json:"request"`
	Job     diagnose.Job         `json:"job"`
	Lang    render.Lang          `json:"lang"`
	Topic   diagnose.Topic       `json:"topic,omitempty"`
	Before  *investigate.Outcome `json:"before,omitempty"`
	Thread  investigate.Thread   `json:"thread"`
	// Answered is set once the root has its verdict.
	Answered bool          `json:"answered,omitempty"`
	Asked    time.Time     `json:"asked"`
	Attempts int           `json:"attempts"`
	Backlog  time.Duration `json:"backlog,omitempty"`
}

type origin struct {
	User        string `json:"user"`
	ResponseURL string `json:"response_url,omitempty"`
}

const unfinished = store.Table[pending]("pending")

func (p pending) request(c *command.Call) investigate.Request {
	return investigate.Request{
		Job: p.Job, Words: c.Words, Thread: p.Thread, Trigger: "command", Caller: c,
		Topic: p.Topic, Before: p.Before, ForceDumps: forcesDumps(c),
	}
}

func (h *Handler) start(ctx context.Context, c *command.Call, p pending, answered func(investigate.Result)) error {
	key := rand.Text()
	h.claim(key)
	defer h.release(key)
	p.Asked, p.Backlog = time.Now(), c.Backlog
	return h.run(ctx, c, key, p, answered)
}

// run keeps a record of the investigation under a claimed key for as long as it
// is unfinished. Without a store it still runs, but would not survive a crash.
func (h *Handler) run(
	ctx context.Context, c *command.Call, key string, p pending, answered func(investigate.Result),
) error {
	save := func() {
		err := h.db.Batch(func(tx *store.Tx) error { return errors.Join(unfinished.Put(tx, key, p), c.HandOver(tx)) })
		if err != nil {
			h.log.Error("could not store an investigation; it will not survive a restart", "error", err)
		}
	}
	p.Attempts, p.Answered = p.Attempts+1, false
	save()
	request := p.request(c)
	request.Progress = func(t investigate.Thread) {
		p.Thread = t
		save()
	}
	request.Answered = func(result investigate.Result) {
		p.Answered = true
		if answered != nil {
			answered(result)
		}
	}
	result, err := h.runner.Run(ctx, request)
	// A thread that is being resumed may find the queue full.
	if mayPass(err) || result.Root.IsZero() && p.Thread.Root != "" {
		save()
		h.log.Warn("an investigation is unfinished and will be taken up again", "job", p.Job.Name, "error", err)
		stopped := errors.Is(ctx.Err(), context.Canceled)
		if p.Thread.Root != "" || stopped && result.Private {
			return nil // The root or a private reply has already told the user.
		}
		if stopped {
			// Asking again would only get a second answer.
			longer, cancel := command.WithGracePeriod(ctx)
			defer cancel()
			c.Hint(longer, c.Words.Text("thread.interrupted"))
			return nil
		}
		return err
	}
	h.drop(key)
	return err
}

func mayPass(err error) bool {
	return errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) ||
		errors.Is(err, chat.ErrUnavailable) || errors.Is(err, chat.ErrToken)
}

// Resume takes up the investigations that a restart or a Slack outage cut short,
// in the threads that they had, and waits for them.
func (h *Handler) Resume(ctx context.Context) {
	keys, err := unfinished.Keys(h.db, "")
	if err != nil {
		h.log.Error("could not read the unfinished investigations", "error", err)
	}
	var running sync.WaitGroup
	for _, key := range keys {
		switch {
		case h.isFinished(key):
			h.drop(key)
		case h.claim(key):
			running.Go(func() { h.resume(ctx, key) })
		}
	}
	running.Wait()
}

func (h *Handler) resume(ctx context.Context, key string) {
	defer h.release(key)
	p, found, err := unfinished.Get(h.db, key)
	if err != nil || !found || h.isFinished(key) {
		return
	}
	c := h.router.NewCall(inbound.Request{
		User: p.Request.User, ResponseURL: p.Request.ResponseURL, Channel: p.Thread.Channel,
		Thread: p.Thread.Parent, HasReplies: p.Thread.Root != "",
	}, p.Lang)
	c.Resumed = true
	awaited := time.Since(p.Asked) < command.ResumeWithin+p.Backlog
	if p.Attempts < command.MaxAttempts && awaited && c.Channel.Sees(p.Job) {
		h.log.Info("resuming an investigation",
			"cluster", p.Job.Cluster, "job", p.Job.Name, "channel", p.Thread.Channel)
		_ = h.run(ctx, c, key, p, nil) // It is logged, and the record stays if another try could help.
		return
	}
	if !p.Answered && (p.Thread.Root != "" || awaited) {
		err = h.runner.Abandon(ctx, p.request(c))
	}
	if !mayPass(err) || time.Since(p.Asked) > keepFor {
		h.drop(key)
	}
}

// claim reports whether nobody else is working on the record.
func (h *Handler) claim(key string) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	free := !h.active[key]
	h.active[key] = true
	return free
}

func (h *Handler) release(key string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	delete(h.active, key)
}

func (h *Handler) isFinished(key string) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.finished[key]
}

func (h *Handler) drop(key string) {
	err := h.db.Batch(func(tx *store.Tx) error { return unfinished.Delete(tx, key) })
	h.mu.Lock()
	defer h.mu.Unlock()
	delete(h.finished, key)
	if err != nil && len(h.finished) < maxFinished {
		h.finished[key] = true
	}
}
