package diagnose

var rules = historyRules

// Diagnose runs every rule on the snapshot.
func Diagnose(s *Snapshot, settings Settings) *Report {
	j := &job{Snapshot: s, settings: settings}
	report := &Report{Job: s.Job, Health: Unknown, Confirmed: s.Window > 0, Verdict: NewNote("verdict.unknown")}
	for _, r := range rules {
		for _, f := range r.check(j) {
			f.Rule = r.id
			report.Findings = append(report.Findings, f)
		}
	}
	return report
}
