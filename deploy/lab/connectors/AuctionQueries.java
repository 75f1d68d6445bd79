package flinkbp.lab;

import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.table.functions.ScalarFunction;

/** SQL jobs over Kafka and Postgres, most in the shapes of the Nexmark benchmark. Joins call their sides a and b. */
public final class AuctionQueries {
    static void build(StreamExecutionEnvironment env, Params params) {
        StreamTableEnvironment sql = StreamTableEnvironment.create(env);
        sql.createTemporarySystemFunction("appraise", new Appraise());
        String name = params.text("query", "copy");
        if (name.equals("python")) {
            // PyFlink looks for its interpreter in the table settings alone.
            sql.getConfig().addConfiguration(params.flink);
            sql.executeSql("CREATE TEMPORARY SYSTEM FUNCTION score AS 'udfs.score' LANGUAGE PYTHON");
        }
        Tables tables = new Tables(sql, params);
        String select = "SELECT " + params.text("hint", "") + " " + query(name, tables, params);
        sql.createStatementSet().addInsertSql("INSERT INTO " + tables.sink() + " " + select).attachAsDataStream();
    }

    /** Returns what follows SELECT. */
    private static String query(String name, Tables tables, Params params) {
        int cost = params.integer("cost", 0);
        String condition = params.text("join-on", "");
        String appraised = "appraise(price, " + cost + ")";
        switch (name) {
            case "copy": return "id, price, note FROM " + tables.kafka("bids", false);
            case "appraise": return "id, " + appraised + ", note FROM " + tables.kafka("bids", false);
            case "python": return "id, score(price, " + cost + "), note FROM " + tables.kafka("bids", false);
            case "regexp":
                return "id, price, REGEXP_EXTRACT(note, '([a-z]+)[a-m][a-z]*=([0-9]+)', 2) FROM " + tables.kafka("bids", false);
            case "lookup":
                return "b.id, b.price, a.title || b.note FROM " + tables.kafka("bids", false) + " b JOIN " + tables.lookup()
                        + " FOR SYSTEM_TIME AS OF b.seen a ON b.auction = a.id";
            case "join":
                return "b.id, b.price, a.note || b.note FROM " + tables.kafka("bids", true) + " b JOIN "
                        + tables.kafka("auctions", true) + " a ON b.auction = a.id " + condition;
            case "top-bids":
                return "auction, price, note FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY auction ORDER BY price DESC) AS place"
                        + " FROM " + tables.kafka("bids", false) + ") WHERE place <= 10";
            case "hop":
                return "auction, COUNT(*), MAX(note) FROM TABLE(HOP(TABLE " + tables.kafka("bids", true)
                        + ", DESCRIPTOR(ts), INTERVAL '2' SECOND, INTERVAL '6' SECOND)) GROUP BY auction, window_start, window_end";
            case "daily":
                return "COUNT(*), " + distinctCounts() + ", DATE_FORMAT(ts, 'yyyy-MM-dd') FROM " + tables.kafka("bids", false)
                        + " GROUP BY DATE_FORMAT(ts, 'yyyy-MM-dd')";
            case "cdc": return "id, " + appraised + ", note FROM " + tables.cdc("orders");
            case "cdc-join":
                return "b.price * 100000000 + a.id, a.price, a.note || b.note FROM " + tables.cdc("orders") + " a JOIN "
                        + tables.cdc("payments") + " b ON a.id = b.id " + condition;
            default: throw new IllegalArgumentException("unknown query \"" + name + "\"");
        }
    }

    /** Bidders and auctions, counted in several ways. */
    private static String distinctCounts() {
        StringBuilder sum = new StringBuilder("COUNT(DISTINCT bidder) + COUNT(DISTINCT auction)");
        for (int band = 1; band <= 20; band++) {
            sum.append(" + COUNT(DISTINCT MOD(bidder + ").append(band).append(" * auction, 5000))");
        }
        return sum.toString();
    }

    /** Waits, as for a remote call. */
    public static final class Appraise extends ScalarFunction {
        public Long eval(Long price, Integer millis) throws InterruptedException {
            if (millis > 0) Thread.sleep(millis);
            return price;
        }
    }
}
