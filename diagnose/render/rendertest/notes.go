package rendertest

import (
	"reflect"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/render"
)

// CheckNotes fails unless every Note within values has its words in every language.
func CheckNotes(t *testing.T, values ...any) {
	t.Helper()
	var notes []diagnose.Note
	for _, v := range values {
		notes = append(notes, notesIn(reflect.ValueOf(v))...)
	}
	assert.NotEmpty(t, notes)
	for _, note := range notes {
		for _, lang := range []render.Lang{render.English, render.Chinese} {
			assert.NoError(t, render.In(lang).Check(note), lang)
		}
	}
}

// notesIn finds every Note in a value, wherever the model comes to keep one.
func notesIn(v reflect.Value) (found []diagnose.Note) {
	if note, ok := reflect.TypeAssert[diagnose.Note](v); ok {
		return []diagnose.Note{note}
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
