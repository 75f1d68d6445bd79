package flink

import (
	"context"
	"net/http"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/flink-bp/flink-bp/diagnose/ctxtime"
)

// countingCluster answers in a second, or never if the path has "hang" in it.
type countingCluster struct {
	mu             sync.Mutex
	inFlight, peak int
	sent           []string
}

func (s *countingCluster) RoundTrip(r *http.Request) (*http.Response, error) {
	s.mu.Lock()
	s.inFlight++
	s.peak, s.sent = max(s.peak, s.inFlight), append(s.sent, r.URL.Path)
	s.mu.Unlock()
	defer func() { s.mu.Lock(); s.inFlight--; s.mu.Unlock() }()
	if strings.Contains(r.URL.Path, "hang") {
		return hangs(r)
	}
	if err := ctxtime.Sleep(r.Context(), time.Second); err != nil {
		return nil, err
	}
	return answers(200, "[]")(r)
}

func (s *countingCluster) count(path string) (n int) {
	synctest.Wait()
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, sent := range s.sent {
		if sent == path {
			n++
		}
	}
	return n
}

// sharing runs a test with one client of a countingCluster. start sends n requests as one piece of work.
func sharing(t *testing.T, test func(t *testing.T, cluster *countingCluster, c *Client, start startWork)) {
	synctest.Test(t, func(t *testing.T) {
		cluster := new(countingCluster)
		var wg sync.WaitGroup
		defer wg.Wait()
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		test(t, cluster, wiredClient(t, cluster.RoundTrip), func(c *Client, p Priority, path string, n int) func(Priority) {
			ctx, raise := WithPriority(ctx, p)
			ctx, stop := WithTimeout(ctx, time.Hour)
			t.Cleanup(stop)
			for range n {
				wg.Go(func() { _ = c.get(ctx, path, new(any)) })
			}
			synctest.Wait()
			return raise
		})
	})
}

type startWork func(c *Client, p Priority, path string, n int) (raise func(Priority))

func TestAtMostEightRequestsInFlightEvenAcrossAReload(t *testing.T) {
	sharing(t, func(t *testing.T, cluster *countingCluster, old *Client, start startWork) {
		start(old, ForPerson, "/old", 20)
		c, err := New(Options{URLs: []string{"http://flink.test"}, Transport: cluster, Replaces: old})
		require.NoError(t, err)
		start(c, ForPerson, "/new", 20)
		time.Sleep(5 * time.Second)
		assert.Equal(t, 40, cluster.count("/old")+cluster.count("/new"))
		assert.Equal(t, 8, cluster.peak)
	})
}

func TestPeopleGoBeforeAlertsAndAlertsBeforeSweepsButNoneStarves(t *testing.T) {
	sharing(t, func(t *testing.T, cluster *countingCluster, c *Client, start startWork) {
		start(c, ForPerson, "/person", 80)
		start(c, ForSweep, "/sweep", 80)
		start(c, ForAlert, "/alert", 80)
		time.Sleep(8 * time.Second)
		assert.Greater(t, cluster.count("/person"), 60)
		assert.InDelta(t, 4, cluster.count("/alert"), 1)
		assert.InDelta(t, 4, cluster.count("/sweep"), 1)
		time.Sleep(12 * time.Second)
		assert.Greater(t, cluster.count("/alert"), 4*cluster.count("/sweep"))
	})
}

func TestEqualWorkTakesTurns(t *testing.T) {
	sharing(t, func(t *testing.T, cluster *countingCluster, c *Client, start startWork) {
		start(c, ForPerson, "/large", 1000)
		start(c, ForPerson, "/small", 8)
		time.Sleep(3 * time.Second)
		assert.Equal(t, 8, cluster.count("/small"))
	})
}

func TestRaisedWorkNeedNotWaitForHangingBackgroundWork(t *testing.T) {
	sharing(t, func(t *testing.T, cluster *countingCluster, c *Client, start startWork) {
		start(c, ForSweep, "/sweep/hang", 20)
		start(c, ForAlert, "/alert/hang", 20)
		raise := start(c, ForSweep, "/joined", 2)
		assert.Equal(t, []int{4, 2, 0},
			[]int{cluster.count("/sweep/hang"), cluster.count("/alert/hang"), cluster.count("/joined")})
		raise(ForPerson)
		assert.Equal(t, 2, cluster.count("/joined"))
	})
}

func TestThreadDumpsLeaveSlotsFree(t *testing.T) {
	sharing(t, func(t *testing.T, cluster *countingCluster, c *Client, start startWork) {
		for range 20 {
			go func() { _, _ = c.getOnce(t.Context(), "/dump/hang", time.Minute, new(any)) }()
		}
		assert.Equal(t, 4, cluster.count("/dump/hang"))
		start(c, ForSweep, "/sweep", 4)
		assert.Equal(t, 4, cluster.count("/sweep"))
	})
}

func TestRunningOutOfTimeNeitherBlamesFlinkNorBeginsAPause(t *testing.T) {
	sharing(t, func(t *testing.T, _ *countingCluster, c *Client, _ startWork) {
		ctx, cancel := WithTimeout(t.Context(), 3*time.Second)
		defer cancel()
		var wg sync.WaitGroup
		for i := range 20 {
			wg.Go(func() {
				err := c.get(ctx, "/hang"+strings.Repeat("/x", i), new(any))
				assert.Contains(t, explained(t, err), "flink-bp reached its own time limit")
			})
		}
		wg.Wait()
		assert.NoError(t, c.get(t.Context(), "/next", new(any)))
	})
}

func TestADeadlineCountsOnlyTheWorksOwnRequests(t *testing.T) {
	// answered sends n requests under a deadline of 3.5 s.
	answered := func(t *testing.T, c *Client, n int) int {
		ctx, cancel := WithTimeout(t.Context(), 3500*time.Millisecond)
		defer cancel()
		errs := make(chan error)
		for range n {
			go func() { errs <- c.get(ctx, "/timed", new(any)) }()
		}
		ok := 0
		for range n {
			if err := <-errs; err == nil {
				ok++
			} else {
				assert.ErrorIs(t, err, context.DeadlineExceeded)
			}
		}
		return ok
	}
	sharing(t, func(t *testing.T, _ *countingCluster, c *Client, start startWork) {
		assert.Equal(t, 24, answered(t, c, 100), "alone")
		time.Sleep(time.Second)
		for range 31 {
			start(c, ForPerson, "/other", 100)
		}
		began := time.Now()
		assert.InDelta(t, 24, answered(t, c, 100), 4, "among 32")
		assert.Greater(t, time.Since(began), time.Minute)
	})
}
