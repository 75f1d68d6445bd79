package flinkbp.lab;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.flink.streaming.api.datastream.AsyncDataStream;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.async.AsyncFunction;
import org.apache.flink.util.Collector;

/** Splits each order into items and prices them through async I/O. */
final class AsyncJob {
    static void build(StreamExecutionEnvironment env, Params params) {
        int items = params.integer("items", 1);
        int latency = params.integer("latency", 100);
        DataStream<Event> split = Feed.read(env, params, "orders").rebalance()
                .flatMap((Event order, Collector<Event> out) -> {
                    for (int i = 0; i < items; i++) out.collect(order);
                }).returns(Event.class).name("split-items");
        AsyncFunction<Event, Event> price = (item, result) -> after(latency, List.of(item)).thenAccept(result::complete);
        AsyncDataStream.unorderedWait(split, price, 1, TimeUnit.MINUTES, params.integer("capacity", 100))
                .returns(Event.class).name("fetch-price")
                .sinkTo(new Warehouse<>(0)).name("warehouse");
    }

    static <T> CompletableFuture<T> after(int millis, T reply) {
        return new CompletableFuture<T>().completeOnTimeout(reply, millis, TimeUnit.MILLISECONDS);
    }
}
