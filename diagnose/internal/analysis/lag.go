package analysis

import (
	"github.com/flink-bp/flink-bp/diagnose"
)

// Lag of fewer seconds of input than this is the source's own batching.
const minLagSeconds = 3

// Lag is how far a source is behind.
type Lag struct {
	// Records wait in front of it. Delay is the age of what it reads now, in milliseconds.
	Records, Delay diagnose.Reading
	// Growth is in records per second, and negative while the source catches up.
	Growth diagnose.Reading
	// Behind is set where records are known to wait, whatever Records says.
	Behind bool
	// Unread is set if they wait although the source has time to read, or reads none at all.
	Unread bool
	// InBursts is set if the window's rate is not one that the source could keep up.
	InBursts bool

	// estimated is set if Growth was worked out from the records' event times.
	estimated bool
	// byAge is how many records wait unless they were old when they were written; 0 if unknown.
	byAge float64
}

// readLag returns nil for a vertex that shows no lag of any kind.
func (j *Job) readLag(v *Node) *Lag {
	switch counted := v.Backlog != nil && v.Backlog.Records.Known; {
	case counted && v.countsInSteps():
		return j.kafkaLag(v)
	case counted:
		return &Lag{Records: v.Backlog.Records, Growth: v.Backlog.Growth}
	case v.Delay != nil:
		return j.eventTimeLag(v)
	}
	return nil
}

// LagTrend is that of a source's backlog; zero if it has none that can be trusted.
func (j *Job) LagTrend(v *Node) diagnose.LagTrend {
	if v.Backlog == nil || v.countsInSteps() && v.Backlog.Trend.Span.Seconds() < manyFetches*j.fetchCycle(v) {
		return diagnose.LagTrend{}
	}
	return v.Backlog.Trend
}

// pace is how many seconds of event time a reader gets through in one second.
func (j *Job) pace(d *diagnose.Delay) diagnose.Reading {
	if d == nil || !d.Before.Known || j.Window == 0 {
		return diagnose.Reading{}
	}
	return diagnose.Measured(1 - (d.After.Value-d.Before.Value)/float64(j.Window))
}

// minPace is the least from which an input rate can be worked out.
const minPace = 0.02

// eventTimeLag is for a source that reads one log in order, and does not count what waits.
func (j *Job) eventTimeLag(v *Node) *Lag {
	read, pace := v.Total.In.Value, j.pace(v.Delay)
	lag := &Lag{Delay: v.Delay.After, Records: diagnose.Measured(read * v.Delay.After.Value / 1000)}
	switch {
	// A reader with time to spare shows its clock's offset and its batching, unless the age
	// rises by more than those explain: a log may count in whole seconds.
	case !j.isHeldBack(v):
		rise := v.Delay.After.Value - v.Delay.Before.Value
		if pace.Known && (rise > minLagSeconds*1000 || rise > 1500 && v.Delay.After.Above(60_000)) {
			return &Lag{Delay: v.Delay.After, Unread: true}
		}
		return &Lag{Delay: v.Delay.After, Records: diagnose.Measured(0)}
	case pace.AtLeast(minPace):
		input := read / pace.Value
		lag.Records, lag.Growth = diagnose.Measured(input*lag.Delay.Value/1000), diagnose.Measured(input-read)
	case pace.Known:
		lag.Unread = lag.Delay.Above(minLagSeconds * 1000)
	}
	return lag
}

// isHeldBack tells a reader that cannot go faster from one that has nothing to read.
func (j *Job) isHeldBack(v *Node) bool {
	return v.Backpressured() || v.Peak.Busy.AtLeast(j.Limit(Saturated)-nearlySaturated)
}

// HasLag reports whether records wait in front of a source.
func (v *Node) HasLag() bool {
	return v.Lag != nil && (v.Lag.Behind || v.Lag.Unread || v.Lag.Records.Above(max(v.Total.In.Value*minLagSeconds, 0)))
}

// LagGrows reports whether a source is falling further behind.
func (j *Job) LagGrows(source *Node) bool {
	return source.HasLag() && (source.Lag.Unread || source.Lag.Growth.Above(source.Total.In.Value*j.Limit(LagGrowth)))
}

// LagShrinks reports whether a source is catching up.
func (j *Job) LagShrinks(source *Node) bool {
	return source.HasLag() && source.Lag.Growth.Below(-source.Total.In.Value*j.Limit(LagGrowth))
}

// TimeLeft is the milliseconds until the lag is gone; unknown unless it shrinks.
// Waiting is advised by it, so it errs on the long side.
func (l *Lag) TimeLeft() diagnose.Reading {
	if !l.Growth.Below(0) || !l.Records.Known {
		return diagnose.Reading{}
	}
	return diagnose.Measured(-1000 * max(l.Records.Value, l.byAge) / l.Growth.Value)
}
