package flinkbp.lab;

import java.time.Duration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** Builds and submits the job that the "job" parameter names. */
public final class Main {
    public static void main(String[] args) throws Exception {
        Params params = new Params(args);
        StreamExecutionEnvironment env = StreamExecutionEnvironment.getExecutionEnvironment(params.flink);
        env.setParallelism(params.integer("parallelism", 2));
        Duration interval = params.duration("checkpoints", "6s");
        if (!interval.isZero()) {
            env.enableCheckpointing(interval.toMillis());
        }
        String job = params.text("job", "");
        switch (job) {
            case "station": StationJob.build(env, params); break;
            case "orders": OrdersJob.build(env, params); break;
            case "fan-out": BranchJobs.fanOut(env, params); break;
            case "union": BranchJobs.union(env, params); break;
            case "two-inputs": BranchJobs.twoInputs(env, params); break;
            case "two-pipelines": BranchJobs.twoPipelines(env, params); break;
            case "stages": OrdersJob.stages(env, params); break;
            case "station-unkeyed": StationJob.unkeyed(env, params); break;
            case "async": AsyncJob.build(env, params); break;
            case "profiles": ProfilesJob.build(env, params); break;
            case "window": WindowJob.build(env, params); break;
            case "lakehouse": LakehouseJob.build(env, params); break;
            case "sql": SqlJobs.build(env, params); break;
            default: throw new IllegalArgumentException("unknown job \"" + job + "\"");
        }
        params.rejectUnused();
        env.executeAsync();
    }
}
