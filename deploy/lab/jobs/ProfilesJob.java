package flinkbp.lab;

import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;
import org.apache.flink.api.common.functions.RichMapFunction;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.typeinfo.PrimitiveArrayTypeInfo;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** Keeps a profile per key, in pages of keyed state. */
final class ProfilesJob {
    static void build(StreamExecutionEnvironment env, Params params) {
        Feed.read(env, params, "visits").keyBy(visit -> visit.key)
                .map(new Remember(params)).name("remember")
                .map(new Steps.Crash(params.integer("crash-after", 0), params.integer("crashes", 1))).name("format")
                .sinkTo(new Warehouse<>(0)).name("warehouse");
    }

    private static final class Remember extends RichMapFunction<Event, Event> {
        private static final int CREATED = -1;

        private final int pageBytes;
        private final int pages;
        /** The pages of key 0, which may be one customer far larger than the rest. */
        private final int firstKeyPages;
        /** How many pages each record reads. */
        private final int reads;
        private final Duration ttl;
        private transient MapState<Integer, byte[]> profile;

        Remember(Params params) {
            pageBytes = params.integer("page", 4096);
            pages = params.integer("pages", 1);
            firstKeyPages = params.integer("first-key-pages", pages);
            reads = params.integer("reads", 0);
            ttl = params.duration("ttl", "0s");
        }

        @Override
        public Event map(Event visit) throws Exception {
            if (profile == null) {
                profile = getRuntimeContext().getMapState(descriptor());
            }
            if (!profile.contains(CREATED)) {
                create(visit.key == 0 ? firstKeyPages : pages);
            }
            for (int i = 0; i < reads; i++) {
                visit.sequence += profile.get(ThreadLocalRandom.current().nextInt(pages)).length;
            }
            return visit;
        }

        private void create(int count) throws Exception {
            for (int i = 0; i < count; i++) {
                // Random bytes keep their size when RocksDB compresses them.
                byte[] page = new byte[pageBytes];
                ThreadLocalRandom.current().nextBytes(page);
                profile.put(i, page);
            }
            profile.put(CREATED, new byte[0]);
        }

        private MapStateDescriptor<Integer, byte[]> descriptor() {
            MapStateDescriptor<Integer, byte[]> descriptor =
                    new MapStateDescriptor<>("profile", Types.INT, PrimitiveArrayTypeInfo.BYTE_PRIMITIVE_ARRAY_TYPE_INFO);
            if (!ttl.isZero()) {
                descriptor.enableTimeToLive(Compat.ttl(ttl).build());
            }
            return descriptor;
        }
    }
}
