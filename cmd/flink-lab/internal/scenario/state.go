package scenario

import (
	"time"

	"github.com/flink-bp/flink-bp/cmd/flink-lab/internal/cluster"
)

const (
	tolerant = " execution.checkpointing.tolerable-failed-checkpoints=1000"
	restarts = " restart-strategy.type=fixed-delay restart-strategy.fixed-delay.attempts=1000" +
		" restart-strategy.fixed-delay.delay=1s"
	// A lab slot's share of managed memory is below one arena block, and RocksDB in Flink 1.x then
	// flushes on every write.
	rocksDB = " state.backend.type=rocksdb state.backend.rocksdb.memory.fixed-per-slot=48m"
	// incremental uses the spelling that every version accepts.
	incremental = " state.backend.incremental=true"
	// storage is completed by the link's speed; see RemoteStorage.java.
	storage = " state.checkpoints.dir=remote://"

	// tight makes a checkpoint of three seconds or more a danger, without running back to back.
	tight = " checkpoints=7s execution.checkpointing.timeout=6s" + tolerant
	// narrowLink makes checkpoints slower as state grows.
	narrowLink = " checkpoints=1s" + storage + "up-10-down-100/checkpoints"

	// queued has small records, so that about four seconds of them queue in front of each barrier.
	queued = "job=orders rate=600 cost=10 payload=200" + tight
	// smallState has 16 MiB and largeState 80 MiB, all written in the first seconds.
	smallState = "job=profiles rate=40 payload=100 keys=128 pages=2 page=65536"
	largeState = "job=profiles rate=100 payload=100 keys=320 pages=4 page=65536"
	// newKeys adds 2.5 MiB of state a second.
	newKeys = "job=profiles rate=160 payload=100 keys=0 page=16384"
)

var checkpoints = []Scenario{
	{
		Name: "checkpoints-expire", About: "Barriers queue behind backpressure for longer than the timeout",
		Params: "job=orders rate=1000 cost=20 payload=80 checkpoints=2s execution.checkpointing.timeout=4s" + tolerant,
		Core:   true, Traffic: true,
		Faults: []Fault{slow(waiting, "enrich", lookup, 0, 1)},
		Also:   rules{evenLoad, "checkpoint/failing"},
	},
	{
		Name: "barrier-delay", About: "Barriers queue behind backpressure for four seconds",
		Params:   queued,
		Faults:   []Fault{slow(waiting, "enrich", lookup, 0, 1)},
		Also:     rules{evenLoad, "checkpoint/barrier-delay"},
		NearMiss: rules{"checkpoint/failing", "checkpoint/alignment"},
	},
	{
		Name: "unaligned", About: "The same backpressure, with unaligned checkpoints",
		Params:   queued + " execution.checkpointing.unaligned.enabled=true",
		Faults:   []Fault{slow(waiting, "enrich", lookup, 0, 1)},
		Also:     rules{evenLoad},
		NearMiss: rules{"checkpoint/barrier-delay"},
	},
	{
		Name: "two-inputs", About: "One input's barriers come four seconds after the other's",
		Params: "job=two-inputs rate=500 payload=200" + tight,
		Faults: []Fault{slow(waiting, "convert-currency", lookup, 0, 1)},
		Also:   rules{"checkpoint/barrier-delay", evenLoad, "checkpoint/alignment"},
	},
	{
		Name: "async-holds-barriers", About: "A full async queue holds up even unaligned checkpoints",
		Params: "job=async parallelism=1 rate=50 items=200 capacity=5 checkpoints=1s" +
			" execution.checkpointing.unaligned.enabled=true",
		Faults:    []Fault{slow("code/async-capacity", "fetch-price", "", 0)},
		Also:      rules{"checkpoint/barrier-delay", "checkpoint/back-to-back"},
		NearMiss:  rules{"code/stuck"},
		BadAdvice: "unaligned",
	},
	{
		Name: "slow-snapshot", About: "An operator flushes for over three seconds in each checkpoint",
		Params:   "job=orders rate=40 payload=20 work=flush flush=3500 execution.buffer-timeout.interval=1s" + tight,
		Faults:   []Fault{{Cause: "checkpoint/sync", In: "enrich"}},
		NearMiss: rules{"checkpoint/upload", "checkpoint/back-to-back"},
	},
	{
		Name: "slow-storage", About: "Small state takes over three seconds to upload",
		Params: smallState + tight + storage + "up-2.2-down-100/checkpoints", Core: true, Warm: 30 * time.Second,
		Faults:   []Fault{{Cause: "checkpoint/upload", In: "remember"}},
		NearMiss: rules{"checkpoint/sync", "state/full-checkpoints"},
	},
	{
		Name: "back-to-back", About: "The same upload, with a checkpoint due every second",
		Params: smallState + " checkpoints=1s" + storage + "up-2.5-down-100/checkpoints",
		Faults: []Fault{{Cause: "checkpoint/upload", In: "remember"}},
		Also:   rules{"checkpoint/back-to-back"},
	},
	{
		Name: "one-failed-checkpoint", About: "Only the first checkpoint expires",
		Params: "job=orders rate=40 work=flush flush=3000 flushes=1 checkpoints=4s" +
			" execution.checkpointing.timeout=2500ms" + tolerant,
		NearMiss: rules{"checkpoint/failing", "checkpoint/sync"},
	},
	{
		Name: "blocked-committer", About: "A committer with few records waits for ever, and never acknowledges",
		Params: "job=lakehouse payload=20 commits=1 checkpoints=3s execution.checkpointing.timeout=5s" + tolerant,
		Faults: []Fault{slow("code/stuck", "commit-files", "LakehouseJob$Committer.notifyCheckpointComplete", 0)},
		Also:   rules{"checkpoint/failing"},
	},
}

