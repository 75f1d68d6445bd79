package diagnose

// Settings adjusts the rules for one job. The zero value is the defaults.
type Settings struct {
	// Disabled rules are not run.
	Disabled []RuleID
	// Thresholds overrides defaults by Threshold.Name.
	Thresholds map[string]float64
}

// Threshold is a limit that rules compare measurements with.
type Threshold struct {
	// Name is the key in Settings.Thresholds and in the configuration file.
	Name string
	// Unit is UnitShare (0 to 1), UnitFactor, UnitCount, UnitBytes or UnitMillis.
	Unit    Unit
	Default float64
}

// RuleIDs lists every rule.
func RuleIDs() []RuleID {
	ids := make([]RuleID, len(rules))
	for i, r := range rules {
		ids[i] = r.id
	}
	return ids
}

// Thresholds lists every limit that Settings can override.
func Thresholds() []Threshold {
	return append(append([]Threshold(nil), thresholds...), historyThresholds...)
}

// limit returns the threshold in force for this job.
func (j *job) limit(t Threshold) float64 {
	if v, ok := j.settings.Thresholds[t.Name]; ok {
		return v
	}
	return t.Default
}
