package sweep

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/flink-bp/flink-bp/bot/internal/baseline"
	"github.com/flink-bp/flink-bp/diagnose"
)

const (
	// A job that has gone is reported for this long. Its history waits for its
	// return until the samples in it would have expired.
	goneIsNews = 48 * time.Hour
	// A job that started beside its namesake replaces it if that stops within this time.
	longestOverlap = 6 * time.Hour
	// maxKeyName keeps a job named after its whole SQL text within the store's key size.
	maxKeyName = 200
)

// releaseMark matches what build and deploy tools add to a name. A bare number
// is left alone, since shard-1 and shard-2 are different jobs.
var (
	releaseMark = regexp.MustCompile(`(?i)(^|[^a-z0-9])(?:` +
		`[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}` +
		`|20\d\d[-_./]?[01]\d[-_./]?[0-3]\d(?:[-_ T]?[0-2]\d[-_:.]?[0-5]\d(?:[-_:.]?[0-5]\d(?:\.?\d{3})?)?Z?)?` +
		`|1\d{9}(?:\d{3})?` +
		`|(?:v\d+(?:\.\d+)*|\d+(?:\.\d+)+)(?:-(?:snapshot|rc\.?\d*))?` +
		`|(?:\d+[a-f]+|[a-f]+\d+)[0-9a-f]{5,}` +
		`)($|[^a-z0-9])`)
	separators = regexp.MustCompile(`[-_.@#:()\[\]\s]+`)
)

// Family is a job's name without versions, dates and commit hashes.
func Family(name string) string {
	bare := name
	// Neighbouring marks share a separator, so one pass takes only every other.
	for range 2 {
		bare = releaseMark.ReplaceAllString(bare, "$1$2")
	}
	return cmp.Or(strings.Trim(separators.ReplaceAllString(bare, "-"), "-"), name)
}

// matchJobs matches the jobs that a cluster lists with the records of earlier sweeps.
// It returns the indexes of those to sample, and the keys of histories to forget.
func (c *Cluster) matchJobs(listed []diagnose.Job, unlisted string, grace time.Duration) (live []int, forget []string) {
	byID := make(map[string]diagnose.Job, len(listed))
	for _, run := range listed {
		byID[run.ID] = run
	}
	for i := range c.Jobs {
		if run, ok := byID[c.Jobs[i].Job.ID]; ok && !run.Ended() {
			c.Jobs[i].seen(run, c.At)
			delete(byID, run.ID)
		}
	}
	var newcomers []diagnose.Job
	for _, run := range byID {
		if !run.Ended() {
			newcomers = append(newcomers, run)
		}
	}
	slices.SortFunc(newcomers, func(a, b diagnose.Job) int { return cmp.Or(a.Started.Compare(b.Started), cmp.Compare(a.ID, b.ID)) })
	families := familyCache{}
	newcomers = c.resume(newcomers, func(name string) string { return name })
	for _, run := range c.resume(newcomers, families.of) {
		c.Jobs = append(c.Jobs, Job{Key: c.newKey(run.Name), Status: Pending, Since: c.At, Learning: true, Counters: counters{First: c.At}})
		c.Jobs[len(c.Jobs)-1].seen(run, c.At)
	}

	for i := range c.Jobs {
		if job := &c.Jobs[i]; !c.runs(job) && !job.Gone() && !slices.Contains(forget, job.Key) {
			if ended, ok := byID[job.Job.ID]; ok {
				job.Job = ended
			}
			if !c.handOver(job, families, &forget) {
				job.missing(c.At, unlisted, grace)
			}
		}
	}
	c.Jobs = slices.DeleteFunc(c.Jobs, func(job Job) bool {
		away := c.At.Sub(job.Counters.Last)
		if job.Gone() && c.At.Sub(job.Since) > goneIsNews && (job.Learning || away > baseline.Retention) {
			forget = append(forget, job.Key)
		}
		return slices.Contains(forget, job.Key)
	})
	for i := range c.Jobs {
		if c.runs(&c.Jobs[i]) {
			live = append(live, i)
		}
	}
	return live, forget
}

