package diagnose

var serializationRule = timeRule("code/serialization", "summary.serialization", func(j *job, c *choke, f *Finding) {
	switch c.spot.library {
	case "Kryo":
		f.Advice = []Advice{advise("no-kryo", j.jobConfig(setting{"pipeline.generic-types", "false"}))}
	case "":
		f.Advice = []Advice{suggest("smaller-records", Snippet{})}
	default:
		f.Advice = []Advice{suggest("parse-once", Snippet{}, j.place(c), Text("library", c.spot.library))}
	}
	// With no user frame in sight, this is Flink copying records between chained operators.
	if c.spot.hops > 0 && c.spot.userFrame == "" {
		f.Advice = append(f.Advice, advise("object-reuse", j.jobConfig(setting{"pipeline.object-reuse", "true"})))
	}
})
