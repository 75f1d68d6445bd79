package flinkbp.lab;

import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SourceSplit;
import org.apache.flink.core.io.InputStatus;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/**
 * A source in front of an imagined message queue. Records arrive at a fixed rate whether or not
 * the job keeps up, and the unread ones are reported as pendingRecords, as Kafka's source does.
 */
final class Feed extends SplitlessSource<Event> {
    private static final long POLL_MILLIS = 25;

    /** Records per second, over all subtasks. */
    private final double rate;
    /** The share of them in subtask 0's partition; negative for an even share. */
    private final double firstShare;
    /** A quota of the queue's, in records per second per reader. */
    private final double quota;
    /** Distinct keys; 0 gives every record a new one. */
    private final int keys;
    /** The share of records that have key 0. */
    private final double hotShare;
    private final int payloadBytes;
    /** Records per subtask after which it ends. */
    private final int limit;
    private final boolean reportsBacklog;
    /** Waits for records on the task thread, which Flink counts as busy. */
    private final boolean sleeps;
    private final int parallelism;

    Feed(Params params, int parallelism) {
        this.parallelism = params.integer("readers", parallelism);
        rate = params.number("rate", 100);
        firstShare = params.number("first-partition", -1);
        quota = params.number("quota", Double.MAX_VALUE);
        keys = params.integer("keys", 10_000);
        hotShare = params.number("hot", 0);
        payloadBytes = params.integer("payload", 4000);
        limit = params.integer("limit", Integer.MAX_VALUE);
        reportsBacklog = params.flag("backlog", true);
        sleeps = params.flag("reader-sleeps", false);
    }

    static SingleOutputStreamOperator<Event> read(StreamExecutionEnvironment env, Params params, String topic) {
        return read(env, params, topic, WatermarkStrategy.noWatermarks());
    }

    static SingleOutputStreamOperator<Event> read(
            StreamExecutionEnvironment env, Params params, String topic, WatermarkStrategy<Event> watermarks) {
        Feed feed = new Feed(params, env.getParallelism());
        return env.fromSource(feed, watermarks, topic).returns(Event.class).setParallelism(feed.parallelism);
    }

    @Override
    public SourceReader<Event, SourceSplit> createReader(SourceReaderContext context) {
        Reader reader = new Reader(context.getIndexOfSubtask());
        if (reportsBacklog) {
            context.metricGroup().setPendingRecordsGauge(reader::pending);
        }
        return reader;
    }

    private final class Reader implements SourceReader<Event, SourceSplit> {
        private final int subtask;
        private final double arrivalRate;
        private final long started = System.currentTimeMillis();
        private final Random random;
        private volatile long read;

        Reader(int subtask) {
            this.subtask = subtask;
            random = new Random(subtask);
            if (firstShare < 0) {
                arrivalRate = rate / parallelism;
            } else {
                arrivalRate = rate * (subtask == 0 ? firstShare : (1 - firstShare) / (parallelism - 1));
            }
        }

        private long soFar(double perSecond) {
            return (long) ((System.currentTimeMillis() - started) * perSecond / 1000);
        }

        long pending() {
            return Math.max(0, soFar(arrivalRate) - read);
        }

        @Override
        public InputStatus pollNext(ReaderOutput<Event> output) throws InterruptedException {
            if (read >= limit) {
                return InputStatus.END_OF_INPUT;
            }
            if (read < soFar(Math.min(arrivalRate, quota))) {
                output.collect(next(), started + (long) (read * 1000 / arrivalRate));
                read++;
            } else if (sleeps) {
                Thread.sleep(POLL_MILLIS);
            } else {
                return InputStatus.NOTHING_AVAILABLE;
            }
            return InputStatus.MORE_AVAILABLE;
        }

        private Event next() {
            Event event = new Event();
            event.sequence = read * parallelism + subtask;
            if (random.nextDouble() >= hotShare) {
                event.key = keys == 0 ? event.sequence : event.sequence % keys;
            }
            event.payload = new byte[payloadBytes];
            return event;
        }

        @Override
        public CompletableFuture<Void> isAvailable() {
            return new CompletableFuture<Void>().completeOnTimeout(null, POLL_MILLIS, TimeUnit.MILLISECONDS);
        }

        @Override public List<SourceSplit> snapshotState(long checkpoint) { return List.of(); }
        @Override public void start() {}
        @Override public void addSplits(List<SourceSplit> splits) {}
        @Override public void notifyNoMoreSplits() {}
        @Override public void close() {}
    }
}
