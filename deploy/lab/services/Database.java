package flinkbp.lab;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;

/** Postgres's other clients: those that make tables, write to them and lock them. */
final class Database {
    private final String url;
    private final Feeds feeds;

    Database(String url, Feeds feeds) {
        this.url = url;
        this.feeds = feeds;
    }

    void execute(String sql) throws SQLException {
        try (Connection connection = connect(); Statement statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }

    /** Runs the statement at a fixed rate until the feed stops. */
    void repeat(String feed, String sql, long everyMillis) {
        feeds.start(feed, () -> {
            try (Connection connection = connect(); Statement statement = connection.createStatement()) {
                for (long due = System.currentTimeMillis(); ; due += everyMillis) {
                    Thread.sleep(Math.max(0, due - System.currentTimeMillis()));
                    statement.execute(sql);
                }
            }
        });
    }

    /** After a delay, runs the statement in a transaction that stays open until the feed stops. */
    void hold(String feed, String sql, long afterMillis) {
        feeds.start(feed, () -> {
            Thread.sleep(afterMillis);
            try (Connection connection = connect(); Statement statement = connection.createStatement()) {
                connection.setAutoCommit(false);
                statement.execute(sql);
                Thread.sleep(Long.MAX_VALUE);
            }
        });
    }

    private Connection connect() throws SQLException {
        return DriverManager.getConnection(url, "lab", "");
    }
}
