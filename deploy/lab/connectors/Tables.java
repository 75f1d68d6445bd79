package flinkbp.lab;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.flink.table.api.TableEnvironment;

/**
 * Declares the tables of the SQL jobs, and returns their names. A parameter such as
 * "sink:sink.parallelism=4" sets an option of the source, lookup or sink tables.
 */
final class Tables {
    private static final String RESULT = "id BIGINT, amount BIGINT, note STRING";
    private static final String KEY = ", PRIMARY KEY (id) NOT ENFORCED";

    private final TableEnvironment sql;
    private final Params params;
    private final Outside outside;

    Tables(TableEnvironment sql, Params params) {
        this.sql = sql;
        this.params = params;
        outside = new Outside(params);
    }

    String kafka(String name, boolean eventTime) {
        String topic = outside.bids(name);
        String time = eventTime
                ? "ts TIMESTAMP_LTZ(3) METADATA FROM 'timestamp', WATERMARK FOR ts AS ts - INTERVAL '1' SECOND"
                : "ts TIMESTAMP_LTZ(3) METADATA FROM 'timestamp', seen AS PROCTIME()";
        return create("source", topic, "id BIGINT, auction BIGINT, bidder BIGINT, price BIGINT, note STRING, " + time,
                "connector", "kafka", "topic", topic, "format", "json", "properties.bootstrap.servers", outside.broker,
                "properties.group.id", outside.feed, "properties.client.id.prefix", outside.feed);
    }

    String cdc(String name) {
        String table = outside.changingTable(name);
        return create("source", table, "id BIGINT, price BIGINT, note STRING" + KEY,
                "connector", "postgres-cdc", "hostname", "127.0.0.1", "port", String.valueOf(outside.postgresPort),
                "username", "lab", "password", "lab", "database-name", "postgres", "schema-name", "public", "table-name", table,
                "slot.name", table, "debezium.publication.name", table, "decoding.plugin.name", "pgoutput",
                "scan.incremental.snapshot.enabled", "true");
    }

    String lookup() {
        return jdbc("lookup", outside.catalogue(), "id BIGINT, title STRING");
    }

    String sink() {
        String kind = params.text("sink", "none");
        String name = outside.feed + "_out";
        String path = "remote://" + params.text("link", "up-200-down-200") + "/" + name;
        switch (kind) {
            case "none": return create("sink", name, RESULT, "connector", "blackhole");
            case "jdbc": return jdbc("sink", outside.ledger(), RESULT + KEY);
            case "files": return create("sink", name, RESULT, "connector", "filesystem", "path", outside.folder + "/" + name, "format", "json");
            case "kafka":
                return create("sink", outside.emptyTopic(), RESULT, "connector", "kafka", "topic", name, "format", "json",
                        "properties.bootstrap.servers", outside.broker, "properties.client.id", outside.feed);
            case "paimon":
                return create("sink", name, RESULT + KEY, "connector", "paimon", "path", path, "auto-create", "true", "bucket", "2");
            default: throw new IllegalArgumentException("sink is none, jdbc, files, kafka or paimon, not \"" + kind + "\"");
        }
    }

    private String jdbc(String role, String table, String columns) {
        return create(role, table, columns, "connector", "jdbc", "url", outside.postgresUrl() + params.text("url-query", ""),
                "table-name", table, "username", "lab", "password", "lab");
    }

    private String create(String role, String name, String columns, String... pairs) {
        Map<String, String> options = new LinkedHashMap<>();
        for (int i = 0; i < pairs.length; i += 2) options.put(pairs[i], pairs[i + 1]);
        options.putAll(params.options(role));
        sql.executeSql("CREATE TABLE " + name + " (" + columns + ") WITH (" + options.entrySet().stream()
                .map(option -> "'" + option.getKey() + "' = '" + option.getValue() + "'").collect(Collectors.joining(", ")) + ")");
        return name;
    }
}
