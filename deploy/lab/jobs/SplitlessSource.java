package flinkbp.lab;

import java.util.List;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceSplit;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.core.io.SimpleVersionedSerializer;

/** A source whose readers know their work from their index, so there are no splits to hand out or save. */
abstract class SplitlessSource<T> implements Source<T, SourceSplit, Integer> {
    @Override
    public Boundedness getBoundedness() {
        return Boundedness.CONTINUOUS_UNBOUNDED;
    }

    @Override
    public SplitEnumerator<SourceSplit, Integer> createEnumerator(SplitEnumeratorContext<SourceSplit> context) {
        return new SplitEnumerator<>() {
            @Override public void start() {}
            @Override public void handleSplitRequest(int subtask, String host) {}
            @Override public void addSplitsBack(List<SourceSplit> splits, int subtask) {}
            @Override public void addReader(int subtask) {}
            @Override public Integer snapshotState(long checkpoint) { return 0; }
            @Override public void close() {}
        };
    }

    @Override
    public SplitEnumerator<SourceSplit, Integer> restoreEnumerator(SplitEnumeratorContext<SourceSplit> context, Integer state) {
        return createEnumerator(context);
    }

    @Override
    public SimpleVersionedSerializer<SourceSplit> getSplitSerializer() {
        return always(null);
    }

    @Override
    public SimpleVersionedSerializer<Integer> getEnumeratorCheckpointSerializer() {
        return always(0);
    }

    private static <S> SimpleVersionedSerializer<S> always(S value) {
        return new SimpleVersionedSerializer<>() {
            @Override public int getVersion() { return 1; }
            @Override public byte[] serialize(S ignored) { return new byte[0]; }
            @Override public S deserialize(int version, byte[] bytes) { return value; }
        };
    }
}
