// Package remote has what the clients of Flink and Prometheus share: reading an
// address, and keeping its credentials from other servers and from error messages.
package remote

import (
	"cmp"
	"errors"
	"net/http"
	"net/url"
	"strings"
)

// Address is where an API is. Only Base may be shown.
type Address struct {
	// Base is the scheme, host and path prefix, with no slash at the end.
	Base  string
	user  *url.Userinfo
	query url.Values
}

// Parse takes an address as it is typed, or pasted from the browser. The example is for its error.
func Parse(raw, example string) (Address, error) {
	raw = strings.TrimSpace(raw)
	if !strings.Contains(raw, "://") {
		raw = "http://" + raw
	}
	// The text is left out of these errors because it may hold a password.
	u, err := url.Parse(raw)
	switch {
	case err != nil || u.Hostname() == "" || strings.Contains(u.Host, ","):
		return Address{}, errors.New("not a valid address; write one like " + example)
	case u.Scheme != "http" && u.Scheme != "https":
		return Address{}, errors.New("the address must start with http:// or https://")
	case u.User == nil && strings.Contains(raw, "@") && u.Port() != "":
		return Address{}, errors.New("the password in the address has a character that must be percent-encoded")
	}
	base := u.Scheme + "://" + u.Host + strings.TrimRight(u.EscapedPath(), "/")
	return Address{Base: base, user: u.User, query: u.Query()}, nil
}

// URL returns that of path, which is already escaped and may have a query.
func (a Address) URL(path string) string {
	switch {
	case len(a.query) == 0:
		return a.Base + path
	case strings.Contains(path, "?"):
		return a.Base + path + "&" + a.query.Encode()
	}
	return a.Base + path + "?" + a.query.Encode()
}

// Header has the user name and password that were in the address.
func (a Address) Header() http.Header {
	r := http.Request{Header: http.Header{}}
	if a.user != nil {
		password, _ := a.user.Password()
		r.SetBasicAuth(a.user.Username(), password)
	}
	return r.Header
}

const maxRedirects = 5

// RedirectError is a redirect that was not followed.
type RedirectError struct {
	Status int
	origin string
}

func (e *RedirectError) Error() string { return e.origin }

// StayOnOrigin refuses a redirect to another scheme, host or port. So neither a
// credential nor a request reaches a server that was not configured.
func StayOnOrigin(next *http.Request, via []*http.Request) error {
	if origin(next.URL) != origin(via[0].URL) || len(via) > maxRedirects {
		return &RedirectError{next.Response.StatusCode, next.URL.Scheme + "://" + next.URL.Host}
	}
	return nil
}

func origin(u *url.URL) [3]string {
	defaultPort := map[string]string{"http": "80", "https": "443"}[u.Scheme]
	return [3]string{u.Scheme, strings.ToLower(u.Hostname()), cmp.Or(u.Port(), defaultPort)}
}
