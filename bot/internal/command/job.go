package command

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/flink-bp/flink-bp/bot/internal/chat"
	"github.com/flink-bp/flink-bp/bot/internal/config"
	"github.com/flink-bp/flink-bp/bot/internal/fleet"
	"github.com/flink-bp/flink-bp/bot/internal/when"
	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/flink"
	"github.com/flink-bp/flink-bp/diagnose/spelling"
)

const (
	// A job's name is looked for within this many words of either end of the text.
	maxNameEnds    = 24
	maxPattern     = 200
	maxSuggestions = 10
)

// findJob sets the call's Job and Args from rest, the words after the command.
// Names may contain spaces, so it tries each place where the name could end.
func (r *Router) findJob(
	ctx context.Context, c *Call, command Command, all, rest []string, subject *diagnose.Job,
) (_ Command, err error) {
	if text := strings.Join(rest, " "); subject == nil && command.NoJob != nil && command.NoJob(text) {
		c.Args = text
		return command, nil
	}
	if len(rest) == 0 {
		if subject == nil {
			return command, Refuse("command.needs-job", diagnose.Text("usage", usage(c, command)))
		}
		c.Implied = true
		c.Job, err = r.follow(ctx, c, command, refTo(*subject))
		return command, err
	}
	c.Job, err = r.Fleet.Resolve(ctx, spellings(rest)[0], c.Channel)
	unresolved, ok := errors.AsType[*fleet.ResolveError](err)
	if !ok {
		return command, err
	}
	if unresolved.Ambiguous {
		return command, r.noJob(c, command, all, unresolved)
	}

	var jobs []diagnose.Job
	if unresolved.Answered > 0 {
		jobs = r.Fleet.Jobs(ctx, c.Channel).Jobs
	}
	if !slices.Equal(all, rest) {
		// A job may be called "mute filter".
		if job, miss := resolve(all, jobs); miss == nil {
			c.Job = job
			command, _ = r.lookup(Default)
			return command, nil
		}
	}
	if command.Name == Default && slices.Equal(all, rest) {
		if why, found := r.asksWhy(c, rest, jobs); found {
			return why, nil
		}
	}
	if command.Offline {
		jobs = r.withRemembered(c, jobs, command.Recall)
	}
	splits := splitsOf(strings.Join(rest, " "), command.Args)
	if command.Name == whyCommand && slices.Contains(auxiliaries, keyword(rest[0])) {
		splits = append(splitsOf(strings.Join(rest[1:], " "), true), splits...)
	}
	for _, s := range slices.Backward(splits) {
		job, miss := resolve([]string{s.name}, jobs)
		if miss == nil {
			c.Job, c.Args = job, s.args
			return command, nil
		}
		if miss.Ambiguous {
			unresolved.ResolveError, c.Args = miss, s.args
			return command, r.noJob(c, command, all, unresolved)
		}
		if len(unresolved.Matches) == 0 && len(miss.Matches) > 0 {
			unresolved.ResolveError, c.Args = miss, s.args
		}
	}
	if pattern, args, found := patternIn(splits); found && command.Pattern {
		if utf8.RuneCountInString(pattern) > maxPattern {
			return command, Refuse("command.too-long", diagnose.Exact("limit", maxPattern))
		}
		c.setPattern(pattern, args, jobs)
		// In a thread, "mute *4h*" has a time in bold.
		if len(c.Jobs) > 0 || subject == nil || unmark(pattern) == pattern {
			return command, nil
		}
		c.Pattern = config.TypedPattern{}
	}
	if subject != nil && command.Args {
		c.Args, c.Implied = strings.Join(rest, " "), true
		c.Job, err = r.follow(ctx, c, command, refTo(*subject))
		return command, err
	}
	return command, r.noJob(c, command, all, unresolved)
}

// auxiliaries may stand before the job, as in "why was orders slow at 02:14?".
var auxiliaries = strings.Fields("was were is did does has had")

// asksWhy reads a job's name and then a time, as in "orders 21:13", as a question about the past.
func (r *Router) asksWhy(c *Call, typed []string, jobs []diagnose.Job) (why Command, found bool) {
	why, found = r.lookup(whyCommand)
	if !found {
		return why, false
	}
	for _, s := range slices.Backward(splitsOf(strings.Join(typed, " "), true)) {
		if !when.IsTime(s.args, c.Words.Zone) {
			continue
		}
		if job, miss := resolve([]string{s.name}, r.withRemembered(c, jobs, why.Recall)); miss == nil {
			c.Job, c.Args = job, s.args
			return why, true
		}
	}
	return why, false
}

// split is typed text, divided where a job's name could end.
type split struct{ name, args string }

// nameEnd finds a space, punctuation, or a Chinese length of time, which needs no space before it.
var nameEnd = regexp.MustCompile(`[ ` + Punctuation + `]+|` +
	`[\d０-９.半一二两三四五六七八九十]+个?半?(?:小时|钟头|分|天|周|星期|礼拜)`)

var endsInHour = regexp.MustCompile(` \d\d?(?::|：)$`)

