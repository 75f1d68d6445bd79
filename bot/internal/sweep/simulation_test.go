package sweep

import (
	"flag"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/flink-bp/flink-bp/bot/internal/baseline"
	"github.com/flink-bp/flink-bp/diagnose"
)

var (
	simulatedJobs   = flag.Int("simulation.jobs", 6, "how many jobs TestSimulation runs for 28 days")
	simulatedSeed   = flag.Uint64("simulation.seed", 1, "the seed of TestSimulation")
	simulatedNoise  = flag.Float64("simulation.noise", 1, "a factor on the noise in cost per record, which is 2% to 6% a sample")
	simulatedPauses = flag.Float64("simulation.pauses", 1, "how many times a day a job has one or two samples that cost 35% to 170% more")
)

const simulatedDays = 28

var defaults = baseline.Options{MinSamples: 12, Warmup: 5 * time.Minute}

// detector is told each sample, and says whether it sees the worked vertex as
// slower, and what it would open an incident for.
type detector func(s *diagnose.Snapshot) (slower bool, alarm diagnose.RuleID, err error)

// watched is a job under the product's own judgement, without the store.
type watched struct {
	job   Job
	track baseline.Track
	// clear counts Clear sweeps down from 3, as an incident does before it closes.
	clear int
}

func (w *watched) detect(s *diagnose.Snapshot) (slower bool, alarm diagnose.RuleID, err error) {
	w.job.seen(s.Job, s.Taken)
	err = judge{options: defaults, inIncident: w.clear > 0}.assess(&w.job, &w.track, s)
	switch w.job.Status {
	case Troubled:
		w.clear = 3
	case Clear:
		w.clear--
	}
	isSlower := func(t Trouble) bool { return t.Rule == "regression/cost" && t.VertexID == vertexNames[worked] }
	if len(w.job.Troubles) > 0 {
		alarm = w.job.Troubles[0].Rule
	}
	return slices.ContainsFunc(w.job.Troubles, isSlower) || slices.ContainsFunc(w.job.Notices, isSlower), alarm, err
}

// fixedLimit alarms when a vertex has been over a limit for three samples in a row.
func fixedLimit(over func(s *diagnose.Snapshot, vertex int) bool) detector {
	streaks := map[int]int{}
	return func(s *diagnose.Snapshot) (slower bool, alarm diagnose.RuleID, _ error) {
		for i := range s.Vertices {
			if s.Window > 0 && over(s, i) {
				streaks[i]++
			} else if s.Window > 0 {
				streaks[i] = 0
			}
			if streaks[i] >= 3 {
				slower, alarm = slower || i == worked, "limit"
			}
		}
		return slower, alarm, nil
	}
}

var detectors = []struct {
	name string
	make func() detector
}{
	{"baselines", func() detector { return new(watched).detect }},
	{"fixed: busy over 80%", func() detector {
		return fixedLimit(func(s *diagnose.Snapshot, i int) bool { return s.Vertices[i].Total.Busy.Value > 0.8 })
	}},
	{"fixed: cost 20% over the first day's", func() detector {
		firstDay := map[int][]float64{}
		return fixedLimit(func(s *diagnose.Snapshot, i int) bool {
			cost := s.Reading(diagnose.MeasureCost, &s.Vertices[i]).Value
			if len(firstDay[i]) < sweepsPerDay {
				at, _ := slices.BinarySearch(firstDay[i], cost)
				firstDay[i] = slices.Insert(firstDay[i], at, cost)
				return false
			}
			return cost > 1.2*firstDay[i][sweepsPerDay/2]
		})
	}},
}

// score is one detector's record.
type score struct {
	steps, stepsInThree, stepsAtAll, repeats int
	drifts                                   int
	// driftsFoundAt has the slowdown at which each drift was found.
	driftsFoundAt []float64
	healthyDays   float64
	falseAlarms   map[diagnose.RuleID]int
}

func (s *score) add(o score) {
	s.steps, s.stepsInThree, s.stepsAtAll, s.repeats = s.steps+o.steps, s.stepsInThree+o.stepsInThree, s.stepsAtAll+o.stepsAtAll,
		s.repeats+o.repeats
	s.drifts, s.driftsFoundAt, s.healthyDays = s.drifts+o.drifts, append(s.driftsFoundAt, o.driftsFoundAt...), s.healthyDays+o.healthyDays
	for rule, n := range o.falseAlarms {
		s.falseAlarms[rule] += n
	}
}