var states = []Scenario{
	{
		Name: "growing-state", About: "Every record adds a key, and nothing expires, so checkpoints take ever longer",
		Params: newKeys + narrowLink, Load: 3, Warm: 40 * time.Second,
		Faults:   []Fault{{Cause: "state/growth", In: "remember"}},
		Also:     rules{"state/full-checkpoints", "checkpoint/upload", "checkpoint/back-to-back"},
		NearMiss: rules{"state/unbounded-sql", "state/window"},
	},
	{
		Name: "state-with-ttl", About: "The same keys expire after 14 s",
		Params: newKeys + " ttl=14s checkpoints=2s", Warm: 40 * time.Second, Load: 2,
		NearMiss: rules{"state/growth"},
	},
	{
		Name: "young-state", About: "The same growth will fill the heap in minutes, though checkpoints are still quick",
		Params: newKeys + " checkpoints=3s", Load: 3, Warm: 35 * time.Second,
		Faults: []Fault{{Cause: "state/growth", In: "remember"}},
	},
	{
		Name: "retry-queue", About: "A few megabytes of operator state will fill the heap in two hours, under RocksDB",
		Params: "job=retry-queue parallelism=1 rate=30 payload=100 checkpoints=3s" + rocksDB, Warm: 35 * time.Second,
		Faults: []Fault{{Cause: "state/growth", In: "keep-for-retry"}},
	},
	{
		Name: "state-on-disk", About: "Keyed state grows as fast in RocksDB, with incremental checkpoints",
		Params: "job=profiles parallelism=1 rate=30 payload=100 keys=0 checkpoints=3s" + rocksDB + incremental,
		Warm:   35 * time.Second, NearMiss: rules{"state/growth"},
	},
	{
		Name: "filling-window", About: "A window fills as fast on the heap, but closes within the hour",
		Params: "job=window parallelism=1 window=1h keep-all=true keys=200 rate=30 payload=4096 checkpoints=3s",
		Warm:   35 * time.Second, NearMiss: rules{"state/growth", "state/window"},
	},
	{
		Name: "one-large-key", About: "One key holds nearly all the state",
		Params: "job=profiles parallelism=4 rate=40 payload=100 keys=100 page=65536 first-key-pages=1500", Load: 2,
		Info:     rules{"skew/state"},
		NearMiss: rules{"state/growth", "skew/hot-key"},
	},
	{
		Name: "buffering-window", About: "A day-long window keeps every record",
		Params: "job=window window=1d keep-all=true keys=200 rate=170 payload=16384" + narrowLink, Load: 3,
		Warm:   40 * time.Second,
		Faults: []Fault{{Cause: "state/window", In: "latest-click"}},
		Also:   rules{"state/full-checkpoints", "checkpoint/upload", "checkpoint/back-to-back"},
	},
	{
		Name: "reducing-window", About: "The same window keeps one record per key",
		Params:   "job=window window=1d keys=200 rate=170 payload=16384" + narrowLink,
		NearMiss: rules{"state/window", "watermark/stalled"},
	},
	{
		Name: "rocksdb-reads", About: "Each record reads many pages, from more state than RocksDB's cache holds",
		Params:   "job=profiles parallelism=1 rate=500 keys=40 pages=250 reads=500" + rocksDB + incremental,
		Load:     oneCore,
		Faults:   []Fault{slow("state/rocksdb", "remember", "ProfilesJob$Remember.map", 0)},
		Also:     rules{evenLoad},
		NearMiss: rules{"code/cpu"},
	},
	{
		Name: "full-checkpoints", About: "Large RocksDB state that hardly changes is uploaded whole each time",
		Params: largeState + rocksDB + tight + storage + "up-12-down-100/checkpoints", Load: 2, Warm: 30 * time.Second,
		Faults: []Fault{{Cause: "state/full-checkpoints"}},
		Also:   rules{"checkpoint/upload"},
	},
	{
		Name: "incremental-checkpoints", About: "The same state, checkpointed incrementally",
		Params:   largeState + rocksDB + incremental + tight + storage + "up-12-down-100/checkpoints",
		Warm:     45 * time.Second,
		NearMiss: rules{"state/full-checkpoints", "state/rocksdb", "state/growth", "skew/state", "checkpoint/upload"},
	},
	{
		Name: "slow-restore", About: "After each of two failures, large state takes 20 s to download",
		Params: largeState + " checkpoints=3s crash-after=700 crashes=2" + restarts +
			storage + "up-200-down-2/checkpoints",
		Warm: 90 * time.Second, Load: 2,
		Faults:   []Fault{{Cause: "state/recovery", In: "remember"}},
		NearMiss: rules{"job/restart-loop"},
	},
	{
		Name: "quick-restore", About: "After one failure, state is back within a second",
		Params: smallState + " checkpoints=3s crash-after=150" + restarts, Warm: 35 * time.Second,
		NearMiss: rules{"state/recovery", "job/restart-loop"},
	},
}

