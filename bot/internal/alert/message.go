package alert

import (
	"cmp"
	"context"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/flink-bp/flink-bp/bot/internal/fleet"
	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/flink"
)

var (
	jobID = regexp.MustCompile(`(?i)\b[0-9a-f]{32}\b`)
	// word fits the names of topics and groups, and of jobs as labels spell them.
	word = regexp.MustCompile(`[\pL\pN]+(?:[._-]+[\pL\pN]+)*`)
)

// JobsIn finds the jobs that another tool's alert in Slack may be about. Such a message
// has no fixed form, so the first of these to give any jobs decides: its labels,
// a job's id, a job's name, a consumer group, a topic.
func (rc *Receiver) JobsIn(ctx context.Context, message string, view fleet.View) fleet.Listing {
	s := rc.newSearch(rc.Fleet.Jobs(ctx, view))
	ctx, cancel := flink.WithTimeout(ctx, longTimeout)
	defer cancel()
	labelled := s.labelsIn(message)
	where := target{Cluster: s.clusterNamed(labelled.Cluster)}
	words := map[string]bool{}
	for _, w := range word.FindAllString(message, -1) {
		words[w] = true
	}
	for _, find := range []func() []diagnose.Job{
		func() []diagnose.Job { return s.findAll(ctx, map[target]bool{labelled: true})[labelled].candidates() },
		func() (jobs []diagnose.Job) {
			for _, id := range jobID.FindAllString(message, -1) {
				jobs = append(jobs, s.job(target{Cluster: where.Cluster, JobID: id}).jobs...)
			}
			return jobs
		},
		func() []diagnose.Job { return s.namedIn(message, where) },
		func() (jobs []diagnose.Job) {
			for _, w := range slices.Sorted(maps.Keys(words)) {
				jobs = append(jobs, s.mappedWord(where, w)...)
			}
			return jobs
		},
		func() []diagnose.Job { return s.readersOfAny(ctx, where, words) },
	} {
		// A job's successor may be out of view.
		hidden := func(job diagnose.Job) bool { return view != nil && !view.Sees(job) }
		if jobs := slices.DeleteFunc(distinct(find()), hidden); len(jobs) > 0 {
			return fleet.Listing{Jobs: jobs}
		}
	}
	return fleet.Listing{Failed: s.Failed}
}

func (f finding) candidates() []diagnose.Job { return slices.Concat(f.jobs, f.namesakes) }

// labelsIn reads labels as alerts print them: job_name="a", job_name = a, *job_name:* `a`.
// One with several values is left out, so that no job of a grouped alert is passed over.
func (s *search) labelsIn(message string) target {
	value := func(label string) (found string) {
		pair := regexp.MustCompile(`\b` + regexp.QuoteMeta(label) + "[\"*` ]*[=:][*` ]*(?:\"([^\"\n]*)\"|([^\\s,;)}`*|]+))")
		for _, parts := range pair.FindAllStringSubmatch(message, -1) {
			v := text(cmp.Or(parts[1], parts[2]), maxLabel)
			if found != "" && v != found {
				return ""
			}
			found = v
		}
		return found
	}
	return newTarget(s.alerts.Labels, value)
}

// namedIn returns the jobs whose names stand in message as whole words. A name
// within another that stands there too, as "orders" in "orders daily", does not count.
func (s *search) namedIn(message string, where target) (jobs []diagnose.Job) {
	names := slices.SortedFunc(maps.Keys(s.byName), func(a, b string) int {
		return cmp.Or(len(b)-len(a), cmp.Compare(a, b))
	})
	for _, name := range names {
		if letters(name) == "" || !strings.Contains(message, name) {
			continue
		}
		whole := regexp.MustCompile(`(?:^|[^\w.-]|\W[.-])` + regexp.QuoteMeta(name) + `(?:$|[^\w.-]|[.-](?:\W|$))`)
		if whole.MatchString(message) {
			jobs = append(jobs, s.job(target{Cluster: where.Cluster, JobName: name}).candidates()...)
			message = strings.ReplaceAll(message, name, " ")
		}
	}
	return jobs
}

// mappedWord takes a word for a consumer group, and then for a topic.
func (s *search) mappedWord(where target, w string) []diagnose.Job {
	if name := cmp.Or(s.alerts.JobOfConsumer(w, ""), s.alerts.JobOfConsumer("", w)); name != "" {
		return s.mapped(where, name).candidates()
	}
	return nil
}

func (s *search) readersOfAny(ctx context.Context, where target, words map[string]bool) []diagnose.Job {
	named := map[string]bool{}
	for w := range words {
		named[flink.TopicInMetrics(w)] = true
	}
	topics, _ := s.topics(ctx)
	return choose(s.within(where, func(job diagnose.Job) bool {
		return slices.ContainsFunc(topics[runOf(job)], func(topic string) bool { return named[topic] })
	}), nil).candidates()
}

func distinct(jobs []diagnose.Job) (kept []diagnose.Job) {
	for _, job := range jobs {
		if !hasRun(kept, job) {
			kept = append(kept, job)
		}
	}
	return kept
}
