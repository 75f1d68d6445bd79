package flinkbp.lab;

import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.co.CoMapFunction;

/** Jobs whose graph is not a straight line. */
final class BranchJobs {
    /** One stream feeds three branches, so that a slow one starves the other two. */
    static void fanOut(StreamExecutionEnvironment env, Params params) {
        DataStream<Event> clicks = Feed.read(env, params, "clicks");
        branch(clicks, "count-views", params.integer("views-cost", 1), "dashboard");
        branch(clicks, "geo-locate", params.integer("cost", 10), "geo-index");
        branch(clicks, "compress", 0, "archive");
    }

    /** Two sources merge in front of one step. */
    static void union(StreamExecutionEnvironment env, Params params) {
        DataStream<Event> orders = Feed.read(env, params, "web-orders").union(Feed.read(env, params, "app-orders"));
        branch(orders, "enrich", params.integer("cost", 10), "warehouse");
    }

    /** Orders and payments meet in one operator; only the payments go through a costly step first. */
    static void twoInputs(StreamExecutionEnvironment env, Params params) {
        DataStream<Event> payments = Feed.read(env, params, "payments")
                .rebalance().map(new Steps.Lookup(params.integer("cost", 10))).name("convert-currency");
        Feed.read(env, params, "orders").connect(payments)
                .keyBy(order -> order.key, payment -> payment.key)
                .map(new Match()).name("match")
                .sinkTo(new Warehouse<>(0)).name("ledger");
    }

    /** Two pipelines that share nothing but the job, so that each can have a fault of its own. */
    static void twoPipelines(StreamExecutionEnvironment env, Params params) {
        Feed.read(env, params, "orders").keyBy(order -> order.key)
                .map(new Steps.Lookup(params.integer("cost", 10))).name("enrich")
                .sinkTo(new Warehouse<>(0)).name("warehouse");
        Feed.read(env, params, "refunds").rebalance()
                .map(new Steps.Pass()).name("format")
                .sinkTo(new Warehouse<>(params.integer("write", 0))).name("ledger");
    }

    /** A trunk of ten steps and five branches of ten, each step a vertex. One of them looks something up. */
    static void manySteps(StreamExecutionEnvironment env, Params params) {
        DataStream<Event> trunk = steps(Feed.read(env, params, "orders"), "prepare", params);
        for (String branch : new String[] {"billing", "fraud", "search", "stock", "audit"}) {
            steps(trunk, branch, params).sinkTo(new Warehouse<>(0)).name(branch);
        }
    }

    private static DataStream<Event> steps(DataStream<Event> events, String name, Params params) {
        for (int i = 1; i <= 10; i++) {
            String step = name + "-" + i;
            boolean looksUp = step.equals(params.text("lookup", "stock-7"));
            events = events.rebalance().map(looksUp ? new Steps.Lookup(params.integer("cost", 10)) : new Steps.Pass()).name(step);
        }
        return events;
    }

    private static final class Match implements CoMapFunction<Event, Event, Event> {
        @Override public Event map1(Event order) { return order; }
        @Override public Event map2(Event payment) { return payment; }
    }

    private static void branch(DataStream<Event> events, String step, int millis, String sink) {
        events.rebalance().map(new Steps.Lookup(millis)).name(step).sinkTo(new Warehouse<>(0)).name(sink);
    }
}
