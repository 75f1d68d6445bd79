package prometheus

import (
	"errors"
	"strings"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/internal/remote"
	"github.com/flink-bp/flink-bp/diagnose/redact"
)

// Error says why Prometheus gave nothing of use. It holds no secrets.
type Error struct{ note diagnose.Note }

// Note has the cause and the way out, for people.
func (e *Error) Note() diagnose.Note { return e.note }

func (e *Error) Error() string {
	words := []string{strings.NewReplacer(".", ": ", "-", " ").Replace(e.note.ID)}
	for _, v := range e.note.Values {
		if v.Text != "" {
			words = append(words, v.Text)
		}
	}
	return strings.Join(words, ": ")
}

// Explain returns the reason for any error from reading Prometheus.
func Explain(err error) diagnose.Note {
	if failure, ok := errors.AsType[*Error](err); ok {
		return failure.note
	}
	return diagnose.NewNote("prometheus.interrupted")
}

func (c *Client) note(id string, values ...diagnose.Value) diagnose.Note {
	return diagnose.NewNote(id, append([]diagnose.Value{diagnose.Text("address", c.URL())}, values...)...)
}

func (c *Client) newError(id string, values ...diagnose.Value) *Error {
	return &Error{c.note(id, values...)}
}

// detail makes the words of the server or the network safe to show.
func (c *Client) detail(text string) diagnose.Value {
	return diagnose.Text("detail", remote.Brief(redact.Secrets(remote.Hide(text, c.address.Secrets(c.header())))))
}
