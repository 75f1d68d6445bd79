package capacity

import (
	"cmp"
	"context"
	"math"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/flink-bp/flink-bp/bot/internal/chat"
	"github.com/flink-bp/flink-bp/bot/internal/command"
	"github.com/flink-bp/flink-bp/bot/internal/investigate"
	"github.com/flink-bp/flink-bp/bot/internal/sweep"
	"github.com/flink-bp/flink-bp/bot/internal/words"
	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/abbreviate"
	"github.com/flink-bp/flink-bp/diagnose/flink"
)

const (
	// Only so many of the busiest jobs, and of the idlest, are planned, however large the fleet.
	shortlisted = 8
	// Half of a cluster's room in the queue is left for questions about one job.
	rankedAtOnce = 4
	longestLine  = 220
)

// candidate is what sweeps alone show of a job's room.
type candidate struct {
	job diagnose.Job
	// load is the share of time that its busiest vertex worked at the peak, or is held back now.
	load float64
	// spare is how many of its slots did nothing even then.
	spare float64
}

func (s *Service) candidateOf(job sweep.Job) candidate {
	c := candidate{job: job.Job, load: job.Figures.Busy.Value + job.Figures.Backpressure.Value}
	peaks, _ := s.Sweeps.Peaks(job.Job) // Its plan reports a failure.
	if peaks == nil {
		return c
	}
	var slots, used float64
	for _, v := range peaks.Vertices {
		c.load = max(c.load, v.Work/float64(max(v.Parallelism, 1)))
		slots, used = max(slots, float64(v.Parallelism)), max(used, math.Ceil(v.Work))
	}
	c.spare = slots - used
	return c
}

// shortlist also returns how many running jobs it chose from.
func (s *Service) shortlist(ctx context.Context, wanted func(diagnose.Job) bool) (jobs []diagnose.Job, of int) {
	var all []candidate
	for _, job := range s.Sweeps.Jobs() {
		if ctx.Err() == nil && !job.Gone() && job.Job.Running() && wanted(job.Job) && !s.Retired(job.Job) {
			all = append(all, s.candidateOf(job))
		}
	}
	slices.SortFunc(all, func(a, b candidate) int {
		return cmp.Or(cmp.Compare(b.load, a.load), cmp.Compare(a.job.Name, b.job.Name), cmp.Compare(a.job.Cluster, b.job.Cluster))
	})
	slices.SortStableFunc(all[min(len(all), shortlisted):], func(a, b candidate) int { return cmp.Compare(b.spare, a.spare) })
	for _, c := range all[:min(len(all), 2*shortlisted)] {
		jobs = append(jobs, c.job)
	}
	return jobs, len(all)
}

// Ranking lists the wanted jobs with the least room, and those with the most to give back.
// It is for a digest, and gives way to people.
func (s *Service) Ranking(
	ctx context.Context, w words.Words, wanted func(diagnose.Job) bool, traffic diagnose.Traffic,
) (chat.Message, error) {
	return s.rank(ctx, w, wanted, traffic, flink.ForSweep)
}

func (s *Service) rank(
	ctx context.Context, w words.Words, wanted func(diagnose.Job) bool, traffic diagnose.Traffic, priority flink.Priority,
) (chat.Message, error) {
	jobs, total := s.shortlist(ctx, wanted)
	if total == 0 && s.Sweeps.Config().Sweep.Schedule.Off() {
		return w.Message(w.Text("digest.sweeps-off")), nil
	} else if total == 0 {
		return w.Message(w.Text("digest.no-jobs")), ctx.Err()
	}
	plans := make([]*diagnose.Plan, len(jobs))
	var planning errgroup.Group
	planning.SetLimit(rankedAtOnce)
	for i, job := range jobs {
		planning.Go(func() error {
			p, err := s.plan(ctx, investigate.Question{Job: job, Priority: priority}, traffic)
			if err != nil {
				reason, _ := command.Explain(err)
				p.Plan = &diagnose.Plan{Job: job, Verdict: reason}
			}
			plans[i] = p.Plan
			return nil
		})
	}
	_ = planning.Wait() // Each plan keeps its own error.
	slices.SortFunc(plans, func(a, b *diagnose.Plan) int {
		return cmp.Or(diagnose.LessRoom(a, b), cmp.Compare(a.Job.Name, b.Job.Name))
	})
	return rankingMessage(w, plans, total, traffic), ctx.Err()
}

