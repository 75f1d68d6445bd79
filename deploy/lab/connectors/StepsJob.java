package flinkbp.lab;

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.streaming.api.datastream.AsyncDataStream;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.async.AsyncFunction;
import org.apache.flink.util.Collector;
import org.apache.flink.util.TimeUtils;

/**
 * Bids from Kafka through the steps that the parameter "steps" lists, such as hash,wait:8,split:3.
 *
 * <pre>
 * hash, rebalance      a shuffle; hash is by auction
 * wait:MS, compute:MS  sleeps, or uses that much processor time, for each record
 * async:MS:CAPACITY    an asynchronous call
 * split:N, keep:N      emits N records for each, or N percent of them
 * window:SIZE:MS       a tumbling window by auction, which waits MS for each record that it adds
 * unchain, group:NAME  the step before it starts a chain, or a slot sharing group
 * </pre>
 */
final class StepsJob {
    static void build(StreamExecutionEnvironment env, Params params) {
        Outside outside = new Outside(params);
        String topic = outside.bids("bids");
        DataStream<String> bids = env.fromSource(KafkaJob.source(outside, topic), WatermarkStrategy.forMonotonousTimestamps(), topic)
                .setParallelism(params.integer("readers", env.getParallelism()));
        int number = 0;
        for (String step : params.text("steps", "wait:0").split(",")) {
            bids = add(bids, step.split(":"), ++number);
        }
        bids.sinkTo(new Warehouse<>(0)).name(outside.feed + "_out");
    }

    private static DataStream<String> add(DataStream<String> bids, String[] step, int number) {
        switch (step[0]) {
            case "hash": return bids.keyBy(bid -> KafkaJob.field(bid, "auction"));
            case "rebalance": return bids.rebalance();
            case "unchain": return ((SingleOutputStreamOperator<String>) bids).startNewChain();
            case "group": return ((SingleOutputStreamOperator<String>) bids).slotSharingGroup(step[1]);
            default: return operator(bids, step).name(step[0] + "-" + number);
        }
    }

    private static SingleOutputStreamOperator<String> operator(DataStream<String> bids, String[] step) {
        if (step[0].equals("window")) {
            Duration size = TimeUtils.parseDuration(step[1]);
            int millis = Integer.parseInt(step[2]);
            return bids.keyBy(bid -> KafkaJob.field(bid, "auction")).window(Compat.tumbling(size)).reduce((earlier, later) -> {
                Thread.sleep(millis);
                return later;
            });
        }
        int amount = Integer.parseInt(step[1]);
        switch (step[0]) {
            case "wait": return bids.map(new KafkaJob.Enrich(amount, 0));
            case "compute": return bids.map(new Compute(amount));
            case "keep": return bids.filter(bid -> KafkaJob.field(bid, "price") % 100 < amount);
            case "split":
                return bids.flatMap((String bid, Collector<String> out) -> {
                    for (int i = 0; i < amount; i++) out.collect(bid);
                }).returns(String.class);
            case "async":
                AsyncFunction<String, String> call = (bid, result) -> AsyncJob.after(amount, List.of(bid)).thenAccept(result::complete);
                return AsyncDataStream.unorderedWait(bids, call, 1, TimeUnit.MINUTES, Integer.parseInt(step[2])).returns(String.class);
            default: throw new IllegalArgumentException("unknown step \"" + step[0] + "\"");
        }
    }

    /** Goes by the thread's own processor time, so a record takes longer when processors are shared. */
    static final class Compute implements MapFunction<String, String> {
        private final int millis;
        private long state;

        Compute(int millis) {
            this.millis = millis;
        }

        @Override
        public String map(String bid) {
            ThreadMXBean threads = ManagementFactory.getThreadMXBean();
            for (long end = threads.getCurrentThreadCpuTime() + millis * 1_000_000L; threads.getCurrentThreadCpuTime() < end; ) {
                for (int i = 0; i < 20_000; i++) state = state * 6364136223846793005L + i;
            }
            return bid;
        }
    }
}
