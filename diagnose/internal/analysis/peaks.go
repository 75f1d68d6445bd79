package analysis

import (
	"cmp"
	"time"

	"github.com/flink-bp/flink-bp/diagnose"
)

const hoursInWeek = 7 * 24

// PeaksOf returns nil if the past has no single samples with rates. Hourly medians hide a peak.
func PeaksOf(past *diagnose.Past) *diagnose.Peaks {
	read, lag := valuesOf(past, diagnose.MeasureThroughput, ""), valuesOf(past, diagnose.MeasureLag, "")
	pressure := valuesOf(past, diagnose.MeasureBackpressure, "")
	var peaks diagnose.Peaks
	hours := map[int64]bool{}
	// input is by how much the sources' input exceeded what they read, at each sample that counts.
	input, troubled := map[int64]float64{}, map[int64]bool{}
	catchingUp := catchUpsOf(past)
	for i, sample := range past.Samples {
		at := sample.At.UnixMilli()
		if catchingUp[at] && !lag[at].Known {
			continue
		}
		if !sample.Measured || sample.Hourly || sample.WarmingUp || !read[at].Known {
			continue
		}
		peaks.Seen = diagnose.Period{From: cmp.Or(peaks.Seen.From, sample.At), To: sample.At}
		hours[sample.At.Unix()/int64(time.Hour.Seconds())%hoursInWeek] = true
		growth := diagnose.Reading{}
		if before := past.Samples[max(i-1, 0)]; lag[at].Known {
			// The lag that a job starts with is not input, and neither is the pace at which it reads that.
			was := lag[before.At.UnixMilli()]
			if !was.Known || before.WarmingUp || before.JobID != sample.JobID || !before.Started.Equal(sample.Started) || i == 0 {
				continue
			}
			growth = diagnose.Measured((lag[at].Value - was.Value) / sample.At.Sub(before.At).Seconds())
		}
		rate := max(read[at].Value+growth.Value, 0)
		if rate >= peaks.Input {
			peaks.Input, peaks.At, peaks.Hidden = rate, sample.At, !growth.Known && pressure[at].Above(LevelLow)
		}
		input[at], troubled[at] = rate/max(read[at].Value, MinRate), sample.Troubled
	}
	if len(hours) == 0 {
		return nil
	}
	peaks.WeekHours = len(hours)
	for _, series := range past.Series {
		if series.Measure != diagnose.MeasureThroughput || series.VertexID == "" {
			continue
		}
		peak, cost := diagnose.VertexPeak{VertexID: series.VertexID}, valuesOf(past, diagnose.MeasureCost, series.VertexID)
		peak.Parallelism = past.Samples[len(past.Samples)-1].Parallelism[series.VertexID]
		for _, point := range series.Points {
			at := point.At.UnixMilli()
			peak.Input = max(peak.Input, point.Value*input[at])
			if !troubled[at] {
				peak.Work = max(peak.Work, point.Value*input[at]*cost[at].Value/1000)
			}
		}
		for _, size := range valuesOf(past, diagnose.MeasureState, series.VertexID) {
			peak.State = max(peak.State, size.Value)
		}
		peaks.Vertices = append(peaks.Vertices, peak)
	}
	return &peaks
}

// catchUpsOf marks the samples in which the job had been held back ever since it started or restarted,
// and the one in which that ended. What a source without a lag in records reads then is not its input.
// A job with room for a cut catches up in less time than it lost, so what lasts longer may be a peak and is not marked.
func catchUpsOf(past *diagnose.Past) map[int64]bool {
	// A restart also loses the time since the last checkpoint.
	const replayed = 10 * time.Minute
	pressure, restarts := valuesOf(past, diagnose.MeasureBackpressure, ""), valuesOf(past, diagnose.MeasureRestarts, "")
	// The backlog of the job's first start may be of any size.
	marked, sinceStart, firstStart := map[int64]bool{}, false, true
	var previous time.Time
	var lost, running time.Duration
	for _, sample := range past.Samples {
		at := sample.At.UnixMilli()
		starts := sample.Down || sample.WarmingUp || restarts[at].Above(0)
		switch {
		case starts && !sinceStart:
			sinceStart, lost, running = true, replayed+sample.At.Sub(cmp.Or(previous, sample.At)), 0
		case sample.Down:
			lost += sample.At.Sub(previous)
		case sinceStart:
			running += sample.At.Sub(previous)
		}
		marked[at] = sinceStart && (firstStart || running <= lost)
		if sample.Measured && !sample.WarmingUp && !pressure[at].Above(LevelLow) {
			sinceStart, firstStart = false, false
		}
		previous = sample.At
	}
	return marked
}

// valuesOf has a series' values by epoch millisecond.
func valuesOf(past *diagnose.Past, m diagnose.Measure, vertexID string) map[int64]diagnose.Reading {
	values := map[int64]diagnose.Reading{}
	if series := past.Find(m, vertexID); series != nil {
		for _, point := range series.Points {
			values[point.At.UnixMilli()] = diagnose.Measured(point.Value)
		}
	}
	return values
}
