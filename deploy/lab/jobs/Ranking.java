package flinkbp.lab;

import java.util.Arrays;
import java.util.concurrent.ThreadLocalRandom;
import org.apache.flink.api.common.functions.MapFunction;

/** Does a fixed amount of work for each record, so its time depends on the JIT and on the machine. */
final class Ranking implements MapFunction<Event, Event> {
    private final int lists;
    private final int[] offers = new int[2000];

    Ranking(int lists) {
        this.lists = lists;
    }

    @Override
    public Event map(Event event) {
        for (int list = 0; list < lists; list++) {
            for (int i = 0; i < offers.length; i++) offers[i] = ThreadLocalRandom.current().nextInt();
            Arrays.sort(offers);
            event.sequence += offers[0];
        }
        return event;
    }
}
