package flink

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"syscall"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/flink-bp/flink-bp/diagnose/render"
)

// wire is a transport made of a function.
type wire func(*http.Request) (*http.Response, error)

func (w wire) RoundTrip(r *http.Request) (*http.Response, error) { return w(r) }

func streams(status int, body func() io.Reader) wire {
	return func(r *http.Request) (*http.Response, error) {
		return &http.Response{StatusCode: status, Header: http.Header{}, Body: io.NopCloser(body()), Request: r}, nil
	}
}

func answers(status int, body string) wire {
	return streams(status, func() io.Reader { return strings.NewReader(body) })
}

func failsWith(err error) wire {
	return func(*http.Request) (*http.Response, error) { return nil, err }
}

type endlessReader struct{}

func (endlessReader) Read(p []byte) (int, error) { return len(p), nil }

const (
	oneJobOverview = `{"jobs":[{"jid":"a1","name":"orders","state":"RUNNING","start-time":1000}]}`
	electionReply  = `{"errors":["Service temporarily unavailable due to an ongoing leader election. Please refresh."]}`
)

var (
	hangs wire = func(r *http.Request) (*http.Response, error) {
		<-r.Context().Done()
		return nil, r.Context().Err()
	}
	refuses = failsWith(&net.OpError{Op: "dial", Err: os.NewSyscallError("connect", syscall.ECONNREFUSED)})
	cutsOff = streams(200, func() io.Reader {
		return io.MultiReader(strings.NewReader(`{"jobs":[`), iotest.ErrReader(io.ErrUnexpectedEOF))
	})
	neverEnds = streams(200, func() io.Reader { return endlessReader{} })
)

func wiredClient(t *testing.T, w wire, urls ...string) *Client {
	t.Helper()
	if urls == nil {
		urls = []string{"http://flink.test"}
	}
	c, err := New(Options{Name: "prod", URLs: urls, Transport: w})
	require.NoError(t, err)
	return c
}

// explained returns the English for err, having checked the Chinese too.
func explained(t *testing.T, err error) string {
	t.Helper()
	require.Error(t, err)
	require.NoError(t, render.In(render.Chinese).Check(Explain(err)))
	require.NoError(t, render.In(render.English).Check(Explain(err)))
	return render.In(render.English).Say(Explain(err))
}

func TestEachFailureHasItsOwnMessage(t *testing.T) {
	const trace = `{"errors":["Internal server error.","<Exception on server side:\njava.util.concurrent.CompletionException: wrapped` +
		`\n\tat a.B.c(B.java:1)\nCaused by: java.util.NoSuchElementException: No value present` +
		`\n\tat a.B.d(B.java:2)\n\nEnd of exception on server side>"]}`
	for _, tc := range []struct {
		name string
		wire wire
		want string
	}{
		{"refused", refuses, "connection was refused"},
		{"no such host", failsWith(&net.OpError{Op: "dial", Err: &net.DNSError{IsNotFound: true}}), "cannot be resolved"},
		{"no route", failsWith(&net.OpError{Op: "dial", Err: syscall.EHOSTUNREACH}), "firewall"},
		{"hang", hangs, "did not answer /jobs/overview in time"},
		{"hang-up", failsWith(io.EOF), "closed the connection"},
		{"expired certificate", failsWith(&tls.CertificateVerificationError{Err: x509.CertificateInvalidError{Reason: x509.Expired}}),
			"Renew it"},
		{"login page", answers(200, "\n<!DOCTYPE html><title>Sign in</title>"), "login page"},
		{"plain text", answers(200, "OK"), "not as Flink's REST API"},
		{"another service", answers(200, `{"status":"up"}`), "not as Flink's REST API"},
		{"wrong prefix", answers(404, "<h1>Not found</h1>"), "path prefix"},
		{"empty object", answers(200, "{ }\n"), "empty answer"},
		{"null", answers(200, "null"), "empty answer"},
		{"no body", answers(200, ""), "empty answer"},
		{"wrong shape", answers(200, `{"jobs":7}`), "not in the form"},
		{"hollow job", answers(200, `{"jobs":[null]}`), "not in the form"},
		{"connection cut", cutsOff, "cut short"},
		{"JSON cut", answers(200, `{"jobs":[{"jid":"a`), "cut short"},
		{"endless body", neverEnds, "32 MiB"},
		{"endless nesting", answers(200, strings.Repeat("[", 20_000)), "levels deep"},
		{"bad request", answers(400, "no"), "HTTP 400"},
		{"no credentials", answers(401, ""), "did not accept"},
		{"no permission", answers(403, ""), "does not let"},
		{"rate limit", answers(429, ""), "limiting requests"},
		{"job unknown", answers(404,
			`{"errors":["org.apache.flink.runtime.rest.NotFoundException: Job a1 not found\n\tat a.B.c(B.java:1)"]}`),
			"no longer knows this job"},
		{"stack trace", answers(500, trace), "HTTP 500 (NoSuchElementException: No value present)"},
		{"election", answers(503, electionReply), "ongoing leader election"},
		{"proxy without upstream", answers(502, "<html>Bad Gateway</html>"), "proxy cannot reach it"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				began := time.Now()
				jobs, err := wiredClient(t, tc.wire).Jobs(t.Context())
				assert.Nil(t, jobs)
				assert.Contains(t, explained(t, err), tc.want)
				assert.LessOrEqual(t, time.Since(began), requestTimeout)
			})
		})
	}
}

