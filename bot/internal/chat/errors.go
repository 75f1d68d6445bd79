package chat

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/slack-go/slack"
)

// The kinds of failure that callers can do something about, for errors.Is.
var (
	// ErrCannotPost means that the bot is not in the channel, or may not write there.
	ErrCannotPost = errors.New("the bot cannot post in this channel")
	// ErrGone means that the message to edit was deleted or can no longer be edited.
	ErrGone = errors.New("the message is gone")
	// ErrToken means that nothing will work until the operator replaces the token.
	ErrToken = errors.New("the token is not accepted")
	// ErrUnavailable means that Slack could not be reached, or failed, on every try.
	ErrUnavailable = errors.New("no answer from Slack")

	errBlocks = errors.New("the blocks were refused")
	// Slack adds codes over time. A message that keeps failing with one must go elsewhere.
	errUnknown = fmt.Errorf("unknown error code: %w", ErrCannotPost)
)

// Error is a request that Slack did not carry out.
type Error struct {
	Method string
	// Code is Slack's, or "http_503" and the like, or "network".
	Code string

	detail     string
	retryAfter time.Duration
}

func (e *Error) Error() string {
	return strings.TrimSuffix(fmt.Sprintf("Slack %s: %s: %s", e.Method, e.Code, e.detail), ": ")
}

// Unwrap returns the kind of failure, or nil if it is of none.
func (e *Error) Unwrap() error {
	switch e.Code {
	case "not_in_channel", "channel_not_found", "is_archived", "is_inactive", "cannot_reply_to_message",
		"ekm_access_denied", "messages_tab_disabled", "user_not_in_channel", "no_permission", "access_denied",
		"posting_to_channel_denied":
		return ErrCannotPost
	case "message_not_found", "cant_update_message", "edit_window_closed":
		return ErrGone
	case "invalid_auth", "not_authed", "token_revoked", "token_expired", "account_inactive", "not_allowed_token_type":
		return ErrToken
	case "invalid_blocks", "invalid_blocks_format", "msg_blocks_too_long", "msg_too_long":
		return errBlocks
	case codeNetwork, codeRateLimited, "rate_limited", "service_unavailable", "internal_error", "fatal_error",
		"request_timeout", "update_failed", "external_channel_migrating", "org_login_required", "team_added_to_org":
		return ErrUnavailable
	}
	switch {
	case strings.HasPrefix(e.Code, "restricted_action"):
		return ErrCannotPost
	case strings.HasPrefix(e.Code, "http_5"):
		return ErrUnavailable
	case e.Method == methodPost || e.Method == methodUpdate || e.Method == methodEphemeral:
		return errUnknown
	}
	return nil
}

const (
	codeNetwork     = "network"
	codeRateLimited = "ratelimited"
)

// Reason returns the shortest name for err: Slack's code, if it has one.
func Reason(err error) string {
	if e, ok := errors.AsType[*Error](err); ok {
		return e.Code
	}
	return err.Error()
}

func classify(method string, err error) *Error {
	if e, ok := errors.AsType[*Error](err); ok {
		return e
	}
	if e, ok := errors.AsType[slack.SlackErrorResponse](err); ok {
		return &Error{Method: method, Code: e.Err, detail: strings.Join(e.ResponseMetadata.Messages, "; ")}
	}
	if e, ok := errors.AsType[*slack.RateLimitedError](err); ok {
		return &Error{Method: method, Code: codeRateLimited, retryAfter: e.RetryAfter}
	}
	if e, ok := errors.AsType[slack.StatusCodeError](err); ok {
		return statusError(method, e.Code)
	}
	// Response and upload URLs are secrets, and a url.Error quotes them.
	if e, ok := errors.AsType[*url.Error](err); ok {
		err = e.Err
	}
	return &Error{Method: method, Code: codeNetwork, detail: err.Error()}
}

func statusError(method string, status int) *Error {
	if status == http.StatusTooManyRequests {
		return &Error{Method: method, Code: codeRateLimited}
	}
	return &Error{Method: method, Code: fmt.Sprint("http_", status)}
}