var queries = []Scenario{
	{
		Name: "sql-join", About: "A regular join keeps every row",
		Params: "job=sql query=join rate=80 payload=16384" + narrowLink, Load: 3, Warm: 40 * time.Second,
		Faults: []Fault{{Cause: "state/unbounded-sql", In: "Join"}},
		Also:   rules{"state/full-checkpoints", "checkpoint/upload", "checkpoint/back-to-back"},
	},
	{
		Name: "sql-join-ttl", About: "The same join with a state TTL, which REST does not show",
		Params: "job=sql query=join rate=80 payload=16384 table.exec.state.ttl=10s checkpoints=2s",
		Warm:   40 * time.Second, Load: 2,
		NearMiss: rules{"state/unbounded-sql"},
	},
	{
		Name: "sql-sync-lookup", About: "A lookup join waits 10 ms for each row",
		Params: "job=sql query=lookup rate=400 cost=10",
		Faults: []Fault{slow("sql/sync-lookup", "LookupJoin", "Directory$Blocking.lookup", 0, 1)},
		Also:   rules{evenLoad},
	},
	{
		Name: "sql-async-lookup", About: "The same lookups, made asynchronously",
		Params:   "job=sql query=lookup rate=400 cost=10 async=true",
		NearMiss: rules{"sql/sync-lookup", "code/async-capacity"},
	},
	{
		Name: "sql-late-filter", About: "97% of the rows are dropped after a shuffle and a costly aggregate",
		Params: "job=sql query=filter-late rate=400 cost=10 payload=1000",
		Faults: []Fault{slow("sql/late-filter", "OverAggregate", "SqlJobs$Risk.accumulate", 0, 1)},
		Also:   rules{waiting, evenLoad},
	},
	{
		Name: "sql-early-filter", About: "The same rows are dropped before the shuffle",
		Params:   "job=sql query=filter-early rate=400 cost=10",
		NearMiss: rules{"sql/late-filter"},
	},
	{
		Name: "sql-hot-group", About: "A one-phase GROUP BY with a hot key",
		Params: "job=sql query=group parallelism=4 rate=200 cost=10 hot=0.9",
		Faults: []Fault{slow("sql/two-phase", "GroupAggregate", "SqlJobs$Risk.accumulate")},
		Also:   rules{waiting, "skew/hot-key"},
	},
	{
		Name: "sql-two-phase", About: "The same query with mini-batch and local aggregation",
		Params:   "job=sql query=group parallelism=4 rate=200 cost=10 hot=0.9" + miniBatch,
		NearMiss: rules{"sql/two-phase", "watermark/stalled"},
	},
}

const miniBatch = " table.exec.mini-batch.enabled=true table.exec.mini-batch.allow-latency=1s" +
	" table.exec.mini-batch.size=1000"

var failures = []Scenario{
	{
		Name: "restart-loop", About: "A bad record fails the job every few seconds",
		Params: "job=orders work=crash crash-after=200 checkpoints=2s" + restarts, Core: true,
		Faults:   []Fault{{Cause: "job/restart-loop"}},
		NearMiss: rules{bottleneck, "checkpoint/failing"},
	},
	{
		Name: "failed", About: "A bad record has failed the job for good",
		Params: "job=orders work=crash crash-after=20 restart-strategy.type=none", Warm: 6 * time.Second,
		Faults:   []Fault{{Cause: "job/not-running"}},
		NearMiss: rules{"job/restart-loop"},
	},
	{
		Name: "finished", About: "The input has ended",
		Params: "job=orders limit=20", Warm: 6 * time.Second, Traffic: true,
		Info:    rules{"job/not-running"},
		Unknown: true,
	},
	{
		Name: "no-metrics", About: "A backpressured job whose JobManager answers zeros, marked incomplete",
		Params: "job=orders rate=400 cost=10", Cluster: cluster.Options{NoMetrics: true},
		Unknown:  true,
		NearMiss: rules{"code/stuck"},
	},
}
