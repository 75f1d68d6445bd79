package sweep_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/flink-bp/flink-bp/bot/internal/config"
	"github.com/flink-bp/flink-bp/bot/internal/evidence"
	"github.com/flink-bp/flink-bp/bot/internal/sweep"
	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/past"
	"github.com/flink-bp/flink-bp/diagnose/render"
	"github.com/flink-bp/flink-bp/diagnose/render/rendertest"
	"github.com/flink-bp/flink-bp/diagnose/rules"
	"github.com/flink-bp/flink-bp/store"
)

const day = 24 * time.Hour

// kept is a synthetic job with a store.
type kept struct {
	*sweep.Simulation
	t  *testing.T
	db *store.DB
}

func newKept(t *testing.T, index int) kept {
	t.Parallel()
	return kept{sweep.Simulate("prod/orders", index, 3, true), t, sweep.OpenStore(t, filepath.Join(t.TempDir(), "db"))}
}

// live returns the time that it took.
func (k kept) live(d time.Duration) diagnose.Period {
	from := k.Now()
	k.Live(k.t, d)
	return diagnose.Period{From: from, To: k.Now()}
}

func (k kept) slowFor(d time.Duration, factor float64) diagnose.Period {
	k.Slow(factor)
	defer k.Slow(1)
	return k.live(d)
}

func (k kept) save() {
	require.NoError(k.t, k.db.Update(func(tx *store.Tx) error {
		k.Save(k.t, tx)
		return nil
	}))
	require.NoError(k.t, evidence.Prune(k.db, config.Default().Evidence, k.Now()))
}

func (k kept) why(at time.Time) (*diagnose.Episode, string) {
	k.save()
	e, err := past.Why(evidence.Source(k.db, config.Default(), k.Record()), diagnose.Period{From: at, To: at}, diagnose.Settings{})
	require.NoError(k.t, err)
	rendertest.CheckNotes(k.t, e)
	var text strings.Builder
	require.NoError(k.t, render.In(render.English).Episode(e).WriteText(&text, render.Terminal{}))
	k.t.Log("\n", text.String())
	return e, text.String()
}

func TestWhyDatesASlowdownToWithinASweep(t *testing.T) {
	for index := range 12 {
		t.Run(fmt.Sprint("job ", index), func(t *testing.T) {
			k := newKept(t, index)
			k.live(2*day + time.Duration(index)*2*time.Hour)
			slow := k.slowFor(time.Duration(1+index)*sweep.SweepEvery, 12)
			k.live(12 * time.Hour)

			e, _ := k.why(slow.From.Add(2 * time.Minute))
			require.Equal(t, diagnose.HadTrouble, e.Outcome)
			assert.WithinDuration(t, slow.From, e.Start, sweep.SweepEvery)
			assert.WithinDuration(t, slow.To, e.End, sweep.SweepEvery)
			assert.Equal(t, "step-1", e.Vertex)
			assert.Equal(t, diagnose.MeasureCost, e.Moves[0].Measure)
			for hours := 2; hours < 40; hours += 5 {
				calm, _ := k.why(slow.From.Add(-time.Duration(hours) * time.Hour))
				assert.Equal(t, diagnose.NoTrouble, calm.Outcome, "%d hours before", hours)
			}
		})
	}
}

func TestWhyTellsMoreInputFromASlowerJob(t *testing.T) {
	k := newKept(t, 1)
	k.live(2 * day)
	k.Traffic(10)
	burst := k.live(20 * time.Minute)
	k.Traffic(1)
	k.live(6 * time.Hour)
	e, text := k.why(burst.To)
	assert.Equal(t, diagnose.MeasureThroughput, e.Moves[0].Measure)
	assert.Contains(t, text, "was overloaded")
	assert.NotContains(t, text, "Busy time per record")
}

func TestWhyFollowsLongTroubleBackToItsDeploy(t *testing.T) {
	k := newKept(t, 2)
	k.live(2 * day)
	k.Redeploy()
	slow := k.slowFor(30*time.Hour, 2.5)
	e, text := k.why(slow.To.Add(-time.Hour))
	assert.WithinDuration(t, slow.From, e.Start, 3*sweep.SweepEvery)
	assert.Zero(t, e.End)
	assert.Contains(t, text, "was slow for at least")
	assert.Contains(t, text, "The job was redeployed")
	assert.Contains(t, text, "It had not ended")
}

func TestWhySaysWhatWasNeverKeptAndWhatHasGone(t *testing.T) {
	k := newKept(t, 3)
	first := k.live(2 * day)
	long := k.slowFor(3*time.Hour, 12)
	k.live(7 * day)
	short := k.slowFor(10*time.Minute, 12)
	k.live(day)
	k.Miss(24)
	missed := k.live(2 * time.Hour)
	for range 6 {
		k.live(day)
		k.save()
	}
	e, _ := k.why(short.To)
	assert.WithinDuration(t, short.From, e.Start, sweep.SweepEvery, "after seven days")

	for at, want := range map[time.Time]struct {
		outcome diagnose.Outcome
		says    string
	}{
		first.From.Add(-time.Hour): {diagnose.NotKept, "The bot first saw this job at"},
		first.From.Add(day):        {diagnose.Removed, "The hourly medians show no trouble"},
		long.From.Add(time.Hour):   {diagnose.HadTrouble, "These times come from hourly medians"},
		missed.From.Add(time.Hour): {diagnose.NotKept, "the bot was not running"},
		k.Now().Add(time.Hour):     {diagnose.NotKept, "The bot last saw this job at"},
		k.Now().Add(time.Minute):   {diagnose.NoTrouble, "no sign of trouble"},
	} {
		e, text := k.why(at)
		assert.Equal(t, want.outcome, e.Outcome, want.says)
		assert.Contains(t, text, want.says)
	}
}

func TestEverySampleOfAWeekIsKeptOnce(t *testing.T) {
	k := newKept(t, 4)
	for range 10 {
		k.live(day)
		k.Redeploy()
		k.save()
	}
	week, record := diagnose.Period{From: k.Now().Add(-7 * day), To: k.Now()}, k.Record()
	p, err := record.Past(k.db, config.Default(), week, diagnose.MeasureThroughput, diagnose.MeasureCost)
	require.NoError(t, err)
	require.Len(t, p.Samples, int(7*day/sweep.SweepEvery)+1)
	for i, s := range p.Samples {
		require.Equal(t, week.From.Add(time.Duration(i)*sweep.SweepEvery), s.At)
	}
	peaks := rules.Peaks(p)
	assert.Equal(t, 168, peaks.WeekHours)
	assert.Len(t, peaks.Vertices, 3)
}
