package flinkbp.lab;

import java.util.Map;

/** Main, with the jobs that need connectors on the class path. */
public final class ConnectorMain {
    public static void main(String[] args) throws Exception {
        Main.submit(args, Map.of("kafka", KafkaJob::build, "auctions", AuctionQueries::build, "steps", StepsJob::build));
    }
}
