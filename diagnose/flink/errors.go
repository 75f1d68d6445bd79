package flink

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/internal/remote"
	"github.com/flink-bp/flink-bp/diagnose/jsonlimit"
	"github.com/flink-bp/flink-bp/diagnose/redact"
)

// cause is why a request failed. Its message in the catalogue is "flink.<cause>".
type cause string

const (
	canceled     cause = "canceled"
	refused      cause = "refused"
	unknownHost  cause = "unknown-host"
	unreachable  cause = "unreachable"
	timeout      cause = "timeout"
	noTimeLeft   cause = "no-time-left"
	hungUp       cause = "hung-up"
	untrusted    cause = "untrusted"
	wrongName    cause = "wrong-name"
	badCert      cause = "bad-certificate"
	certRejected cause = "certificate-rejected"
	notTLS       cause = "not-tls"
	redirected   cause = "redirected"
	unauthorized cause = "unauthorized"
	forbidden    cause = "forbidden"
	jobGone      cause = "job-gone"
	notFound     cause = "not-found"
	notFlink     cause = "not-flink"
	rejected     cause = "rejected"
	throttled    cause = "throttled"
	electing     cause = "electing"
	gateway      cause = "gateway"
	internal     cause = "internal"
	webPage      cause = "web-page"
	emptyAnswer  cause = "empty"
	cutShort     cause = "cut-short"
	tooLarge     cause = "too-large"
	tooMany      cause = "too-many"
	tooDeep      cause = "too-deep"
	unexpected   cause = "unexpected"
)

// Error is a request that Flink did not answer usefully. It holds no secrets.
type Error struct {
	// Status is the HTTP status, or 0 if none came.
	Status int

	cluster, address, path string
	cause                  cause
	// detail is what the server or the network said: one line, masked.
	detail string
	// unsent is set if the client was backing off after an earlier failure.
	unsent bool
	err    error
}

func (e *Error) Error() string {
	text := fmt.Sprintf("GET %s%s: %s", e.address, e.endpointPath(), strings.ReplaceAll(string(e.cause), "-", " "))
	if e.Status != 0 && e.Status != http.StatusOK {
		text += fmt.Sprintf(" (HTTP %d)", e.Status)
	}
	if e.detail != "" {
		text += ": " + e.detail
	}
	if e.cause == tooMany {
		text += ": " + e.err.Error()
	}
	if e.unsent {
		text += " (not sent: backing off)"
	}
	return text
}

// Is reports whether the underlying failure is target, such as context.Canceled.
// There is no Unwrap, because the text of that failure is not masked.
func (e *Error) Is(target error) bool { return errors.Is(e.err, target) }

// redact cleans the detail. Flink's own reply is an exception like any other; the
// network's words have no records, and quote the names that the user must fix.
func (e *Error) redact(credentials []string, shown redact.Level) {
	if e.err != nil {
		shown = redact.Full
	}
	e.detail = remote.Brief(shown.Exception(remote.Hide(e.detail, credentials)))
}

func (e *Error) endpointPath() string {
	path, _, _ := strings.Cut(e.path, "?")
	return path
}

// serverIsAway reports whether another JobManager's address may do better.
func (e *Error) serverIsAway() bool {
	switch e.cause {
	case electing, gateway, redirected, webPage, notFlink, cutShort:
		return true
	}
	return e.Status == 0
}

// struggling reports whether more requests would add to the server's trouble.
// A refused connection costs it nothing, and a 500 is one handler's bug.
func (e *Error) struggling() bool {
	return e.cause == electing || e.cause == gateway || e.cause == throttled || e.cause == timeout
}

func (e *Error) note() diagnose.Note {
	values := []diagnose.Value{
		diagnose.Text("cluster", cmp.Or(e.cluster, e.address)),
		diagnose.Text("address", e.address),
		diagnose.Text("path", endpoint(e.path)),
		diagnose.Exact("status", e.Status),
		diagnose.Text("detail", e.detail),
	}
	if past, ok := errors.AsType[*jsonlimit.Error](e.err); ok {
		values = append(values,
			diagnose.Text("what", past.What), diagnose.Exact("limit", past.Limit))
	}
	return diagnose.NewNote("flink."+string(e.cause), values...)
}

// Explain returns the cause of err and the way out, for people.
func Explain(err error) diagnose.Note {
	var worded interface{ Note() diagnose.Note }
	e, ok := errors.AsType[*Error](err)
	switch {
	case errors.As(err, &worded):
		return worded.Note()
	case ok:
		return e.note()
	case errors.Is(err, context.DeadlineExceeded):
		return diagnose.NewNote("flink.out-of-time")
	case errors.Is(err, context.Canceled):
		return diagnose.NewNote("flink." + string(canceled))
	}
	return diagnose.NewNote("flink.failed", diagnose.Text("error", remote.Brief(redact.Secrets(err.Error()))))
}
