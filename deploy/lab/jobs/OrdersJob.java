package flinkbp.lab;

import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** A straight pipeline: orders, a shuffle, parse, enrich, format, warehouse. Parameters put a fault in it. */
final class OrdersJob {
    static void build(StreamExecutionEnvironment env, Params params) {
        shuffle(Feed.read(env, params, "orders"), params.text("shuffle", "rebalance"))
                .map(new Steps.Pass()).name("parse")
                .map(new Steps.Lookup(params.integer("cost", 2))).name("enrich")
                .map(new Steps.Pass()).name("format")
                .sinkTo(new Warehouse<>(params.integer("write", 0))).name("warehouse");
    }

    static DataStream<Event> shuffle(DataStream<Event> events, String how) {
        switch (how) {
            case "hash": return events.keyBy(event -> event.key);
            case "rebalance": return events.rebalance();
            case "none": return events;
            default: throw new IllegalArgumentException("shuffle is hash, rebalance or none, not \"" + how + "\"");
        }
    }
}