func (s *score) falsePerThousandDays() (total float64) {
	for _, n := range s.falseAlarms {
		total += float64(n)
	}
	return 1000 * total / s.healthyDays
}

func (s *score) String() string {
	slices.Sort(s.driftsFoundAt)
	drift := "none"
	if n := len(s.driftsFoundAt); n > 0 {
		drift = fmt.Sprintf("%d, at a median of +%.0f%%", n, 100*(s.driftsFoundAt[n/2]-1))
	}
	var rules []string
	for _, rule := range slices.Sorted(maps.Keys(s.falseAlarms)) {
		rules = append(rules, fmt.Sprint(rule, " ", s.falseAlarms[rule]))
	}
	return fmt.Sprintf("of %d steps, %.1f%% found within three samples, %.1f%% at all, %d reported twice; "+
		"of %d drifts, %s; %.2f false incidents per 1,000 of %.0f healthy job-days (%s)",
		s.steps, 100*float64(s.stepsInThree)/float64(s.steps), 100*float64(s.stepsAtAll)/float64(s.steps), s.repeats,
		s.drifts, drift, s.falsePerThousandDays(), s.healthyDays, strings.Join(rules, ", "))
}

// simulate runs one job for 28 days. Of every ten, five get a 30% step in cost for
// half a day, with or without a redeploy; one drifts by 2% a day from the second
// week on; and four have no fault.
func simulate(index int, detect detector) (score, error) {
	j := newSimulatedJob(*simulatedSeed, index, 3, *simulatedNoise)
	result := score{falseAlarms: map[diagnose.RuleID]int{}}
	stepped, drifting := index%10 < 5, index%10 == 5
	from := sweepsPerDay + j.rng.IntN((simulatedDays-2)*sweepsPerDay)
	to := from + sweepsPerDay/2
	if stepped {
		result.steps = 1
	} else if drifting {
		result.drifts, from, to = 1, 7*sweepsPerDay, simulatedDays*sweepsPerDay
	}
	samples, quiet, incidents, found := 0, 3, 0, false
	for sweep := range simulatedDays * sweepsPerDay {
		faulty := (stepped || drifting) && from <= sweep && sweep < to
		switch {
		case drifting && faulty:
			j.slowdown = 1 + 0.02*float64(sweep-from)/float64(sweepsPerDay)
		case stepped && sweep == from:
			j.slowdown = 1.3
			if index%2 == 0 {
				j.redeploy()
			}
		case stepped && sweep == to:
			j.slowdown = 1
			j.redeploy()
		}
		if !faulty {
			result.healthyDays += 1 / float64(sweepsPerDay)
		}
		s := j.advance()
		if s == nil {
			continue
		}
		slower, alarm, err := detect(s)
		if err != nil {
			return result, err
		}
		if faulty && s.Window > 0 {
			samples++
		}
		if faulty && slower && !found {
			found = true
			if drifting {
				result.driftsFoundAt = []float64{j.slowdown}
			} else {
				result.stepsAtAll = 1
				if samples <= 3 {
					result.stepsInThree = 1
				}
			}
		}
		quiet++
		if alarm == "" {
			continue
		}
		if opens := quiet > 3; opens && !faulty {
			result.falseAlarms[alarm]++
		} else if opens && stepped {
			incidents++
		}
		quiet = 0
	}
	result.repeats = min(max(incidents-1, 0), 1)
	return result, nil
}

func TestSimulation(t *testing.T) {
	totals := make([]score, len(detectors))
	var mu sync.Mutex
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for d := range detectors {
		totals[d].falseAlarms = map[diagnose.RuleID]int{}
		for index := range *simulatedJobs {
			group.Go(func() error {
				result, err := simulate(index, detectors[d].make())
				mu.Lock()
				defer mu.Unlock()
				totals[d].add(result)
				return err
			})
		}
	}
	require.NoError(t, group.Wait())
	for d := range detectors {
		t.Logf("%s: %s", detectors[d].name, &totals[d])
	}
	ours := totals[0]
	assert.GreaterOrEqual(t, float64(ours.stepsInThree), 0.95*float64(ours.steps))
	assert.GreaterOrEqual(t, float64(len(ours.driftsFoundAt)), 0.95*float64(ours.drifts))
	assert.LessOrEqual(t, ours.falsePerThousandDays(), 1.0)
}
