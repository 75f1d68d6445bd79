package alert

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/flink-bp/flink-bp/bot/internal/config"
)

// maxSkew is how far a signature's time may be from the bot's, either way.
const maxSkew = 5 * time.Minute

var errCredentials = errors.New(`wrong or missing credentials: ` +
	`send the token, password or signature that is set under "alerts" in the bot's configuration`)

// authorized reports whether the Authorization header alone admits the request.
func authorized(r *http.Request, cfg config.Alerts) bool {
	if user, password, ok := r.BasicAuth(); ok {
		want, err := cfg.Password.Read()
		return err == nil && same(user+":"+password, cfg.Username+":"+want)
	}
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	want, err := cfg.Token.Read()
	return err == nil && strings.EqualFold(scheme, "Bearer") && same(strings.TrimSpace(token), want)
}

// refusal is the answer to a sender who was not admitted. While a secret's file
// cannot be read the sender may be right, so it is asked to try again.
func refusal(cfg config.Alerts, why error) (status int, err error) {
	if cfg.SecretError() != nil {
		return http.StatusServiceUnavailable, errors.New("the bot cannot read its secret: see its log")
	}
	return http.StatusUnauthorized, why
}

// same takes a time that says nothing about the secret, not even its length.
func same(given, secret string) bool {
	a, b := sha256.Sum256([]byte(given)), sha256.Sum256([]byte(secret))
	return hmac.Equal(a[:], b[:])
}

// signature is Grafana's claim about a body.
type signature struct {
	sum []byte
	// prefix is signed before the body.
	prefix string
}

// readSignature refuses what it can without reading the body.
func readSignature(r *http.Request, cfg config.AlertHMAC, now time.Time) (*signature, error) {
	sum, err := hex.DecodeString(r.Header.Get(cfg.Header))
	if !cfg.Secret.IsSet() || err != nil || len(sum) != sha256.Size {
		return nil, errCredentials
	}
	if cfg.TimestampHeader == "" {
		return &signature{sum: sum}, nil
	}
	stamp := r.Header.Get(cfg.TimestampHeader)
	seconds, err := strconv.ParseInt(stamp, 10, 64)
	if err != nil {
		return nil, fmt.Errorf(
			"the header %s has no Unix time: set it as the timestamp header of Grafana's contact point",
			cfg.TimestampHeader)
	}
	if now.Sub(time.Unix(seconds, 0)).Abs() > maxSkew {
		return nil, fmt.Errorf("the signature's time is more than %.0f minutes from the bot's: check both clocks",
			maxSkew.Minutes())
	}
	return &signature{sum, stamp + ":"}, nil
}

func (s *signature) covers(body []byte, secret config.Secret) bool {
	key, err := secret.Read()
	if err != nil {
		return false
	}
	mac := hmac.New(sha256.New, []byte(key))
	mac.Write([]byte(s.prefix))
	mac.Write(body)
	return hmac.Equal(s.sum, mac.Sum(nil))
}
