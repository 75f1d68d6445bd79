package discovery

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/flink-bp/flink-bp/bot/internal/config"
)

// The replies in this file are written by hand, from the documentation of the
// Kubernetes API and of the ResourceManager's Cluster Applications API.

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func replying(t *testing.T, status int, body string) string {
	return serve(t, func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	})
}

// find returns the URLs of each cluster that one source knows.
func find(t *testing.T, format string, args ...any) (map[string][]string, error) {
	t.Helper()
	c, err := config.Parse("c.yaml", fmt.Appendf(nil, "discovery: {"+format+"}", args...))
	require.NoError(t, err)
	sources, err := Sources(c.Discovery)
	require.NoError(t, err)
	require.Len(t, sources, 1)
	clusters, err := sources[0].Find(t.Context())
	found := map[string][]string{}
	for _, c := range clusters {
		found[c.Name] = c.URLs
	}
	return found, err
}

func TestKubernetesFollowsPagesAndKeepsRESTServices(t *testing.T) {
	api := serve(t, func(w http.ResponseWriter, r *http.Request) {
		assert.Equal(t, "/api/v1/services", r.URL.Path)
		assert.Equal(t, flinkServices+",team=a", r.FormValue("labelSelector"))
		if r.FormValue("continue") == "" {
			fmt.Fprint(w, `{"kind":"ServiceList","metadata":{"continue":"next"},"items":[
				{"metadata":{"name":"orders","namespace":"x"},"spec":{"ports":[{"name":"jobmanager-rpc","port":6123}]}},
				{"metadata":{"name":"away-rest","namespace":"x"},"spec":{"type":"ExternalName","ports":[{"name":"rest","port":80}]}},
				{"metadata":{"name":"orders-rest","namespace":"x"},"spec":{"ports":[{"name":"rest","port":8081}]}}]}`)
			return
		}
		fmt.Fprint(w, `{"kind":"ServiceList","items":[
			{"metadata":{"name":"orders-rest","namespace":"y"},"spec":{"ports":[{"name":"rest","port":9000}]}}]}`)
	})
	found, err := find(t, "kubernetes: {url: '%s', selector: team=a}", api)
	require.NoError(t, err)
	assert.Equal(t, map[string][]string{"orders.x": {"http://orders-rest.x.svc:8081"}, "orders.y": {"http://orders-rest.y.svc:9000"}},
		found)

	found, err = find(t,
		"kubernetes: {url: '%s', selector: team=a, cluster: {name: 'eu-{namespace}-{name}', url: 'https://in.test/{namespace}/{name}'}}",
		api)
	require.NoError(t, err)
	assert.Equal(t, []string{"https://in.test/y/orders"}, found["eu-y-orders"])
}

func TestKubernetesOutsideAPodSaysWhatToSet(t *testing.T) {
	t.Setenv("KUBERNETES_SERVICE_HOST", "")
	_, err := find(t, "kubernetes: {}")
	assert.ErrorContains(t, err, "not running in a pod")
}

func TestYARNNamesSurviveANewApplicationID(t *testing.T) {
	const old, replacement = `{"id":"application_1_0007","name":"etl/orders","startedTime":1}`,
		`{"id":"application_1_0009","name":"etl/orders","startedTime":2}`
	apps := replacement + "," + old
	active := serve(t, func(w http.ResponseWriter, r *http.Request) {
		assert.Equal(t, "/ws/v1/cluster/apps?applicationTypes=Apache+Flink%2CStreamPark+Flink&queue=rt&states=RUNNING", r.URL.RequestURI())
		assert.Equal(t, "a", r.Header.Get("X-Team"))
		fmt.Fprintf(w, `{"apps":{"app":[%s]}}`, apps)
	})
	elsewhere := serve(t, func(http.ResponseWriter, *http.Request) { t.Error("a redirect was followed") })
	standby := serve(t, http.RedirectHandler(elsewhere, http.StatusTemporaryRedirect).ServeHTTP)

	found, err := find(t, "yarn: {url: ['%s', '%s/'], queue: rt, prefix: y., headers: {X-Team: a}}", standby, active)
	require.NoError(t, err)
	const path = "/proxy/application_1_0007?proxyapproved=true"
	assert.Equal(t, []string{standby + path, active + path}, found["y.etl-orders"])
	assert.Contains(t, found, "y.etl-orders.application_1_0009")

	apps = replacement
	found, err = find(t, "yarn: {url: '%s', proxy_url: 'http://proxy.test', queue: rt, prefix: y., headers: {X-Team: a}}", active)
	require.NoError(t, err)
	assert.Equal(t, map[string][]string{"y.etl-orders": {"http://proxy.test/proxy/application_1_0009?proxyapproved=true"}}, found)
}

func TestYARNWithNoApplications(t *testing.T) {
	for _, body := range []string{`{"apps":null}`, `{"apps":{}}`} {
		found, err := find(t, "yarn: {url: '%s'}", replying(t, 200, body))
		require.NoError(t, err)
		assert.Empty(t, found)
	}
}

func TestBadAnswerIsNotAnEmptyList(t *testing.T) {
	for _, kind := range []string{"kubernetes", "yarn"} {
		for _, body := range []string{"{}", "null", "", "<html>Sign in</html>"} {
			_, err := find(t, "%s: {url: '%s'}", kind, replying(t, 200, body))
			assert.ErrorContains(t, err, "did not answer with the expected JSON", "%s %s", kind, body)
		}
		for _, status := range []int{403, 500} {
			_, err := find(t, "%s: {url: '%s'}", kind, replying(t, status, ""))
			assert.ErrorContains(t, err, fmt.Sprint("HTTP ", status))
		}
	}
}
