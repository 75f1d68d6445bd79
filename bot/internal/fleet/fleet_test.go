package fleet

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/flink-bp/flink-bp/bot/internal/config"
	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/flink"
)

// hosts stands in for clusters. The host "orders.2s" runs the job orders and
// answers in two seconds.
type hosts struct {
	requests atomic.Int32
	team     atomic.Value
}

func (h *hosts) RoundTrip(r *http.Request) (*http.Response, error) {
	h.requests.Add(1)
	h.team.Store(r.Header.Get("X-Team"))
	name, delay, _ := strings.Cut(r.URL.Host, ".")
	wait, _ := time.ParseDuration(delay)
	select {
	case <-time.After(wait):
	case <-r.Context().Done():
		return nil, r.Context().Err()
	}
	w := httptest.NewRecorder()
	fmt.Fprintf(w, `{"jobs":[{"jid":"id-%s","name":%q,"state":"RUNNING"}]}`, r.URL.Host, name)
	return w.Result(), nil
}

func parse(t *testing.T, text string) *config.Config {
	t.Helper()
	c, err := config.Parse("c.yaml", []byte(text))
	require.NoError(t, err)
	return c
}

// withFleet runs test on a fake clock.
func withFleet(t *testing.T, text string, test func(*testing.T, *Fleet, *hosts)) {
	synctest.Test(t, func(t *testing.T) {
		h := new(hosts)
		f, err := New(parse(t, text), Options{Transport: h})
		require.NoError(t, err)
		test(t, f, h)
		time.Sleep(time.Minute) // for shared requests that nobody waits for any more
	})
}

func names(f *Fleet) (all []string) {
	for _, c := range f.Clusters() {
		all = append(all, c.Name)
	}
	return all
}

func listJobs(t *testing.T, c *flink.Client) {
	_, err := c.Jobs(t.Context())
	assert.NoError(t, err)
}

func TestAListingThatWaitsBehindOurOwnRequestsDoesNotFail(t *testing.T) {
	withFleet(t, "clusters: [{name: a, url: orders.2s}]", func(t *testing.T, f *Fleet, _ *hosts) {
		for range 32 {
			go listJobs(t, f.Cluster("a").Client)
		}
		synctest.Wait()
		began := time.Now()
		assert.Empty(t, f.Jobs(t.Context(), nil).Failed)
		assert.Greater(t, time.Since(began), listPatience)
	})
}

func TestAReloadThatTakesANewClientKeepsTheLimitOnRequests(t *testing.T) {
	withFleet(t, "clusters: [{name: a, url: orders.2s}]", func(t *testing.T, f *Fleet, h *hosts) {
		old := f.Cluster("a").Client
		require.NoError(t, f.Reload(parse(t, "clusters: [{name: a, url: orders.2s, thread_dumps: false}]")))
		require.NotSame(t, old, f.Cluster("a").Client)
		for range 8 {
			go listJobs(t, old)
			go listJobs(t, f.Cluster("a").Client)
		}
		synctest.Wait()
		assert.EqualValues(t, 8, h.requests.Load())
	})
}

func TestDeadClusterDelaysNobodyMuch(t *testing.T) {
	withFleet(t, "clusters: [{name: a, url: orders.0s}, {name: dead, url: lost.1h}, {name: slow, url: clicks.6s}]",
		func(t *testing.T, f *Fleet, _ *hosts) {
			for query, want := range map[string]time.Duration{"orders": namesakePatience, "a/orders": 0,
				"clicks": 6*time.Second + namesakePatience} {
				began := time.Now()
				_, err := f.Resolve(t.Context(), query, nil)
				require.NoError(t, err)
				assert.Equal(t, want, time.Since(began), query)
				time.Sleep(time.Minute)
			}

			began := time.Now()
			listing := f.Jobs(t.Context(), nil)
			assert.Equal(t, listPatience, time.Since(began))
			assert.Len(t, listing.Jobs, 1)
			assert.Len(t, listing.Failed, 2)

			_, err := f.Resolve(t.Context(), "lost", nil)
			var unresolved *ResolveError
			require.ErrorAs(t, err, &unresolved)
			assert.Equal(t, 2, unresolved.Answered)
			require.Len(t, unresolved.Failed, 1)
			assert.Equal(t, "flink.timeout", flink.Explain(unresolved.Failed[0].Err).ID)
		})
}

func TestViewHidesJobsFromMatchesAndSuggestions(t *testing.T) {
	const text = "clusters: [{name: a, url: orders.0s}, {name: b, url: orders.100ms}, {name: c, url: salaries.0s}]\n" +
		"channels: [{id: C1, clusters: [a, c], jobs: orders}]"
	withFleet(t, text, func(t *testing.T, f *Fleet, _ *hosts) {
		var unresolved *ResolveError
		_, err := f.Resolve(t.Context(), "orders", nil)
		require.ErrorAs(t, err, &unresolved)
		assert.True(t, unresolved.Ambiguous)

		view := parse(t, text).ChannelFor("C1")
		job, err := f.Resolve(t.Context(), "orders", view)
		require.NoError(t, err)
		assert.Equal(t, "a", job.Cluster)
		_, err = f.Resolve(t.Context(), "salaries", view)
		require.ErrorAs(t, err, &unresolved)
		assert.Empty(t, unresolved.Matches)
		assert.Equal(t, []diagnose.Job{job}, f.Jobs(t.Context(), view).Jobs)
	})
}

