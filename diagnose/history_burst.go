package diagnose

import "time"

// A job overloaded this many times a day spends hours of it behind.
var frequentBursts = Threshold{"burst-frequency", UnitCount, 4}

// burstFindings reports the spikes of input that overloaded the job in the last
// day. Rare ones need nothing; frequent ones need capacity.
func (j *job) burstFindings() []Finding {
	var latest, highest Burst
	inDay, inTwoDays := 0, 0
	for _, b := range j.History.Bursts {
		age := j.History.Updated.Sub(b.To)
		if !b.Overloaded || age > 48*time.Hour {
			continue
		}
		if inTwoDays++; age <= 24*time.Hour {
			if inDay, latest = inDay+1, b; b.Peak > highest.Peak {
				highest = b
			}
		}
	}
	if inDay == 0 {
		return nil
	}
	values := []Value{
		Count("count", inDay), Time("at", latest.From), Span("length", millis(latest.To.Sub(latest.From))),
		Rate("peak", highest.Peak), Rate("usual", highest.Usual), Factor("factor", highest.Peak/highest.Usual),
	}
	f := Finding{
		Severity: Info,
		Summary:  NewNote("history.burst.rare", values...),
		Evidence: []Note{NewNote("history.burst.evidence", values...)},
		Advice:   []Advice{{Action: NewNote("history.burst.rare.advice")}},
	}
	// The second test keeps a count that hovers at the limit from coming and going.
	if limit := j.limit(frequentBursts); float64(inDay) >= limit || float64(inDay) >= limit/2 && float64(inTwoDays) >= 1.5*limit {
		f.Severity, f.Summary = Warning, NewNote("history.burst.frequent", values...)
		f.Advice = []Advice{{Action: NewNote("history.burst.frequent.advice", values...), Risk: NewNote("history.burst.frequent.risk")}}
		f.WontHelp = []Note{NewNote("history.burst.wont-help")}
	}
	return []Finding{f}
}
