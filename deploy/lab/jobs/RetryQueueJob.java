package flinkbp.lab;

import java.util.concurrent.ThreadLocalRandom;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeinfo.PrimitiveArrayTypeInfo;
import org.apache.flink.runtime.state.FunctionInitializationContext;
import org.apache.flink.runtime.state.FunctionSnapshotContext;
import org.apache.flink.streaming.api.checkpoint.CheckpointedFunction;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** Keeps every record in operator state for a retry, and never drops one. */
final class RetryQueueJob {
    static void build(StreamExecutionEnvironment env, Params params) {
        Feed.read(env, params, "payments").rebalance()
                .map(new Keep(params.integer("kept", 4096))).name("keep-for-retry")
                .sinkTo(new Warehouse<>(0)).name("warehouse");
    }

    private static final class Keep implements MapFunction<Event, Event>, CheckpointedFunction {
        private final int bytes;
        private transient ListState<byte[]> queue;

        Keep(int bytes) {
            this.bytes = bytes;
        }

        @Override
        public Event map(Event payment) throws Exception {
            byte[] copy = new byte[bytes];
            ThreadLocalRandom.current().nextBytes(copy);
            queue.add(copy);
            return payment;
        }

        @Override
        public void initializeState(FunctionInitializationContext context) throws Exception {
            queue = context.getOperatorStateStore().getListState(
                    new ListStateDescriptor<>("queue", PrimitiveArrayTypeInfo.BYTE_PRIMITIVE_ARRAY_TYPE_INFO));
        }

        @Override
        public void snapshotState(FunctionSnapshotContext context) {}
    }
}
