package knowledge

import "github.com/flink-bp/flink-bp/diagnose/internal/list"

// Failure is a family of exceptions that end a job's run.
type Failure struct {
	Entry `yaml:",inline"`
	// Messages are found anywhere in the first line of the innermost exception.
	Messages []string `yaml:"messages"`
}

func (f *Failure) matches(exception string) bool { return containsAny(exception, f.Messages) }

// FailureOf returns the family of an exception, given its first line, or nil.
func FailureOf(exception string) *Failure {
	return list.First(Failures, func(f *Failure) bool { return f.matches(exception) })
}
