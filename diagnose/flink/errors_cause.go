package flink

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"regexp"
	"strings"
	"syscall"

	"github.com/flink-bp/flink-bp/diagnose/internal/remote"
)

func transportError(err error) *Error {
	e := &Error{cause: transportCause(err), detail: err.Error(), err: err}
	if redirect, ok := errors.AsType[*remote.RedirectError](err); ok {
		e.Status = redirect.Status
	}
	return e
}

func isA[E error](err error) bool {
	_, ok := errors.AsType[E](err)
	return ok
}

func transportCause(err error) cause {
	op, _ := errors.AsType[*net.OpError](err)
	switch {
	case errors.Is(err, context.Canceled):
		return canceled
	case isA[*remote.RedirectError](err):
		return redirected
	case isA[*net.DNSError](err):
		return unknownHost
	case errors.Is(err, syscall.ECONNREFUSED):
		return refused
	case op != nil && op.Op == "dial":
		return unreachable
	case errors.Is(err, context.DeadlineExceeded):
		return timeout
	case isA[x509.UnknownAuthorityError](err):
		return untrusted
	case isA[x509.HostnameError](err):
		return wrongName
	case isA[*tls.CertificateVerificationError](err):
		return badCert
	case op != nil && op.Op == "remote error":
		return certRejected
	case errors.Is(err, http.ErrSchemeMismatch), isA[tls.RecordHeaderError](err):
		return notTLS
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF),
		errors.Is(err, syscall.ECONNRESET), errors.Is(err, syscall.EPIPE):
		return hungUp
	}
	return unreachable
}

var jobNotFound = regexp.MustCompile(`FlinkJobNotFoundException|Could not find Flink job|Job \w+ not found`)

func statusError(status int, body []byte) *Error {
	// Flink's failures are {"errors": [...]}. Any other body is a proxy's, and is
	// not repeated.
	var reply struct {
		Errors []string `json:"errors"`
	}
	fromFlink := json.Unmarshal(body, &reply) == nil && len(reply.Errors) > 0
	trace := strings.Join(reply.Errors, "\n")
	e := &Error{Status: status, detail: innermostMessage(trace)}
	switch {
	case status == http.StatusUnauthorized, status == http.StatusProxyAuthRequired:
		e.cause = unauthorized
	case status == http.StatusForbidden:
		e.cause = forbidden
	case status == http.StatusTooManyRequests:
		e.cause = throttled
	case jobNotFound.MatchString(trace):
		e.cause = jobGone
	case status == http.StatusNotFound:
		e.cause = notFound
	case status == http.StatusServiceUnavailable && fromFlink:
		e.cause = electing
	case status >= http.StatusBadGateway && status <= http.StatusGatewayTimeout:
		e.cause = gateway
	case status >= http.StatusInternalServerError:
		e.cause = internal
	default:
		e.cause = rejected
	}
	return e
}

// javaPackage is what stands before the class in org.apache.flink.FooException.
var javaPackage = regexp.MustCompile(`\b(?:[a-z]\w*\.)+([A-Z][\w$]*(?:Exception|Error))`)

// innermostMessage reduces a Java stack trace to the line that says what
// happened, with its class names shortened.
func innermostMessage(trace string) string {
	var message string
	for line := range strings.Lines(trace) {
		if inner, ok := strings.CutPrefix(line, "Caused by: "); ok {
			message = inner
		} else if !javaPackage.MatchString(message) && (message == "" || javaPackage.MatchString(line)) &&
			line[0] != '\t' {
			message = line
		}
	}
	return strings.TrimSpace(javaPackage.ReplaceAllString(message, "$1"))
}

// bodyCause says what is wrong with the body of a 200, short of decoding it.
func bodyCause(body []byte) cause {
	if len(body) > maxBody {
		return tooLarge
	}
	body = bytes.TrimSpace(body)
	switch {
	case len(body) == 0, string(body) == "null", body[0] == '{' && string(bytes.TrimSpace(body[1:])) == "}":
		return emptyAnswer
	case body[0] == '{', body[0] == '[':
		return ""
	case bytes.ContainsRune(body, '<'):
		return webPage
	}
	return notFlink
}

func decodeCause(err error, body []byte) cause {
	syntax, ok := errors.AsType[*json.SyntaxError](err)
	switch {
	case ok && strings.Contains(syntax.Error(), "max depth"):
		return tooDeep
	case ok && syntax.Offset >= int64(len(body)):
		return cutShort
	}
	return unexpected
}
