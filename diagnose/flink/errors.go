package flink

import "github.com/flink-bp/flink-bp/diagnose"

// Error is a request that Flink did not answer usefully.
type Error struct {
	// Status is the HTTP status, or 0 if none came.
	Status int
	err    error
}

func (e *Error) Error() string { return e.err.Error() }

// Explain returns the cause of err and the way out, for people.
func Explain(err error) diagnose.Note {
	return diagnose.NewNote("flink.failed", diagnose.Text("error", err.Error()))
}
