package flinkbp.lab;

import java.util.ArrayList;
import java.util.List;

/**
 * Makes garbage for each record. On the first TaskManager it also keeps objects until the heap is
 * nearly full, so that the same garbage sets off one full collection after another.
 */
final class LeakyCache extends Steps.Timed {
    private static final long SPARE_BYTES = 24 << 20;
    private static final List<Object> ENTRIES = new ArrayList<>();

    private byte[] scratch;

    LeakyCache(int millis) {
        super(millis);
    }

    @Override
    public Event map(Event event) throws InterruptedException {
        if (scratch == null && Task.onFirstTaskManager(getRuntimeContext().getMetricGroup())) {
            fillHeap();
        }
        scratch = new byte[1 << 20];
        Thread.sleep(millis);
        return event;
    }

    private static synchronized void fillHeap() {
        System.gc();
        Runtime jvm = Runtime.getRuntime();
        long room = jvm.maxMemory() - (jvm.totalMemory() - jvm.freeMemory()) - SPARE_BYTES;
        // Each link takes 24 bytes. Many small objects are what makes a collection slow.
        Object chain = null;
        for (long i = 0; i < room / 24; i++) {
            chain = new Object[] {chain};
        }
        ENTRIES.add(chain);
    }

    @Override
    public void close() {
        synchronized (LeakyCache.class) {
            ENTRIES.clear();
        }
    }
}
