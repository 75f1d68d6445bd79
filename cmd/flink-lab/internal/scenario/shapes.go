package scenario

import (
	"slices"
	"time"

	"github.com/flink-bp/flink-bp/cmd/flink-lab/internal/cluster"
)

// This file has the faults that lie in a job's shape and timing.

var shapes = slices.Concat(pulses, keyShapes, fanOuts, eventTimes, publishing, placements)

const (
	// storm sends 6,000 results every 30 s into a step that needs 12 s for them.
	storm = " rate=200 keys=0 payload=1000 cost=4 checkpoints=3s execution.checkpointing.timeout=4s" + tolerant +
		" execution.checkpointing.unaligned.enabled=true"
	// aMinute fills Flink's one-minute averages.
	aMinute = 70 * time.Second
	packed  = "taskmanager.load-balance.mode=NONE"
)

// slowCheckpoints follow from records or timers that hold barriers up.
var slowCheckpoints = rules{
	"checkpoint/failing", "checkpoint/barrier-delay", "checkpoint/alignment", "checkpoint/back-to-back",
}

var pulses = []Scenario{
	{
		Name: "timer-storm", About: "A window fires all at once into a slower step, so unaligned checkpoints expire",
		Params: "job=windows window=30s" + storm, Warm: aMinute,
		Faults: []Fault{{Cause: "timers/burst", In: "rollup", Overloads: "notify"}},
		May:    append(rules{bottleneck, waiting, evenLoad}, slowCheckpoints...), Harmful: []string{"advice.unaligned"},
	},
	{
		Name: "timer-storm-chained", About: "A process function's timers fire together, into a slow step in its chain",
		Params: "job=reminders chained=true" + storm, Warm: aMinute + 10*time.Second,
		Faults: []Fault{{Cause: "timers/burst", In: "remind"}},
		May:    append(rules{bottleneck, waiting, evenLoad}, slowCheckpoints...), Harmful: []string{"advice.unaligned"},
	},
	{
		Name: "reload", About: "A step stops for 9 s after every 12, to reload a table",
		Params: "job=orders work=reload cost=9000 rate=2000 checkpoints=4s", Warm: aMinute + 10*time.Second,
		Faults: []Fault{{Cause: "backpressure/pulses", In: "enrich"}},
		May:    append(rules{bottleneck, waiting, evenLoad, "code/stuck"}, slowCheckpoints...),
	},
	{
		Name: "reload-quick", About: "The same step, with a reload of 300 ms",
		Params: "job=orders work=reload cost=300 rate=2000 checkpoints=4s", Warm: aMinute,
		NearMiss: rules{"backpressure/pulses"},
	},
	{
		Name: "timers-light", About: "The same window, before a step that is quick",
		Params: "job=windows window=30s" + storm + " cost=0", Warm: aMinute,
		NearMiss: rules{"timers/burst", "watermark/late-records", "records/fan-out"},
	},
	{
		Name: "timers-overloaded", About: "A short window feeds a step that is too slow all the time",
		Params: "job=windows window=2s rate=400 keys=0 cost=10", Warm: aMinute,
		Faults: []Fault{slow(waiting, "notify", lookup, 0, 1)},
		Also:   rules{evenLoad}, May: slowCheckpoints,
		NearMiss: rules{"timers/burst"},
	},
	{
		Name: "flush-on-checkpoint", About: "A sink flushes for 2 s at each checkpoint, and one is due every second",
		Params: "job=database rate=1200 flush=2000 checkpoints=1s", Cluster: threadDumpsOnly,
		Faults: []Fault{{Cause: "checkpoint/flush", In: "warehouse"}},
		Also:   rules{"checkpoint/back-to-back"}, May: rules{bottleneck}, Fix: "min-pause",
		NearMiss: rules{"checkpoint/commit"},
	},
	{
		Name: "flush-often", About: "Each flush takes only half a second, but checkpoints never pause",
		Params: "job=database rate=1200 flush=500 checkpoints=200ms",
		Faults: []Fault{{Cause: "checkpoint/flush", In: "warehouse", Bottleneck: true}},
		Fix:    "min-pause", Harmful: []string{"scale", "sink-batch"},
	},
	{
		Name: "slow-commit", About: "The commit after each checkpoint stops the writers for four of every five seconds",
		Params: "job=table rate=1200 commit=4000 checkpoints=5s", Warm: 40 * time.Second,
		Faults: []Fault{{Cause: "checkpoint/commit", In: "lake"}},
		May:    append(rules{bottleneck}, slowCheckpoints...), Harmful: []string{"scale", "sink-batch"},
	},
}

