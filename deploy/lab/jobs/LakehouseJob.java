package flinkbp.lab;

import java.util.concurrent.Semaphore;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.api.common.state.CheckpointListener;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** Writers roll a file now and then; one committer publishes them after each checkpoint. */
final class LakehouseJob {
    static void build(StreamExecutionEnvironment env, Params params) {
        Feed.read(env, params, "orders").rebalance()
                .filter(order -> order.sequence % 500 == 0).name("write-files")
                .map(new Committer(params.integer("commits", Integer.MAX_VALUE))).name("commit-files").setParallelism(1)
                .sinkTo(new Warehouse<>(0)).name("catalog").setParallelism(1);
    }

    private static final class Committer implements MapFunction<Event, Event>, CheckpointListener {
        /** The catalogue grants so many commits, and then keeps the committer waiting. */
        private final Semaphore tableLock;

        Committer(int commits) {
            tableLock = new Semaphore(commits);
        }

        @Override
        public void notifyCheckpointComplete(long checkpoint) throws InterruptedException {
            tableLock.acquire();
        }

        @Override
        public Event map(Event file) {
            return file;
        }
    }
}
