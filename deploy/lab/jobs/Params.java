package flinkbp.lab;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.util.TimeUtils;

/**
 * A job's key=value arguments. A key such as "sink:bucket" is a connector's option, and any other
 * with a dot in it is a Flink setting. The last value of a key wins.
 */
final class Params {
    private final Map<String, String> values = new HashMap<>();
    private final Set<String> known = new TreeSet<>();
    final Configuration flink = new Configuration();

    Params(String[] args) {
        for (String arg : args) {
            String[] pair = arg.split("=", 2);
            if (pair.length != 2) {
                throw new IllegalArgumentException("write parameter \"" + arg + "\" as key=value");
            } else if (pair[0].contains(".") && !pair[0].contains(":")) {
                flink.setString(pair[0], pair[1]);
            } else {
                values.put(pair[0], pair[1]);
            }
        }
    }

    String text(String key, String fallback) {
        known.add(key);
        return values.getOrDefault(key, fallback);
    }

    /** The options of the connector in this role: source, lookup or sink. */
    Map<String, String> options(String role) {
        Map<String, String> options = new HashMap<>();
        for (String key : values.keySet()) {
            if (key.startsWith(role + ":")) options.put(key.substring(role.length() + 1), text(key, ""));
        }
        return options;
    }

    int integer(String key, int fallback) {
        return Integer.parseInt(text(key, String.valueOf(fallback)));
    }

    double number(String key, double fallback) {
        return Double.parseDouble(text(key, String.valueOf(fallback)));
    }

    boolean flag(String key, boolean fallback) {
        return Boolean.parseBoolean(text(key, String.valueOf(fallback)));
    }

    Duration duration(String key, String fallback) {
        return TimeUtils.parseDuration(text(key, fallback));
    }

    /** Keeps a misspelt key from silently running a different experiment. */
    void rejectUnused() {
        for (String key : values.keySet()) {
            if (!known.contains(key)) {
                throw new IllegalArgumentException("unknown parameter \"" + key + "\"; this job takes " + known);
            }
        }
    }
}
