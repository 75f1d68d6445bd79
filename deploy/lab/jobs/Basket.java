package flinkbp.lab;

import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;
import org.apache.flink.api.common.functions.MapFunction;

/** Not a POJO by Flink's rules, so Kryo copies it between chained operators. */
final class Basket {
    private Event order;
    private List<TreeMap<String, Object>> lines;

    static final class Open implements MapFunction<Event, Basket> {
        private final List<TreeMap<String, Object>> lines = new ArrayList<>();

        Open() {
            for (int i = 0; i < 2000; i++) {
                TreeMap<String, Object> line = new TreeMap<>();
                line.put("sku", "item-" + i);
                line.put("quantity", i);
                lines.add(line);
            }
        }

        @Override
        public Basket map(Event order) {
            Basket basket = new Basket();
            basket.order = order;
            basket.lines = lines;
            return basket;
        }
    }

    static final class Close implements MapFunction<Basket, Event> {
        @Override
        public Event map(Basket basket) {
            return basket.order;
        }
    }
}
