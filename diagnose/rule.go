package diagnose

// rule is one check. It reads the job and reports what it finds; the engine
// sets each finding's Rule and folds symptoms under their causes.
type rule struct {
	id RuleID
	// needs is the evidence without which the rule is listed as not checked.
	needs []Data
	// explains lists the rules whose findings are symptoms of this one's.
	explains []RuleID
	check    func(j *job) []Finding
}

// findingKey identifies a finding within a report.
type findingKey struct {
	rule     RuleID
	vertexID string
}
