package lineage

import "slices"

// maxMatches bounds the work for jobs that cannot be told apart: 500 with one name, all redeployed at once.
const maxMatches = 500 * 500

// matchesIn returns the possible redeploys that have some evidence, among the runs
// of one group of clusters that are not taken.
func matchesIn(runs []*run, level evidence, taken map[*run]bool) (matches []match) {
	// Two runs can have this evidence only if their keys are equal.
	key := func(r *run) string {
		return [...]string{sameID: r.ID, sameName: r.plainName, otherNumbers: r.name.stem,
			otherLabel: r.name.lead}[level]
	}
	newcomers := map[string][]*run{}
	for _, r := range runs {
		if r.mayBeSuccessor() && !taken[r] {
			newcomers[key(r)] = append(newcomers[key(r)], r)
		}
	}
	for _, old := range runs {
		if !old.awaitsSuccessor() || taken[old] {
			continue
		}
		for _, next := range newcomers[key(old)] {
			if m := (match{old, next, level}); evidenceOf(old, next) == level && m.fits() && !m.mistakable(runs) {
				matches = append(matches, m)
			}
		}
		if len(matches) > maxMatches {
			return nil
		}
	}
	return matches
}

// decision is what can be said of matches that have the same evidence.
type decision struct {
	// certain matches are likelier than any other of either run.
	certain []match
	// unread has the new runs whose graphs are needed for the rest.
	unread []*run
	// replaced has the stopped runs for which there are enough new ones, but no way to tell which is which.
	replaced []*run
}

func decide(matches []match) (d decision) {
	for {
		byRun := map[*run][]match{}
		for _, m := range matches {
			byRun[m.old], byRun[m.next] = append(byRun[m.old], m), append(byRun[m.next], m)
		}
		needsGraph := func(m match) bool {
			contested := len(byRun[m.old]) > 1 || len(byRun[m.next]) > 1
			return len(m.next.Graph) == 0 && (m.evidence > sameName || m.evidence == sameName && contested)
		}
		chosen := map[*run]match{}
		for r, own := range byRun {
			if best, alone := likeliest(own); alone && !slices.ContainsFunc(own, needsGraph) {
				chosen[r] = best
			}
		}
		settled := map[*run]bool{}
		for _, m := range matches {
			if chosen[m.old] == m && chosen[m.next] == m {
				d.certain, settled[m.old], settled[m.next] = append(d.certain, m), true, true
			}
		}
		if len(settled) > 0 {
			matches = slices.DeleteFunc(matches, func(m match) bool { return settled[m.old] || settled[m.next] })
			continue
		}
		for r, own := range byRun {
			switch waits := slices.ContainsFunc(own, needsGraph); {
			case waits && r.alive():
				d.unread = append(d.unread, r)
			case !waits && !r.alive() && hasEnoughSuccessors(own, byRun):
				d.replaced = append(d.replaced, r)
			}
		}
		return d
	}
}

// likeliest returns the match of the lowest rank, and whether no other has that rank.
func likeliest(matches []match) (best match, alone bool) {
	best, alone = matches[0], true
	for _, m := range matches[1:] {
		switch rank, lowest := m.rank(), best.rank(); {
		case rank < lowest:
			best, alone = m, true
		case rank == lowest:
			alone = false
		}
	}
	return best, alone
}

// hasEnoughSuccessors reports whether several new runs fit a stopped one, and no
// more stopped runs fit any of those. A failure is excused only by its own name.
func hasEnoughSuccessors(own []match, byRun map[*run][]match) bool {
	if len(own) < 2 || own[0].evidence > sameName && own[0].old.State == "FAILED" {
		return false
	}
	return !slices.ContainsFunc(own, func(m match) bool { return len(byRun[m.next]) > len(own) })
}