func TestChannelLimitedByJobsIsNotToldOfOthersClusters(t *testing.T) {
	path := filepath.Join(t.TempDir(), "clusters.yaml")
	require.NoError(t, os.WriteFile(path,
		[]byte("clusters: [{name: payroll.hr, url: payroll.1h}, {name: orders.eu, url: orders.1h}, "+
			"{name: shop.us, url: orders.0s}]"), 0o600))
	text := fmt.Sprintf("clusters: [{name: prod, url: x.1h}]\ndiscovery: {files: '%s'}\nchannels: [{id: C1, jobs: 'orders*'}]", path)
	withFleet(t, text, func(t *testing.T, f *Fleet, _ *hosts) {
		require.NoError(t, f.Discover(t.Context()))
		listing := f.Jobs(t.Context(), parse(t, text).ChannelFor("C1"))
		assert.Len(t, listing.Jobs, 1)
		require.Len(t, listing.Failed, 3)
		assert.Equal(t, "orders.eu", listing.Failed[0].Cluster)
		assert.Equal(t, "prod", listing.Failed[1].Cluster)
		assert.Equal(t, "flink.hidden", flink.Explain(listing.Failed[2].Err).ID)
		assert.NotContains(t, fmt.Sprint(listing), "payroll")
	})
}

func TestSimultaneousListingsShareOneRequest(t *testing.T) {
	withFleet(t, "clusters: [{name: a, url: orders.1s}]", func(t *testing.T, f *Fleet, h *hosts) {
		var wg sync.WaitGroup
		for range 200 {
			wg.Go(func() { assert.Len(t, f.Jobs(t.Context(), nil).Jobs, 1) })
		}
		wg.Wait()
		assert.EqualValues(t, 1, h.requests.Load())
	})
}

func TestJobURL(t *testing.T) {
	f, err := New(parse(t,
		"clusters: [{name: a, url: 'http://ann:hunter2@in.test/x?k=v'}, "+
			"{name: b, url: in.test, public_url: 'https://out.test/#/overview'}]"), Options{})
	require.NoError(t, err)
	assert.Equal(t, "http://in.test/x/#/job/running/1/overview", f.JobURL(diagnose.Job{Cluster: "a", ID: "1"}))
	assert.Equal(t, "https://out.test/#/job/completed/1/overview", f.JobURL(diagnose.Job{Cluster: "b", ID: "1", State: "FAILED"}))
	assert.Empty(t, f.JobURL(diagnose.Job{Cluster: "gone"}))
}

func TestReloadKeepsClientsAndFailsWhole(t *testing.T) {
	withFleet(t, "clusters: [{name: a, url: orders.0s}, {name: b, url: x}]", func(t *testing.T, f *Fleet, h *hosts) {
		before := f.Cluster("a").Client
		require.NoError(t, f.Reload(parse(t, "clusters: [{name: a, url: orders.0s, headers: {X-Team: new}}]")))
		assert.Same(t, before, f.Cluster("a").Client)

		broken := parse(t, "clusters: [{name: a, url: orders.0s, headers: {X-Team: broken}}, {name: c, url: x}]")
		broken.Clusters[1].TLS.CA = filepath.Join(t.TempDir(), "deleted.pem")
		require.Error(t, f.Reload(broken))
		assert.Equal(t, []string{"a"}, names(f))
		f.Jobs(t.Context(), nil)
		assert.Equal(t, "new", h.team.Load())
	})
}

func TestWatchedFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "clusters.yaml")
	text := fmt.Sprintf("clusters: [{name: fixed, url: a.0s}]\ndiscovery: {files: '%s'}", path)
	withFleet(t, text, func(t *testing.T, f *Fleet, _ *hosts) {
		require.Error(t, f.Discover(t.Context()))
		_, err := f.Resolve(t.Context(), "orders", nil)
		assert.ErrorContains(t, err, "discovery in file", "the job may be on a cluster that was not found")

		ctx, stop := context.WithCancel(t.Context())
		defer stop()
		go f.Run(ctx)
		save := func(text string) {
			require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
			time.Sleep(30 * time.Second)
			synctest.Wait()
		}
		save("clusters: [{name: found, url: orders.0s}, {name: fixed, url: other.0s}]")
		assert.Equal(t, []string{"fixed", "found"}, names(f))
		assert.Equal(t, "http://a.0s", f.Cluster("fixed").Client.URL())
		assert.Empty(t, f.Undiscovered())

		save("clusters: [{name: found, url: moved.0s}]")
		assert.Equal(t, "http://moved.0s", f.Cluster("found").Client.URL())

		for _, broken := range []string{"", "clusters: [{name: found"} {
			save(broken)
			require.NoError(t, f.Reload(parse(t, text)))
			synctest.Wait()
			assert.Equal(t, []string{"fixed", "found"}, names(f))
			assert.Len(t, f.Undiscovered(), 1)
		}

		save("clusters: []")
		assert.Equal(t, []string{"fixed"}, names(f))
	})
}
