# Why checkpoints fail. checkpoint.go explains the fields.

- id: checkpoint/interrupted
  outcome: interrupted
  messages: [Coordinator is suspending, failover, FailoverRegion is restarting, CheckpointCoordinator shutdown,
    Not all required tasks, Task has failed, subsumed, was closed, is closing]
  example:
    exception: Checkpoint Coordinator is suspending.

- id: checkpoint/expired
  outcome: expired
  messages: [expired]
  example:
    exception: Checkpoint expired before completing.
