package diagnose

var slowSinkRule = timeRule("sink/slow", "summary.slow-sink", func(j *job, c *choke, f *Finding) {
	forJob := func(inSQL, inJava Snippet) Snippet {
		if c.isSQL() {
			return inSQL
		}
		return inJava
	}
	batches := forJob(
		sql("'sink.buffer-flush.max-rows' = '2000',\n'sink.buffer-flush.interval' = '1s'"),
		java("JdbcExecutionOptions.builder()\n    .withBatchSize(2000)\n    .withBatchIntervalMs(1000)\n    .build()"))
	switch c.spot.library {
	case kafka:
		f.Advice = []Advice{advise("sink-kafka", forJob(
			sql("'properties.linger.ms' = '20',\n'properties.batch.size' = '262144',\n'properties.compression.type' = 'lz4'"),
			java("KafkaSink.builder()\n    .setProperty(\"linger.ms\", \"20\")\n    .setProperty(\"batch.size\", \"262144\")\n    .setProperty(\"compression.type\", \"lz4\")")))}
	case mysql:
		f.Advice = []Advice{advise("sink-mysql", batches)}
	case jdbc:
		f.Advice = []Advice{advise("sink-jdbc", batches)}
	case clickhouse:
		f.Advice = []Advice{advise("sink-clickhouse", Snippet{})}
	default:
		f.Advice = []Advice{advise("sink-batch", Snippet{}, j.place(c))}
	}
	f.WontHelp = wontHelp("upstream-sink")
})
