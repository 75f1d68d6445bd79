package flinkbp.lab;

import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.connector.source.LookupTableSource;
import org.apache.flink.table.connector.source.lookup.AsyncLookupFunctionProvider;
import org.apache.flink.table.connector.source.lookup.LookupFunctionProvider;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.factories.DynamicTableSourceFactory;
import org.apache.flink.table.functions.AsyncLookupFunction;
import org.apache.flink.table.functions.LookupFunction;

/** A SQL lookup connector that answers every key after a fixed latency. */
public final class Directory implements DynamicTableSourceFactory {
    @Override public String factoryIdentifier() { return "directory"; }
    @Override public Set<ConfigOption<?>> requiredOptions() { return Set.of(); }
    @Override public Set<ConfigOption<?>> optionalOptions() { return Set.of(); }

    @Override
    public DynamicTableSource createDynamicTableSource(Context context) {
        int latency = Integer.parseInt(context.getCatalogTable().getOptions().get("latency"));
        boolean async = Boolean.parseBoolean(context.getCatalogTable().getOptions().get("async"));
        return new LookupTableSource() {
            @Override
            public LookupRuntimeProvider getLookupRuntimeProvider(LookupContext lookup) {
                return async ? AsyncLookupFunctionProvider.of(new Async(latency)) : LookupFunctionProvider.of(new Blocking(latency));
            }

            @Override public DynamicTableSource copy() { return this; }
            @Override public String asSummaryString() { return "directory"; }
        };
    }

    private static Collection<RowData> find(RowData key) {
        return List.of(GenericRowData.of(key.getLong(0), StringData.fromString("city-" + key.getLong(0) % 50)));
    }

    public static final class Blocking extends LookupFunction {
        private final int latency;

        Blocking(int latency) {
            this.latency = latency;
        }

        @Override
        public Collection<RowData> lookup(RowData key) throws IOException {
            try {
                Thread.sleep(latency);
            } catch (InterruptedException cancelled) {
                throw new IOException(cancelled);
            }
            return find(key);
        }
    }

    public static final class Async extends AsyncLookupFunction {
        private final int latency;

        Async(int latency) {
            this.latency = latency;
        }

        @Override
        public CompletableFuture<Collection<RowData>> asyncLookup(RowData key) {
            return AsyncJob.after(latency, find(key));
        }
    }
}
