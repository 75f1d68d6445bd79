package flinkbp.lab;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The threads that work for each feed. */
final class Feeds {
    interface Work {
        void run() throws Exception;
    }

    private final Map<String, List<Thread>> threads = new HashMap<>();

    synchronized void start(String feed, Work work) {
        Thread thread = new Thread(() -> {
            try {
                work.run();
            } catch (InterruptedException stop) {
                // The feed's job has ended.
            } catch (Exception e) {
                e.printStackTrace();
            }
        }, feed);
        threads.computeIfAbsent(feed, name -> new ArrayList<>()).add(thread);
        thread.start();
    }

    synchronized void stop(String feed) {
        threads.getOrDefault(feed, List.of()).forEach(Thread::interrupt);
        threads.remove(feed);
    }
}
