package scenario

import "github.com/flink-bp/flink-bp/cmd/flink-lab/internal/cluster"

const (
	station = "job=station parallelism=8 checkpoints=0s"

	describe = "StationJob$Describe.map"
	lookup   = "Steps$Lookup.map"
	write    = "Warehouse$Writer.write"
)

// graphs put one slow step in job graphs of different shapes.
var graphs = []Scenario{
	{
		Name: "healthy", About: "A keyed pipeline with room to spare",
		Params: "job=orders shuffle=hash", Core: true, Traffic: true,
		NearMiss: rules{
			bottleneck, waiting, "capacity/source-lag", "checkpoint/disabled", "watermark/stalled", "job/not-running",
		},
	},
	{
		Name: "orders", About: "A healthy pipeline, to be run with another rate, cost or parallelism",
		Params: "job=orders", Cluster: threadDumpsOnly,
		NearMiss: rules{bottleneck, "host/slow-taskmanager"},
	},
	{
		Name: "fan-out", About: "One slow branch of three starves the others",
		Params: "job=fan-out rate=400", Core: true, Traffic: true,
		Faults: []Fault{slow(waiting, "geo-locate", lookup, 0, 1)},
		Also:   rules{evenLoad},
	},
	{
		Name: "many-steps", About: "61 vertices, of which one is slow",
		Params: "job=many-steps rate=150 cost=40", Load: oneCore,
		Faults: []Fault{slow(waiting, "stock-7", lookup, 0, 1)},
		Also:   rules{evenLoad},
		May:    rules{"checkpoint/barrier-delay", "checkpoint/back-to-back"},
	},
	{
		Name: "fully-chained", About: "One chain: no backpressure anywhere, and no records between tasks",
		Params: "job=orders shuffle=none rate=400 cost=10", Core: true, Traffic: true,
		Faults:   []Fault{slow(waiting, "enrich", lookup, 0, 1)},
		Also:     rules{evenLoad},
		NearMiss: rules{"capacity/source-lag", "code/stuck"},
	},
	{
		Name: "legacy-chain", About: "One chain behind a legacy source, which reports no busy time",
		Params: "job=station-unkeyed checkpoints=0s", Load: 2,
		Faults: []Fault{slow(waiting, "Map", describe, 0, 1)},
		Also:   rules{evenLoad},
	},
	{
		Name: "union", About: "Two sources merge in front of a slow step",
		Params: "job=union rate=200", Cluster: threadDumpsOnly, Load: 2,
		Faults: []Fault{slow(waiting, "enrich", lookup, 0, 1)},
		Also:   rules{evenLoad},
	},
	{
		Name: "two-faults", About: "A hot key in one pipeline and a slow sink in another",
		Params: "job=two-pipelines rate=300 hot=0.7 write=10", Load: 2,
		Faults: []Fault{slow("skew/hot-key", "enrich", lookup, 1), slow("sink/slow", "ledger", write, 0, 1)},
		Also:   rules{waiting, evenLoad},
	},
	{
		Name: "unequal-parallelism", About: "Steps of parallelism 1, 3, 2 and 1; the third is slow",
		Params:   "job=stages readers=1 parallelism=3 enrichers=2 rate=400 cost=10",
		Faults:   []Fault{slow(waiting, "enrich", lookup, 0, 1)},
		Also:     rules{evenLoad},
		NearMiss: rules{"skew/source"},
	},
	{
		Name: "odd-names", About: "The slow operator's name has Chinese, markup and dots in it",
		Params: "job=orders rate=400 cost=10 step=基站<!channel>&a.b", Cluster: threadDumpsOnly, Load: 2,
		Faults: []Fault{slow(waiting, "基站<!channel>&a.b", lookup, 0, 1)},
		Also:   rules{evenLoad},
	},
}

