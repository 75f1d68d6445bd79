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

	"github.com/flink-bp/flink-bp/diagnose/flink"
)

const (
	command = flink.ForPerson
	alert   = flink.ForAlert
	sweep   = flink.ForSweep
)

// small gives alerts and sweeps half of the room.
func small(inAll, perCluster, waiting int) Limits {
	rooms := map[flink.Priority]Room{command: {inAll, perCluster}, alert: {inAll / 2, perCluster / 2}}
	return Limits{rooms, rooms, waiting}
}

// join adds work that previews after 1 s and ends after 10 s. Its result is when it started.
// It is long if its key begins with L.
func join(t *testing.T, q *Queue[time.Time], key, cluster string, p flink.Priority) *Ticket[time.Time] {
	ticket, err := q.Join(Work[time.Time]{key, cluster, p, key[0] == 'L', func(ctx context.Context, preview func(time.Time)) (time.Time, error) {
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
		q, zero := New[time.Time](small(4, 4, 4)), time.Now()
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
		q, zero := New[time.Time](small(2, 2, 4)), time.Now()
		var tickets []*Ticket[time.Time]
		for i, kind := range []flink.Priority{alert, alert, alert, command, command} {
			tickets = append(tickets, join(t, q, fmt.Sprint(i), "prod", kind))
		}
		join(t, q, "2", "prod", command)
		assert.Equal(t, []int{0, 20, 10, 0, 10}, startedAfter(t, zero, tickets...))
	})
}

func TestEachIsToldItsPlaceAndTheNewestOfASweepGoesFirst(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q := New[time.Time](small(2, 2, 4))
		var tickets []*Ticket[time.Time]
		for i, p := range []flink.Priority{command, command, sweep, sweep, alert, alert, command, command} {
			tickets = append(tickets, join(t, q, fmt.Sprint(i), "prod", p))
		}
		var places []int
		for _, ticket := range tickets {
			places = append(places, ticket.Place())
		}
		assert.Equal(t, []int{0, 0, 6, 5, 3, 4, 1, 2}, places)
		assert.Equal(t, []int{0, 0, 50, 40, 20, 30, 10, 10}, startedAfter(t, time.Now(), tickets...))
	})
}

func TestObservationsHoldUpNoDiagnosis(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q := New[time.Time](small(1, 1, 4))
		assert.Equal(t, []int{0, 10, 0}, startedAfter(t, time.Now(),
			join(t, q, "L1", "prod", command), join(t, q, "L2", "prod", command), join(t, q, "a", "prod", command)))
	})
}

func TestEachPreviewIsSeenOnceAndALateCallerGetsTheLatest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ticket, err := New[int](Default).Join(Work[int]{Do: func(_ context.Context, preview func(int)) (int, error) {
			for n := range 4 {
				preview(n)
				time.Sleep(time.Second)
			}
			return 0, nil
		}})
		require.NoError(t, err)
		time.Sleep(1500 * time.Millisecond)
		assert.Equal(t, []int{1, 2, 3}, slices.Collect(ticket.Previews(t.Context())))
	})
}

func TestABusyClusterDelaysNoOtherAndAFullQueueRefuses(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q, zero := New[time.Time](small(4, 2, 1)), time.Now()
		a, b, c := join(t, q, "a", "prod", command), join(t, q, "b", "prod", command), join(t, q, "c", "prod", command)
		assert.Equal(t, []int{0, 1}, []int{b.Place(), c.Place()})
		_, err := q.Join(Work[time.Time]{Key: "d", Cluster: "prod"})
		assert.ErrorIs(t, err, ErrFull)
		shared, elsewhere := join(t, q, "c", "prod", command), join(t, q, "e", "staging", command)
		assert.Equal(t, []int{0, 0, 10, 10, 0}, startedAfter(t, zero, a, b, c, shared, elsewhere))
	})
}

func TestWorkThatNobodyWantsIsCancelled(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q, zero := New[time.Time](small(1, 1, 4)), time.Now()
		running, waiting := join(t, q, "a", "prod", command), join(t, q, "b", "prod", command)
		waiting.Leave()
		running.Leave()
		assert.Equal(t, []int{1}, startedAfter(t, zero, join(t, q, "a", "prod", command)))
		active, queued := q.Depth()
		assert.Zero(t, active+queued)
	})
}

func TestAPanicIsAnError(t *testing.T) {
	ticket, err := New[int](small(1, 1, 1)).Join(Work[int]{Do: func(context.Context, func(int)) (int, error) { panic("odd data") }})
	require.NoError(t, err)
	_, err = ticket.Result(t.Context())
	assert.ErrorContains(t, err, "odd data")
}

func TestAlertsGetOnePlaceInACrowdOfCommands(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q, zero := New[time.Time](Default), time.Now()
		var commands []*Ticket[time.Time]
		for i := range 200 {
			commands = append(commands, join(t, q, fmt.Sprint(i), "prod", command))
		}
		time.Sleep(time.Second)
		assert.Equal(t, []int{20, 30, 40}, startedAfter(t, zero,
			join(t, q, "a", "prod", alert), join(t, q, "b", "prod", alert), join(t, q, "c", "prod", alert)))
		assert.Equal(t, 250, slices.Max(startedAfter(t, zero, commands...)), "without the alerts it is 240")
	})
}
