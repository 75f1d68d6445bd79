package prometheus_test

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/prometheus/common/model"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/prometheus"
	"github.com/flink-bp/flink-bp/diagnose/render"
)

func noteOf(t *testing.T, err error) diagnose.Note {
	t.Helper()
	failure, ok := errors.AsType[*prometheus.Error](err)
	require.True(t, ok, "%v", err)
	return failure.Note()
}

func said(t *testing.T, err error) string {
	t.Helper()
	require.NoError(t, render.In(render.Chinese).Check(noteOf(t, err)))
	return render.In(render.English).Say(noteOf(t, err))
}

func TestCredentialsPrefixAndPrivateCA(t *testing.T) {
	stored := serving(orders("aa", hours(0, 1)))
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		user, password, _ := r.BasicAuth()
		assert.Equal(t, []string{"/prometheus/api/v1/query_range", "bot", "s3cret", "streams", "1"},
			[]string{r.URL.Path, user, password, r.Header.Get("X-Scope-OrgID"), r.URL.Query().Get("dedup")})
		stored.ServeHTTP(w, r)
	}))
	defer server.Close()
	roots := x509.NewCertPool()
	roots.AddCert(server.Certificate())
	c, err := prometheus.New(prometheus.Options{
		URL: strings.Replace(server.URL, "://", "://bot:s3cret@", 1) + "/prometheus/?dedup=1", TLS: &tls.Config{RootCAs: roots},
		Header: func() http.Header { return http.Header{"X-Scope-Orgid": {"streams"}} },
	})
	require.NoError(t, err)
	job, err := c.Find(t.Context(), "orders", hours(0, 1))
	require.NoError(t, err)
	assert.Equal(t, "aa", job.ID)
}

func TestFailuresAreNamedWithoutSecrets(t *testing.T) {
	const token = "plain-looking-words"
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a redirect was followed") }))
	defer elsewhere.Close()
	answers := func(status int, body string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(status)
			fmt.Fprint(w, body)
		}
	}
	for _, c := range []struct {
		handler http.Handler
		want    string
	}{
		{answers(401, "no"), "refused the credentials"},
		{answers(403, token), "refused the credentials"},
		{answers(404, "not found"), "does not answer like Prometheus"},
		{answers(200, "<html>Sign in</html>"), "does not answer like Prometheus"},
		{answers(200, `{"status":"success","data":{"resultType":"vector","result":[]}}`), "does not answer like Prometheus"},
		{answers(502, token), "could not answer: server error: 502"},
		{answers(422, `{"status":"error","errorType":"execution","error":"too many samples for `+token+`"}`), "too many samples"},
		{answers(200, `{"status":"success","data":{"resultType":"matrix","result":[]}}`), "has no metrics of orders"},
		{http.RedirectHandler(elsewhere.URL, http.StatusTemporaryRedirect), "redirects to " + elsewhere.URL},
		{nil, "cannot be reached"},
	} {
		server := httptest.NewServer(c.handler)
		if c.handler == nil {
			server.Close()
		}
		client, err := prometheus.New(prometheus.Options{URL: server.URL + "?key=" + token})
		require.NoError(t, err)
		_, err = client.Find(t.Context(), "orders", hours(0, 1))
		assert.Contains(t, said(t, err), c.want)
		assert.NotContains(t, said(t, err)+err.Error(), token)
		server.Close()
	}
}

func TestAWarningMakesTheAnswerPartial(t *testing.T) {
	server := serving(orders("aa", hours(0, 1)))
	server.Warnings = []string{"store eu-2 did not answer"}
	samples, partial, err := read(t, clientOf(t, server), prometheus.Query{Job: diagnose.Job{ID: "aa", Name: "orders"}, Period: hours(0, 1)})
	require.NoError(t, err)
	assert.NotEmpty(t, samples)
	require.Len(t, partial, 1)
	assert.Contains(t, render.In(render.English).Say(partial[0]), "is partial: store eu-2 did not answer.")
}

func TestLabelValuesStayText(t *testing.T) {
	for _, name := range []string{`a"} or up{x="`, `.*`, `a|orders`, "two\nlines\\", "订单 (v2)"} {
		own := labelled(labelled(orders("aa", hours(0, 1)), "job_name", model.LabelValue(name)), "team", model.LabelValue(name))
		other := orders("aa", hours(0, 1))
		other.Rate = always(7)
		c, err := prometheus.New(prometheus.Options{
			URL: "prometheus.invalid", Transport: serving(own, other), Labels: map[string]string{"team": name},
		})
		require.NoError(t, err)
		samples, _, err := read(t, c, prometheus.Query{Job: diagnose.Job{ID: "aa", Name: name}, Period: hours(0, 0.1)})
		require.NoError(t, err, name)
		assert.InDelta(t, 100, samples[1].Reading(diagnose.MeasureThroughput, nil).Value, 0.01, name)
	}
	_, err := prometheus.New(prometheus.Options{URL: "prometheus.invalid", Labels: map[string]string{`a="b",c`: "d"}})
	assert.ErrorContains(t, err, "not a label's name")
}
