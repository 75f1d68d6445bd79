package investigate

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/flink-bp/flink-bp/bot/internal/chat"
	"github.com/flink-bp/flink-bp/bot/internal/command"
	"github.com/flink-bp/flink-bp/diagnose"
)

// writer puts one investigation into Slack, in the best form that Slack allows.
type writer struct {
	Request
	runner *Runner
	chat   *chat.Client
	thread Thread
	root   chat.Message
	// evidence is what the root's verdict rests on; nil while it has none.
	evidence *Evidence
	// private is set once the channel has refused a message. The rest then goes
	// to the Caller alone, and why tells them how to fix that.
	private bool
	why     chat.Text
	// stale is why the root in the channel did not get its verdict. The Caller
	// has it, but the root must still be finished later.
	stale error
}

func (r *Runner) newWriter(req Request) *writer {
	w := &writer{Request: req, runner: r, chat: r.Chat, thread: req.Thread}
	w.thread.Replies = slices.Clone(w.thread.Replies)
	if req.Background {
		w.chat = r.Chat.Background()
	}
	if req.Decorate == nil {
		w.Decorate = func(m chat.Message, _ *Evidence) chat.Message { return m }
	}
	if req.Progress == nil {
		w.Progress = func(Thread) {}
	}
	return w
}

// inside is where replies go.
func (w *writer) inside() chat.Ref {
	return chat.Ref{Channel: w.thread.Channel, TS: cmp.Or(w.thread.Parent, w.thread.Root)}
}

// open posts the root, unless the thread has one.
func (w *writer) open(ctx context.Context, m chat.Message) error {
	w.root = m
	if w.thread.Root != "" {
		return nil
	}
	return w.orPrivate(ctx, w.putRoot(ctx, m))
}

// orPrivate turns a refusal from Slack into private delivery, if anyone is waiting.
func (w *writer) orPrivate(ctx context.Context, err error) error {
	if err == nil || w.Caller == nil || ctx.Err() != nil {
		return err
	}
	w.private, w.why = true, command.WhyPrivate(w.Words, err)
	return nil
}

// interim shows progress in the root. A later edit replaces it, so it is skipped
// when edits are scarce, and a failure is only logged.
func (w *writer) interim(ctx context.Context, m chat.Message) {
	var err error
	if w.private {
		err = w.Caller.Reply(ctx, w.Decorate(m, w.evidence).Aside(w.why))
	} else if w.chat.CanSpareUpdate() {
		err = w.chat.Update(ctx, chat.Ref{Channel: w.thread.Channel, TS: w.thread.Root}, w.Decorate(m, w.evidence))
	}
	if err != nil {
		w.runner.Log.Warn("could not show progress", "channel", w.thread.Channel, "error", err)
	}
}

// setRoot shows the last version of the root.
func (w *writer) setRoot(ctx context.Context, m chat.Message) error {
	w.root = m
	if !w.private {
		refused := w.putRoot(ctx, m)
		if err := w.orPrivate(ctx, refused); err != nil || !w.private {
			return err
		}
		if !errors.Is(refused, chat.ErrCannotPost) {
			w.stale = refused
		}
	}
	return w.Caller.Reply(ctx, w.Decorate(m, w.evidence).Aside(w.why))
}

// answered tells the requester that the root is final, if it is.
func (w *writer) answered(e *Evidence) {
	if w.Answered != nil && w.stale == nil {
		w.Answered(Result{w.thread, w.root, w.private, e})
	}
}

func (w *writer) putRoot(ctx context.Context, m chat.Message) error {
	at, err := w.chat.Put(ctx, chat.Ref{Channel: w.thread.Channel, TS: w.thread.Parent}, w.thread.Root, w.Decorate(m, w.evidence))
	if err != nil || at.TS == w.thread.Root {
		return err
	}
	w.thread = Thread{Channel: at.Channel, Parent: w.thread.Parent, Root: at.TS}
	w.Progress(w.thread)
	w.remember(nil)
	return nil
}

// finish sends the replies and then the pictures.
func (w *writer) finish(ctx context.Context, replies []chat.Message, pictures *pictures) error {
	// An earlier run may have left more replies than this one has.
	for len(replies) < len(w.thread.Replies) {
		replies = append(replies, chat.Say(w.Words.Text("thread.superseded")))
	}
	sent := 0
	for ; !w.private && sent < len(replies); sent++ {
		if err := w.putReply(ctx, sent, replies[sent]); err != nil {
			if err := w.orPrivate(ctx, err); err != nil {
				return err
			}
			break
		}
	}
	if w.private {
		return w.finishPrivately(ctx, replies[sent:], pictures)
	}

	<-pictures.ready
	err := pictures.err
	if err == nil {
		err = w.chat.Share(ctx, w.inside(), pictures.staged)
	}
	note := pictures.warning
	if err != nil {
		note = w.Words.Text("slack.no-pictures", diagnose.Text("error", chat.Reason(err)))
	}
	if note == "" || ctx.Err() != nil {
		return ctx.Err()
	}
	return w.putReply(ctx, len(replies), chat.Message{}.Aside(note))
}

func (w *writer) putReply(ctx context.Context, i int, m chat.Message) error {
	var earlier string
	if i < len(w.thread.Replies) {
		earlier = w.thread.Replies[i]
	}
	at, err := w.chat.Put(ctx, w.inside(), earlier, m)
	if err != nil || at.TS == earlier {
		return err
	}
	w.thread.Replies = slices.Replace(slices.Clone(w.thread.Replies), i, min(i+1, len(w.thread.Replies)), at.TS)
	w.Progress(w.thread)
	return nil
}

// finishPrivately joins the replies, since a response URL works only five times
// and the two verdicts have had theirs.
func (w *writer) finishPrivately(ctx context.Context, replies []chat.Message, pictures *pictures) error {
	rest := w.Words.Message()
	for _, m := range replies {
		rest.Blocks = append(rest.Blocks, m.Blocks...)
	}
	<-pictures.ready
	if len(pictures.files) > 0 {
		note := command.SendDirect(ctx, w.chat, w.Words, w.Caller.Request.User, w.root, pictures.files)
		rest = rest.Aside(chat.Join(" ", note, pictures.warning))
	}
	if rest.IsZero() {
		return nil
	}
	return w.Caller.Reply(ctx, rest)
}

// pictures are drawn and sent to Slack while the text is being posted. The other
// fields may be read once ready is closed.
type pictures struct {
	ready  chan struct{}
	cancel context.CancelFunc

	files   []chat.File
	warning chat.Text
	staged  chat.Staged
	err     error
}

func (w *writer) preparePictures(ctx context.Context, e *Evidence) *pictures {
	ctx, cancel := context.WithCancel(ctx)
	p := &pictures{ready: make(chan struct{}), cancel: cancel}
	stage := !w.private
	go func() {
		defer close(p.ready)
		p.files, p.warning = Files(w.chosenPictures(e)...)
		if stage {
			p.staged, p.err = w.chat.Stage(ctx, p.files...)
		}
	}()
	return p
}