var keyShapes = []Scenario{
	{
		Name: "moving-key", About: "The key is a three-second bucket of time, so one subtask at a time gets everything",
		Params: "job=buckets parallelism=4 rate=500 cost=4", Warm: 40 * time.Second,
		Faults: []Fault{{Cause: "skew/moving-key", In: "rank"}},
		May:    rules{bottleneck, waiting}, Harmful: []string{"scale"},
	},
	{
		Name: "moving-key-slowly", About: "The same, with buckets of 20 s",
		Params: "job=buckets parallelism=4 rate=500 cost=4 bucket=20s", Warm: 100 * time.Second,
		Faults: []Fault{{Cause: "skew/moving-key", In: "rank"}},
		May:    rules{bottleneck, waiting}, Harmful: []string{"scale"},
	},
	{
		Name: "moving-key-idle", About: "The same key, with so few records that one subtask copes",
		Params:   "job=buckets parallelism=4 rate=60 cost=4",
		NearMiss: rules{"skew/moving-key"},
	},
	{
		Name: "window-all", About: "A windowAll runs on one subtask, and Flink allows it no more",
		Params: "job=total parallelism=4 rate=400 merge=5",
		Faults: []Fault{slow("skew/non-parallel", "totals", "EventTimeJobs$Later.reduce", 0)},
		Also:   rules{waiting}, Fix: "non-parallel", Harmful: []string{"scale", "max-parallelism"},
	},
	{
		Name: "window-all-light", About: "The same window, with room to spare",
		Params:   "job=total parallelism=4 rate=40 merge=5",
		NearMiss: rules{"skew/non-parallel"},
	},
	{
		Name: "sql-total", About: "An aggregate without GROUP BY runs on one subtask",
		Params: "job=query query=total parallelism=4 rate=400 cost=5",
		Faults: []Fault{slow("skew/non-parallel", "GroupAggregate", "SqlJobs$Risk.accumulate", 0)},
		Also:   rules{waiting}, May: slowCheckpoints, Fix: "two-phase", Harmful: []string{"scale", "max-parallelism"},
	},
	{
		Name: "sql-null-key", About: "Most rows of a LEFT JOIN have a NULL key, and all of those go to one subtask",
		Params: "job=query query=left-join parallelism=4 rate=200 missing=0.8 cost=10", Warm: 35 * time.Second,
		Faults: []Fault{{Cause: "skew/hot-key", In: "Join", Bottleneck: true}},
		Also:   rules{waiting, "state/unbounded-sql"}, May: slowCheckpoints, Fix: "null-keys", Harmful: []string{"scale"},
	},
	{
		Name: "sql-few-keys", About: "A GROUP BY has two keys for its six subtasks",
		Params: "job=query query=by-shop parallelism=6 rate=300 shops=2 cost=10", Warm: 35 * time.Second,
		Faults: []Fault{slow("sql/two-phase", "GroupAggregate", "SqlJobs$Risk.accumulate")},
		Also:   rules{waiting, "skew/few-keys"}, May: slowCheckpoints, Harmful: []string{"scale"},
	},
	{
		Name: "big-value", About: "A large map in one ValueState on RocksDB is read and written whole for each record",
		Params: "job=history parallelism=1 rate=1000 keys=20" + rocksDB + incremental, Load: oneCore,
		Faults: []Fault{slow("state/large-value", "count-pages", "ShapeJobs$CountPages.map", 0)},
		Also:   rules{evenLoad}, Fix: "map-state", Harmful: []string{"managed"},
	},
	{
		Name: "small-value", About: "The same map, with ten entries",
		Params:   "job=history parallelism=1 rate=200 keys=20 pages=10" + rocksDB + incremental,
		NearMiss: rules{"state/large-value"},
	},
}

