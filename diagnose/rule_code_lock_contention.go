package diagnose

var lockContentionRule = timeRule("code/lock-contention", "summary.lock-contention", func(j *job, c *choke, f *Finding) {
	f.Advice = []Advice{advise("unshare", java("private transient Client client;  // not static\n\n@Override\npublic void open(%s) {\n    client = new Client();\n}", j.openParameter()), j.place(c))}
	f.WontHelp = wontHelp("parallelism-lock")
})

func (j *job) openParameter() string {
	if j.versionAtLeast(1, 19) {
		return "OpenContext context"
	}
	return "Configuration parameters"
}
