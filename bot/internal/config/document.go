package config

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/flink-bp/flink-bp/diagnose/spelling"
)

// document is a YAML file being read: where each key is, and what is wrong.
type document struct {
	path string
	// lines has the line of each key path, such as "clusters[0].url".
	lines    map[string]int
	problems []problem
	values   int
	secrets  []Secret
}

type problem struct {
	line int
	at   string
	text string
}

// maxProblems keeps the wrong file altogether from filling the screen.
const maxProblems = 20

func join(at, key string) string { return strings.TrimPrefix(at+"."+key, ".") }

func index(at string, i int) string { return fmt.Sprintf("%s[%d]", at, i) }

func (d *document) fail(at string, err error) {
	if err != nil {
		d.failf(at, "%v", err)
	}
}

// failf records a problem with the value at a key path, unless one that was
// found earlier, at or around that path, may be its cause.
func (d *document) failf(at, format string, args ...any) {
	if slices.ContainsFunc(d.problems, func(p problem) bool { return within(at, p.at) || within(p.at, at) }) {
		return
	}
	// A key that is missing is reported on the line of its section.
	near := at
	for d.lines[near] == 0 && near != "" {
		near = near[:max(strings.LastIndexAny(near, ".["), 0)]
	}
	text := fmt.Sprintf(format, args...)
	if at != "" {
		text = at + ": " + text
	}
	d.add(problem{line: d.lines[near], at: at, text: text})
}

func within(inner, outer string) bool {
	rest, ok := strings.CutPrefix(inner, outer)
	return ok && outer != "" && (rest == "" || rest[0] == '.' || rest[0] == '[')
}

func (d *document) failAt(line int, text string) { d.add(problem{line: line, text: text}) }

func (d *document) add(p problem) {
	if len(d.problems) <= maxProblems {
		d.problems = append(d.problems, p)
	}
}

var fullWidthColon = regexp.MustCompile(`(?m)^[ -]*\w+：`)

func (d *document) failSyntax(err error, text string) {
	var load *yaml.LoadError
	if !errors.As(err, &load) {
		d.failAt(0, err.Error())
		return
	}
	hint := `indent with spaces, and put quotes around a value that starts with * or @ or has ": " in it`
	switch {
	case load.Stage == yaml.ReaderStage:
		hint = "save the file as UTF-8"
	case strings.HasPrefix(text, "```"):
		hint = "remove the ``` lines, which belong to Markdown"
	case fullWidthColon.MatchString(text):
		hint = `a key is followed by a full-width colon; write ": "`
	case strings.Contains(load.Message, "escape") || strings.Contains(load.Message, "decimal"):
		hint = "put a value that has backslashes in single quotes"
	}
	d.failAt(load.Mark.Line, fmt.Sprintf("not valid YAML (%s); %s", load.Message, hint))
}

func (d *document) err() error {
	slices.SortStableFunc(d.problems, func(a, b problem) int { return cmp.Compare(a.line, b.line) })
	var errs []error
	for i, p := range d.problems {
		switch {
		case i == maxProblems:
			errs = append(errs, fmt.Errorf("%s: and more", d.path))
		case p.line == 0:
			errs = append(errs, fmt.Errorf("%s: %s", d.path, p.text))
		default:
			errs = append(errs, fmt.Errorf("%s:%d: %s", d.path, p.line, p.text))
		}
	}
	return errors.Join(errs...)
}

// suggest offers the known word nearest to a mistyped one, or else all of them.
func suggest(typed string, known []string) string {
	const longestWord = 64
	typed = strings.ToLower(typed[:min(len(typed), longestWord)])
	best := spelling.Nearest(known, 1, max(2, len(typed)/3), func(word string) int {
		if len(typed) > 3 && strings.Contains(word, typed) {
			return min(spelling.Edits(typed, word), 2)
		}
		return spelling.Edits(typed, word)
	})
	if len(best) == 0 {
		return "the choices are " + strings.Join(known, ", ")
	}
	return fmt.Sprintf("did you mean %q?", best[0])
}
