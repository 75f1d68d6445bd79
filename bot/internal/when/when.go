// Package when reads a time in the past as people type it, in English or Chinese.
package when

import (
	"errors"
	"regexp"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"

	"github.com/flink-bp/flink-bp/bot/internal/config"
	"github.com/flink-bp/flink-bp/diagnose"
)

const (
	// LongestAsked is the longest period in which why looks for trouble.
	LongestAsked = 48 * time.Hour
	// Clocks differ, and people round up: a time this far ahead means now.
	slack        = 2 * time.Minute
	longestTyped = 200
)

// Time is a moment or a period, with the zone that it was given in.
type Time struct {
	diagnose.Period
	Zone *time.Location
}

// Error says why a text is not a time.
type Error struct{ note diagnose.Note }

func (e *Error) Error() string { return "not a time: " + e.note.ID }

// Note returns the reason, for people.
func (e *Error) Note() diagnose.Note { return e.note }

func refuse(id string, values ...diagnose.Value) error {
	return &Error{diagnose.NewNote(id, values...)}
}

var (
	// ErrNoTime means that the text has nothing that could be a time.
	ErrNoTime = refuse("when.missing")

	// Parse adds the text to these.
	errUnknown, errSkipped = errors.New("unknown"), errors.New("skipped")
)

// IsTime reports whether text is written like a time, even one that Parse refuses.
func IsTime(text string, zone *time.Location) bool {
	_, err := Parse(text, time.Now(), zone, LongestAsked)
	refused, isRefused := errors.AsType[*Error](err)
	return !isRefused || refused.note.ID != "when.unknown" && !errors.Is(err, ErrNoTime)
}

// Parse reads text as the latest such time that is not after now, in zone unless it names another.
// A time that came twice, because the clocks went back, is the period from the one to the other.
// The error is an *Error.
func Parse(text string, now time.Time, zone *time.Location, longest time.Duration) (Time, error) {
	typed := diagnose.Text("text", strings.TrimSpace(text))
	if len(text) > longestTyped {
		return Time{}, refuse("when.unknown", typed)
	}
	text = tidy(text)
	if text == "" {
		return Time{}, ErrNoTime
	}
	text, zone, err := cutZone(text, now, zone)
	var p diagnose.Period
	if err == nil {
		p, err = period(text, now.In(zone))
	}
	switch {
	case errors.Is(err, errUnknown):
		return Time{}, refuse("when.unknown", typed)
	case errors.Is(err, errSkipped):
		return Time{}, refuse("when.skipped", typed)
	case err != nil:
		return Time{}, err
	case p.To.Before(p.From):
		return Time{}, refuse("when.backwards", typed)
	case p.From.After(now.Add(slack)):
		return Time{}, refuse("when.future", diagnose.Time("at", p.From))
	}
	past := func(at time.Time) time.Time {
		if at.After(now) {
			at = now
		}
		return at.UTC().Truncate(time.Millisecond)
	}
	p = diagnose.Period{From: past(p.From), To: past(p.To)}
	if p.To.Sub(p.From) > longest {
		return Time{}, refuse("when.too-long", diagnose.Duration("most", longest))
	}
	return Time{p, zone}, nil
}

var (
	marks = strings.NewReplacer("–", "-", "—", "-", "−", "-", "〜", "~", ".m.", "m",
		"*", "", "`", "", `"`, "", "'", "", "“", "", "”", "", "‘", "", "’", "", "(", " ", ")", " ", "[", " ", "]", " ",
		"?", "", "!", "", "。", "", "@", " ", "earlier today", "today")
	// filler is the rest of a question such as "was it slow at about 02:14?".
	filler = regexp.MustCompile(`\b(?:was|were|is|did|it|the|job|so|slow|slower|slowly|lag|lagging|behind|down|stuck|backpressured?|` +
		`restart(?:ed|ing)?|fail(?:ed|ing)?|at|on|in|for|around|about|roughly|approx|please|oclock)\b|-?ish\b|` +
		`为什么|怎么|反压|重启|积压|变慢|很慢|慢|卡|了|的时候|左右|大约|大概|前后|之间|在|的`)
	// isoTime finds the T between a date and its time, and fraction what follows the seconds.
	isoTime  = regexp.MustCompile(`(\d{4}-\d\d-\d\d)t(\d)`)
	fraction = regexp.MustCompile(`(:\d\d:\d\d)[.,]\d+`)
)

