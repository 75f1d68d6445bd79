package flinkbp.lab;

import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.Random;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.api.common.functions.RichMapFunction;
import org.apache.flink.api.common.serialization.SimpleStringSchema;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.connector.base.DeliveryGuarantee;
import org.apache.flink.connector.jdbc.JdbcConnectionOptions;
import org.apache.flink.connector.jdbc.JdbcExecutionOptions;
import org.apache.flink.connector.jdbc.core.datastream.sink.JdbcSink;
import org.apache.flink.connector.kafka.sink.KafkaRecordSerializationSchema;
import org.apache.flink.connector.kafka.sink.KafkaSink;
import org.apache.flink.connector.kafka.sink.KafkaSinkBuilder;
import org.apache.flink.connector.kafka.source.KafkaSource;
import org.apache.flink.connector.kafka.source.enumerator.initializer.OffsetsInitializer;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** A DataStream job: bids from Kafka, a shuffle if asked for, the step "enrich" and a sink. */
final class KafkaJob {
    static void build(StreamExecutionEnvironment env, Params params) {
        Outside outside = new Outside(params);
        String topic = outside.bids("bids");
        DataStream<String> bids = env.fromSource(source(outside, topic), WatermarkStrategy.noWatermarks(), topic)
                .setParallelism(params.integer("readers", env.getParallelism()));
        MapFunction<String, String> enrich = new Enrich(params.integer("cost", 0), params.integer("second-cost", 0));
        if (params.flag("lookup", false)) {
            enrich = new Lookup(outside.postgresUrl(), outside.catalogue(), enrich);
        }
        SingleOutputStreamOperator<String> enriched = shuffle(bids, params.text("shuffle", "none")).map(enrich).name("enrich");
        int reportBytes = params.integer("report", 0);
        if (reportBytes > 0) {
            enriched = enriched.map(new Report(reportBytes)).name("report");
        }
        // Thread dumps tell the tasks of different jobs apart by name.
        enriched.sinkTo(sink(outside, params)).name(outside.feed + "_out");
    }

    static KafkaSource<String> source(Outside outside, String topic) {
        return KafkaSource.<String>builder()
                .setBootstrapServers(outside.broker).setTopics(topic).setGroupId(outside.feed).setClientIdPrefix(outside.feed)
                .setStartingOffsets(OffsetsInitializer.committedOffsets())
                .setValueOnlyDeserializer(new SimpleStringSchema())
                .build();
    }

    private static DataStream<String> shuffle(DataStream<String> bids, String how) {
        switch (how) {
            case "none": return bids;
            case "hash": return bids.keyBy(bid -> field(bid, "auction"));
            case "rebalance": return bids.rebalance();
            case "custom": return bids.partitionCustom((auction, n) -> (int) (auction % n), (String bid) -> field(bid, "auction"));
            default: throw new IllegalArgumentException("shuffle is none, hash, rebalance or custom, not \"" + how + "\"");
        }
    }

    private static Sink<String> sink(Outside outside, Params params) {
        String sink = params.text("sink", "none");
        switch (sink) {
            case "none": return new Warehouse<>(0);
            case "kafka": return kafkaSink(outside, params);
            case "jdbc": return jdbcSink(outside, params);
            default: throw new IllegalArgumentException("sink is none, kafka or jdbc, not \"" + sink + "\"");
        }
    }

    private static Sink<String> kafkaSink(Outside outside, Params params) {
        KafkaSinkBuilder<String> sink = KafkaSink.<String>builder()
                .setBootstrapServers(outside.broker)
                .setRecordSerializer(KafkaRecordSerializationSchema.<String>builder()
                        .setTopic(outside.emptyTopic()).setValueSerializationSchema(new SimpleStringSchema()).build())
                .setDeliveryGuarantee(DeliveryGuarantee.valueOf(params.text("guarantee", "NONE")))
                .setTransactionalIdPrefix(outside.feed)
                .setProperty("transaction.timeout.ms", "900000");
        params.options("sink").forEach(sink::setProperty);
        if (params.integer("write-quota", 0) > 0) {
            sink.setProperty("client.id", outside.feed);
        }
        return sink.build();
    }

    private static Sink<String> jdbcSink(Outside outside, Params params) {
        String insert = "INSERT INTO " + outside.ledger() + " VALUES (?, ?, ?) ON CONFLICT DO NOTHING";
        return JdbcSink.<String>builder()
                .withQueryStatement(insert, (statement, bid) -> {
                    statement.setLong(1, field(bid, "id"));
                    statement.setLong(2, field(bid, "price"));
                    statement.setString(3, bid);
                })
                .withExecutionOptions(JdbcExecutionOptions.builder()
                        .withBatchIntervalMs(params.duration("flush-every", "1s").toMillis()).build())
                .buildAtLeastOnce(new JdbcConnectionOptions.JdbcConnectionOptionsBuilder()
                        .withUrl(outside.postgresUrl() + params.text("url-query", "")).withUsername("lab").withPassword("lab").build());
    }

    static long field(String bid, String name) {
        int start = bid.indexOf(':', bid.indexOf(name)) + 1;
        return Long.parseLong(bid, start, bid.indexOf(',', start), 10);
    }

    /** Waits for up to two remote calls. */
    static final class Enrich implements MapFunction<String, String> {
        private final int sellerMillis;
        private final int bidderMillis;

        Enrich(int sellerMillis, int bidderMillis) {
            this.sellerMillis = sellerMillis;
            this.bidderMillis = bidderMillis;
        }

        @Override
        public String map(String bid) throws InterruptedException {
            fetchSeller();
            fetchBidder();
            return bid;
        }

        private void fetchSeller() throws InterruptedException {
            if (sellerMillis > 0) Thread.sleep(sellerMillis);
        }

        private void fetchBidder() throws InterruptedException {
            if (bidderMillis > 0) Thread.sleep(bidderMillis);
        }
    }

    /** Asks Postgres for each bid's auction, and then does the rest of the step. */
    static final class Lookup extends RichMapFunction<String, String> {
        private final String url;
        private final String view;
        private final MapFunction<String, String> rest;
        private transient PreparedStatement select;

        Lookup(String url, String view, MapFunction<String, String> rest) {
            this.url = url;
            this.view = view;
            this.rest = rest;
        }

        @Override
        public String map(String bid) throws Exception {
            query(field(bid, "auction"));
            return rest.map(bid);
        }

        private void query(long auction) throws SQLException {
            if (select == null) {
                select = DriverManager.getConnection(url, "lab", "lab").prepareStatement("SELECT title FROM " + view + " WHERE id = ?");
            }
            select.setLong(1, auction);
            select.executeQuery().close();
        }

        @Override
        public void close() throws SQLException {
            if (select != null) select.getConnection().close();
        }
    }

    /** Turns a bid into a long text of few letters, on which gzip works hard. */
    static final class Report implements MapFunction<String, String> {
        private final String text;

        Report(int bytes) {
            text = new Random(1).ints(bytes, 'a', 'e')
                    .collect(StringBuilder::new, StringBuilder::appendCodePoint, StringBuilder::append).toString();
        }

        @Override
        public String map(String bid) {
            return text;
        }
    }
}
