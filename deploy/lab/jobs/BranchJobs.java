package flinkbp.lab;

import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** Jobs whose graph is not a straight line. */
final class BranchJobs {
    /** One stream feeds three branches, so that a slow one starves the other two. */
    static void fanOut(StreamExecutionEnvironment env, Params params) {
        DataStream<Event> clicks = Feed.read(env, params, "clicks");
        branch(clicks, "count-views", params.integer("views-cost", 1), "dashboard");
        branch(clicks, "geo-locate", params.integer("cost", 10), "geo-index");
        branch(clicks, "compress", 0, "archive");
    }

    private static void branch(DataStream<Event> events, String step, int millis, String sink) {
        events.rebalance().map(new Steps.Lookup(millis)).name(step).sinkTo(new Warehouse<>(0)).name(sink);
    }
}
