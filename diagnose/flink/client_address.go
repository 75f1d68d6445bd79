package flink

import (
	"cmp"
	"errors"
	"net/http"
	"net/url"
	"strings"
)

// address is where one JobManager's API is. Only base may be shown.
type address struct {
	// base is the scheme, host and path prefix, with no slash at the end.
	base  string
	user  *url.Userinfo
	query url.Values
}

// parseAddress takes an address as it is typed, or pasted from the browser.
func parseAddress(raw string) (address, error) {
	raw = strings.TrimSpace(raw)
	if !strings.Contains(raw, "://") {
		raw = "http://" + raw
	}
	// The text is left out of these errors because it may hold a password.
	u, err := url.Parse(raw)
	switch {
	case err != nil || u.Hostname() == "" || strings.Contains(u.Host, ","):
		return address{}, errors.New("not a valid address; write one like http://flink.example.com:8081")
	case u.Scheme != "http" && u.Scheme != "https":
		return address{}, errors.New("the address must start with http:// or https://")
	case u.User == nil && strings.Contains(raw, "@") && u.Port() != "":
		return address{}, errors.New("the password in the address has a character that must be percent-encoded")
	}
	base := u.Scheme + "://" + u.Host + strings.TrimRight(u.EscapedPath(), "/")
	return address{base: base, user: u.User, query: u.Query()}, nil
}

func (a address) url(path string) string {
	switch {
	case len(a.query) == 0:
		return a.base + path
	case strings.Contains(path, "?"):
		return a.base + path + "&" + a.query.Encode()
	}
	return a.base + path + "?" + a.query.Encode()
}

func (a address) header() http.Header {
	r := http.Request{Header: http.Header{}}
	if a.user != nil {
		password, _ := a.user.Password()
		r.SetBasicAuth(a.user.Username(), password)
	}
	return r.Header
}

func (a address) secrets() []string {
	var secrets []string
	for _, values := range a.query {
		secrets = append(secrets, values...)
	}
	return secrets
}

// redirectError is a redirect that was not followed.
type redirectError struct {
	status int
	origin string
}

func (e *redirectError) Error() string { return e.origin }

// stayOnOrigin refuses a redirect to another scheme, host or port. So neither a
// credential nor a request reaches a server that was not configured.
func stayOnOrigin(next *http.Request, via []*http.Request) error {
	if origin(next.URL) != origin(via[0].URL) || len(via) > maxRedirects {
		return &redirectError{next.Response.StatusCode, next.URL.Scheme + "://" + next.URL.Host}
	}
	return nil
}

func origin(u *url.URL) [3]string {
	defaultPort := map[string]string{"http": "80", "https": "443"}[u.Scheme]
	return [3]string{u.Scheme, strings.ToLower(u.Hostname()), cmp.Or(u.Port(), defaultPort)}
}