func TestClusterWithoutJobsIsNoError(t *testing.T) {
	jobs, err := wiredClient(t, answers(200, `{"jobs":[]}`)).Jobs(t.Context())
	require.NoError(t, err)
	assert.Empty(t, jobs)
}

func TestAddressesAsPeopleWriteThem(t *testing.T) {
	for typed, want := range map[string]string{
		"flink.test:8081":                          "http://flink.test:8081/jobs/overview",
		" HTTP://flink.test:8081/ ":                "http://flink.test:8081/jobs/overview",
		"https://gw.test/flink/prod/#/overview":    "https://gw.test/flink/prod/jobs/overview",
		"http://rm.test/proxy/app_1/?approved=yes": "http://rm.test/proxy/app_1/jobs/overview?approved=yes",
		"http://ann:p%40ss@flink.test":             "http://flink.test/jobs/overview",
	} {
		_, err := wiredClient(t, func(r *http.Request) (*http.Response, error) {
			assert.Equal(t, want, r.URL.String())
			assert.Equal(t, http.MethodGet, r.Method)
			_, password, _ := r.BasicAuth()
			assert.Equal(t, strings.Contains(typed, "@"), password == "p@ss")
			return answers(200, oneJobOverview)(r)
		}, typed).Jobs(t.Context())
		assert.NoError(t, err)
	}
	for _, bad := range []string{"", "ftp://flink.test", "http://", "http://a:1,b:2", "http://ann:hunter2 @x",
		"http://ann:12/hunter2@flink.test"} {
		_, err := New(Options{URLs: []string{bad}})
		require.Error(t, err, bad)
		assert.NotContains(t, err.Error(), "hunter2")
	}
}

func TestBacksOffFromAStrugglingJobManagerAndComesBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		sent, reply := 0, answers(503, electionReply)
		c := wiredClient(t, func(r *http.Request) (*http.Response, error) { sent++; return reply(r) })
		paths := []string{"/jobs/overview", "/config", "/jobs/a1"}
		for i := range 600 { // ten a second for a minute
			err := c.get(t.Context(), paths[i%len(paths)], new(any))
			assert.Equal(t, "flink.electing", Explain(err).ID)
			time.Sleep(100 * time.Millisecond)
		}
		assert.Less(t, sent, 12)

		reply = answers(200, oneJobOverview)
		time.Sleep(longestPause)
		for _, path := range paths {
			assert.NoError(t, c.get(t.Context(), path, new(any)))
		}
	})
}

func TestOneBadEndpointDoesNotBlockTheOthers(t *testing.T) {
	for name, bad := range map[string]wire{"404": answers(404, ""), "500": answers(500, ""), "503": answers(503, ""), "hang": hangs} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				c := wiredClient(t, func(r *http.Request) (*http.Response, error) {
					if strings.HasSuffix(r.URL.Path, "/backpressure") {
						return bad(r)
					}
					return answers(200, oneJobOverview)(r)
				})
				for v := range 20 {
					require.Error(t, c.get(t.Context(), fmt.Sprintf("/jobs/a1/vertices/%d/backpressure", v), new(any)))
				}
				_, err := c.Jobs(t.Context())
				assert.NoError(t, err)
			})
		})
	}
}

func TestFailoverSticksToTheJobManagerThatAnswers(t *testing.T) {
	for name, away := range map[string]wire{"refused": refuses, "hang": hangs, "election": answers(503, electionReply)} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				var asked []string
				hosts := map[string]wire{"a.test": away, "b.test": answers(200, oneJobOverview)}
				c := wiredClient(t, func(r *http.Request) (*http.Response, error) {
					asked = append(asked, r.URL.Host)
					return hosts[r.URL.Host](r)
				}, "a.test", "b.test")
				list := func() {
					_, err := c.Jobs(t.Context())
					require.NoError(t, err)
				}
				list()
				hosts["a.test"] = hosts["b.test"]
				list()
				hosts["b.test"] = away
				list()
				assert.Equal(t, []string{"a.test", "b.test", "b.test", "b.test", "a.test"}, asked)
			})
		})
	}
}

