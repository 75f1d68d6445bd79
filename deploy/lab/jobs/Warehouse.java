package flinkbp.lab;

import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import org.apache.flink.api.connector.sink2.SinkWriter;

/** A sink that waits a fixed time for each write, as for a database's reply. */
final class Warehouse<T> extends Compat.SimpleSink<T> {
    private final int writeMillis;
    /** The subtask whose sender has died, so that its queue fills and never drains; -1 for none. */
    private final int hungSubtask;

    Warehouse(int writeMillis) {
        this(writeMillis, -1);
    }

    Warehouse(int writeMillis, int hungSubtask) {
        this.writeMillis = writeMillis;
        this.hungSubtask = hungSubtask;
    }

    @Override
    SinkWriter<T> writer(int subtask) {
        return new Writer(subtask != hungSubtask);
    }

    private final class Writer implements SinkWriter<T> {
        private final BlockingQueue<T> outbox = new ArrayBlockingQueue<>(100);
        private final boolean sending;

        Writer(boolean sending) {
            this.sending = sending;
        }

        @Override
        public void write(T row, Context context) throws InterruptedException {
            outbox.put(row);
            if (writeMillis > 0) Thread.sleep(writeMillis);
            if (sending) outbox.remove();
        }

        @Override public void flush(boolean endOfInput) {}
        @Override public void close() {}
    }
}
