package diagnose

// Each rule's page in docs/rules gives the reasons at more length.
var (
	// Flink's gauges seldom read a full 100% on a subtask that is at its limit.
	saturated = Threshold{"saturated", UnitShare, 0.9}
	// Above this, a job cannot work off five minutes of downtime in twenty.
	headroomBusy = Threshold{"headroom-busy", UnitShare, 0.8}
	// The same target as the Kubernetes operator's autoscaler.
	targetBusy = Threshold{"target-busy", UnitShare, 0.7}
	// A new task reads 100% busy until its first waits are published.
	warmUp = Threshold{"warm-up", UnitMillis, 20_000}
	// Lag that grows by less of the input rate than this is sampling noise.
	lagGrowth = Threshold{"lag-growth", UnitShare, 0.05}

	// A hundred even keys on four subtasks differ by up to about 1.5 by chance.
	skewFactor = Threshold{"skew-factor", UnitFactor, 2}
	// Three key groups against two is 1.5; five against four is not worth a redeploy.
	keyGroupFactor = Threshold{"key-group-factor", UnitFactor, 1.3}
	// Cost per record differs by a third between healthy subtasks of a busy host.
	slowFactor = Threshold{"slow-factor", UnitFactor, 1.8}
	// State follows distinct keys rather than traffic, so it varies more.
	stateSkewFactor = Threshold{"state-skew-factor", UnitFactor, 3}

	// Below half of the samples, fixing the hot spot would not even double the rate.
	hotSpotShare = Threshold{"hot-spot-share", UnitShare, 0.5}
	// A healthy JVM pauses for a few percent of the time.
	gcShare = Threshold{"gc-share", UnitShare, 0.2}
	// Partitions commonly differ by seconds of event time.
	watermarkGap = Threshold{"watermark-gap", UnitMillis, 30_000}
	// A filter that keeps more than this saves too little by moving.
	filterKeeps = Threshold{"filter-keeps", UnitShare, 0.3}

	// A shorter checkpoint does no harm, whatever the interval.
	slowCheckpoint = Threshold{"slow-checkpoint", UnitMillis, 2_000}
	// A checkpoint this far into its timeout expires when the load doubles.
	timeoutShare = Threshold{"timeout-share", UnitShare, 0.5}
	// From here on, little time is left between checkpoints.
	intervalShare = Threshold{"interval-share", UnitShare, 0.8}
	// Smaller state uploads and restores in seconds on any storage.
	largeState = Threshold{"large-state", UnitBytes, 64 << 20}
	// Compaction alone moves RocksDB's size by a few percent.
	stateGrowth = Threshold{"state-growth", UnitShare, 0.1}
	// A shorter restore is lost in the rest of a restart.
	slowRestore = Threshold{"slow-restore", UnitMillis, 15_000}
	// One or two failures happen to any job that runs for months.
	loopFailures = Threshold{"loop-failures", UnitCount, 3}
)

var thresholds = []Threshold{
	saturated, headroomBusy, targetBusy, warmUp, lagGrowth,
	skewFactor, keyGroupFactor, slowFactor, stateSkewFactor,
	hotSpotShare, gcShare, watermarkGap, filterKeeps,
	slowCheckpoint, timeoutShare, intervalShare, largeState, stateGrowth, slowRestore, loopFailures,
}

// Flink's own backpressure levels: OK up to the first, LOW up to the second, then HIGH.
const (
	levelOK  = 0.1
	levelLow = 0.5
)