// runs reports whether this sweep has found the job on the cluster.
func (c *Cluster) runs(job *Job) bool { return job.Counters.Last.Equal(c.At) }

func (j *Job) seen(run diagnose.Job, now time.Time) {
	if j.Job.ID != run.ID || !j.Job.Started.Equal(run.Started) {
		j.Counters.Healthy, j.Counters.Down = 0, 0
	}
	if j.Status == Vanished {
		j.Recovered, j.RecoveredAt = Trouble{Rule: notRunning, Severity: diagnose.Critical, Since: j.Since, Summary: j.Reason}, now
	}
	if j.Job, j.Counters.Last = run, now; j.Gone() {
		j.become(Pending, diagnose.Note{}, now)
	}
}

// resume gives each newcomer the record of the job of its kind that stopped last,
// and returns those left over. If twins stopped together, neither record is
// used: no history is better than another job's.
func (c *Cluster) resume(newcomers []diagnose.Job, kind func(name string) string) []diagnose.Job {
	return slices.DeleteFunc(newcomers, func(run diagnose.Job) bool {
		var latest *Job
		tied := false
		for i := range c.Jobs {
			switch job := &c.Jobs[i]; {
			case c.runs(job) || kind(job.Job.Name) != kind(run.Name):
			case latest == nil || job.Counters.Last.After(latest.Counters.Last):
				latest, tied = job, false
			case job.Counters.Last.Equal(latest.Counters.Last):
				tied = true
			}
		}
		if latest != nil && !tied {
			latest.seen(run, c.At)
		}
		return latest != nil && !tied
	})
}

// handOver looks for a job of the same family that was started to replace one
// that has stopped. If there is just one, it carries on with the older history.
func (c *Cluster) handOver(stopped *Job, families familyCache, forget *[]string) (replaced bool) {
	var heirs []*Job
	for i := range c.Jobs {
		job := &c.Jobs[i]
		young := job.Counters.First.After(stopped.Counters.First) && c.At.Sub(job.Counters.First) <= longestOverlap
		if young && c.runs(job) && !slices.Contains(*forget, job.Key) && families.of(job.Job.Name) == families.of(stopped.Job.Name) {
			heirs = append(heirs, job)
		}
	}
	switch {
	case len(heirs) == 0:
		return false
	case len(heirs) == 1 && len(heirs[0].Troubles) == 0 && heirs[0].Counters.First.Before(c.At):
		stopped.seen(heirs[0].Job, c.At)
		*forget = append(*forget, heirs[0].Key)
	default:
		stopped.leave(Finished, "", c.At)
	}
	return true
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

func (c *Cluster) newKey(name string) string {
	runes := []rune(strings.ReplaceAll(name, "\x00", ""))
	base := c.Name + "/" + string(runes[:min(len(runes), maxKeyName)])
	key := base
	for n := 2; slices.ContainsFunc(c.Jobs, func(job Job) bool { return job.Key == key }); n++ {
		key = fmt.Sprintf("%s#%d", base, n)
	}
	return key
}

// find returns the record of a run, which the last sweep need not have seen; nil if there is none.
func (c *Cluster) find(run diagnose.Job) *Job {
	for _, same := range []func(diagnose.Job) bool{
		func(known diagnose.Job) bool { return known.ID == run.ID },
		func(known diagnose.Job) bool { return known.Name == run.Name },
		func(known diagnose.Job) bool { return Family(known.Name) == Family(run.Name) },
	} {
		var found []*Job
		for i := range c.Jobs {
			if same(c.Jobs[i].Job) {
				found = append(found, &c.Jobs[i])
			}
		}
		if len(found) == 1 {
			return found[0]
		}
	}
	return nil
}

// news returns the result without the jobs that went long ago.
func (c Cluster) news() Cluster {
	c.Jobs = slices.DeleteFunc(slices.Clone(c.Jobs), func(job Job) bool { return job.Gone() && c.At.Sub(job.Since) > goneIsNews })
	return c
}

type familyCache map[string]string

func (f familyCache) of(name string) string {
	if _, ok := f[name]; !ok {
		f[name] = Family(name)
	}
	return f[name]
}
