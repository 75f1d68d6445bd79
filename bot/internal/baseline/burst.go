package baseline

import (
	"slices"
	"time"

	"github.com/flink-bp/flink-bp/diagnose"
)

const (
	// Input outside the band, or this far above the usual, is a spike. An
	// overloaded job that reports no backlog cannot show how high it really is.
	spikeFactor = 1.5
	// A spike that lasts more samples than this is no burst but a new level of traffic.
	longestBurst = 9
	burstMemory  = 7 * 24 * time.Hour
	burstGap     = 30 * time.Minute
	maxBursts    = 50

	// From these shares on, a job is not keeping up: Flink's LOW level, and nearly always busy.
	backpressuredShare, saturatedShare = 0.1, 0.9
)

// watchForBurst follows spikes that overload the job. What piles up in front of the sources
// is input too, and what the job works off after a restart is not.
func (t *Track) watchForBurst(s *diagnose.Snapshot, r *row) {
	input, known := r.value(wholeJob, throughput)
	band := t.band(t.model(wholeJob, throughput), r)
	for _, v := range s.Vertices {
		if v.Backlog != nil {
			input += v.Backlog.Growth.Value
		}
	}
	held, _ := r.value(wholeJob, backpressure)
	worked, _ := r.value(wholeJob, busy)
	overloaded := held >= backpressuredShare || worked >= saturatedShare
	if known && !band.IsZero() && overloaded && input > min(band.High, spikeFactor*band.Usual) {
		t.SpikeSamples++
		if t.SpikeSamples == 1 {
			t.Spike = diagnose.Burst{From: r.time().Add(-time.Duration(s.Window) * time.Millisecond), Usual: band.Usual}
		}
		// Catching up after a restart looks the same, and is no lack of capacity.
		catchingUp := len(t.Changes) > 0 && t.Spike.From.Sub(t.Changes[len(t.Changes)-1].At) < 15*time.Minute
		t.Spike.To, t.Spike.Peak = r.time(), max(t.Spike.Peak, input)
		t.Spike.Overloaded = !catchingUp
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
	// A spike that lets up for a moment is still one burst.
	if n := len(t.Bursts) - 1; n >= 0 && t.Spike.From.Sub(t.Bursts[n].To) < burstGap {
		joined := t.Bursts[n]
		joined.To, joined.Peak = t.Spike.To, max(joined.Peak, t.Spike.Peak)
		return append(slices.Clip(t.Bursts[:n]), joined)
	}
	return append(slices.Clip(t.Bursts), t.Spike)
}
