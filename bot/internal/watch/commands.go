package watch

import (
	"context"
	"regexp"
	"strconv"
	"time"

	"github.com/flink-bp/flink-bp/bot/internal/chat"
	"github.com/flink-bp/flink-bp/bot/internal/command"
	"github.com/flink-bp/flink-bp/bot/internal/words"
	"github.com/flink-bp/flink-bp/diagnose"
)

const (
	day         = 24 * time.Hour
	defaultMute = time.Hour
	// A mute that is forgotten must still end.
	longestMute = 30 * day
)

// Commands returns watch, unwatch, mute and unmute.
func (l *List) Commands() []command.Command {
	return []command.Command{
		{Name: "watch", Job: true, Offline: true, Run: l.watch},
		{Name: "unwatch", Job: true, Offline: true, Run: l.unwatch},
		{Name: "mute", Job: true, Offline: true, Args: true, Run: l.mute},
		{Name: "unmute", Job: true, Offline: true, Run: l.unmute},
	}
}

// Controls returns the Watch button and the Mute menu for a job.
func Controls(w words.Words, job diagnose.Job) []chat.Control {
	var options []chat.Option
	for _, d := range []string{"1h", "4h", "1d", "7d"} {
		options = append(options, chat.Option{Label: w.Label("mute.for-" + d), Value: d})
	}
	return []chat.Control{command.Button(w, "watch", job, ""), command.Menu(w, "mute", job, options...)}
}

func (l *List) watch(ctx context.Context, c *command.Call) error {
	if err := watchers.Put(l.db, jobKey(c.Job)+c.Request.User, watch{Watcher{c.Request.User, c.Request.Channel}, c.Job}); err != nil {
		return l.notSaved(err)
	}
	m := c.Words.Message(":eyes: " + c.Words.Text("watch.started", words.Job(c.Job)))
	if until, muted := l.Muted(c.Job, time.Now()); muted {
		m = m.Add(c.Words.Text("watch.but-muted", words.Time("until", until)))
	}
	return c.Reply(ctx, m.With(command.Button(c.Words, "unwatch", c.Job, "")))
}

func (l *List) unwatch(ctx context.Context, c *command.Call) error {
	key := jobKey(c.Job) + c.Request.User
	if _, found, err := watchers.Get(l.db, key); err == nil && !found {
		return command.Refuse("watch.not-watching", words.Job(c.Job))
	}
	if err := watchers.Delete(l.db, key); err != nil {
		return l.notSaved(err)
	}
	return c.Reply(ctx, c.Words.Message(c.Words.Text("watch.stopped", words.Job(c.Job))))
}

// A mute silences the job for everyone, so everyone is told, and by whom.
func (l *List) mute(ctx context.Context, c *command.Call) error {
	d, ok := parseSpan(c.Args)
	if !ok {
		return command.Refuse("mute.bad-time", diagnose.Text("time", chat.Clip(c.Args, 100)))
	}
	until := time.Now().Add(d)
	if err := l.setMute(c.Job, &mute{c.Job.Name, time.Now(), until, c.Request.User}); err != nil {
		return l.notSaved(err)
	}
	m := c.Words.Message(":mute: " + c.Words.Text("mute.started", words.Job(c.Job), words.Time("until", until)))
	return c.Post(ctx, m.With(command.Button(c.Words, "unmute", c.Job, "")))
}

func (l *List) unmute(ctx context.Context, c *command.Call) error {
	if _, muted := l.Muted(c.Job, time.Now()); !muted {
		return command.Refuse("mute.not-muted", words.Job(c.Job))
	}
	if err := l.setMute(c.Job, nil); err != nil {
		return l.notSaved(err)
	}
	return c.Post(ctx, c.Words.Message(":loud_sound: "+c.Words.Text("mute.stopped", words.Job(c.Job))))
}

func (l *List) notSaved(err error) error {
	l.log.Error("could not store a watch or mute", "error", err)
	return command.Refuse("command.not-saved")
}

var (
	spanPart  = regexp.MustCompile(`^(?:for\s+)?(\d+(?:\.\d+)?)\s*(\pL+)\s*`)
	spanUnits = map[string]time.Duration{
		"s": time.Second, "sec": time.Second, "second": time.Second, "seconds": time.Second, "秒": time.Second,
		"m": time.Minute, "min": time.Minute, "mins": time.Minute, "minute": time.Minute, "minutes": time.Minute, "分钟": time.Minute,
		"h": time.Hour, "hr": time.Hour, "hrs": time.Hour, "hour": time.Hour, "hours": time.Hour, "小时": time.Hour,
		"d": day, "day": day, "days": day, "天": day,
		"w": 7 * day, "week": 7 * day, "weeks": 7 * day, "周": 7 * day,
	}
)

// parseSpan reads "90m", "1h30m", "2 days" or "for 2h". Unlike
// time.ParseDuration it knows days, which is what people mute for.
func parseSpan(typed string) (time.Duration, bool) {
	rest := command.Word(typed)
	if rest == "" {
		return defaultMute, true
	}
	var total float64
	for rest != "" {
		part := spanPart.FindStringSubmatch(rest)
		if part == nil || spanUnits[part[2]] == 0 {
			return 0, false
		}
		n, _ := strconv.ParseFloat(part[1], 64) // Too large a number is +Inf, which is refused below.
		total, rest = total+n*float64(spanUnits[part[2]]), rest[len(part[0]):]
	}
	return time.Duration(total), total >= 1 && total <= float64(longestMute)
}
