package diagnose

var rocksDBRule = timeRule("state/rocksdb", "summary.rocksdb", func(j *job, c *choke, f *Finding) {
	if bytes := j.stateOf(c.vertex); bytes > 0 {
		f.Evidence = append(f.Evidence, NewNote("evidence.state-size", Bytes("size", bytes)))
	}
	// A fixed size makes Flink ignore the fraction.
	memory := advise("managed-fraction", j.clusterConfig(setting{"taskmanager.memory.managed.fraction", "0.6"}))
	if fixed := j.Cluster.Config["taskmanager.memory.managed.size"]; fixed != "" {
		memory = advise("managed-size", Snippet{}, Text("size", fixed))
	}
	f.Advice = []Advice{memory}
	if c.spot.rocksDBWrite {
		f.Advice = append(f.Advice, advise("rocksdb-writes", j.jobConfig(
			setting{"state.backend.rocksdb.memory.write-buffer-ratio", "0.6"}, setting{"state.backend.rocksdb.thread.num", "4"})))
	} else {
		f.Advice = append(f.Advice, advise("rocksdb-reads", j.jobConfig(setting{"state.backend.rocksdb.use-bloom-filter", "true"})))
	}
	if c.spot.timers {
		f.Advice = append(f.Advice, advise("heap-timers", j.jobConfig(setting{"state.backend.rocksdb.timer-service.factory", "HEAP"})))
	}
	f.Advice = append(f.Advice, suggest("local-disk", j.clusterConfig(setting{"state.backend.rocksdb.localdir", "/mnt/ssd/rocksdb"})))
	f.WontHelp = wontHelp("heap-rocksdb")
})
