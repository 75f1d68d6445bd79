package flinkbp.lab;

import java.time.Duration;
import java.util.Map;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** Builds and submits the job that the "job" parameter names. */
public final class Main {
    interface Job {
        void build(StreamExecutionEnvironment env, Params params) throws Exception;
    }

    public static void main(String[] args) throws Exception {
        submit(args, Map.<String, Job>ofEntries(
                Map.entry("station", StationJob::build),
                Map.entry("orders", OrdersJob::build),
                Map.entry("fan-out", BranchJobs::fanOut),
                Map.entry("union", BranchJobs::union),
                Map.entry("two-inputs", BranchJobs::twoInputs),
                Map.entry("two-pipelines", BranchJobs::twoPipelines),
                Map.entry("many-steps", BranchJobs::manySteps),
                Map.entry("stages", OrdersJob::stages),
                Map.entry("table", PublishingJobs::table),
                Map.entry("database", PublishingJobs::database),
                Map.entry("router", PublishingJobs::router),
                Map.entry("windows", EventTimeJobs::windows),
                Map.entry("reminders", EventTimeJobs::reminders),
                Map.entry("total", EventTimeJobs::total),
                Map.entry("attribution", EventTimeJobs::attribution),
                Map.entry("buckets", ShapeJobs::buckets),
                Map.entry("followers", ShapeJobs::followers),
                Map.entry("history", ShapeJobs::history),
                Map.entry("query", ShapeJobs::query),
                Map.entry("station-unkeyed", StationJob::unkeyed),
                Map.entry("async", AsyncJob::build),
                Map.entry("profiles", ProfilesJob::build),
                Map.entry("retry-queue", RetryQueueJob::build),
                Map.entry("window", WindowJob::build),
                Map.entry("lakehouse", LakehouseJob::build),
                Map.entry("failing", FailingJobs::build),
                Map.entry("sql", SqlJobs::build)));
    }

    static void submit(String[] args, Map<String, Job> jobs) throws Exception {
        Params params = new Params(args);
        StreamExecutionEnvironment env = StreamExecutionEnvironment.getExecutionEnvironment(params.flink);
        int parallelism = params.integer("parallelism", 2);
        env.setParallelism(params.flink.getOptional(CoreOptions.DEFAULT_PARALLELISM).orElse(parallelism));
        Duration interval = params.duration("checkpoints", "6s");
        if (!interval.isZero()) {
            env.enableCheckpointing(interval.toMillis());
        }
        String job = params.text("job", "");
        if (!jobs.containsKey(job)) {
            throw new IllegalArgumentException("unknown job \"" + job + "\"");
        }
        jobs.get(job).build(env, params);
        params.rejectUnused();
        env.executeAsync();
    }
}