var skews = []Scenario{
	{
		Name: "station", About: "The base-station job: one hot key, a 1 ms map and a legacy source",
		Params: station, Load: 2, Core: true, Traffic: true,
		Faults:   []Fault{slow("skew/hot-key", "Map", describe, 1)},
		Also:     rules{waiting},
		Info:     rules{"checkpoint/disabled"},
		NearMiss: rules{"skew/few-keys", evenLoad},
	},
	{
		Name: "station-unchained", About: "The base-station job with operator chaining off",
		Params: station + " pipeline.operator-chaining.enabled=false", Load: 2, Core: true, Traffic: true,
		Faults: []Fault{slow("skew/hot-key", "Map", describe, 1)},
		Also:   rules{waiting},
	},
	{
		Name: "station-thread-dumps", About: "The base-station job where Flink's flame graph is off",
		Params: station, Cluster: threadDumpsOnly, Load: 2, Traffic: true,
		Faults: []Fault{slow("skew/hot-key", "Map", describe, 1)},
		Also:   rules{waiting},
	},
	{
		Name: "station-fixed", About: "The base-station job with a rebalance before the map",
		Params: station + " rebalance=16", Load: 4, Traffic: true,
		NearMiss: rules{"skew/hot-key"},
	},
	{
		Name: "hot-key", About: "One key has 70% of the records",
		Params: "job=orders shuffle=hash parallelism=4 rate=300 cost=10 hot=0.7", Cluster: threadDumpsOnly, Load: 2,
		Faults:   []Fault{slow("skew/hot-key", "enrich", lookup, 2)},
		Also:     rules{waiting},
		NearMiss: rules{"skew/key-groups", "skew/slow-subtask", "host/slow-taskmanager"},
	},
	{
		Name: "hot-key-idle", About: "The same hot key, with little traffic",
		Params:   "job=orders shuffle=hash parallelism=4 rate=40 cost=10 hot=0.7",
		NearMiss: rules{"skew/hot-key"},
	},
	{
		Name: "key-groups", About: "Five key groups on four subtasks",
		Params: "job=orders shuffle=hash parallelism=4 rate=330 cost=10 pipeline.max-parallelism=5", Core: true,
		Faults:   []Fault{slow("skew/key-groups", "enrich", lookup, 0)},
		Also:     rules{waiting},
		NearMiss: rules{"skew/hot-key"},
	},
	{
		Name: "key-groups-idle", About: "The same key groups, with little traffic",
		Params:   "job=orders shuffle=hash parallelism=4 rate=80 cost=10 pipeline.max-parallelism=5",
		NearMiss: rules{"skew/key-groups"},
	},
	{
		Name: "few-keys", About: "Four keys collide on two of eight subtasks",
		Params:   "job=orders shuffle=hash parallelism=8 readers=1 keys=4 rate=320 cost=10",
		Faults:   []Fault{slow("skew/few-keys", "enrich", lookup, 5, 7)},
		Also:     rules{waiting},
		NearMiss: rules{"skew/hot-key"},
	},
	{
		Name: "few-keys-idle", About: "The same four keys, with little traffic",
		Params:   "job=orders shuffle=hash parallelism=8 readers=1 keys=4 rate=60 cost=10",
		NearMiss: rules{"skew/few-keys", "code/stuck"},
	},
	{
		Name: "slow-subtask", About: "One subtask takes ten times as long per record",
		Params: "job=orders parallelism=4 rate=400 work=uneven cost=2 slow-subtask=2", Spread: true,
		Faults:   []Fault{slow("skew/slow-subtask", "enrich", "Steps$Uneven.map", 2)},
		Also:     rules{waiting},
		NearMiss: rules{"skew/hot-key", "host/slow-taskmanager"},
	},
	{
		Name: "adaptive-partitioner", About: "The same slow subtask, which Flink 2.3 is told to route around",
		Params: "job=orders parallelism=4 rate=400 work=uneven cost=2 slow-subtask=2", Since: "2.3",
		Cluster:  cluster.Options{Setting: "taskmanager.network.adaptive-partitioner.enabled=true"},
		NearMiss: rules{bottleneck},
	},
	{
		Name: "uneven-partitions", About: "One partition has most records, and FORWARD edges keep it that way",
		Params:   "job=orders shuffle=forward parallelism=4 rate=250 cost=10 first-partition=0.8",
		Faults:   []Fault{slow("skew/source", "enrich", lookup, 0)},
		Also:     rules{waiting},
		NearMiss: rules{"skew/hot-key"},
	},
	{
		Name: "single-reader", About: "One reader decodes everything for four idle subtasks",
		Params: "job=stages readers=1 parallelism=4 enrichers=4 rate=200 decode=10",
		Faults: []Fault{slow("skew/source", "decode", "Steps$Decode.map", 0)},
		Also:   rules{waiting},
	},
	{
		Name: "slow-taskmanager", About: "Every subtask on one TaskManager is slow",
		Params: "job=orders parallelism=6 rate=500 work=uneven cost=2", Spread: true,
		Faults:   []Fault{slow("host/slow-taskmanager", "enrich", "Steps$Uneven.map")},
		Also:     rules{waiting},
		NearMiss: rules{"host/gc", "skew/slow-subtask"},
	},
	{
		Name: "heap-leak", About: "A leak on one TaskManager makes its subtasks look skewed",
		Params: "job=orders parallelism=4 rate=300 work=leak cost=2", Cluster: cluster.Options{SmallHeap: true},
		Load:     Alone,
		Faults:   []Fault{{Cause: "host/gc", In: "enrich", Bottleneck: true}},
		NearMiss: rules{"skew/hot-key", "skew/slow-subtask"},
	},
}

