package diagnose

import "strings"

// activity is what a thread was doing in one stack sample.
type activity string

const (
	waitingForInput  activity = "idle"
	waitingForOutput activity = "backpressured"
	computing        activity = "cpu"
	blockedOnCall    activity = "blocking"
	blockedOnLock    activity = "lock"
	serializing      activity = "serialization"
	asyncQueueFull   activity = "async"
	inRocksDB        activity = "rocksdb"
)

// callPath is what the frames from the outermost down to one frame reveal. It is
// a value, so each branch of a profile's tree extends its own copy.
type callPath struct {
	// hops counts calls from one chained operator into the next. They give the
	// operator's depth only if anchored: the stack is whole and began at the head.
	hops     int
	anchored bool
	// The rest describes the innermost operator only.
	userFrame string
	// caller is the frame in the user's outermost method, if userFrame is in another.
	caller string
	// call is the library frame that user code, or else Flink, called last.
	call     string
	activity activity
	library  string
	sink     bool
	lookup   bool
	async    bool
	// decoding is set where a source turns what it has fetched into a record.
	decoding bool
	// firing is set under a timer, which includes a window's function.
	firing bool
	// inCheckpoint is set under the callbacks that take or commit a checkpoint.
	inCheckpoint bool
	inMail       bool
	// These two say what RocksDB is being used for.
	rocksDBWrite, timers bool
}

// marker gives meaning to the frames that contain a text.
type marker struct {
	text  string
	apply func(*callPath)
}

func doing(a activity) func(*callPath) { return func(p *callPath) { p.activity = a } }

// within is for a library whose own waits and calls all count as its activity.
func within(a activity, library string) func(*callPath) {
	return func(p *callPath) {
		if p.activity == "" || p.library == "" && p.activity == serializing {
			p.activity, p.library = a, library
		}
	}
}

func connector(name string) func(*callPath) { return func(p *callPath) { p.library = name } }

func hop(p *callPath) {
	*p = callPath{hops: p.hops + 1, anchored: p.anchored, inCheckpoint: p.inCheckpoint}
}

func atHead(p *callPath) { p.anchored = p.hops == 0 }

var markers = []marker{
	{"ChainingOutput.pushToOperator", hop},
	{"ChainingOutput.emitWatermark:", hop},
	{"StreamTask.processInput", atHead},
	{"LegacySourceFunctionThread.run", atHead},
	// Only keyed operators have timers, and only the head of a chain is keyed.
	{"InternalTimerServiceImpl.onProcessingTime", atHead},
	// A mail may belong to any operator of the chain.
	{"tasks.mailbox.Mail.run", func(p *callPath) { *p = callPath{} }},

	{"MailboxProcessor.processMailsWhenDefaultActionUnavailable", func(p *callPath) { p.inMail = true }},
	{"TaskMailboxImpl.take", func(p *callPath) {
		if p.inMail {
			p.activity = waitingForInput
		}
	}},
	{"LocalBufferPool.requestMemorySegmentBlocking", doing(waitingForOutput)},
	{"AsyncWaitOperator.addToWorkQueue", doing(asyncQueueFull)},
	{"org.rocksdb.", doing(inRocksDB)},
	{"org.forstdb.", doing(inRocksDB)},
	{"RocksDB.put", func(p *callPath) { p.rocksDBWrite = true }},
	{"RocksDB.merge", func(p *callPath) { p.rocksDBWrite = true }},
	{"RocksDB.write", func(p *callPath) { p.rocksDBWrite = true }},
	{"RocksDBCachingPriorityQueueSet.", func(p *callPath) { p.timers = true }},
	{"locks.ReentrantLock.lock", lockWait},
	{"locks.ReentrantReadWriteLock$", lockWait},

	{"com.esotericsoftware.", within(serializing, "Kryo")},
	{".KryoSerializer.", within(serializing, "Kryo")},
	{"jackson.databind.", within(serializing, "Jackson")},
	{"com.alibaba.fastjson", within(serializing, "Fastjson")},
	{"com.google.gson.", within(serializing, "Gson")},
	{"java.io.ObjectOutputStream.", within(serializing, "Java")},
	{"java.io.ObjectInputStream.", within(serializing, "Java")},
	{"StreamElementSerializer.", within(serializing, "")},
	{"PojoSerializer.", within(serializing, "")},

	{".StreamSink.", func(p *callPath) { p.sink = true }},
	{".SinkWriterOperator.", func(p *callPath) { p.sink = true }},
	{".sink.SinkOperator.", func(p *callPath) { p.sink = true }},
	{".CommitterOperator.", func(p *callPath) { p.sink = true }},
	{"AsyncWaitOperator.processElement", func(p *callPath) { p.async = true }},
	{"RecordEmitter.emitRecord", func(p *callPath) { p.decoding = true }},
	{"DeserializationSchema.deserialize", func(p *callPath) { p.decoding = true }},
	{".onEventTime:", func(p *callPath) { p.firing = true }},
	{".onProcessingTime:", func(p *callPath) { p.firing = true }},
	{".lookup.LookupJoinRunner.", func(p *callPath) { p.lookup = true }},
	{"SubtaskCheckpointCoordinatorImpl.", func(p *callPath) { p.inCheckpoint = true }},

	{"org.apache.kafka.", connector(kafka)},
	{"flink.connector.kafka.", connector(kafka)},
	{"flink.connector.jdbc.", connector(jdbc)},
	{"org.postgresql.", connector(jdbc)},
	{"com.mysql.", connector(mysql)},
	{"org.mariadb.", connector(mysql)},
	{".clickhouse.", connector(clickhouse)},
}

