package flinkbp.lab;

import java.time.Duration;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.streaming.api.datastream.WindowedStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.windowing.ProcessWindowFunction;
import org.apache.flink.streaming.api.windowing.windows.TimeWindow;
import org.apache.flink.util.Collector;

/** Finds each key's latest click per event-time window, either as clicks arrive or by keeping them all. */
final class WindowJob {
    static void build(StreamExecutionEnvironment env, Params params) {
        WatermarkStrategy<Event> watermarks = WatermarkStrategy.forMonotonousTimestamps();
        Duration idleness = params.duration("idleness", "0s");
        if (!idleness.isZero()) {
            watermarks = watermarks.withIdleness(idleness);
        }
        WindowedStream<Event, Long, TimeWindow> windows = Feed.read(env, params, "clicks", watermarks)
                .keyBy(click -> click.key)
                .window(Compat.tumbling(params.duration("window", "5s")));
        (params.flag("keep-all", false) ? windows.process(new Latest()) : windows.reduce((earlier, later) -> later))
                .name("latest-click")
                .sinkTo(new Warehouse<>(0)).name("dashboard");
    }

    private static final class Latest extends ProcessWindowFunction<Event, Event, Long, TimeWindow> {
        @Override
        public void process(Long key, Context context, Iterable<Event> clicks, Collector<Event> out) {
            Event latest = null;
            for (Event click : clicks) latest = click;
            out.collect(latest);
        }
    }
}
