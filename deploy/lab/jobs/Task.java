package flinkbp.lab;

import org.apache.flink.metrics.MetricGroup;

/** Where a function runs. Metric variables say so the same way in every Flink version. */
final class Task {
    static int index(MetricGroup group) {
        return Integer.parseInt(group.getAllVariables().get("<subtask_index>"));
    }

    static int attempt(MetricGroup group) {
        return Integer.parseInt(group.getAllVariables().get("<task_attempt_num>"));
    }

    static boolean onFirstTaskManager(MetricGroup group) {
        return group.getAllVariables().get("<tm_id>").equals("taskmanager-0");
    }
}