var fanOuts = []Scenario{
	{
		Name: "row-explosion", About: "A join on a key that is unique on neither side swamps the sink",
		Params: "job=query query=pairs rate=40 shops=10 write=2", Warm: 45 * time.Second,
		Faults: []Fault{{Cause: "records/fan-out", In: "Join", Overloads: "search"}},
		Also:   rules{bottleneck, "sink/slow", evenLoad}, May: slowCheckpoints, Fix: "join-key",
	},
	{
		Name: "row-pairs", About: "The same join on a key that seldom repeats. It still keeps every row on the heap",
		Params:   "job=query query=pairs rate=40 shops=2000 write=2",
		Faults:   []Fault{{Cause: "state/unbounded-sql"}},
		NearMiss: rules{"records/fan-out"},
	},
	{
		Name: "flat-map-explosion", About: "Each record becomes 3,000, and a barrier cannot pass until they are sent",
		Params: "job=followers rate=4 followers=3000 payload=1000 checkpoints=3s execution.checkpointing.timeout=4s" +
			tolerant + " execution.checkpointing.unaligned.enabled=true",
		Warm:   35 * time.Second,
		Faults: []Fault{{Cause: "records/fan-out", In: "to-followers", Overloads: "inbox"}},
		Also:   rules{bottleneck, "sink/slow", evenLoad}, May: slowCheckpoints,
	},
	{
		Name: "flat-map-pulses", About: "Twice a minute a record becomes 3,000, and checkpoints expire meanwhile",
		Params: "job=followers rate=0.067 followers=3000 write=4 payload=1000 checkpoints=3s" +
			" execution.checkpointing.timeout=4s" + tolerant,
		Warm:   aMinute + 5*time.Second,
		Faults: []Fault{{Cause: "records/fan-out", In: "to-followers", Overloads: "inbox"}},
		May:    append(rules{bottleneck, "sink/slow", evenLoad}, slowCheckpoints...),
	},
	{
		Name: "sql-hop", About: "Each row comes out of 60 hopping windows, which swamps the sink",
		Params: "job=query query=hop event-time=true rate=50 write=2", Warm: 60 * time.Second,
		Faults: []Fault{{Cause: "records/fan-out", In: "WindowAggregate", Overloads: "search"}},
		Also:   rules{bottleneck, "sink/slow", evenLoad}, May: slowCheckpoints, Fix: "longer-slide",
	},
	{
		Name: "flat-map-absorbed", About: "Each record becomes 100, which the sink takes in its stride",
		Params:   "job=followers rate=2 followers=100 payload=100 write=1",
		NearMiss: rules{"records/fan-out"},
	},
	{
		Name: "overlapping-windows", About: "Each record updates 60 sliding windows",
		Params: "job=windows window=60s slide=1s rate=100 keys=8 merge=1", Warm: 35 * time.Second,
		Faults: []Fault{slow("records/fan-out", "rollup", "EventTimeJobs$Later.reduce")},
		Also:   rules{waiting}, May: append(rules{evenLoad}, slowCheckpoints...), Fix: "longer-slide",
	},
}

