package diagnose

import (
	"slices"
	"time"
)

var (
	// Flink calls backpressure above this HIGH.
	sustainedBackpressure = Threshold{"sweep-backpressure", UnitShare, 0.5}
	// A backlog that takes less than this to read is gone before anyone looks.
	sustainedLag = Threshold{"sweep-lag", UnitMillis, 60_000}
	// One or two restarts are a lost machine; more within half an hour are a loop.
	sustainedRestarts = Threshold{"sweep-restarts", UnitCount, 3}
)

const (
	restartMemory = 30 * time.Minute
	// lagSamples in a row must each be higher for lag to be growing.
	lagSamples = 5
)

// Sign is something that a sweep can tell from its cheap samples alone.
type Sign struct {
	Rule     RuleID
	Severity Severity
	// VertexID is empty when the whole job is meant.
	VertexID string
	Since    time.Time
	Summary  Note
	// Brief is set on trouble that has not lasted long enough to report.
	Brief bool
	// Shift is set on a departure from the baseline. It belongs in the next History.
	Shift *Shift
}

// Review judges a sweep's sample, whose History already includes it. It finds
// the regressions, and the plain symptoms whose causes Diagnose can look for.
func Review(s *Snapshot, settings Settings) []Sign {
	if s.History == nil {
		return nil
	}
	j := &job{Snapshot: s, settings: settings}
	signs := slices.Concat(j.restartSigns(), j.checkpointSigns())
	for _, r := range regressions {
		for _, shift := range j.shifts(r.measure) {
			f := j.regressionFinding(shift)
			signs = append(signs, Sign{Rule: r.id, Severity: f.Severity, VertexID: f.VertexID, Since: shift.Since, Summary: f.Summary, Shift: &shift})
		}
	}
	signs = slices.Concat(signs, j.backpressureSigns(), j.lagSigns())
	for _, f := range j.timeoutForecast() {
		signs = append(signs, Sign{Rule: regressionState, Severity: f.Severity, Since: s.Taken, Summary: f.Summary})
	}
	for _, f := range j.burstFindings() {
		signs = append(signs, Sign{Rule: capacityBurst, Severity: f.Severity, Since: s.Taken, Summary: f.Summary})
	}
	return slices.DeleteFunc(signs, func(sign Sign) bool { return slices.Contains(settings.Disabled, sign.Rule) })
}

// jobPoints returns up to the last n points of one of the job's own series.
func (j *job) jobPoints(m Measure, n int) []Point {
	if s := j.History.Find(m, ""); s != nil {
		return latestPoints(s.Points, n)
	}
	return nil
}

// heldBack reports whether the last n samples were all backpressured.
func (j *job) heldBack(n int) bool {
	points := j.jobPoints(MeasureBackpressure, n)
	return len(points) == n && !slices.ContainsFunc(points, func(p Point) bool { return p.Value <= j.limit(sustainedBackpressure) })
}

// ridingOut reports whether the job is in a burst, or is working off a backlog.
func (j *job) ridingOut() bool {
	if bursts := j.History.Bursts; len(bursts) > 0 && !bursts[len(bursts)-1].To.Before(j.History.Updated) {
		return true
	}
	lag := j.jobPoints(MeasureLag, 2)
	return len(lag) == 2 && j.lagChange(lag[0], lag[1]) < 0
}

// lagChange is 1 or -1 if lag moved by a noticeable part of what the job read meanwhile.
func (j *job) lagChange(from, to Point) int {
	const noticeable = 0.03
	read := 0.0
	if latest := j.jobPoints(MeasureThroughput, 1); len(latest) > 0 {
		read = latest[0].Value * to.At.Sub(from.At).Seconds()
	}
	switch change := to.Value - from.Value; {
	case change > noticeable*read:
		return 1
	case change < -noticeable*read:
		return -1
	}
	return 0
}

// lagGrowth returns the points over which lag has been rising, and whether it has lasted and is large.
func (j *job) lagGrowth() (rising []Point, lasting bool) {
	lag := j.jobPoints(MeasureLag, noisySamples)
	first := len(lag) - 1
	for first > 0 && j.lagChange(lag[first-1], lag[first]) > 0 {
		first--
	}
	rate := j.jobPoints(MeasureThroughput, 1)
	if first < 0 || first == len(lag)-1 || len(rate) == 0 {
		return nil, false
	}
	if now := lag[len(lag)-1]; now.Value < rate[0].Value*j.limit(sustainedLag)/1000 || now.Value <= now.Baseline.High {
		return nil, false
	}
	return lag[first:], len(lag)-first >= lagSamples
}

func (j *job) lagSigns() []Sign {
	rising, lasting := j.lagGrowth()
	if rising == nil {
		return nil
	}
	from, to := rising[0], rising[len(rising)-1]
	return []Sign{{
		Rule: "capacity/source-lag", Severity: Warning, Since: rising[1].At, Brief: !lasting || j.ridingOut(),
		Summary: NewNote("history.sign.lag", Number("before", UnitCount, from.Value), Number("after", UnitCount, to.Value), Span("within", millis(to.At.Sub(from.At)))),
	}}
}

func (j *job) backpressureSigns() []Sign {
	n := 0
	for n < noisySamples && j.heldBack(n+1) {
		n++
	}
	if n == 0 {
		return nil
	}
	points := j.jobPoints(MeasureBackpressure, n)
	_, held := typicalValues(latestPoints(points, stepSamples))
	return []Sign{{
		Rule: "backpressure/bottleneck", Severity: Warning, Since: points[0].At, Brief: n < stepSamples || j.ridingOut(),
		Summary: NewNote("history.sign.backpressure", Share("share", held)),
	}}
}

func (j *job) restartSigns() []Sign {
	var since time.Time
	total := 0.0
	for _, p := range j.jobPoints(MeasureRestarts, noisySamples) {
		if p.Value > 0 && j.History.Updated.Sub(p.At) <= restartMemory {
			if total += p.Value; since.IsZero() {
				since = p.At
			}
		}
	}
	if total == 0 || total < j.limit(sustainedRestarts) {
		return nil
	}
	return []Sign{{Rule: "job/restart-loop", Severity: Critical, Since: since, Summary: NewNote("history.sign.restarts", Count("count", int(total)))}}
}

func (j *job) checkpointSigns() []Sign {
	if j.Checkpoints == nil {
		return nil
	}
	var since time.Time
	failed := 0
	for _, c := range slices.Backward(j.Checkpoints.Recent) {
		if c.Status == CheckpointCompleted {
			break
		}
		if c.Status == CheckpointFailed {
			failed, since = failed+1, c.Triggered
		}
	}
	if failed == 0 {
		return nil
	}
	return []Sign{{
		Rule: "checkpoint/failing", Severity: Critical, Since: since, Brief: failed < stepSamples,
		Summary: NewNote("history.sign.checkpoints", Count("count", failed)),
	}}
}