var slowCode = []Scenario{
	{
		Name: "cpu-bound", About: "A map computes for 10 ms per record",
		Params: "job=orders parallelism=1 rate=200 work=compute cost=10", Load: oneCore,
		Faults:   []Fault{slow("code/cpu", "enrich", "Steps$Score.map", 0)},
		Also:     rules{evenLoad},
		NearMiss: rules{waiting, "code/serialization"},
	},
	{
		Name: "socket-read", About: "A map waits on a socket, which the JVM calls RUNNABLE",
		Params: "job=orders rate=400 work=socket cost=10", Core: true,
		Faults:   []Fault{slow(waiting, "enrich", "PriceClient.map", 0, 1)},
		Also:     rules{evenLoad},
		NearMiss: rules{"code/cpu", "code/lock-contention", "sink/slow", "checkpoint/barrier-delay"},
	},
	{
		Name: "shared-lock", About: "Subtasks queue for one client per JVM",
		Params: "job=orders parallelism=8 shuffle=forward rate=600 work=lock cost=5", Spread: true,
		Faults:   []Fault{slow("code/lock-contention", "enrich", "Steps$SharedClient.map", 0, 1, 2, 3, 4, 5, 6, 7)},
		NearMiss: rules{waiting},
	},
	{
		Name: "kryo", About: "Kryo copies a large record between chained operators",
		Params: "job=orders parallelism=1 rate=3000 payload=1000 work=kryo", Load: oneCore,
		Faults:   []Fault{{Cause: "code/serialization", In: "enrich", Bottleneck: true, Subtasks: []int{0}}},
		Also:     rules{evenLoad},
		NearMiss: rules{"code/cpu"},
	},
	{
		Name: "async-full", About: "An async queue of five is always full",
		Params: "job=async rate=300 capacity=5", Core: true,
		Faults:   []Fault{slow("code/async-capacity", "fetch-price", "", 0, 1)},
		NearMiss: rules{waiting, "code/lock-contention"},
	},
	{
		Name: "async-roomy", About: "The same calls with a queue of a hundred",
		Params:   "job=async rate=300",
		NearMiss: rules{"code/async-capacity"},
	},
	{
		Name: "hung-sink", About: "One sink subtask waits for ever on a queue",
		Params: "job=orders hung-writer=1 execution.checkpointing.timeout=6s" + tolerant, Cluster: threadDumpsOnly,
		Load:     2,
		Faults:   []Fault{slow("code/stuck", "warehouse", write, 1)},
		Also:     rules{"checkpoint/failing"},
		NearMiss: rules{"sink/slow", "skew/slow-subtask", evenLoad},
	},
	{
		Name: "slow-sink", About: "Each write takes 10 ms, and the source hides its backlog",
		Params: "job=orders rate=400 cost=0 write=10 backlog=false", Core: true,
		Faults:   []Fault{slow("sink/slow", "warehouse", write, 0, 1)},
		Also:     rules{evenLoad},
		NearMiss: rules{"code/stuck"},
	},
	{
		Name:   "slow-sink-thread-dumps",
		About:  "A slow sink, in a chain named like its neighbours', without the flame graph",
		Params: "job=orders rate=400 cost=0 write=10", Cluster: threadDumpsOnly, Load: 2,
		Faults: []Fault{slow("sink/slow", "warehouse", write, 0, 1)},
		Also:   rules{evenLoad},
	},
}

var capacities = []Scenario{
	{
		Name: "under-provisioned", About: "Evenly saturated, with the time spread over computing, waiting and the sink",
		Params: "job=orders shuffle=hash rate=400 work=compute cost=3 other-cost=2 write=3", Load: 5,
		Faults:   []Fault{{Cause: evenLoad, In: "enrich", Bottleneck: true, Subtasks: []int{0, 1}}},
		NearMiss: rules{"skew/hot-key", "skew/key-groups", "capacity/source-lag"},
	},
	{
		Name: "source-quota", About: "The queue limits each reader, so lag grows while the job idles",
		Params: "job=orders rate=400 quota=50", Core: true,
		Faults:   []Fault{{Cause: "capacity/source-lag", In: "Source: orders"}},
		NearMiss: rules{bottleneck},
	},
	{
		Name: "no-headroom", About: "Keeps up at 85% busy",
		Params:   "job=orders rate=82 cost=20",
		Info:     rules{"capacity/no-headroom"},
		NearMiss: rules{bottleneck, evenLoad},
	},
	{
		Name: "half-busy", About: "Keeps up at 50% busy, half of it in the sink",
		Params:   "job=orders rate=100 cost=5 write=5",
		NearMiss: rules{"capacity/no-headroom", "sink/slow"},
	},
	{
		Name: "sleeping-source", About: "A source waits for records on the task thread, and reads 100% busy",
		Params:   "job=orders shuffle=none rate=20 reader-sleeps=true backlog=false",
		NearMiss: rules{bottleneck, waiting, "skew/source"},
	},
	{
		Name: "silent-partition", About: "One partition has no records, so windows never fire",
		Params: "job=window parallelism=3 first-partition=0 keys=50 payload=100", Core: true,
		Faults: []Fault{{Cause: "watermark/stalled", In: "Source: clicks", Subtasks: []int{0}}},
	},
	{
		Name: "silent-partition-idleness", About: "The same partition, marked idle",
		Params:   "job=window parallelism=3 first-partition=0 keys=50 payload=100 idleness=3s",
		NearMiss: rules{"watermark/stalled", "skew/source"},
	},
}
