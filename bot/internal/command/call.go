package command

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"path"
	"time"

	"github.com/flink-bp/flink-bp/bot/internal/chat"
	"github.com/flink-bp/flink-bp/bot/internal/config"
	"github.com/flink-bp/flink-bp/bot/internal/inbound"
	"github.com/flink-bp/flink-bp/bot/internal/words"
	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/render"
)

// Command is something that users can type, or reach through a Button or Menu.
// The catalogue has its help as "help.<name>", and as "usage.<name>" whatever
// follows its name, if anything does.
type Command struct {
	Name string
	// Job makes the router find the job that is meant, among those that the
	// channel may see. Args allows more text after it.
	Job, Args bool
	// NoJob, if set, reports whether a text leaves the Job out, which is then zero. In a thread it is still the thread's.
	NoJob func(text string) bool
	// Offline is for a command that needs nothing from Flink. It also works on a
	// job that is only remembered, because its cluster is down or it has gone.
	Offline bool
	// Recall adds to the jobs that this Offline command falls back on. It may be nil.
	Recall func() []diagnose.Job
	// Pattern lets a pattern such as orders-* stand for the job.
	Pattern bool
	// Thread is for a command about the thread that it is given in. There, and from a
	// ButtonFor, the router sets no Job, unless the rest of the text is just a job's name.
	Thread bool
	// JobFirst makes text that is exactly a job's name diagnose that job, even if it
	// begins with this command. New commands set it, so that no name changes its meaning.
	JobFirst bool
	// Needs says who may use it. A Change always needs Silence.
	Needs Permission
	// Run answers the call. If it returns an error, the user is told: in the
	// words of a Refuse, or else that the bot failed.
	Run func(ctx context.Context, c *Call) error
	// Change takes the place of Run in a command that changes what everyone hears
	// about a job. The router checks that the caller may do that, and announces the
	// result. A Change that changed nothing answers by itself and returns nil.
	Change func(ctx context.Context, c *Call) (Announcement, error)
}

// Permission limits who may use a Command.
type Permission int

// The permissions. Each includes the one before it.
const (
	Anyone Permission = iota
	// Member leaves out the people of other workspaces, in a shared channel.
	Member
	// Silence is permissions.silence in the configuration.
	Silence
)

// Call is one use of a Command.
type Call struct {
	// Request says who asked, where and how.
	Request inbound.Request
	// Channel has the settings of the place, and what it may see.
	Channel config.Channel
	// Words follows --lang, or else the thread or the channel.
	Words words.Words
	// Job is the current run of the job, if the Command asks for one.
	Job diagnose.Job
	// Pattern is set in place of Job if one was given. Jobs are those that it picks now,
	// of the jobs that the channel may see. In a thread, Jobs are those whose name begins a remark.
	Pattern config.TypedPattern
	Jobs    []diagnose.Job
	// Implied is set if the Job is the thread's, and was not named.
	Implied bool
	// Target is what a ButtonFor was made for.
	Target string
	// Args is the rest of the text, or the value of the button or menu entry.
	Args string
	// Resumed is set if a crash cut this call short. A Change may then find its work
	// done, and must return the announcement all the same.
	Resumed bool
	// Backlog is how long the calls before this one may take.
	Backlog time.Duration

	chat     *chat.Client
	log      *slog.Logger
	remember func(chat.Ref, diagnose.Job, render.Lang)
	// key is that of the request in the journal, if it is there.
	key string
}

// Slash returns the name of the slash command, which an app may have changed.
func (c *Call) Slash() string { return cmp.Or(c.Request.Command, "/flink-bp") }

// ID is the same when a crash makes the call run again, and when its message is edited.
func (c *Call) ID() string {
	if c.Request.Kind != inbound.Click && c.Request.Message != "" {
		return c.Request.Channel + "/" + c.Request.Message
	}
	return c.key
}

// InThread reports whether the request was made in a thread that was there before.
func (c *Call) InThread() bool {
	return c.Request.Thread != "" && c.Request.Thread != c.Request.Message
}

// PostTo posts in any place, ahead of what the bot says unasked.
func (c *Call) PostTo(ctx context.Context, to chat.Ref, m chat.Message) error {
	_, err := c.chat.Post(ctx, to, m)
	return err
}

// Place returns where a public answer goes: the thread, if there is one.
func (c *Call) Place() chat.Ref { return chat.Ref{Channel: c.Request.Channel, TS: c.Request.Thread} }

// Credit says who asked.
func (c *Call) Credit() chat.Text { return credit(c.Words, c.Request.User) }

func credit(w words.Words, user string) chat.Text {
	return w.Text("thread.asked-by") + " " + chat.Mention(user)
}

// Reply answers the caller alone, in up to three messages.
func (c *Call) Reply(ctx context.Context, m chat.Message) error {
	pages := m.Pages()
	for i, page := range pages[:min(len(pages), maxPages)] {
		if i == maxPages-1 && len(pages) > maxPages {
			page = page.Aside(c.Words.Text("message.cut"))
		}
		if err := c.reply(ctx, page); err != nil {
			return err
		}
	}
	return nil
}

// A response URL works five times, and an error may need one of them.
const maxPages = 3