func TestRedirectsStayOnTheConfiguredServer(t *testing.T) {
	for target, followed := range map[string]bool{
		"/moved":                         true,
		"https://FLINK.test:443/moved":   true,
		"https://flink.test:8443/moved":  false,
		"http://flink.test/moved":        false,
		"https://sso.test/moved?state=x": false,
		"/jobs/overview":                 false, // for ever
	} {
		arrived := false
		_, err := wiredClient(t, func(r *http.Request) (*http.Response, error) {
			arrived = r.URL.Path == "/moved"
			if arrived {
				return answers(200, oneJobOverview)(r)
			}
			resp, err := answers(302, "")(r)
			resp.Header.Set("Location", target)
			return resp, err
		}, "https://ann:hunter2@flink.test").Jobs(t.Context())
		assert.Equal(t, followed, arrived, target)
		if !followed {
			assert.Contains(t, explained(t, err), "does not follow")
			assert.NotContains(t, err.Error(), "state=x")
		}
	}
}

func TestErrorsHoldNoCredentials(t *testing.T) {
	echo := func(r *http.Request) string {
		_, password, _ := r.BasicAuth()
		return fmt.Sprint("saw \x1b[31m", password, " ", r.Header.Get("X-Team"), " ", r.URL.Query().Get("k"))
	}
	for _, w := range []wire{
		func(r *http.Request) (*http.Response, error) {
			return answers(500, fmt.Sprintf(`{"errors":["%s"]}`, strings.ReplaceAll(echo(r), "\x1b", `\u001b`)))(r)
		},
		func(r *http.Request) (*http.Response, error) { return nil, fmt.Errorf("%s", echo(r)) },
	} {
		c, err := New(Options{
			URLs: []string{"http://ann:hunter2@flink.test?k=hunter3"}, Transport: w,
			Header: func() http.Header { return http.Header{"X-Team": {"hunter4"}} },
		})
		require.NoError(t, err)
		_, err = c.Jobs(t.Context())
		shown := fmt.Sprintf("%s %+v %v %s", explained(t, err), err, Explain(err), c.URL())
		assert.Contains(t, shown, "saw")
		assert.NotContains(t, shown, "hunter")
		assert.NotContains(t, shown, "\x1b")
	}
}

func TestObserveAndCancel(t *testing.T) {
	var outcomes []string
	reply := answers(200, oneJobOverview)
	c, err := New(Options{
		URLs:      []string{"flink.test"},
		Transport: wire(func(r *http.Request) (*http.Response, error) { return reply(r) }),
		Observe:   func(outcome string, _ time.Duration) { outcomes = append(outcomes, outcome) },
	})
	require.NoError(t, err)
	_, _ = c.Jobs(t.Context())
	reply = refuses
	_, _ = c.Jobs(t.Context())
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = c.Jobs(ctx)
	assert.ErrorIs(t, err, context.Canceled)
	assert.Contains(t, explained(t, err), "cancelled")
	assert.Equal(t, []string{"ok", "refused"}, outcomes)
}

func TestTLSProblemsNameTheSettingToChange(t *testing.T) {
	handler := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, oneJobOverview) })
	plain, secure := httptest.NewServer(handler), httptest.NewUnstartedServer(handler)
	defer plain.Close()
	// In TLS 1.2 a missing client certificate fails the handshake itself, so the
	// alert cannot lose a race with the closing connection.
	secure.TLS = &tls.Config{ClientAuth: tls.RequireAnyClientCert, MaxVersion: tls.VersionTLS12}
	secure.StartTLS()
	defer secure.Close()
	ca := x509.NewCertPool()
	ca.AddCert(secure.Certificate())
	list := func(url string, config *tls.Config) error {
		c, err := New(Options{URLs: []string{url}, TLS: config})
		require.NoError(t, err)
		_, err = c.Jobs(t.Context())
		return err
	}
	assert.NoError(t, list(secure.URL, &tls.Config{RootCAs: ca, Certificates: secure.TLS.Certificates}))
	assert.Contains(t, explained(t, list(secure.URL, &tls.Config{RootCAs: x509.NewCertPool()})), "tls.ca")
	assert.Contains(t, explained(t, list(secure.URL, &tls.Config{RootCAs: ca, ServerName: "other.test"})), "tls.server_name")
	assert.Contains(t, explained(t, list(secure.URL, &tls.Config{RootCAs: ca})), "tls.cert")
	assert.Contains(t, explained(t, list(strings.Replace(plain.URL, "http", "https", 1), nil)), "does not speak TLS")
}
