help.compare: "Set the job's present deployment against the last: cost per record, throughput, checkpoints and state."
deploys.none: "Sweeps have not measured an earlier deployment of {{.job}}, or its samples are no longer kept, so there is nothing to compare with."
deploys.observing: "Sweeps have seen too little of this deployment of {{.job}}, so I will observe it for {{.window}}."
