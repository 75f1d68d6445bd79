package flinkbp.lab;

import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;

/** Runs a main class until standard input closes, so that no JVM outlives the lab, however that ends. */
public final class Tether {
    public static void main(String[] args) throws Exception {
        Thread watcher = new Thread(Tether::haltAtEndOfInput, "tether");
        watcher.setDaemon(true);
        watcher.start();
        Object rest = Arrays.copyOfRange(args, 1, args.length);
        Class.forName(args[0]).getMethod("main", String[].class).invoke(null, rest);
    }

    private static void haltAtEndOfInput() {
        try {
            System.in.transferTo(OutputStream.nullOutputStream());
        } catch (IOException brokenPipe) {
            // The lab is gone either way.
        }
        Runtime.getRuntime().halt(0);
    }
}
