// Package rendertest checks wording in tests: the message catalogues, and the
// message ids and option keys that the code names.
package rendertest

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"
	"text/template"

	"github.com/nicksnyder/go-i18n/v2/i18n"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v4"

	"github.com/flink-bp/flink-bp/diagnose/internal/knowledge"
)

// Messages has the texts of each message by id, with its plural forms joined.
type Messages map[string]knowledge.Words

// ReadMessages reads the catalogue in a locales folder.
func ReadMessages(t *testing.T, dir string) Messages {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(dir, "*", "*.yaml"))
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	all := Messages{}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		require.NoError(t, err)
		messages, err := i18n.ParseMessageBytes(data, yaml.Unmarshal)
		require.NoError(t, err, path)
		for _, m := range messages {
			words := all[m.ID]
			if filepath.Base(filepath.Dir(path)) == "zh" {
				words.Chinese = m.Other
			} else {
				words.English = m.One + " " + m.Other
			}
			all[m.ID] = words
		}
	}
	return all
}

// KnowledgeMessages returns the messages of the knowledge files.
func KnowledgeMessages() Messages { return knowledge.Messages() }

// CheckLanguages reports every way in which the languages are out of step: a
// missing message, a template that does not parse, or different placeholders.
func (m Messages) CheckLanguages() error {
	var problems []error
	for _, id := range slices.Sorted(maps.Keys(m)) {
		if err := compareLanguages(m[id]); err != nil {
			problems = append(problems, fmt.Errorf("%s: %w", id, err))
		}
	}
	return errors.Join(problems...)
}

func compareLanguages(words knowledge.Words) error {
	if words.English == "" {
		return errors.New("missing in en")
	}
	if words.Chinese == "" {
		return errors.New("missing in zh")
	}
	english, errEnglish := placeholders(words.English)
	chinese, errChinese := placeholders(words.Chinese)
	if err := errors.Join(errEnglish, errChinese); err != nil {
		return err
	}
	if !slices.Equal(english, chinese) {
		return fmt.Errorf("en has the placeholders %v but zh has %v", english, chinese)
	}
	return nil
}

var (
	templateAction = regexp.MustCompile(`\{\{.*?\}\}`)
	templateField  = regexp.MustCompile(`\.\w+`)
)

func placeholders(text string) ([]string, error) {
	if _, err := template.New("message").Parse(text); err != nil {
		return nil, err
	}
	var names []string
	for _, action := range templateAction.FindAllString(text, -1) {
		names = append(names, templateField.FindAllString(action, -1)...)
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}
