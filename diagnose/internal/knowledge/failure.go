package knowledge

import (
	"slices"
	"strings"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/internal/list"
)

// Failure is a family of exceptions that end a job's run. An exception belongs to
// it if it has one of the Classes, or a message with one of the Messages.
type Failure struct {
	Entry `yaml:",inline"`
	// Classes are without their package.
	Classes []string `yaml:"classes"`
	// Messages are whole phrases of the code that throws them. A single word would
	// also fit the names of users' own classes.
	Messages []string `yaml:"messages"`
}

func (f *Failure) hasClass(failure diagnose.Failure) bool {
	return slices.Contains(f.Classes, failure.Class())
}

func (f *Failure) hasMessage(failure diagnose.Failure) bool {
	_, message, _ := strings.Cut(failure.Cause, ":")
	return containsAny(message, f.Messages)
}

// FailureOf returns the family of an exception, or nil. The class decides first.
func FailureOf(failure diagnose.Failure) *Failure {
	if f := list.First(Failures, func(f *Failure) bool { return f.hasClass(failure) }); f != nil {
		return f
	}
	return list.First(Failures, func(f *Failure) bool { return f.hasMessage(failure) })
}
