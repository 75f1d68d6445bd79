package flink

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/redact"
	"github.com/flink-bp/flink-bp/diagnose/spelling"
)

const (
	// minIDPrefix keeps a short word such as "ad" from picking a job by its id.
	minIDPrefix = 4
	maxNearest  = 5
	quotes      = "\"'`“”‘’«»「」<> "
)

// linkedJobID finds the id in a link to the web UI or to the REST API.
var linkedJobID = regexp.MustCompile(`(?i)/jobs?/(?:running/|completed/)?([0-9a-f]{32})\b`)

// ResolveError is a query that names no job, or several.
type ResolveError struct {
	// Query is what was asked for; of a link, only the job id.
	Query string
	// Ambiguous is set if Matches all fit. Otherwise they are the few nearest,
	// best first, and there may be none.
	Ambiguous bool
	Matches   []diagnose.Job
}

func (e *ResolveError) Error() string {
	var names []string
	for _, job := range e.Matches[:min(len(e.Matches), maxNearest)] {
		names = append(names, fmt.Sprintf("%q (id %.32q)", job.Cluster+"/"+job.Name, job.ID))
	}
	switch {
	case e.Ambiguous:
		return fmt.Sprintf("%q fits %d jobs; give the id of one: %s",
			e.Query, len(e.Matches), strings.Join(names, ", "))
	case len(names) > 0:
		return fmt.Sprintf("no job matches %q; the nearest are %s", e.Query, strings.Join(names, ", "))
	}
	return fmt.Sprintf("no job matches %q", e.Query)
}

// Resolve finds the job that query means: an id, a unique id prefix, a name,
// cluster/name, or a link to Flink's web UI, of which only the job id is used.
// Case, spacing and quotes are forgiven, and a live job is preferred to ended
// ones. The error is a *ResolveError.
func Resolve(query string, jobs []diagnose.Job) (diagnose.Job, error) {
	query = strings.TrimSpace(query)
	bare := strings.Trim(query, quotes)
	if link := linkedJobID.FindStringSubmatch(query); link != nil {
		bare = link[1]
	}
	folded := fold(bare)
	// From the most literal reading to the loosest; the first that fits decides.
	for _, fits := range []func(diagnose.Job) bool{
		func(j diagnose.Job) bool { return j.ID == folded },
		func(j diagnose.Job) bool { return !j.Ended() && isNamed(j, query, strings.TrimSpace) },
		func(j diagnose.Job) bool { return isNamed(j, folded, fold) },
		func(j diagnose.Job) bool { return hasIDPrefix(j, folded) },
	} {
		switch matches := preferLive(filterJobs(jobs, fits)); {
		case len(matches) == 1:
			return matches[0], nil
		case len(matches) > 1:
			return diagnose.Job{}, &ResolveError{Query: redact.Secrets(bare), Ambiguous: true, Matches: matches}
		}
	}
	return diagnose.Job{}, &ResolveError{Query: redact.Secrets(bare), Matches: nearestJobs(folded, jobs)}
}

func isNamed(j diagnose.Job, name string, clean func(string) string) bool {
	own := clean(j.Name)
	return name != "" && strings.HasSuffix(name, own) && (name == own || name == clean(j.Cluster)+"/"+own)
}

func hasIDPrefix(j diagnose.Job, query string) bool {
	if cluster, id, ok := strings.Cut(query, "/"); ok && cluster == fold(j.Cluster) {
		query = id
	}
	return len(query) >= minIDPrefix && strings.HasPrefix(j.ID, query)
}

var straightQuotes = strings.NewReplacer("“", `"`, "”", `"`, "‘", "'", "’", "'")

// fold removes the differences that typing and pasting bring: case, spacing,
// full-width forms and quotes.
func fold(name string) string {
	name = straightQuotes.Replace(spelling.Fold(name))
	return strings.Trim(strings.Join(strings.Fields(name), " "), quotes)
}

func filterJobs(jobs []diagnose.Job, keep func(diagnose.Job) bool) []diagnose.Job {
	var kept []diagnose.Job
	for _, j := range jobs {
		if keep(j) {
			kept = append(kept, j)
		}
	}
	return kept
}

// preferLive returns the live jobs, or if there are none the last run of each.
func preferLive(jobs []diagnose.Job) []diagnose.Job {
	if live := filterJobs(jobs, func(j diagnose.Job) bool { return !j.Ended() }); len(live) > 0 {
		return live
	}
	return CurrentRuns(jobs)
}

// CurrentRuns drops each ended job that a live or later one has replaced.
func CurrentRuns(jobs []diagnose.Job) []diagnose.Job {
	type key struct{ cluster, name string }
	current := map[key]diagnose.Job{}
	for _, j := range jobs {
		k := key{j.Cluster, j.Name}
		if other, seen := current[k]; !seen || other.Ended() && (!j.Ended() || j.Started.After(other.Started)) {
			current[k] = j
		}
	}
	return filterJobs(jobs, func(j diagnose.Job) bool {
		return !j.Ended() || current[key{j.Cluster, j.Name}].ID == j.ID
	})
}

func nearestJobs(query string, jobs []diagnose.Job) []diagnose.Job {
	byName := slices.SortedStableFunc(slices.Values(CurrentRuns(jobs)), func(a, b diagnose.Job) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Cluster, b.Cluster))
	})
	return spelling.Nearest(byName, maxNearest, math.MaxFloat64, func(j diagnose.Job) float64 {
		distance := nameDistance(query, fold(j.Name))
		if _, name, ok := strings.Cut(query, "/"); ok {
			distance = min(distance, nameDistance(name, fold(j.Name)))
		}
		switch {
		case distance > 0.5 && query != fold(j.Cluster):
			return math.Inf(1)
		case j.Ended():
			return distance + 1
		}
		return distance
	})
}

// nameDistance is 0 for equal names and 1 for names with nothing in common. A
// part of a name counts as near.
func nameDistance(query, name string) float64 {
	distance := spelling.Difference(query, name)
	if query != "" && strings.Contains(name, query) {
		return distance / 4
	}
	return distance
}
