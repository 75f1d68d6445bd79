package knowledge

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"text/template"

	"go.yaml.in/yaml/v4"

	"github.com/flink-bp/flink-bp/diagnose"
)

// Fix is one piece of advice. Its texts are templates, filled in with the values
// that the rule gives. Snippets can also test the version: {{if atLeast .flink "1.19"}}.
type Fix struct {
	// ID is also the message id of the Action.
	ID     string `yaml:"id"`
	Action Words  `yaml:"action"`
	Risk   Words  `yaml:"risk"`
	// Since is the first version of Flink in which the fix works.
	Since Version `yaml:"since"`
	// Set has options of options.yaml, which are spelled for the job's version and API.
	Set Settings `yaml:"set"`
	// Java and SQL are code. With both, the API of the vertex decides.
	Java Code `yaml:"java"`
	SQL  Code `yaml:"sql"`
}

// Settings is a YAML mapping that keeps its order.
type Settings []Setting

// Setting is an option's newest key and the value to give it.
type Setting struct {
	Key   string
	Value Code
}

// UnmarshalYAML reads a mapping of keys to values.
func (s *Settings) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind != yaml.MappingNode {
		return errors.New("set must map option keys to values")
	}
	for pair := range slices.Chunk(node.Content, 2) {
		setting := Setting{Key: pair[0].Value}
		if err := setting.Value.UnmarshalText([]byte(pair[1].Value)); err != nil {
			return err
		}
		*s = append(*s, setting)
	}
	return nil
}

// Code is a template for text that users paste.
type Code struct {
	Source   string
	template *template.Template
}

var codeFuncs = template.FuncMap{
	"atLeast": func(version string, least Version) bool { return Version(version).AtLeast(least) },
}

// UnmarshalText parses the template.
func (c *Code) UnmarshalText(text []byte) (err error) {
	c.Source = string(text)
	c.template, err = template.New("").Funcs(codeFuncs).Option("missingkey=error").Parse(c.Source)
	return err
}

// fill returns "" if a value is missing: no snippet is better than a broken one.
func (c Code) fill(values map[string]string) string {
	var text strings.Builder
	if c.template.Execute(&text, values) != nil {
		return ""
	}
	return text.String()
}

// Fixes lists every fix, those within entries included.
func Fixes() []*Fix {
	all := slices.Clone(sharedFixes)
	for _, entry := range Entries() {
		for i := range entry.Fixes {
			if entry.Fixes[i].Use == "" {
				all = append(all, &entry.Fixes[i].Fix)
			}
		}
	}
	return all
}

var fixByID = func() map[string]*Fix {
	byID := map[string]*Fix{}
	for _, fix := range Fixes() {
		byID[fix.ID] = fix
	}
	return byID
}()

// FixOf returns the fix with an id, or nil.
func FixOf(id string) *Fix { return fixByID[id] }

func (f *Fix) riskID() string { return f.ID + ".risk" }

// Target is what a snippet must suit.
type Target struct {
	Version Version
	// A SQL job makes its settings with SET, and a SQL vertex is changed in the query.
	SQLJob, SQLVertex bool
}

// Advice returns the fix as advice for one job.
func (f *Fix) Advice(target Target, values ...diagnose.Value) diagnose.Advice {
	advice := diagnose.Advice{Action: diagnose.NewNote(f.ID, values...), Snippet: f.snippet(target, values)}
	if f.Risk != (Words{}) {
		advice.Risk = diagnose.NewNote(f.riskID(), values...)
	}
	return advice
}

func (f *Fix) snippet(target Target, values []diagnose.Value) diagnose.Snippet {
	// Names come from outside, so only exact numbers are let into code.
	numbers := map[string]string{"flink": string(target.Version)}
	for _, v := range values {
		if v.Unit == diagnose.UnitID {
			numbers[v.Name] = strconv.FormatFloat(v.Number, 'f', -1, 64)
		}
	}
	switch {
	case len(f.Set) > 0:
		return f.Set.snippet(target, numbers)
	case f.SQL.Source != "" && (target.SQLVertex || f.Java.Source == ""):
		return diagnose.Snippet{Language: "sql", Code: f.SQL.fill(numbers)}
	case f.Java.Source != "":
		return diagnose.Snippet{Language: "java", Code: f.Java.fill(numbers)}
	}
	return diagnose.Snippet{}
}

func (s Settings) snippet(target Target, numbers map[string]string) diagnose.Snippet {
	language, format, lines := "yaml", "%s: %s", []string{"# flink-conf.yaml"}
	switch {
	case target.SQLJob && !slices.ContainsFunc(s, func(s Setting) bool { return OptionOf(s.Key).Cluster }):
		language, format, lines = "sql", "SET '%s' = '%s';", nil
	case target.Version.AtLeast("1.19"):
		lines[0] = "# config.yaml"
	}
	for _, setting := range s {
		key := OptionOf(setting.Key).KeyIn(target.Version)
		lines = append(lines, fmt.Sprintf(format, key, setting.Value.fill(numbers)))
	}
	return diagnose.Snippet{Language: language, Code: strings.Join(lines, "\n")}
}
