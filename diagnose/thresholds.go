package diagnose

var saturated = Threshold{"saturated", UnitShare, 0.9}

var thresholds = []Threshold{saturated}
