package analysis

import "github.com/flink-bp/flink-bp/diagnose"

// The limits that the analyses use. One that only a rule uses is in that rule's file.
var (
	// Flink's gauges seldom read a full 100% on a subtask that is at its limit.
	Saturated = diagnose.NewThreshold("saturated", diagnose.UnitShare, 0.9)
	// The same target as the Kubernetes operator's autoscaler.
	TargetBusy = diagnose.NewThreshold("target-busy", diagnose.UnitShare, 0.7)
	// A backlog that is gone within this time needs no change to the job.
	CatchUpTime = diagnose.NewThreshold("catch-up-time", diagnose.UnitMillis, 30*60*1000)
	// A new task reads 100% busy until its first waits are published.
	WarmUp = diagnose.NewThreshold("warm-up", diagnose.UnitMillis, 20_000)
	// Lag that grows by less of the input rate than this is sampling noise.
	LagGrowth = diagnose.NewThreshold("lag-growth", diagnose.UnitShare, 0.05)

	// A hundred even keys on four subtasks differ by up to about 1.5 by chance.
	SkewFactor = diagnose.NewThreshold("skew-factor", diagnose.UnitFactor, 2)
	// Three key groups against two is 1.5; five against four is not worth a redeploy.
	KeyGroupFactor = diagnose.NewThreshold("key-group-factor", diagnose.UnitFactor, 1.3)
	// Cost per record differs by a third between healthy subtasks of a busy host.
	SlowFactor = diagnose.NewThreshold("slow-factor", diagnose.UnitFactor, 1.8)

	// Below half of the samples, fixing the hot spot would not even double the rate.
	HotSpotShare = diagnose.NewThreshold("hot-spot-share", diagnose.UnitShare, 0.5)
	// A healthy JVM pauses for a few percent of the time.
	GCShare = diagnose.NewThreshold("gc-share", diagnose.UnitShare, 0.2)

	// A shorter checkpoint does no harm, whatever the interval.
	SlowCheckpoint = diagnose.NewThreshold("slow-checkpoint", diagnose.UnitMillis, 2_000)
	// A checkpoint this far into its timeout expires when the load doubles.
	TimeoutShare = diagnose.NewThreshold("timeout-share", diagnose.UnitShare, 0.5)
	// From here on, little time is left between checkpoints.
	IntervalShare = diagnose.NewThreshold("interval-share", diagnose.UnitShare, 0.8)
	// Smaller state uploads and restores in seconds on any storage.
	LargeState = diagnose.NewThreshold("large-state", diagnose.UnitBytes, 64<<20)
	// Compaction alone moves RocksDB's size by a few percent.
	StateGrowth = diagnose.NewThreshold("state-growth", diagnose.UnitShare, 0.1)
	// Minutes of checkpoints say nothing about tomorrow.
	StateHorizon = diagnose.NewThreshold("state-horizon", diagnose.UnitMillis, 12*hourMillis)
	// One or two failures happen to any job that runs for months.
	LoopFailures = diagnose.NewThreshold("loop-failures", diagnose.UnitCount, 3)

	// Splitting a record into a handful is everyday work.
	FanOutFactor = diagnose.NewThreshold("fan-out-factor", diagnose.UnitFactor, 10)
	// Inputs, and the clocks that stamp them, commonly differ by a few minutes.
	WatermarkDrift = diagnose.NewThreshold("watermark-drift", diagnose.UnitMillis, 10*60_000)
	// Nearly every job that goes by event time accepts the loss of a few stragglers.
	LateShare = diagnose.NewThreshold("late-share", diagnose.UnitShare, 0.01)
	// Connecting to another system takes seconds.
	StartTime = diagnose.NewThreshold("start-time", diagnose.UnitMillis, 60_000)
)

// How far a measure must move from its baseline, on top of leaving the baseline's band.
var (
	// Below 20%, a change of host or of JVM warm-up can move cost as much.
	CostRise = diagnose.NewThreshold("regression-cost", diagnose.UnitFactor, 1.2)
	// A vertex busy for less than this can get many times slower unnoticed.
	CostMatters      = diagnose.NewThreshold("regression-busy", diagnose.UnitShare, 0.1)
	ThroughputDrop   = diagnose.NewThreshold("regression-throughput", diagnose.UnitShare, 0.3)
	BackpressureRise = diagnose.NewThreshold("regression-backpressure", diagnose.UnitShare, 0.2)
	// Checkpoint times swing widely, and a few seconds hold nothing up.
	CheckpointRise    = diagnose.NewThreshold("regression-checkpoint", diagnose.UnitFactor, 2)
	CheckpointMatters = diagnose.NewThreshold("regression-checkpoint-time", diagnose.UnitMillis, 5000)
	// Compaction alone moves RocksDB's size by tens of percent.
	StateRise    = diagnose.NewThreshold("regression-state", diagnose.UnitFactor, 1.5)
	StateMatters = diagnose.NewThreshold("regression-state-size", diagnose.UnitBytes, 256<<20)
	// Backups, compactions, batch loads and busy neighbours come and go within a few hours.
	Hold = diagnose.NewThreshold("regression-hold", diagnose.UnitMillis, 6*3600*1000)

	// Flink calls backpressure above this HIGH.
	SustainedBackpressure = diagnose.NewThreshold("sweep-backpressure", diagnose.UnitShare, 0.5)
	// A backlog that takes less than this to read is gone before anyone looks.
	SustainedLag = diagnose.NewThreshold("sweep-lag", diagnose.UnitMillis, 60_000)
)

// Flink's own backpressure levels: OK up to the first, LOW up to the second, then HIGH.
const (
	LevelOK  = 0.1
	LevelLow = 0.5
)

// MinRate, in records per second, is the least that counts as moving.
const MinRate = 0.01