// tidy leaves only what can be part of a time, in lower case.
func tidy(text string) string {
	text = marks.Replace(strings.ToLower(norm.NFKC.String(text)))
	text = fraction.ReplaceAllString(isoTime.ReplaceAllString(text, "$1 $2"), "$1")
	text = strings.ReplaceAll(filler.ReplaceAllString(text, " "), ",", " ")
	return strings.TrimLeft(strings.Trim(strings.Join(strings.Fields(text), " "), "_. "), "~ ")
}

var (
	epoch   = regexp.MustCompile(`^1\d{9}(\d{3})?$`)
	ago     = regexp.MustCompile(`^(.+?) ?(?:ago|以前|之前|前)$|^(?:now ?)?-(.+)$`)
	lately  = regexp.MustCompile(`^(?:(?:last|past) |最近|过去|近)?(.+?)内?$`)
	since   = regexp.MustCompile(`^since (.+)$|^(.+?)(?:以来|之后|以后)$`)
	opener  = regexp.MustCompile(`^(?:from |between |从)`)
	divider = regexp.MustCompile(`-|~|\.\.|至|到| (?:to|and|until|till) `)
	spelled = strings.NewReplacer("half an ", "0.5 ", "an hour", "1 hour", "a minute", "1 minute", "a day", "1 day",
		"a week", "1 week", "one ", "1 ", "two ", "2 ", "three ", "3 ", "five ", "5 ", "ten ", "10 ")
)

// period reads a text that has no zone in it. now is in the zone that is meant.
func period(text string, now time.Time) (diagnose.Period, error) {
	if epoch.MatchString(text) {
		millis, _ := strconv.ParseInt((text + "000")[:13], 10, 64) // It is all digits.
		return moment(time.UnixMilli(millis)), nil
	}
	if length, found := lengthOf(lately.FindStringSubmatch(text)); found {
		return diagnose.Period{From: now.Add(-length), To: now}, nil
	}
	if m := since.FindStringSubmatch(text); m != nil {
		p, err := single(m[1]+m[2], now)
		return diagnose.Period{From: p.From, To: now}, err
	}
	text = opener.ReplaceAllString(text, "")
	p, err := single(text, now)
	for _, at := range divider.FindAllStringIndex(text, -1) {
		if errors.Is(err, errUnknown) {
			p, err = between(strings.TrimSpace(text[:at[0]]), strings.TrimSpace(text[at[1]:]), now)
		}
	}
	return p, err
}

func moment(at time.Time) diagnose.Period { return diagnose.Period{From: at, To: at} }

// lengthOf reads the groups of a match, of which one is set, as a length of time.
func lengthOf(match []string) (time.Duration, bool) {
	if match == nil {
		return 0, false
	}
	text := spelled.Replace(strings.Join(match[1:], ""))
	if text == "hour" || text == "day" || text == "week" {
		text = "1 " + text
	}
	length, err := config.ParseDuration(text)
	return length, err == nil && length > 0
}

// single reads a text that names one moment, or one day or part of a day.
func single(text string, now time.Time) (diagnose.Period, error) {
	if text == "now" || text == "just now" || text == "现" || text == "刚才" || text == "刚刚" {
		return moment(now), nil
	}
	s, err := readStamp(text, now)
	if err == nil {
		return s.period(now)
	}
	if length, found := lengthOf(ago.FindStringSubmatch(text)); found {
		return moment(now.Add(-length)), nil
	}
	return diagnose.Period{}, err
}

// between reads the two ends of a period. The second may leave out its day, and the first its "pm".
func between(first, second string, now time.Time) (diagnose.Period, error) {
	a, firstErr := readStamp(first, now)
	b, secondErr := readStamp(second, now)
	if firstErr == nil && secondErr == nil && a.hasClock && b.hasClock && b.day.IsZero() {
		return span(a, b, now)
	}
	from, err := single(first, now)
	if err != nil {
		return from, err
	}
	to, err := single(second, now)
	return diagnose.Period{From: from.From, To: to.To}, err
}
