package past_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/flink"
	"github.com/flink-bp/flink-bp/diagnose/flink/flinktest"
	"github.com/flink-bp/flink-bp/diagnose/past"
	"github.com/flink-bp/flink-bp/diagnose/render"
	"github.com/flink-bp/flink-bp/diagnose/render/rendertest"
)

var start = time.Date(2027, time.January, 5, 2, 0, 0, 0, time.UTC)

func minute(n float64) time.Time { return start.Add(time.Duration(n * float64(time.Minute))) }

// told makes a synthetic job's past from one letter a minute: "." is calm, "s" slow, "i" more input than it can take,
// "c" catching up, "r" a restart, "R" a restart while slow, "x" down, "0" no input, "f" a failed checkpoint, and " " no sample.
func told(story string) *diagnose.Past {
	var samples []*diagnose.Snapshot
	var lag, restarts float64
	for i, letter := range story {
		read, cost, input := 100.0, 8.0, 100.0
		switch letter {
		case 's', 'R':
			read, cost = 25, 80
		case 'i':
			read, input = 250, 500
		case 'c':
			read = 250
		case '0':
			read, input = 0, 0
		}
		lag = max(lag+60*(input-read), 0)
		if letter == 'r' || letter == 'R' {
			restarts++
		}
		busy, held := read*cost/2000, 0.0
		if busy == 1 {
			held = 0.9
		}
		load := func(busy, held float64) diagnose.Load {
			rate := diagnose.Measured(read)
			return diagnose.Load{Busy: diagnose.Measured(busy), Backpressured: diagnose.Measured(held), In: rate, Out: rate}
		}
		s := &diagnose.Snapshot{
			Synthetic: true, Taken: minute(float64(i + 1)), Window: 60_000,
			Job:      diagnose.Job{ID: "1", Name: "orders", State: "RUNNING"},
			Failures: &diagnose.Failures{Restarts: diagnose.Measured(restarts)},
			Vertices: []diagnose.Vertex{
				{ID: "a", Name: "Source: orders", Parallelism: 2, Total: load(0.05, held), Backlog: &diagnose.Backlog{Records: diagnose.Measured(lag)}},
				{ID: "b", Name: "enrich", Parallelism: 2, Total: load(busy, 0), Inputs: []diagnose.Input{{From: "a"}}},
			},
		}
		switch letter {
		case ' ':
			continue
		case 'x':
			s.Job.State = "RESTARTING"
		case 'f':
			s.Checkpoints = &diagnose.Checkpoints{Recent: []diagnose.Checkpoint{{Status: diagnose.CheckpointFailed}}}
		}
		samples = append(samples, s)
	}
	return past.FromSamples(samples[0].Job, samples)
}

func ask(t *testing.T, p *diagnose.Past, from, to float64) (*diagnose.Episode, string) {
	source := func(diagnose.Period) (*diagnose.Past, error) { return p, nil }
	e, err := past.Why(source, diagnose.Period{From: minute(from), To: minute(to)}, diagnose.Settings{})
	require.NoError(t, err)
	rendertest.CheckNotes(t, e)
	var text strings.Builder
	require.NoError(t, render.In(render.English).Episode(e).WriteText(&text, render.Terminal{}))
	return e, strings.Join(strings.Fields(text.String()), " ")
}

func TestStories(t *testing.T) {
	calm, times := strings.Repeat(".", 10), strings.Repeat
	for name, c := range map[string]struct {
		story    string
		from, to float64
		says     []string
	}{
		"a slowdown, and the catching up after it": {calm + "sssssscccc" + calm, 12, 12, []string{
			"was slow for 5 min, from 2027-01-05 02:10 UTC to 02:15 UTC", "Where enrich, busy 100%", "Caught up 02:20",
			"Moved first Busy time per record in enrich: 8 ms → 80 ms", "There are no stacks, only metrics",
		}},
		"more input": {calm + "iiiccccc" + calm, 12, 12, []string{
			"was overloaded or behind for 2 min", "Moved first Records per second: 100 records/s → 250 records/s",
		}},
		"a time that is remembered roughly": {calm + "sscc" + calm + calm, 25, 25, []string{"was slow", "This is the nearest trouble"}},
		"a calm time":                       {calm + "sscc" + times(calm, 4), 45, 45, []string{"no sign of trouble", "Other trouble 2027-01-05 02:10"}},
		"the longest in a span":             {calm + "sc" + calm + "sssscc" + calm + "sc" + calm, 0, 50, []string{"from 2027-01-05 02:22"}},
		"a lull is no end":                  {calm + "ss.ssccc" + calm, 11, 11, []string{"was slow for 4 min"}},
		"a restart loop":                    {calm + "r...r...r" + calm, 15, 15, []string{"was restarting for 8 min", "Restarts: 3"}},
		"one restart in a slow hour":        {calm + times("s", 30) + "R" + times("s", 30), 40, 40, []string{"was slow for at least", "Restarts: 1"}},
		"a restart in a job that is always slow": {times("s", 60) + "R" + times("s", 60), 60, 60, []string{
			"was restarting for 60 s", "This came on top of longer trouble",
		}},
		"a job that is always slow":   {times("s", 60), 30, 30, []string{"for at least 59 min", "may have begun earlier", "It had not ended"}},
		"a job that is down":          {calm + "xxxx" + calm, 12, 12, []string{"was not running"}},
		"no input":                    {calm + "0000" + calm, 12, 12, []string{"read next to nothing"}},
		"failed checkpoints":          {calm + "fff" + calm, 12, 12, []string{"had failing checkpoints"}},
		"a gap in the trouble":        {calm + "ss     sscccccc" + calm, 14, 14, []string{"was slow for 8 min", "There are no metrics from"}},
		"a gap in a calm time":        {calm + times(" ", 20) + calm, 20, 20, []string{"nothing was recorded", "There are no metrics from"}},
		"a span that is partly a gap": {calm + times(" ", 20) + calm, 0, 40, []string{"no sign of trouble", "There are no metrics from"}},
	} {
		_, text := ask(t, told(c.story), c.from, c.to)
		for _, want := range c.says {
			assert.Contains(t, text, want, name)
		}
	}
}

