package baseline

import (
	"math"
	"slices"
	"time"

	"github.com/flink-bp/flink-bp/diagnose"
)

const (
	hoursPerDay, hoursPerWeek = 24, 168

	// With fewer healthy hours than this, the level comes from single samples.
	fewestHours = 6
	// A cycle must have been seen this often to be followed.
	fewestDays, fewestWeeks = 3, 2
	// Trouble that came and went this often at one hour is part of the pattern.
	fewestRecurrences = 3
	// Drift must show on this many days in a row, so that a weekend does not count as drift.
	driftDays = 3
)

// observation is one hourly value on a model's scale.
type observation struct {
	hour  int64
	value float64
	// episode numbers the spell of trouble that the hour was in; 0 if healthy.
	episode int
}

// refit makes every baseline afresh. Those of a young job change quickly, so the
// pause until the next refit grows with the job's age.
func (t *Track) refit(now int64, o Options) error {
	hours, err := t.archive()
	if err != nil {
		return err
	}
	// Taken from the clock's last digits, this keeps jobs from all refitting in one sweep.
	stagger := 1 - float64(t.Run.Started%1000)/4000
	t.Refit = now + int64(float64(min((now-t.First)/12, longestRefit))*stagger)
	oldest := now - Retention.Milliseconds()
	t.Changes = slices.DeleteFunc(t.Changes, func(c diagnose.Change) bool { return c.At.UnixMilli() < oldest })

	for len(hours) > 0 && hours[0].at < t.First/hour*hour {
		hours = hours[1:]
	}
	seen := make([]observation, 0, len(hours))
	for _, m := range t.Models {
		m.Rebases = slices.DeleteFunc(m.Rebases, func(r rebase) bool { return r.At < oldest })
		if m.Samples < o.MinSamples {
			continue
		}
		seen = m.observe(seen[:0], hours)
		healthy := slices.DeleteFunc(slices.Clone(seen), func(o observation) bool { return o.episode != 0 })
		if len(healthy) < fewestHours || !m.fitted() {
			m.fitSamples(t.recent, healthy)
			continue
		}
		m.setSeason(fitSeason(seen, healthy))
		m.Level = m.levelOf(healthy[max(len(healthy)-hoursPerWeek, 0):])
		switch shift := t.shift(m); {
		case m.Column == throughput || m.Column == lag:
			// A slow change in traffic is not a regression.
		case shift != nil && shift.Gradual:
			m.Drift = m.fitDrift(healthy, seen)
		default:
			m.Drift = m.fitDrift(healthy, healthy)
		}
		if m.Column == state || m.Column == checkpoint {
			m.Growth = m.fitGrowth(seen)
		}
	}
	return nil
}

func (m *model) observe(into []observation, hours []row) []observation {
	episodes := 0
	for i := range hours {
		r := &hours[i]
		if r.troubled && (i == 0 || !hours[i-1].troubled) {
			episodes++
		}
		if value, ok := r.value(m.Slot, m.Column); ok {
			o := observation{hour: r.at / hour, value: m.scale(value) + m.offset(r.at)}
			if r.troubled {
				o.episode = episodes
			}
			into = append(into, o)
		}
	}
	return into
}

// fitSamples sets a flat baseline from the few values that a young job has.
func (m *model) fitSamples(recent []row, hours []observation) {
	var values []float64
	for _, o := range hours {
		values = append(values, o.value)
	}
	for i := range recent {
		if value, ok := recent[i].value(m.Slot, m.Column); ok && !recent[i].troubled {
			values = append(values, m.scale(value)+m.offset(recent[i].at))
		}
	}
	// After long trouble few healthy samples are left, so the old baseline is kept.
	if len(values) == 0 || m.fitted() && len(values) < min(m.Samples, recentRows)/2 {
		return
	}
	m.Level = median(values)
	if !m.fitted() {
		for i := range values {
			values[i] = math.Abs(values[i] - m.Level)
		}
		m.Spread = max(median(values)*perMedianDeviation, leastSpread)
	}
}

func (m *model) levelOf(hours []observation) float64 {
	values := make([]float64, len(hours))
	for i, o := range hours {
		values[i] = o.value - m.seasonAt(o.hour)
	}
	return median(values)
}

