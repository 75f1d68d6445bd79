package flinkbp.lab;

import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.table.functions.AggregateFunction;

/** Flink SQL queries over generated orders. */
public final class SqlJobs {
    static void build(StreamExecutionEnvironment env, Params params) {
        StreamTableEnvironment tables = StreamTableEnvironment.create(env);
        int cost = params.integer("cost", 0);
        for (String table : new String[] {"orders", "payments"}) {
            tables.executeSql(String.format(
                    "CREATE TABLE %s (id BIGINT, dice INT, shop AS IF(dice < %d, 0, MOD(ABS(id), 100000)),"
                            + " note AS RPAD(CAST(id AS STRING), %d, '.'), arrived AS PROCTIME())"
                            + " WITH ('connector' = 'datagen', 'rows-per-second' = '%d', 'fields.dice.min' = '0', 'fields.dice.max' = '99')",
                    table, Math.round(params.number("hot", 0) * 100), params.integer("payload", 4000), params.integer("rate", 100)));
        }
        tables.executeSql(String.format(
                "CREATE TABLE shops (shop BIGINT, city STRING) WITH ('connector' = 'directory', 'latency' = '%d', 'async' = '%b')",
                cost, params.flag("async", false)));
        tables.executeSql("CREATE TABLE report (id BIGINT, detail STRING, note STRING) WITH ('connector' = 'blackhole')");
        tables.createTemporarySystemFunction("risk", new Risk(cost));
        tables.createStatementSet().addInsertSql("INSERT INTO report " + query(params.text("query", ""))).attachAsDataStream();
    }

    private static String query(String name) {
        String byShop = "SELECT shop, CAST(risk(note) AS STRING), '' FROM orders GROUP BY shop";
        String withCity = "SELECT o.id, s.city, o.note FROM orders o JOIN shops FOR SYSTEM_TIME AS OF o.arrived s ON o.shop = s.shop";
        String running = "SELECT id, dice, note, risk(note) OVER (PARTITION BY shop ORDER BY arrived"
                + " ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW) AS score FROM orders";
        switch (name) {
            case "join": return "SELECT o.id, p.note, o.note FROM orders o JOIN payments p ON o.id = p.id";
            case "lookup": return withCity;
            case "group": return byShop;
            case "filter-late": return "SELECT id, CAST(score AS STRING), note FROM (" + running + ") WHERE dice < 3";
            case "filter-early": return "SELECT id, CAST(score AS STRING), note FROM (" + running + " WHERE dice < 3)";
            default: throw new IllegalArgumentException("unknown query \"" + name + "\"");
        }
    }

    public static class Total {
        public long value;
    }

    /** An aggregate that costs time per row, and whose partial results merge for free. */
    public static final class Risk extends AggregateFunction<Long, Total> {
        private final int millis;

        Risk(int millis) {
            this.millis = millis;
        }

        public void accumulate(Total total, String note) throws InterruptedException {
            Thread.sleep(millis);
            total.value += note.length();
        }

        public void merge(Total total, Iterable<Total> parts) {
            for (Total part : parts) total.value += part.value;
        }

        @Override public Total createAccumulator() { return new Total(); }
        @Override public Long getValue(Total total) { return total.value; }
    }
}