// splitsOf has the shortest name first, and the whole text last.
func splitsOf(text string, hasArgs bool) (splits []split) {
	ends := nameEnd.FindAllStringIndex(text, -1)
	for i, end := range ends {
		inClock := endsInHour.MatchString(text[max(end[0]-3, 0):end[1]]) && strings.IndexAny(text[end[1]:], "012345") == 0
		if hasArgs && end[0] > 0 && !inClock && (i < maxNameEnds || i >= len(ends)-maxNameEnds) {
			splits = append(splits, split{
				strings.TrimRight(text[:end[0]], " "+Punctuation), strings.TrimLeft(text[end[0]:], " "+Punctuation),
			})
		}
	}
	return append(splits, split{name: text})
}

// patternIn returns the pattern that the text begins with. One with spaces needs quotes.
func patternIn(splits []split) (pattern, args string, found bool) {
	const marks = quotes + "`「」"
	for _, s := range splits {
		quoted := strings.TrimLeft(s.name, marks) != s.name
		if !quoted || strings.TrimRight(s.name, marks) != s.name {
			pattern = strings.TrimRight(strings.Trim(s.name, marks), Punctuation)
			return pattern, s.args, strings.ContainsAny(pattern, "*?＊")
		}
	}
	return "", "", false
}

func (c *Call) setPattern(pattern, args string, jobs []diagnose.Job) {
	c.Pattern, c.Args = config.NewTypedPattern(pattern), args
	c.Jobs = slices.DeleteFunc(jobs, func(job diagnose.Job) bool { return !c.Pattern.Matches(job) })
}

func resolve(name []string, jobs []diagnose.Job) (diagnose.Job, *flink.ResolveError) {
	var first *flink.ResolveError
	for _, spelling := range slices.Compact(spellings(name)) {
		job, err := flink.Resolve(spelling, jobs)
		miss, missed := errors.AsType[*flink.ResolveError](err)
		if !missed {
			return job, nil
		}
		if first == nil {
			first = miss
		}
	}
	return diagnose.Job{}, first
}

// noJob says what was looked for, what came near, and where it could not look.
// A job that the channel may not see gets the same answer as one that is not there.
func (r *Router) noJob(c *Call, command Command, typed []string, e *fleet.ResolveError) error {
	// A trace in a note is never repeated.
	if holdsTrace(e.Query) {
		return Refuse("command.needs-job", diagnose.Text("usage", usage(c, command)))
	}
	w, query := c.Words, diagnose.Text("query", chat.Clip(e.Query, 100))
	m := w.Message()
	// People also just talk to the bot, or about it.
	v := readVerb(typed)
	noVerb := command.Name == Default && v.name != Default || v.runsOn
	talk := c.InThread() && noVerb && (len(e.Matches) == 0 || len(typed) > 2)
	switch {
	case e.Ambiguous:
		m = m.Add(w.Text("job.ambiguous", query, diagnose.Exact("count", len(e.Matches))))
	case talk:
		m, e.Matches = m.Add(w.Text("command.not-a-command")), nil
	case e.Answered == 0 && len(e.Failed) > 0 && len(e.Matches) == 0:
	case len(e.Matches) > 0:
		m = m.Add(w.Text("job.unknown-nearest", query))
	default:
		m = m.Add(w.Text("job.unknown", query, diagnose.Text("command", c.Slash())))
	}
	m = offer(c, m, command.Name, e.Matches, maxSuggestions)
	if command.Name == Default && len(typed) > 0 && !e.Ambiguous {
		m = m.Add(r.didYouMean(c, typed))
	}
	return &refusal{diagnose.NewNote("job.unknown"), m.Add(failures(w, e.Failed))}
}

// didYouMean offers the command that the first word is a typo of, if any.
func (r *Router) didYouMean(c *Call, typed []string) chat.Text {
	word := commandWord(typed[0])
	// One slip in a short word, two in a longer; swapped letters count as two.
	best := spelling.Nearest(r.commands, 1, min(2, len(word)/2), func(command Command) int {
		if len(word) >= 4 && strings.HasPrefix(command.Name, word) {
			return min(spelling.Edits(word, command.Name), 1)
		}
		return spelling.Edits(word, command.Name)
	})
	if len(best) == 0 || best[0].Name == word && best[0].Job {
		return ""
	}
	return c.Words.Text("command.did-you-mean") + " " + chat.Code(usage(c, best[0]))
}

// withRemembered adds to jobs those that the channel may see and Flink does not list.
func (r *Router) withRemembered(c *Call, jobs []diagnose.Job, more ...func() []diagnose.Job) []diagnose.Job {
	var remembered []diagnose.Job
	if job, _, found := r.Subject(c.Place()); found {
		remembered = append(remembered, job)
	}
	for _, recall := range slices.Concat(r.memories, more) {
		if recall != nil {
			remembered = append(remembered, recall()...)
		}
	}
	listed := map[[2]string]bool{}
	for _, job := range jobs {
		listed[[2]string{job.Cluster, job.Name}] = true
	}
	for _, job := range remembered {
		if key := [2]string{job.Cluster, job.Name}; !listed[key] && c.Channel.Sees(job) {
			jobs, listed[key] = append(jobs, job), true
		}
	}
	return jobs
}
