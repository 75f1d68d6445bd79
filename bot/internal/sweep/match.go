package sweep

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/flink-bp/flink-bp/bot/internal/baseline"
	"github.com/flink-bp/flink-bp/bot/internal/lineage"
	"github.com/flink-bp/flink-bp/diagnose"
)

const (
	// A job that has gone is reported for this long. Its history waits for its
	// return until the samples in it would have expired.
	goneIsNews = 48 * time.Hour
	// maxGone bounds the record of a cluster that runs many short jobs.
	maxGone = 1000
)

// matchJobs matches the jobs that a cluster lists with the records of earlier sweeps.
// It returns the indexes of those to sample, and the keys of histories to forget.
// unlisted is the message for a job that is missing; empty if that is no news.
func (s *Sweeper) matchJobs(
	c *Cluster, listed []diagnose.Job, unlisted string, grace time.Duration,
) (live []int, forget []string) {
	running := slices.DeleteFunc(slices.Clone(listed), diagnose.Job.Ended)
	slices.SortFunc(running, func(a, b diagnose.Job) int {
		return cmp.Or(a.Started.Compare(b.Started), cmp.Compare(a.ID, b.ID))
	})
	running = slices.CompactFunc(running, func(a, b diagnose.Job) bool { return a.ID == b.ID })
	c.Jobs = slices.DeleteFunc(c.Jobs, s.movedAway)
	c.Jobs = append(c.Jobs, s.movedIn(c, running)...)
	forget = s.claim(c, running)
	c.Jobs = slices.DeleteFunc(c.Jobs, func(job Job) bool { return slices.Contains(forget, job.Key) })

	for i := range c.Jobs {
		job := &c.Jobs[i]
		if c.runs(job) || job.Status == Finished {
			continue
		}
		latest, _ := s.Lineage.Follow(job.Job)
		switch {
		case latest.Replaced || latest.Cluster != c.Name:
			job.leave(Finished, "", c.At)
		case !job.Gone():
			job.Job = latest.Job
			job.missing(c.At, unlisted, grace)
		}
	}
	forget = append(forget, c.expire()...)
	for i := range c.Jobs {
		if c.runs(&c.Jobs[i]) {
			live = append(live, i)
		}
	}
	return live, forget
}

// claim gives each running job the record of its earlier deployments, or a new
// one. It returns the keys of the records that this leaves over.
func (s *Sweeper) claim(c *Cluster, running []diagnose.Job) (surplus []string) {
	type identity struct {
		cluster, id string
		started     int64
	}
	latestOf := func(run diagnose.Job) identity {
		latest, _ := s.Lineage.Follow(run)
		return identity{latest.Cluster, latest.ID, latest.Started.UnixMilli()}
	}
	leadTo := map[identity][]int{}
	for i, job := range c.Jobs {
		latest := latestOf(job.Job)
		leadTo[latest] = append(leadTo[latest], i)
	}
	for _, run := range running {
		records := leadTo[latestOf(run)]
		if len(records) == 0 {
			records = []int{len(c.Jobs)}
			c.Jobs = append(c.Jobs, Job{
				Key: newKey(run, c.At), Status: Pending, Since: c.At, Learning: true, Counters: counters{First: c.At},
			})
		}
		kept := &c.Jobs[slices.MinFunc(records, func(a, b int) int { return longerHistory(&c.Jobs[a], &c.Jobs[b]) })]
		for _, i := range records {
			if other := &c.Jobs[i]; other != kept {
				surplus = append(surplus, other.Key)
				if len(kept.Troubles) == 0 && other.Job.ID == run.ID {
					kept.Troubles = other.Troubles
				}
			}
		}
		kept.seen(run, c.At)
	}
	return surplus
}

// longerHistory orders two records of one job. A run that started beside its
// predecessor has a short history of its own, which gives way to the older one.
func longerHistory(a, b *Job) int {
	short := func(job *Job) bool { return job.Counters.Last.Sub(job.Counters.First) <= lineage.LongestOverlap }
	if !short(a) && !short(b) {
		return b.Counters.Last.Compare(a.Counters.Last)
	}
	return a.Counters.First.Compare(b.Counters.First)
}