// The connectors that have advice of their own.
const (
	kafka      = "kafka"
	jdbc       = "jdbc"
	mysql      = "mysql"
	clickhouse = "clickhouse"
)

// lockWait leaves a queue's or mailbox's own lock to whatever uses it.
func lockWait(p *callPath) {
	if p.activity == "" {
		p.activity = blockedOnLock
	}
}

// enter extends the path by one frame.
func (p callPath) enter(name string) callPath {
	if IsUserCode(name) {
		if p.caller == "" && withoutLine(name) != withoutLine(p.userFrame) {
			p.caller = p.userFrame
		}
		p.userFrame, p.call = name, ""
		return p
	}
	if p.call == "" && p.userFrame != "" {
		p.call = name
	}
	for _, m := range markers {
		if strings.Contains(name, m.text) {
			m.apply(&p)
		}
	}
	return p
}

// The JVM calls a thread RUNNABLE while it waits in these.
var nativeWaits = []string{
	"sun.nio.ch.", "java.net.", "sun.nio.fs.", "java.io.FileInputStream.", "java.io.FileOutputStream.",
	"java.io.RandomAccessFile.", "java.io.FileDescriptor.", "io.netty.channel.epoll.",
}

// A thread that is off the CPU anywhere else is waiting to enter a monitor.
var deliberateWaits = []string{"java.lang.Thread.sleep", "java.lang.Object.wait", "jdk.internal.misc.Unsafe.park", "sun.misc.Unsafe.park"}

// activityAt says what a sample that ends in the frame leaf was doing.
func (p callPath) activityAt(leaf string, onCPU bool) activity {
	waits := onCPU && hasAnyPrefix(leaf, nativeWaits) || !onCPU && hasAnyPrefix(leaf, deliberateWaits)
	switch {
	// A parser that reads from a socket is waiting, not parsing.
	case p.activity != "" && (p.activity != serializing || !waits):
		return p.activity
	case waits:
		return blockedOnCall
	case onCPU:
		return computing
	}
	return blockedOnLock
}

func hasAnyPrefix(text string, prefixes []string) bool {
	for _, prefix := range prefixes {
		if strings.HasPrefix(text, prefix) {
			return true
		}
	}
	return false
}

// sampleGroup is the samples that ended on one path.
type sampleGroup struct {
	callPath
	leaf    string
	samples int
}

// groupSamples flattens a profile, with each group's activity settled.
func groupSamples(root *Frame) (groups []sampleGroup) {
	var walk func(f *Frame, path callPath)
	walk = func(f *Frame, path callPath) {
		on, off := f.OnCPU, f.OffCPU
		for i := range f.Children {
			child := &f.Children[i]
			on, off = on-child.OnCPU, off-child.OffCPU
			walk(child, path.enter(child.Name))
		}
		add := func(samples int, onCPU bool) {
			if samples > 0 {
				g := sampleGroup{path, f.Name, samples}
				g.activity = path.activityAt(f.Name, onCPU)
				groups = append(groups, g)
			}
		}
		add(on, true)
		add(off, false)
	}
	walk(root, callPath{})
	return groups
}