// reply falls back on the caller's direct messages.
func (c *Call) reply(ctx context.Context, m chat.Message) error {
	if c.Request.Kind == inbound.Direct {
		_, err := c.chat.Post(ctx, c.Place(), m)
		return err
	}
	err := c.showEphemeral(ctx, m)
	if errors.Is(err, chat.ErrCannotPost) {
		_, err = c.chat.Post(ctx, chat.Ref{Channel: c.Request.User}, m)
	}
	return err
}

// showEphemeral shows m to the caller where they are looking. Slack shows such a
// message in a thread only if that has replies, and never through a response URL.
func (c *Call) showEphemeral(ctx context.Context, m chat.Message) error {
	r := c.Request
	if r.Thread == "" || !r.HasReplies || c.chat.PostEphemeral(ctx, c.Place(), r.User, m) != nil {
		return c.showInChannel(ctx, m)
	}
	// Slack does not say whether a root was clicked in its thread or in the channel.
	if r.Message == r.Thread {
		_ = c.showInChannel(ctx, m) // The thread has it.
	}
	return nil
}

func (c *Call) showInChannel(ctx context.Context, m chat.Message) error {
	if c.Request.ResponseURL != "" && c.chat.Respond(ctx, c.Request.ResponseURL, m) == nil {
		return nil
	}
	return c.chat.PostEphemeral(ctx, chat.Ref{Channel: c.Request.Channel}, c.Request.User, m)
}

// Hint tells the caller, and nobody else, that an answer is on its way. Unlike a
// public message it needs no finishing after a crash, and it may fail unnoticed.
func (c *Call) Hint(ctx context.Context, text chat.Text) { _ = c.showEphemeral(ctx, chat.Say(text)) }

// Post answers where everyone can see it and who asked, with any files in the
// thread. Where the bot cannot post, the caller alone gets the answer and is told
// why, and the files go to the caller's direct messages.
func (c *Call) Post(ctx context.Context, m chat.Message, files ...chat.File) error {
	_, err := c.PostThread(ctx, m, nil, files...)
	return err
}

// PostThread is Post with replies. It returns the thread, which is zero if the answer was private.
func (c *Call) PostThread(
	ctx context.Context, m chat.Message, replies []chat.Message, files ...chat.File,
) (thread chat.Ref, _ error) {
	posted, err := c.chat.Post(ctx, c.Place(), m.Aside(c.Credit()))
	if err != nil {
		for _, reply := range replies {
			m.Blocks = append(m.Blocks, reply.Blocks...)
		}
		note := WhyPrivate(c.Words, err)
		if len(files) > 0 {
			note = chat.Join(" ", note, SendDirect(ctx, c.chat, c.Words, c.Request.User, m, files))
		}
		return thread, c.Reply(ctx, m.Aside(note))
	}
	thread = chat.Ref{Channel: posted.Channel, TS: cmp.Or(c.Request.Thread, posted.TS)}
	if c.Job.ID != "" {
		c.remember(thread, c.Job, c.Words.Lang())
	}
	for _, reply := range replies {
		for _, page := range reply.Pages() {
			if _, err := c.chat.Post(ctx, thread, page); err != nil {
				return thread, err
			}
		}
	}
	if err := c.chat.Upload(ctx, thread, files...); err != nil {
		return thread, Refuse("slack.no-"+kindOf(files), diagnose.Text("error", chat.Reason(err)))
	}
	return thread, nil
}

// kindOf names messages.
func kindOf(files []chat.File) string {
	if path.Ext(files[0].Name) == ".html" {
		return "page"
	}
	return "pictures"
}

// WhyPrivate tells a user why an answer is not in the channel, and how to fix that.
func WhyPrivate(w words.Words, err error) chat.Text {
	id, code := "slack.failed", chat.Reason(err)
	switch {
	case code == "not_in_channel":
		id = "slack.not-a-member"
	case code == "channel_not_found":
		id = "slack.private-channel"
	case errors.Is(err, chat.ErrToken):
		id = "slack.bad-token"
	case errors.Is(err, chat.ErrCannotPost):
		id = "slack.not-allowed"
	}
	return w.Text(id, diagnose.Text("error", code))
}

// SendDirect sends files, under m, to a user's direct messages: the one place
// for them when the channel is closed to the bot. It returns what to tell the user.
func SendDirect(
	ctx context.Context, client *chat.Client, w words.Words, user string, m chat.Message, files []chat.File,
) chat.Text {
	posted, err := client.Post(ctx, chat.Ref{Channel: user}, m)
	if err == nil {
		err = client.Upload(ctx, posted, files...)
	}
	if err != nil {
		return w.Text("slack.no-"+kindOf(files), diagnose.Text("error", chat.Reason(err)))
	}
	return w.Text("slack." + kindOf(files) + "-sent-direct")
}

// refusal is an error that is the answer to a call.
type refusal struct {
	note diagnose.Note
	// message is used instead of note when a sentence is not enough.
	message chat.Message
}

func (r *refusal) Error() string { return "refused: " + r.note.ID }

// Note returns the reason, for people.
func (r *refusal) Note() diagnose.Note { return r.note }

// Refuse returns an error whose message the caller is shown as it is.
func Refuse(id string, values ...diagnose.Value) error {
	return &refusal{note: diagnose.NewNote(id, values...)}
}
