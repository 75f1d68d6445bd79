package flinkbp.lab;

import org.apache.flink.api.connector.sink2.SinkWriter;

/** A sink that waits a fixed time for each write, as for a database's reply. */
final class Warehouse<T> extends Compat.SimpleSink<T> {
    private final int writeMillis;

    Warehouse(int writeMillis) {
        this.writeMillis = writeMillis;
    }

    @Override
    SinkWriter<T> writer(int subtask) {
        return new Writer();
    }

    private final class Writer implements SinkWriter<T> {
        @Override
        public void write(T row, Context context) throws InterruptedException {
            if (writeMillis > 0) {
                Thread.sleep(writeMillis);
            }
        }

        @Override public void flush(boolean endOfInput) {}
        @Override public void close() {}
    }
}
