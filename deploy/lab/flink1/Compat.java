package flinkbp.lab;

import java.io.IOException;
import java.time.Duration;
import org.apache.flink.api.common.state.StateTtlConfig;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.api.connector.sink2.SinkWriter;
import org.apache.flink.streaming.api.functions.source.RichParallelSourceFunction;
import org.apache.flink.streaming.api.windowing.assigners.TumblingEventTimeWindows;
import org.apache.flink.streaming.api.windowing.time.Time;

/** The few APIs that differ between major versions, as Flink 1 spells them. */
final class Compat {
    abstract static class LegacySource<T> extends RichParallelSourceFunction<T> {}

    abstract static class SimpleSink<T> implements Sink<T> {
        abstract SinkWriter<T> writer(int subtask) throws IOException;

        @Override
        public SinkWriter<T> createWriter(InitContext context) throws IOException {
            return writer(Task.index(context.metricGroup()));
        }
    }

    static StateTtlConfig.Builder ttl(Duration ttl) {
        return StateTtlConfig.newBuilder(org.apache.flink.api.common.time.Time.milliseconds(ttl.toMillis()));
    }

    static TumblingEventTimeWindows tumbling(Duration size) {
        return TumblingEventTimeWindows.of(Time.milliseconds(size.toMillis()));
    }
}
