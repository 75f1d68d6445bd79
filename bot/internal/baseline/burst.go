package baseline

import (
	"slices"
	"time"

	"github.com/flink-bp/flink-bp/diagnose"
)

const (
	// Input this far above the usual, and outside the band, is a spike.
	spikeFactor = 1.5
	// A spike that lasts more samples than this is no burst but a new level of traffic.
	longestBurst = 6
	burstMemory  = 7 * 24 * time.Hour
	maxBursts    = 50

	// From these shares on, a job is not keeping up: Flink's LOW level, and nearly always busy.
	backpressuredShare, saturatedShare = 0.1, 0.9
)

// watchForBurst follows spikes of input. What piles up in front of the sources
// is input too, and what the job works off after a restart is not.
func (t *Track) watchForBurst(s *diagnose.Snapshot, r *row) {
	input, known := r.value(wholeJob, throughput)
	band := t.band(t.model(wholeJob, throughput), r)
	for _, v := range s.Vertices {
		if v.Backlog != nil {
			input += v.Backlog.Growth.Value
		}
	}
	if known && !band.IsZero() && input > max(band.High, spikeFactor*band.Usual) {
		if t.SpikeSamples++; t.SpikeSamples == 1 {
			t.Spike = diagnose.Burst{From: r.time().Add(-time.Duration(s.Window) * time.Millisecond), Usual: band.Usual}
		}
		held, _ := r.value(wholeJob, backpressure)
		worked, _ := r.value(wholeJob, busy)
		t.Spike.To, t.Spike.Peak = r.time(), max(t.Spike.Peak, input)
		t.Spike.Overloaded = t.Spike.Overloaded || held >= backpressuredShare || worked >= saturatedShare
		return
	}
	t.Bursts = slices.DeleteFunc(t.bursts(), func(b diagnose.Burst) bool { return r.time().Sub(b.To) > burstMemory })
	t.Bursts = slices.Delete(t.Bursts, 0, max(len(t.Bursts)-maxBursts, 0))
	t.Spike, t.SpikeSamples = diagnose.Burst{}, 0
}

// bursts includes the spike under way, as long as it may still be one.
func (t *Track) bursts() []diagnose.Burst {
	if t.SpikeSamples == 0 || t.SpikeSamples > longestBurst {
		return t.Bursts
	}
	// Without a backlog metric, catching up looks like a spike.
	if n := len(t.Changes); n > 0 && t.Spike.From.Sub(t.Changes[n-1].At) < 15*time.Minute {
		return t.Bursts
	}
	return append(slices.Clip(t.Bursts), t.Spike)
}