func collected(t *testing.T, scenario string) *diagnose.Snapshot {
	recording, err := flinktest.Load("2.2.0/" + scenario)
	require.NoError(t, err)
	client, err := flink.New(flink.Options{Name: "lab", URLs: []string{"http://flink.invalid"}, Transport: flinktest.Replay(recording)})
	require.NoError(t, err)
	s, err := client.Collect(t.Context(), recording.JobID, flink.CollectOptions{})
	require.NoError(t, err)
	return s
}

func TestTheCauseComesFromTheSnapshotOfThatTime(t *testing.T) {
	skewed, healthy := collected(t, "station"), collected(t, "healthy")
	with := func(snapshots ...diagnose.StoredSnapshot) *diagnose.Past {
		p := told("..........sssssscccc" + strings.Repeat(".", 90))
		p.NoStacks, p.Snapshots = diagnose.Note{}, snapshots
		return p
	}
	at := func(n float64, s *diagnose.Snapshot) diagnose.StoredSnapshot {
		return diagnose.StoredSnapshot{At: minute(n), Snapshot: s}
	}

	e, text := ask(t, with(at(11, skewed), at(17, healthy)), 16, 16)
	assert.Contains(t, text, "Cause At 02:11 UTC: a hot key overloads Map")
	assert.Contains(t, e.Frame, "StationJob$Describe.map")
	assert.Contains(t, text, "Diagnose it again before you change anything.")
	then := render.In(render.English).Episode(e).Diagnosis
	assert.Empty(t, then.Now.Action+then.Now.Command, "nothing is to be done now about the past")
	for _, section := range then.Sections() {
		assert.NotEqual(t, render.AdviceSection, section.Kind)
	}

	_, text = ask(t, with(at(17, healthy)), 12, 12)
	assert.Contains(t, text, "The snapshot of that time shows no problem")

	e, text = ask(t, with(at(80, skewed)), 12, 12)
	assert.Empty(t, e.Frame, "that snapshot is of another time")
	assert.Contains(t, text, "No snapshot was taken then")
	_, text = ask(t, with(at(80, skewed)), 80, 80)
	assert.Contains(t, text, "found a problem, which the samples do not show")

	removed := with()
	removed.SnapshotsRemoved = minute(11)
	_, text = ask(t, removed, 12, 12)
	assert.Contains(t, text, "The snapshots of that time have been removed")
}

func TestTheFirstFailureIsNamed(t *testing.T) {
	p := told(".........................r...r...r..........")
	p.Failures = []diagnose.Failure{
		{At: minute(2), Cause: "an earlier one"}, {At: minute(25.5), Cause: "java.io.IOException: disk full"},
		{At: minute(29.5), Cause: "a consequence"},
	}
	_, text := ask(t, p, 33, 33)
	assert.Contains(t, text, "at 2027-01-05 02:25 UTC: java.io.IOException: disk full")
}

func TestACalmVerdictCoversOnlyWhatWasMeasured(t *testing.T) {
	calm := strings.Repeat(".", 10)
	_, text := ask(t, told(calm), -600, 10)
	assert.Contains(t, text, "no sign of trouble in the part of the time from 2027-01-04 16:00 UTC")
	_, text = ask(t, told(calm), 2, 8)
	assert.Contains(t, text, "no sign of trouble from 2027-01-05 02:02 UTC")
}

func TestASnapshotOfTheCatchingUpDoesNotMoveTheTrouble(t *testing.T) {
	p := told("..........sssssscccc" + strings.Repeat(".", 30))
	p.NoStacks, p.Snapshots = diagnose.Note{}, []diagnose.StoredSnapshot{{At: minute(19), Snapshot: collected(t, "station")}}
	e, text := ask(t, p, 12, 12)
	assert.Equal(t, "enrich", e.Vertex)
	assert.Empty(t, e.Frame)
	assert.NotContains(t, text, "Cause")
	assert.Contains(t, text, "was taken after the trouble had ended")
}

func TestAnEpisodeFarFromTheMiddleOfASpanHasItsSnapshot(t *testing.T) {
	skewed := collected(t, "station")
	// Like the store, it gives only the snapshot nearest to the middle of a long period.
	source := func(in diagnose.Period) (*diagnose.Past, error) {
		p, at := told("..........sssssscccc"+strings.Repeat(".", 200)), minute(11)
		if p.MoreSnapshots = in.Contains(minute(100)); p.MoreSnapshots {
			at = minute(100)
		}
		p.NoStacks, p.Snapshots = diagnose.Note{}, []diagnose.StoredSnapshot{{At: at, Snapshot: skewed}}
		return p, nil
	}
	e, err := past.Why(source, diagnose.Period{From: minute(0), To: minute(200)}, diagnose.Settings{})
	require.NoError(t, err)
	assert.Equal(t, minute(11), e.Diagnosed)
}