var eventTimes = []Scenario{
	{
		Name: "drift-join", About: "One input of an interval join is three hours behind, so it keeps all of the other",
		Params: "job=attribution rate=100 keys=500 behind=3h checkpoints=3s", Warm: 35 * time.Second,
		Faults: []Fault{{Cause: "watermark/drift", In: "attribute"}},
		Fix:    "align", Harmful: []string{"ttl", "idleness"},
	},
	{
		Name: "drift-reader", About: "One of a source's readers is 40 minutes behind, so windows stay open",
		Params: "job=windows keys=0 first-reader-behind=40min checkpoints=3s", Warm: 35 * time.Second,
		Faults: []Fault{{Cause: "watermark/drift", In: "rollup"}},
		Fix:    "align", Harmful: []string{"ttl", "idleness"},
	},
	{
		Name: "drift-paused", About: "Watermark alignment pauses one source, since the other is three hours behind",
		Params: "job=attribution rate=100 keys=500 behind=3h align=true checkpoints=3s", Warm: 35 * time.Second,
		Faults: []Fault{{Cause: "watermark/drift", In: "views"}},
		Fix:    "find-drift", Harmful: []string{"align", "idleness", "source", "scale"},
	},
	{
		Name: "aligned-join", About: "The same join, with inputs that are a second apart",
		Params: "job=attribution rate=100 keys=500 behind=1s checkpoints=3s", Warm: 35 * time.Second,
		NearMiss: rules{"watermark/drift"},
	},
	{
		Name: "future-watermark", About: "A few records are dated next year, and all after them are dropped as late",
		Params: "job=windows payload=100 keys=50 misdated=800",
		Faults: []Fault{{Cause: "watermark/future", In: "clicks"}},
		Also:   rules{"watermark/late-records"}, Harmful: []string{"idleness", "out-of-order"},
		NearMiss: rules{"watermark/stalled"},
	},
	{
		Name: "local-timestamps", About: "All timestamps are in a time zone eight hours ahead, which does no harm",
		Params:   "job=windows payload=100 keys=50 ahead=8h",
		NearMiss: rules{"watermark/future", "watermark/late-records"},
	},
	{
		Name: "late-records", About: "A fifth of the records come a minute late, and the window drops them",
		Params: "job=windows payload=100 keys=50 stragglers=20", Traffic: true,
		Faults: []Fault{{Cause: "watermark/late-records", In: "rollup"}},
		Fix:    "out-of-order", NearMiss: rules{"watermark/future"},
	},
	{
		Name: "sql-late-rows", About: "The same in a SQL window",
		Params: "job=query query=tumble event-time=true stragglers=20",
		Faults: []Fault{{Cause: "watermark/late-records", In: "WindowAggregate"}},
		Fix:    "out-of-order",
	},
	{
		Name: "late-records-kept", About: "The same late records go to a side output",
		Params:   "job=windows payload=100 keys=50 stragglers=20 keep-late=true",
		NearMiss: rules{"watermark/late-records"},
	},
	{
		Name: "ok-replay", About: "Last year's data goes through a 1% filter, into a window that has yet to fire",
		Params:   "job=windows payload=100 rate=1000 behind=365d keep-one-in=101 window=1d",
		NearMiss: rules{"watermark/stalled", "watermark/drift", "watermark/late-records", "timers/burst"},
	},
	{
		Name: "ok-sparse", About: "One record comes every 40 s, and the watermark rests in between",
		Params: "job=windows parallelism=1 payload=100 rate=0.025", Warm: 90 * time.Second,
		NearMiss: rules{"watermark/stalled", "timers/burst"},
	},
}

