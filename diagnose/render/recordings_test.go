package render

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/flink"
	"github.com/flink-bp/flink-bp/diagnose/flink/flinktest"
	"github.com/flink-bp/flink-bp/diagnose/rules"
)

func TestLanguagesAreInStep(t *testing.T) {
	assert.NoError(t, CheckLocales(locales))
}

// notesIn finds every Note in a value, wherever the model comes to keep one.
func notesIn(v reflect.Value) (found []diagnose.Note) {
	if v.Type() == reflect.TypeFor[diagnose.Note]() {
		return []diagnose.Note{v.Interface().(diagnose.Note)}
	}
	switch v.Kind() {
	case reflect.Pointer:
		if !v.IsNil() {
			return notesIn(v.Elem())
		}
	case reflect.Slice:
		for i := range v.Len() {
			found = append(found, notesIn(v.Index(i))...)
		}
	case reflect.Struct:
		for field, value := range v.Fields() {
			if field.IsExported() {
				found = append(found, notesIn(value)...)
			}
		}
	}
	return found
}

func TestEveryRecordingIsWordedInEveryLanguage(t *testing.T) {
	for _, name := range flinktest.Names() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var snapshots []*diagnose.Snapshot
			confirmed := recorded(t, name, flink.CollectOptions{FirstLook: func(s *diagnose.Snapshot) { snapshots = append(snapshots, s) }})
			for _, s := range append(snapshots, confirmed) {
				notes := slices.Concat(notesIn(reflect.ValueOf(rules.Diagnose(s, diagnose.Settings{}))), notesIn(reflect.ValueOf(s.Gaps)))
				assert.NotEmpty(t, notes)
				for _, note := range notes {
					for _, lang := range languages {
						assert.NoError(t, In(lang).Check(note), lang)
					}
				}
			}
		})
	}
}

func TestOnlyPicturesThatHelpAreDrawn(t *testing.T) {
	for name, want := range map[string][]string{
		"2.2.0/healthy":            {"job-graph.png"},
		"2.2.0/station":            {"flame-graph.png", "job-graph.png", "subtask-load.png"},
		"2.2.0/checkpoints-expire": {"flame-graph.png", "job-graph.png", "subtask-load.png", "checkpoint-phases.png"},
	} {
		s := recorded(t, name, flink.CollectOptions{})
		pictures := painter.Report(s, rules.Diagnose(s, diagnose.Settings{}))
		assert.Equal(t, want, namesOf(pictures), name)
		for _, p := range pictures {
			assert.Empty(t, p.Warning)
			assert.True(t, strings.HasPrefix(p.Alt, p.Title))
			assert.NotContains(t, p.Alt, "picture.", "a message is missing")
			assert.Greater(t, area(t, p, ink), 100, "%s has no text", p.Name)
		}
	}
}
