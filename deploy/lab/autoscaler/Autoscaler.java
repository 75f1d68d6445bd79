package flinkbp.lab;

import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.JobStatus;
import org.apache.flink.autoscaler.JobAutoScalerContext;
import org.apache.flink.autoscaler.JobAutoScalerImpl;
import org.apache.flink.autoscaler.RestApiMetricsCollector;
import org.apache.flink.autoscaler.ScalingExecutor;
import org.apache.flink.autoscaler.ScalingMetricEvaluator;
import org.apache.flink.autoscaler.ScalingSummary;
import org.apache.flink.autoscaler.event.AutoScalerEventHandler;
import org.apache.flink.autoscaler.realizer.ScalingRealizer;
import org.apache.flink.autoscaler.state.InMemoryAutoScalerStateStore;
import org.apache.flink.autoscaler.tuning.ConfigChanges;
import org.apache.flink.client.program.rest.RestClusterClient;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.metrics.groups.UnregisteredMetricsGroup;
import org.apache.flink.runtime.highavailability.nonha.standalone.StandaloneClientHAServices;
import org.apache.flink.runtime.jobgraph.JobVertexID;

/**
 * Runs Flink's autoscaler, with scaling off, for one window. The arguments are the REST address, the
 * window in seconds, and job ids. It prints "advice JOB VERTEX:PARALLELISM,..." for each job that it would change.
 */
public final class Autoscaler
        implements AutoScalerEventHandler<JobID, JobAutoScalerContext<JobID>>, ScalingRealizer<JobID, JobAutoScalerContext<JobID>> {
    /** The default of the standalone autoscaler. */
    private static final long LOOP_MILLIS = 10_000;

    public static void main(String[] args) throws Exception {
        String url = args[0];
        long seconds = Long.parseLong(args[1]);
        Configuration settings = Configuration.fromMap(Map.of(
                "job.autoscaler.enabled", "true",
                "job.autoscaler.scaling.enabled", "false",
                "job.autoscaler.stabilization.interval", "20s",
                // A little short, so that the loop's last turn is sure to find it full.
                "job.autoscaler.metrics.window", (seconds - 5) + "s",
                "job.autoscaler.restart.time", "0s",
                "rest.address", "127.0.0.1"));
        Autoscaler printer = new Autoscaler();
        var store = new InMemoryAutoScalerStateStore<JobID, JobAutoScalerContext<JobID>>();
        var autoscaler = new JobAutoScalerImpl<>(new RestApiMetricsCollector<JobID, JobAutoScalerContext<JobID>>(),
                new ScalingMetricEvaluator(), new ScalingExecutor<>(printer, store), printer, printer, store);
        List<JobAutoScalerContext<JobID>> jobs = Arrays.stream(args, 2, args.length).map(JobID::fromHexString)
                .map(id -> new JobAutoScalerContext<>(id, id, JobStatus.RUNNING, settings, new UnregisteredMetricsGroup(),
                        () -> new RestClusterClient<>(settings, "lab", (config, onError) -> new StandaloneClientHAServices(url))))
                .collect(Collectors.toList());
        long turns = seconds * 1000 / LOOP_MILLIS;
        // The window starts with the first turn's readings, which are slow to come.
        for (var job : jobs) autoscaler.scale(job);
        long start = System.currentTimeMillis();
        for (long turn = 1; turn <= turns; turn++) {
            Thread.sleep(Math.max(0, start + turn * LOOP_MILLIS - System.currentTimeMillis()));
            for (var job : jobs) autoscaler.scale(job);
        }
        // Silence must mean that it would change nothing, and not that it saw too little.
        for (var job : jobs) {
            int readings = store.getCollectedMetrics(job).size();
            if (readings < turns - 1) System.out.println("error " + job.getJobID() + " has only " + readings + " readings");
        }
        System.out.println("done");
        System.exit(0);
    }

    @Override
    public void handleScalingEvent(
            JobAutoScalerContext<JobID> job, Map<JobVertexID, ScalingSummary> changes, String message, Duration interval) {
        System.out.println("advice " + job.getJobID() + " " + changes.entrySet().stream()
                .map(change -> change.getKey() + ":" + change.getValue().getNewParallelism()).collect(Collectors.joining(",")));
    }

    @Override
    public void handleException(JobAutoScalerContext<JobID> job, String reason, Throwable cause) {
        System.out.println("error " + job.getJobID() + " " + cause);
    }

    @Override
    public void handleEvent(JobAutoScalerContext<JobID> job, Type type, String reason, String message, String key, Duration interval) {
        System.out.println("event " + job.getJobID() + " " + message);
    }

    @Override public void realizeParallelismOverrides(JobAutoScalerContext<JobID> job, Map<String, String> overrides) {}
    @Override public void realizeConfigOverrides(JobAutoScalerContext<JobID> job, ConfigChanges changes) {}
}
