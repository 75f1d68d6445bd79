package render

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/nicksnyder/go-i18n/v2/i18n"
	"github.com/nicksnyder/go-i18n/v2/i18n/template"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/abbreviate"
)

// Words puts Notes into one language. It is safe for concurrent use.
type Words struct {
	lang      Lang
	zone      *time.Location
	catalog   *Catalog
	localizer *i18n.Localizer
	// nameColumns is the room for an operator's name; 0 is that of a sentence.
	nameColumns int
}

// In returns the words of this package's own catalogue, with times in UTC.
func In(lang Lang) Words { return builtIn().In(lang) }

// In returns the catalogue's words in lang, with times in UTC.
func (c *Catalog) In(lang Lang) Words {
	lang = cmp.Or(lang, English)
	return Words{lang: lang, zone: time.UTC, catalog: c, localizer: i18n.NewLocalizer(c.bundle, string(lang))}
}

// WithZone returns words that write times in zone.
func (w Words) WithZone(zone *time.Location) Words {
	w.zone = cmp.Or(zone, time.UTC)
	return w
}

// InRow returns words for one line of a list, where an operator's name must leave room for the reason.
func (w Words) InRow() Words {
	w.nameColumns = abbreviate.InRow
	return w
}

// Lang is the language of the words.
func (w Words) Lang() Lang { return w.lang }

// Say returns the note as plain text, or "" for the zero Note. It never fails:
// a message falls back to English, and then to its id and values.
func (w Words) Say(n diagnose.Note) string {
	text, _ := w.say(n)
	return text
}

// Check returns the reason why Say would have to fall back, if there is one.
func (w Words) Check(n diagnose.Note) error {
	_, err := w.say(n)
	return err
}

var strictParser = &template.TextParser{Option: "missingkey=error"}

func (w Words) say(n diagnose.Note) (string, error) {
	if n.IsZero() {
		return "", nil
	}
	var problems []error
	data := make(map[string]string, len(n.Values))
	config := &i18n.LocalizeConfig{MessageID: n.ID, TemplateData: data, TemplateParser: strictParser}
	for _, v := range n.Values {
		text, err := w.format(v)
		data[v.Name] = text
		problems = append(problems, err)
		if v.Name == "count" && w.catalog.plural[n.ID] {
			config.PluralCount = int64(v.Number)
		}
	}
	text, err := w.localizer.Localize(config)
	if err != nil {
		problems = append(problems, fmt.Errorf("%s: %w", n.ID, err))
	}
	if err != nil && text == "" {
		text = n.ID
		for _, v := range n.Values {
			text += " " + v.Name + "=" + data[v.Name]
		}
		text = Clean(text)
	}
	return strings.TrimSpace(text), errors.Join(problems...)
}

// text words a message of this package.
func (w Words) text(id string, values ...diagnose.Value) string {
	return w.Say(diagnose.NewNote(id, values...))
}

// Title words a clause to stand alone. A name at its start keeps its own case.
func (w Words) Title(n diagnose.Note) string {
	text := w.Say(n)
	if text == "" || w.lang != English || w.startsWithName(text, n) {
		return text
	}
	initial, size := utf8.DecodeRuneInString(text)
	return string(unicode.ToUpper(initial)) + text[size:]
}

// startsWithName reports whether text begins with outside text of n, or of a note within n.
func (w Words) startsWithName(text string, n diagnose.Note) bool {
	return slices.ContainsFunc(n.Values, func(v diagnose.Value) bool {
		return v.Text != "" && strings.HasPrefix(text, w.Format(v)) || v.Note != nil && w.startsWithName(text, *v.Note)
	})
}

func (w Words) sayAll(notes []diagnose.Note) []string {
	texts := make([]string, 0, len(notes))
	for _, n := range notes {
		if !n.IsZero() {
			texts = append(texts, w.Say(n))
		}
	}
	return texts
}

// Clean makes outside text safe to show on one line. Line breaks and tabs become
// spaces; other control characters and those that reorder text are dropped.
func Clean(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\n' || r == '\t' || r == '\u2028' || r == '\u2029':
			return ' '
		case unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r):
			return -1
		}
		return r
	}, text)
}

// shorten cuts text to limit characters, the last of them an ellipsis.
func shorten(text string, limit int) string {
	if runes := []rune(text); len(runes) > limit {
		return string(runes[:limit-1]) + "…"
	}
	return text
}

// cleanLines is Clean for code, which keeps its lines.
func cleanLines(code string) string {
	return strings.Join(mapped(strings.Split(strings.TrimRight(code, "\n"), "\n"), Clean), "\n")
}
