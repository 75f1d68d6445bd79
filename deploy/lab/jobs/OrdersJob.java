package flinkbp.lab;

import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** Straight pipelines. Parameters put a fault in them. */
final class OrdersJob {
    /** Orders, a shuffle, then one chain: parse, enrich, format, warehouse. */
    static void build(StreamExecutionEnvironment env, Params params) {
        int restMillis = params.integer("other-cost", 0);
        String work = params.text("work", "wait");
        SingleOutputStreamOperator<Event> parsed =
                shuffle(Feed.read(env, params, "orders"), params.text("shuffle", "rebalance"), new Steps.Decode(restMillis));
        SingleOutputStreamOperator<Event> enriched = work.equals("kryo")
                ? parsed.map(new Basket.Open()).name("open-basket").map(new Basket.Close())
                : parsed.map(step(work, params));
        enriched.name(params.text("step", "enrich"))
                .map(new Steps.Render(restMillis)).name("format")
                .sinkTo(new Warehouse<>(params.integer("write", 0), params.integer("hung-writer", -1))).name("warehouse");
    }

    /** Each step has a parallelism of its own, and the first is chained to the source. */
    static void stages(StreamExecutionEnvironment env, Params params) {
        DataStream<Event> orders = Feed.read(env, params, "orders");
        orders.map(new Steps.Decode(params.integer("decode", 0))).name("decode").setParallelism(orders.getParallelism())
                .map(new Steps.Pass()).name("validate")
                .map(new Steps.Lookup(params.integer("cost", 2))).name("enrich").setParallelism(params.integer("enrichers", 2))
                .sinkTo(new Warehouse<>(0)).name("warehouse").setParallelism(1);
    }

    private static SingleOutputStreamOperator<Event> shuffle(DataStream<Event> orders, String how, Steps.Decode parse) {
        switch (how) {
            case "hash": return orders.keyBy(order -> order.key).map(parse).name("parse");
            case "rebalance": return orders.rebalance().map(parse).name("parse");
            case "forward": return orders.map(parse).name("parse").startNewChain();
            case "none": return orders.map(parse).name("parse");
            default: throw new IllegalArgumentException("shuffle is hash, rebalance, forward or none, not \"" + how + "\"");
        }
    }

    private static MapFunction<Event, Event> step(String work, Params params) {
        int millis = params.integer("cost", 2);
        switch (work) {
            case "wait": return new Steps.Lookup(millis);
            case "compute": return new Steps.Score(millis);
            case "rank": return new Ranking(millis);
            case "lock": return new Steps.SharedClient(millis);
            case "socket": return new PriceClient(millis);
            case "uneven": return new Steps.Uneven(millis, params.integer("slow-subtask", -1));
            case "reload": return new Steps.Reload(millis, params.duration("reload-every", "12s").toMillis());
            case "leak": return new LeakyCache(millis);
            case "crash": return new Steps.Crash(params.integer("crash-after", 100), params.integer("crashes", Integer.MAX_VALUE));
            case "flush": return new Steps.Batch(params.integer("flush", 0), params.integer("flushes", Integer.MAX_VALUE));
            default: throw new IllegalArgumentException("unknown work \"" + work + "\"");
        }
    }
}
