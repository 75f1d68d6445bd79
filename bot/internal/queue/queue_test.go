package queue

import (
	"context"
	"fmt"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	command    = false
	background = true
)

// join adds work that previews after 1 s and ends after 10 s. Its result is when it started.
func join(t *testing.T, q *Queue[time.Time], key, cluster string, background bool) *Ticket[time.Time] {
	ticket, err := q.Join(Work[time.Time]{key, cluster, background, func(ctx context.Context, preview func(time.Time)) (time.Time, error) {
		started := time.Now()
		time.Sleep(time.Second)
		preview(started)
		select {
		case <-time.After(9 * time.Second):
		case <-ctx.Done():
		}
		return started, ctx.Err()
	}})
	require.NoError(t, err)
	return ticket
}

func startedAfter(t *testing.T, zero time.Time, tickets ...*Ticket[time.Time]) (seconds []int) {
	for _, ticket := range tickets {
		started, err := ticket.Result(t.Context())
		require.NoError(t, err)
		seconds = append(seconds, int(started.Sub(zero).Seconds()))
	}
	return seconds
}

func TestCallersShareARunUntilItEnds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q, zero := New[time.Time](Limits{4, 4, 4}), time.Now()
		first := join(t, q, "a", "prod", command)
		time.Sleep(5 * time.Second)
		second := join(t, q, "a", "prod", command)
		first.Leave()
		assert.Equal(t, []time.Time{zero}, slices.Collect(second.Previews(t.Context())))
		assert.Equal(t, []int{0}, startedAfter(t, zero, second))
		assert.Empty(t, slices.Collect(second.Previews(t.Context())), "a preview is of no use once there is a result")
		assert.Equal(t, []int{10}, startedAfter(t, zero, join(t, q, "a", "prod", command)))
	})
}

func TestCommandsGoFirst(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q, zero := New[time.Time](Limits{2, 2, 4}), time.Now()
		var tickets []*Ticket[time.Time]
		for i, kind := range []bool{background, background, background, command, command} {
			tickets = append(tickets, join(t, q, fmt.Sprint(i), "prod", kind))
		}
		join(t, q, "2", "prod", command)
		assert.Equal(t, []int{0, 20, 10, 0, 10}, startedAfter(t, zero, tickets...))
	})
}

func TestABusyClusterDelaysNoOtherAndAFullQueueRefuses(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q, zero := New[time.Time](Limits{4, 2, 1}), time.Now()
		a, b, c := join(t, q, "a", "prod", command), join(t, q, "b", "prod", command), join(t, q, "c", "prod", command)
		assert.True(t, c.Waiting())
		_, err := q.Join(Work[time.Time]{Key: "d", Cluster: "prod"})
		assert.ErrorIs(t, err, ErrFull)
		shared, elsewhere := join(t, q, "c", "prod", command), join(t, q, "e", "staging", command)
		assert.Equal(t, []int{0, 0, 10, 10, 0}, startedAfter(t, zero, a, b, c, shared, elsewhere))
	})
}

func TestWorkThatNobodyWantsIsCancelled(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q, zero := New[time.Time](Limits{1, 1, 4}), time.Now()
		running, waiting := join(t, q, "a", "prod", command), join(t, q, "b", "prod", command)
		waiting.Leave()
		running.Leave()
		assert.Equal(t, []int{1}, startedAfter(t, zero, join(t, q, "a", "prod", command)))
		active, queued := q.Depth()
		assert.Zero(t, active+queued)
	})
}

func TestAPanicIsAnError(t *testing.T) {
	ticket, err := New[int](Limits{1, 1, 1}).Join(Work[int]{Do: func(context.Context, func(int)) (int, error) { panic("odd data") }})
	require.NoError(t, err)
	_, err = ticket.Result(t.Context())
	assert.ErrorContains(t, err, "odd data")
}