var publishing = []Scenario{
	{
		Name: "never-commits", About: "A sink publishes only what it commits, and checkpoints are off",
		Params: "job=table payload=100 checkpoints=0s",
		Faults: []Fault{{Cause: "checkpoint/disabled"}}, Fix: "enable-checkpoints",
		NearMiss: rules{"checkpoint/stopped"},
	},
	{
		Name: "checkpoints-stopped", About: "A short input has ended, and the job takes no checkpoints after that",
		Params: "job=table payload=100 prices=80 checkpoints=2s" +
			" execution.checkpointing.checkpoints-after-tasks-finish.enabled=false",
		Warm:   45 * time.Second,
		Faults: []Fault{{Cause: "checkpoint/stopped"}}, Fix: "after-tasks-finish",
	},
	{
		Name: "checkpoints-go-on", About: "The same input ends, and checkpoints and quick commits go on",
		Params: "job=table payload=100 prices=80 checkpoints=2s commit=20", Warm: 45 * time.Second,
		NearMiss: rules{"checkpoint/stopped", "checkpoint/commit", "sink/lost-commits"},
	},
	{
		Name: "lost-commits", About: "The table refuses every commit, and the sink gives each up and goes on",
		Params: "job=table payload=100 refuses=true checkpoints=3s",
		Faults: []Fault{{Cause: "sink/lost-commits", In: "lake"}},
	},
	{
		Name: "open-hang", About: "The sink's first call is never answered, so its tasks stay INITIALIZING",
		Params: "job=database greeting=1d", Warm: aMinute, Cluster: threadDumpsOnly,
		Faults: []Fault{{Cause: "task/starting", In: "warehouse"}},
		May:    rules{bottleneck, "checkpoint/failing"}, Harmful: []string{"read-log"},
	},
	{
		Name: "open-hang-chained", About: "The same sink is chained to the source, so no task runs at all",
		Params: "job=database greeting=1d chained=true", Warm: aMinute, Traffic: true,
		Faults: []Fault{{Cause: "task/starting", In: "warehouse"}},
		May:    rules{"checkpoint/failing"}, Fix: "check-start-call", Harmful: []string{"read-log"},
	},
	{
		Name: "still-restoring", About: "After a failure, state takes minutes to download",
		Params: largeState + " checkpoints=3s crash-after=700" + restarts + storage + "up-200-down-0.3/checkpoints",
		Warm:   95 * time.Second, Load: 2,
		Faults: []Fault{{Cause: "task/starting", In: "remember"}},
		May:    rules{bottleneck, "checkpoint/failing"}, Fix: "await-restore", Harmful: []string{"start-call"},
	},
	{
		Name: "open-slowly", About: "The same call takes eight seconds",
		Params: "job=database greeting=8s", Warm: 45 * time.Second,
		NearMiss: rules{"task/starting", "checkpoint/stopped"},
	},
	{
		Name: "side-output", About: "A sink that gets 2% of the records holds up the others in its chain",
		Params: "job=router parallelism=6 rate=1500 write=400", Warm: 45 * time.Second,
		Faults: []Fault{slow("sink/slow", "audit", "Warehouse$Writer.write")},
		Also:   rules{evenLoad},
	},
}

var placements = []Scenario{
	{
		Name: "crowded", About: "Four computing subtasks share one TaskManager's processors, and the other has none",
		Params: "job=orders parallelism=4 rate=2000 work=compute cost=4", Cluster: cluster.Options{Setting: packed},
		Load:   Alone,
		Faults: []Fault{slow("host/crowded", "enrich", "Steps$Score.map")},
		Also:   rules{"code/cpu"}, Fix: "spread-slots", Harmful: []string{"scale", "replace-host"},
	},
	{
		Name: "crowded-waiting", About: "The same subtasks wait rather than compute, so their place does not matter",
		Params: "job=orders parallelism=4 rate=800 cost=10", Cluster: cluster.Options{Setting: packed},
		Faults: []Fault{slow(waiting, "enrich", lookup, 0, 1, 2, 3)},
		Also:   rules{evenLoad}, NearMiss: rules{"host/crowded"},
	},
}

var connectorShapes = []Scenario{
	{
		Name: "cdc-no-checkpoints", About: "A CDC source needs a checkpoint to read the log, and they are off",
		Params: "job=auctions query=cdc cost=8 rate=50 checkpoints=0s", Twin: "cdc-healthy", Warm: 40 * time.Second,
		Faults: []Fault{{Cause: "checkpoint/disabled"}},
		Fix:    "enable-checkpoints",
	},
}