// movedIn returns the records that other clusters have of jobs that now run here.
func (s *Sweeper) movedIn(c *Cluster, running []diagnose.Job) (records []Job) {
	var earlier []string
	for _, run := range running {
		earlier = append(earlier, s.Lineage.Clusters(run)...)
	}
	slices.Sort(earlier)
	for _, name := range slices.Compact(earlier) {
		for _, job := range s.recordsOf(name) {
			latest, _ := s.Lineage.Follow(job.Job)
			if latest.Cluster == c.Name && !latest.Stopped && !hasKey(c.Jobs, job.Key) && !hasKey(records, job.Key) {
				records = append(records, job)
			}
		}
	}
	return records
}

// movedAway reports whether another cluster's sweeps have taken the record over, with its history.
func (s *Sweeper) movedAway(job Job) bool {
	latest, _ := s.Lineage.Follow(job.Job)
	return latest.Cluster != job.Job.Cluster && hasKey(s.recordsOf(latest.Cluster), job.Key)
}

func hasKey(jobs []Job, key string) bool {
	return slices.ContainsFunc(jobs, func(job Job) bool { return job.Key == key })
}

// expire removes the records of jobs that went long ago, and returns their keys.
// Beyond maxGone, those with the shortest histories go early.
func (c *Cluster) expire() (keys []string) {
	gone := slices.DeleteFunc(slices.Clone(c.Jobs), func(job Job) bool { return !job.Gone() })
	length := func(job Job) time.Duration { return job.Counters.Last.Sub(job.Counters.First) }
	slices.SortStableFunc(gone, func(a, b Job) int {
		return cmp.Or(cmp.Compare(length(b), length(a)), b.Counters.Last.Compare(a.Counters.Last))
	})
	for i, job := range gone {
		reported := job.Status == Vanished && c.At.Sub(job.Since) <= goneIsNews
		if !reported && (i >= maxGone || c.At.Sub(job.Counters.Last) > baseline.Retention) {
			keys = append(keys, job.Key)
		}
	}
	c.Jobs = slices.DeleteFunc(c.Jobs, func(job Job) bool { return slices.Contains(keys, job.Key) })
	return keys
}

// runs reports whether this sweep has found the job on the cluster.
func (c *Cluster) runs(job *Job) bool { return job.Counters.Last.Equal(c.At) }

func (j *Job) seen(run diagnose.Job, now time.Time) {
	if j.Job.ID != run.ID || !j.Job.Started.Equal(run.Started) {
		j.Counters.Healthy, j.Counters.Down = 0, 0
	}
	if j.Status == Vanished {
		j.Recovered = Trouble{Rule: notRunning, Severity: diagnose.Critical, Since: j.Since, Summary: j.Reason}
		j.RecoveredAt = now
	}
	j.Job, j.Counters.Last = run, now
	if j.Gone() {
		j.become(Pending, diagnose.Note{}, now)
	}
}

func (j *Job) missing(now time.Time, unlisted string, grace time.Duration) {
	if j.Counters.Last.After(j.Counters.DownSince) {
		j.Counters.Down = 0
	}
	j.Counters.countDown(now)
	switch {
	case j.Job.State == "FINISHED" || unlisted == "":
		j.leave(Finished, "", now)
	case j.Counters.Down < sweepsUntilVanished || now.Sub(j.Counters.DownSince) < grace:
		j.become(Pending, diagnose.Note{}, now)
	case j.Job.Ended():
		j.leave(Vanished, "history.gone."+strings.ToLower(j.Job.State), j.Counters.DownSince)
	default:
		j.leave(Vanished, unlisted, j.Counters.DownSince)
	}
}

func (j *Job) leave(status Status, reason string, at time.Time) {
	j.become(status, diagnose.NewNote(reason), at)
	j.Troubles, j.Notices, j.Figures = nil, nil, Figures{}
}

// newKey is unique across clusters and time, because a record takes its key along
// when it moves. It is short even if the job is named after its whole SQL text.
func newKey(run diagnose.Job, now time.Time) string {
	key := fmt.Sprintf("%s/%.200s#%.64s@%d", run.Cluster, run.Name, run.ID, now.UnixMilli())
	return strings.ReplaceAll(key, "\x00", "")
}

// news returns the result without the jobs that went long ago.
func (c Cluster) news() Cluster {
	c.Jobs = slices.DeleteFunc(slices.Clone(c.Jobs), func(job Job) bool {
		return job.Gone() && c.At.Sub(job.Since) > goneIsNews
	})
	return c
}
