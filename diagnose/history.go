package diagnose

// History is what earlier sweeps learned about a job.
type History struct{}

var (
	historyRules      []rule
	historyThresholds []Threshold
)

// baselineAnalysis compares the job with its history, for the evidence reply.
func baselineAnalysis(*job) []Note { return nil }