// fitSeason returns how far each hour of the day or week lies from the level.
func fitSeason(all, healthy []observation) []float64 {
	if len(healthy) < fewestDays*hoursPerDay*5/6 {
		return nil
	}
	firstDay := all[0].hour / hoursPerDay
	dayOf := func(o observation) int { return int(o.hour/hoursPerDay - firstDay) }
	days := make([][]float64, dayOf(all[len(all)-1])+1)
	for _, o := range healthy {
		days[dayOf(o)] = append(days[dayOf(o)], o.value)
	}
	// A day's level is unknown unless most of its hours were healthy.
	levels := make([]float64, len(days))
	for d, values := range days {
		levels[d] = math.NaN()
		if len(values) >= hoursPerDay*2/3 {
			levels[d] = median(values)
		}
	}
	daily := fitCycle(all, hoursPerDay, fewestDays-1, func(o observation) float64 { return o.value - levels[dayOf(o)] })
	if healthy[len(healthy)-1].hour-healthy[0].hour < fewestWeeks*hoursPerWeek-1 {
		return daily
	}

	// A running median follows a change of level, which would otherwise pass for a cycle.
	trend := make([]float64, len(days))
	for d := range trend {
		from := max(min(d-3, len(levels)-7), 0)
		week := slices.DeleteFunc(slices.Clone(levels[from:from+7]), math.IsNaN)
		trend[d] = math.NaN()
		if len(week) > 0 {
			trend[d] = median(week)
		}
	}
	weekly := fitCycle(all, hoursPerWeek, fewestWeeks, func(o observation) float64 {
		return o.value - trend[dayOf(o)] - daily[o.hour%hoursPerDay]
	})
	for h := range weekly {
		weekly[h] += daily[h%hoursPerDay]
	}
	return weekly
}

// fitCycle returns the typical residual at each hour of a period. Of two middle
// values it takes the one nearer to zero, so that a single odd day makes no pattern.
func fitCycle(all []observation, period, fewest int, residual func(observation) float64) []float64 {
	type bin struct {
		healthy, troubled []float64
		episodes, last    int
	}
	bins := make([]bin, period)
	room := len(all)/period + 2
	backing := make([]float64, period*room)
	for i := range bins {
		bins[i].healthy = backing[i*room : i*room : (i+1)*room]
	}
	ongoing := all[len(all)-1].episode
	for _, o := range all {
		switch b, x := &bins[o.hour%int64(period)], residual(o); {
		case math.IsNaN(x):
		case o.episode == 0:
			b.healthy = append(b.healthy, x)
		case o.episode != ongoing:
			b.troubled = append(b.troubled, x)
			if o.episode != b.last {
				b.episodes, b.last = b.episodes+1, o.episode
			}
		}
	}
	cycle := make([]float64, period)
	for h, b := range bins {
		values := b.healthy
		if b.episodes >= fewestRecurrences {
			values = append(values, b.troubled...)
		}
		if len(values) >= fewest {
			slices.Sort(values)
			cycle[h] = min(max(0, values[(len(values)-1)/2]), values[len(values)/2])
		}
	}
	return cycle
}

// fitDrift compares the first healthy days since the last accepted change with
// the lowest of the latest days.
func (m *model) fitDrift(healthy, latest []observation) diagnose.Movement {
	if n := len(m.Rebases); n > 0 {
		healthy = since(healthy, m.Rebases[n-1].At/hour+1)
	}
	if len(healthy) < 2*driftDays*hoursPerDay {
		return diagnose.Movement{}
	}
	first, end := healthy[:min(len(healthy)/2, hoursPerWeek)], latest[len(latest)-1].hour
	lowest := math.Inf(1)
	for range driftDays {
		lowest = min(lowest, m.levelOf(latest[len(latest)-hoursPerDay:]))
		latest = latest[:len(latest)-hoursPerDay]
	}
	return m.movement(first[len(first)/2].hour, end, m.levelOf(first), lowest)
}

// fitGrowth looks for a rise over three spans in a row that is not slowing down.
// Whole days cancel a daily cycle; short spans serve a job younger than that.
func (m *model) fitGrowth(seen []observation) diagnose.Movement {
	end, span := seen[len(seen)-1].hour+1, int64(hoursPerDay)
	if age := end - seen[0].hour; age < 3*span {
		span = age / 3
	}
	var levels [3]float64
	for i := range levels {
		var values []float64
		for _, o := range since(seen, end-int64(3-i)*span) {
			if o.hour < end-int64(2-i)*span {
				values = append(values, m.unscale(o.value-m.offset(o.hour*hour+hour/2)))
			}
		}
		if len(values) == 0 {
			return diagnose.Movement{}
		}
		levels[i] = median(values)
	}
	// Neither rise may dwarf the other: that is a step, or a level being reached.
	earlier, later := levels[1]-levels[0], levels[2]-levels[1]
	if earlier <= 0.01*levels[0] || later < earlier/2 || later > 3*earlier {
		return diagnose.Movement{}
	}
	return m.movement(end-3*span+span/2, end-span+span/2, m.scale(levels[0]), m.scale(levels[2]))
}

func (m *model) movement(fromHour, toHour int64, before, after float64) diagnose.Movement {
	return diagnose.Movement{
		From: time.UnixMilli(fromHour * hour).UTC(), To: time.UnixMilli(toHour * hour).UTC(),
		Before: m.unscale(before), After: m.unscale(after),
	}
}

func since(seen []observation, hour int64) []observation {
	i, _ := slices.BinarySearchFunc(seen, hour, func(o observation, hour int64) int { return int(o.hour - hour) })
	return seen[i:]
}
