package flinkbp.lab;

import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** Totals call time per base station. One station takes nearly all calls, and describing a total takes 1 ms. */
public final class StationJob {
    public static class Call {
        public String station;
        public boolean connected;
        public long seconds;
        public String caller;
        public String callee;
    }

    static void build(StreamExecutionEnvironment env, Params params) {
        DataStream<Call> totals = calls(env, params)
                .filter(call -> call.connected)
                .keyBy(call -> call.station)
                .sum("seconds");
        int spread = params.integer("rebalance", 0);
        int parallelism = spread > 0 ? spread : env.getParallelism();
        (spread > 0 ? totals.rebalance() : totals)
                .map(new Describe()).setParallelism(parallelism)
                .sinkTo(new Warehouse<>(0)).name("report").setParallelism(parallelism);
    }

    /** One chain behind a legacy source: no busy time, no backpressure and nothing in Flink's flame graph. */
    static void unkeyed(StreamExecutionEnvironment env, Params params) {
        calls(env, params).filter(call -> call.connected).map(new Describe()).sinkTo(new Warehouse<>(0)).name("report");
    }

    private static DataStream<Call> calls(StreamExecutionEnvironment env, Params params) {
        double rate = params.number("rate", 4000) / env.getParallelism();
        return env.addSource(new Calls(rate, params.flag("backlog", false))).name("calls");
    }

    static final class Describe implements MapFunction<Call, String> {
        @Override
        public String map(Call total) throws InterruptedException {
            Thread.sleep(1);
            return total.station + " has carried " + total.seconds + " s of calls";
        }
    }

    /** A legacy source: it runs on a thread of its own, and Flink reports no busy time for it. */
    static final class Calls extends Compat.LegacySource<Call> {
        private final double rate;
        private final boolean reportsBacklog;
        private volatile boolean cancelled;
        private volatile long sent;

        Calls(double rate, boolean reportsBacklog) {
            this.rate = rate;
            this.reportsBacklog = reportsBacklog;
        }

        @Override
        public void run(SourceContext<Call> context) throws InterruptedException {
            long started = System.currentTimeMillis();
            if (reportsBacklog) {
                getRuntimeContext().getMetricGroup().gauge("pendingRecords", () -> pending(started));
            }
            while (!cancelled) {
                if (pending(started) > 0) {
                    context.collect(call(sent++));
                } else {
                    Thread.sleep(50);
                }
            }
        }

        private long pending(long started) {
            return (long) ((System.currentTimeMillis() - started) * rate / 1000) - sent;
        }

        private static Call call(long n) {
            Call call = new Call();
            call.station = "sid_" + (n % 49 == 0 ? 1 + n / 49 % 9 : 0);
            call.connected = n % 4 != 0;
            call.seconds = n % 50;
            call.caller = "subscriber-" + n % 9973;
            call.callee = "subscriber-" + n % 7919;
            return call;
        }

        @Override
        public void cancel() {
            cancelled = true;
        }
    }
}
