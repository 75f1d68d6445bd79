package flinkbp.lab;

import org.apache.flink.api.common.functions.MapFunction;

/** Map functions that each spend their time in one particular way. */
final class Steps {
    /** Costs next to nothing. */
    static final class Pass implements MapFunction<Event, Event> {
        @Override
        public Event map(Event event) {
            return event;
        }
    }

    /** Waits, as for a remote call. */
    static final class Lookup implements MapFunction<Event, Event> {
        private final int millis;

        Lookup(int millis) {
            this.millis = millis;
        }

        @Override
        public Event map(Event event) throws InterruptedException {
            if (millis > 0) {
                Thread.sleep(millis);
            }
            return event;
        }
    }
}