// rankingMessage takes the plans with the least room first.
func rankingMessage(w words.Words, plans []*diagnose.Plan, total int, traffic diagnose.Traffic) chat.Message {
	m := w.Message(":straight_ruler: " + chat.Bold(w.Label("capacity.title",
		diagnose.Factor("traffic", float64(traffic)), diagnose.Flag("other", traffic != 1))))
	section := func(title string, plans []*diagnose.Plan, line func(*diagnose.Plan) chat.Text) {
		if len(plans) > 0 {
			m = m.Add(chat.Bold(w.Label(title)))
		}
		for _, p := range plans[:min(len(plans), shortlisted)] {
			button := command.Button(w, commandName, p.Job, traffic.String())
			m = m.Append(chat.Block{Text: chat.Lines(chat.Bold(words.JobName(p.Job)), line(p)), Control: &button})
		}
	}
	having := func(is func(*diagnose.Plan) bool) []*diagnose.Plan {
		return slices.DeleteFunc(slices.Clone(plans), func(p *diagnose.Plan) bool { return !is(p) })
	}
	section("capacity.least-room", having(func(p *diagnose.Plan) bool { return p.Limit.Rate.Known }),
		func(p *diagnose.Plan) chat.Text { return chat.Join(" · ", room(w, p), resize(w, p)) })

	cuts := having(func(p *diagnose.Plan) bool { return p.Freed() > 0 || p.Slots.Planned < p.Slots.Now })
	slices.SortStableFunc(cuts, func(a, b *diagnose.Plan) int {
		return cmp.Or(b.Freed()-a.Freed(), (b.Slots.Now-b.Slots.Planned)-(a.Slots.Now-a.Slots.Planned))
	})
	section("capacity.to-free", cuts, func(p *diagnose.Plan) chat.Text { return resize(w, p) })
	if len(cuts) == 0 {
		m = m.Add(chat.Lines(chat.Bold(w.Label("capacity.to-free")), w.Text("capacity.nothing-to-free")))
	}

	unknown := []chat.Text{chat.Bold(w.Label("capacity.unknown"))}
	for _, p := range having(func(p *diagnose.Plan) bool { return !p.Limit.Rate.Known }) {
		unknown = append(unknown, "• "+chat.Bold(words.JobName(p.Job))+" "+chat.Plain(chat.Clip(w.InRow().Say(p.Verdict), longestLine)))
	}
	if len(unknown) > 1 {
		m = m.Add(chat.Lines(unknown...))
	}
	if len(plans) < total {
		m = m.Aside(w.Text("capacity.shortlist", diagnose.Exact("count", len(plans)), diagnose.Exact("total", total)))
	}
	return m
}

func room(w words.Words, p *diagnose.Plan) chat.Text {
	first := w.Text("capacity.first", diagnose.Text("vertex", abbreviate.NameTo(p.FirstLimit, abbreviate.InRow)),
		diagnose.Flag("processors", p.LimitedBy == diagnose.LimitedByProcessors))
	if !p.Room().Known {
		return chat.Join(" · ", w.Text("capacity.held-back"), first)
	}
	return chat.Join(" · ", w.Text("capacity.room", diagnose.Factor("room", p.Room().Value),
		diagnose.Flag("most", p.AtMost), diagnose.Flag("peak", p.Peak.Above(p.Input.Value))), first)
}

func resize(w words.Words, p *diagnose.Plan) chat.Text {
	change := func(id string, r diagnose.Resize) chat.Text {
		if r.Now == r.Planned {
			return ""
		}
		return w.Text(id, diagnose.Exact("now", r.Now), diagnose.Exact("planned", r.Planned))
	}
	switch {
	case p.Autoscaled:
		return w.Text("capacity.autoscaled")
	case p.Blocked:
		return w.Text("capacity.blocked")
	}
	return chat.Join(" · ", change("capacity.task-managers", p.TaskManagers), change("capacity.slots", p.Slots))
}
