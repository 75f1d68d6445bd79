package inbound

import (
	"bytes"
	"errors"
	"io"
	"net/http"

	"github.com/slack-go/slack"
)

// A click carries the whole message that it was on, which is far smaller.
const maxBody = 1 << 20

// Mount serves Slack's three request URLs on mux.
func (r *Receiver) Mount(mux *http.ServeMux, signingSecret string) {
	route := func(path string, serve func(http.ResponseWriter, *http.Request, []byte) error) {
		mux.Handle("POST "+path, r.signed(signingSecret, serve))
	}
	route("/slack/commands", func(_ http.ResponseWriter, req *http.Request, _ []byte) error {
		command, err := slack.SlashCommandParse(req)
		if err != nil || req.PostForm.Has("ssl_check") {
			return err
		}
		if command.ChannelID == "" {
			return errors.New("not a slash command")
		}
		r.command(command)
		return nil
	})
	route("/slack/interactions", func(_ http.ResponseWriter, req *http.Request, _ []byte) error {
		return r.interaction([]byte(req.PostFormValue("payload")))
	})
	route("/slack/events", func(w http.ResponseWriter, _ *http.Request, body []byte) error {
		challenge, err := r.event(body)
		if challenge != "" {
			w.Header().Set("Content-Type", "text/plain")
			_, err = io.WriteString(w, challenge)
		}
		return err
	})
}

// signed calls serve only for a fresh request that bears Slack's signature.
func (r *Receiver) signed(secret string, serve func(http.ResponseWriter, *http.Request, []byte) error) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		refuse := func(status int, reason string) {
			r.log.Warn("refused a request", "path", req.URL.Path, "reason", reason)
			http.Error(w, reason, status)
		}
		body, err := io.ReadAll(http.MaxBytesReader(w, req.Body, maxBody))
		if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
			refuse(http.StatusRequestEntityTooLarge, "the body is larger than 1 MiB")
			return
		}
		req.Body = io.NopCloser(bytes.NewReader(body))
		switch {
		case err != nil:
			refuse(http.StatusBadRequest, "the body was cut short")
		case bytes.HasPrefix(body, []byte("ssl_check=1")):
			// Slack only wants to see the certificate, and may not sign this.
		case !verify(req.Header, body, secret):
			// slack-go's error is not passed on, since it can quote the right signature.
			refuse(http.StatusUnauthorized,
				"the signature is wrong or over 5 minutes old: check SLACK_SIGNING_SECRET and the clock")
		default:
			if err := serve(w, req, body); err != nil {
				refuse(http.StatusBadRequest, "malformed payload: "+err.Error())
			}
		}
	})
}

func verify(header http.Header, body []byte, secret string) bool {
	verifier, err := slack.NewSecretsVerifier(header, secret)
	if err != nil {
		return false
	}
	_, err = verifier.Write(body)
	return err == nil && verifier.Ensure() == nil
}
