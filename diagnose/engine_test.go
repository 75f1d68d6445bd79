package diagnose

import (
	"math"
	"regexp"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestRuleListIsSound(t *testing.T) {
	ids := RuleIDs()
	assert.Len(t, slices.Compact(slices.Sorted(slices.Values(ids))), len(ids), "an id is used twice")
	for _, r := range rules {
		assert.Regexp(t, regexp.MustCompile(`^[a-z]+/[a-z-]+$`), r.id)
		assert.Subset(t, ids, r.explains, r.id)
	}
}

func TestUnknownIsNotHealthy(t *testing.T) {
	refused := NewNote("test.refused")
	assert.Equal(t, Healthy, Diagnose(calmJob(), Settings{}).Health)
	for name, change := range map[string]func(*Snapshot){
		"finished":     func(s *Snapshot) { s.Job.State = "FINISHED" },
		"just started": func(s *Snapshot) { s.Vertices[1].Age = 4000 },
		"a burst": func(s *Snapshot) {
			*s = *snapshotOf(blockedSource(1), chainOf(1, "a").from("source", "HASH").busy(1).with(func(v *Vertex) { v.Subtasks[0].BusyMinute = Measured(0.25) }))
		},
		"a source at full speed": func(s *Snapshot) {
			*s = *snapshotOf(chainOf(1, "source").busy(1)).sampled("source", 0, stackOf(100, 0, inputFrame, "com.acme.Reader.decode:9"))
		},
		"no vertices": func(s *Snapshot) { s.Vertices = nil },
		"one vertex has no metrics": func(s *Snapshot) {
			s.Vertices[1].Peak, s.Vertices[1].Total, s.Vertices[1].Subtasks = Load{}, Load{}, nil
		},
		"checkpoints unread":        func(s *Snapshot) { s.Checkpoints, s.Gaps = nil, []Gap{{Data: DataCheckpoints, Reason: refused}} },
		"exceptions unread":         func(s *Snapshot) { s.Failures = nil },
		"no second reading":         func(s *Snapshot) { s.Window, s.Gaps = 0, []Gap{{Data: DataRates, Reason: refused}} },
		"an unsampled legacy chain": func(s *Snapshot) { *s = *snapshotOf(chainOf(1, "source", "map").busy(math.NaN())) },
	} {
		r := Diagnose(calmJob().after(change), Settings{})
		assert.Equal(t, Unknown, r.Health, name)
		assert.Empty(t, alarms(r), name)
	}
}

func failedAgo(ages ...time.Duration) func(*Snapshot) {
	return func(s *Snapshot) {
		for _, age := range ages {
			s.Failures.Recent = append(s.Failures.Recent, Failure{At: testNow.Add(-age), Cause: "java.lang.IllegalStateException: no"})
		}
	}
}

func TestRestarts(t *testing.T) {
	saturated := func() *Snapshot { return snapshotOf(blockedSource(1), chainOf(1, "a").from("source", "HASH").busy(1)) }
	checkStories(t, []story{
		{"a loop hides its misleading metrics", saturated().after(failedAgo(25*time.Second, 55*time.Second, 85*time.Second)), says("job/restart-loop@")},
		{"a slow loop does not", saturated().after(failedAgo(10*time.Minute, 40*time.Minute, 70*time.Minute)),
			says("job/restart-loop@", "capacity/under-provisioned@a", "backpressure/bottleneck@a")},
		{"a loop that has ended", calmJob().after(failedAgo(10*time.Minute, 10*time.Minute+9*time.Second, 10*time.Minute+20*time.Second)), nil},
		{"failures days apart", calmJob().after(failedAgo(time.Minute, 24*time.Hour, 48*time.Hour)), nil},
		{"one restart under way", calmJob().after(failedAgo(time.Second)).after(func(s *Snapshot) { s.Job.State = "RESTARTING" }), says("job/not-running@")},
	})
}

func TestWatermarks(t *testing.T) {
	now := float64(testNow.UnixMilli())
	moving, none := &Watermark{Measured(now - 10_000), Measured(now)}, &Watermark{}
	stands := func(ago float64) *Watermark { return &Watermark{Measured(now - ago), Measured(now - ago)} }
	window := func(first, second, in *Watermark, emits float64) *Snapshot {
		return snapshotOf(
			chainOf(2, "source").with(func(v *Vertex) { v.Subtasks[0].WatermarkOut, v.Subtasks[1].WatermarkOut = first, second }),
			chainOf(1, "window").from("source", "HASH").with(func(v *Vertex) {
				v.Subtasks[0].WatermarkIn, v.Operators[0].In, v.Operators[0].Out = in, Measured(200), Measured(emits)
			}))
	}
	stalled := says("watermark/stalled@source")
	checkStories(t, []story{
		{"a partition that never had a record", window(none, moving, none, 0), stalled},
		{"a partition that fell silent", window(stands(600_000), moving, stands(600_000), 0), stalled},
		{"a timestamp from next year", window(stands(-3e10), stands(-3e10), stands(-3e10), 0), stalled},
		{"a partition that paused for a moment", window(stands(12_000), moving, stands(12_000), 0), nil},
		{"timestamps in whole minutes", window(stands(40_000), stands(40_000), stands(40_000), 0), nil},
		{"a silent partition that is marked idle", window(none, moving, moving, 0), nil},
		{"nothing waits for event time", window(none, moving, none, 200), nil},
		{"broadcast rules that seldom match", window(none, moving, none, 0).after(func(s *Snapshot) { s.Vertices[1].Inputs[0].Ship = "BROADCAST" }), nil},
		{"processing time", window(none, none, none, 0), nil},
	})
}

func TestSettings(t *testing.T) {
	s := snapshotOf(blockedSource(4), chainOf(4, "a").from("source", "HASH").rates(300, 100).busy(1, 0.33))
	assert.Equal(t, RuleID("skew/hot-key"), Diagnose(s, Settings{}).Findings[0].Rule)
	assert.Equal(t, underProvisionedID, Diagnose(s, Settings{Thresholds: map[string]float64{"skew-factor": 4}}).Findings[0].Rule)

	r := Diagnose(s, Settings{Disabled: []RuleID{"skew/hot-key"}})
	assert.Equal(t, says("backpressure/bottleneck@a"), alarms(r))
	assert.Contains(t, r.NotChecked, Skipped{"skew/hot-key", NewNote("reason.disabled")})

	assert.Equal(t, Unknown, Diagnose(s, Settings{Disabled: RuleIDs()}).Health, "disabled rules do not make a job healthy")
}
