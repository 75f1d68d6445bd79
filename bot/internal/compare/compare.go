// Package compare has the command that sets a job's present deployment against the last.
package compare

import (
	"context"
	"errors"
	"time"

	"github.com/flink-bp/flink-bp/bot/internal/chat"
	"github.com/flink-bp/flink-bp/bot/internal/command"
	"github.com/flink-bp/flink-bp/bot/internal/config"
	"github.com/flink-bp/flink-bp/bot/internal/investigate"
	"github.com/flink-bp/flink-bp/bot/internal/sweep"
	"github.com/flink-bp/flink-bp/bot/internal/words"
	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/flink"
	"github.com/flink-bp/flink-bp/diagnose/render"
	"github.com/flink-bp/flink-bp/diagnose/rules"
)

// window is how long to observe a deployment that sweeps have seen too little of.
const window = time.Minute

// Sweeps is what is on record about jobs.
type Sweeps interface {
	Past(run diagnose.Job, p diagnose.Period, ofVertices ...diagnose.Measure) (*diagnose.Past, error)
	History(*diagnose.Snapshot) (*diagnose.History, error)
}

// Service answers "compare JOB".
type Service struct {
	Config func() *config.Config
	Sweeps Sweeps
	Runner *investigate.Runner
}

// Command returns compare.
func (s *Service) Command() command.Command {
	return command.Command{Name: "compare", Job: true, JobFirst: true, Run: s.compare}
}

func (s *Service) compare(ctx context.Context, c *command.Call) error {
	settings := s.Config().SettingsFor(c.Job)
	before, after, err := swept(s.Sweeps, c.Job, settings)
	switch {
	case before == nil && s.Config().Sweep.Schedule.Off():
		return command.Refuse("digest.sweeps-off")
	case err != nil && !errors.Is(err, sweep.ErrNoHistory):
		return err
	case before == nil:
		return command.Refuse("deploys.none", words.Job(c.Job))
	}
	if !isEnough(after) {
		if after, err = s.observe(ctx, c, settings); err != nil {
			return err
		}
	}
	comparison := rules.Compare(before, after, settings, 0)
	if slower := comparison.Slower; slower != nil && s.addStacks(ctx, c.Job, before.Job, slower) {
		comparison = rules.Compare(before, after, settings, 0)
	}
	files, warning := investigate.Files(s.Runner.Draw(c.Words, func(p render.Painter) []render.Picture {
		return p.Comparison(comparison)
	})...)
	return c.Post(ctx, message(c.Words, comparison).Aside(warning), files...)
}

func (s *Service) observe(ctx context.Context, c *command.Call, settings diagnose.Settings) (*diagnose.Observation, error) {
	if c.Job.Running() {
		c.Hint(ctx, c.Words.Text("deploys.observing", words.Job(c.Job), diagnose.Duration("window", window)))
	}
	look := func(ctx context.Context, client *flink.Client) (*diagnose.Snapshot, error) {
		return client.Collect(ctx, c.Job.ID, flink.CollectOptions{Window: window})
	}
	snapshot, err := s.Runner.Ask(ctx, investigate.Question{Job: c.Job, Key: "compare", Caller: c, Long: true}, look)
	if err != nil {
		return nil, err
	}
	observed := rules.Observe(snapshot, settings)
	// Sweeps keep only the names of vertices, and both sides must be told apart in the same way.
	for i, v := range observed.Vertices {
		observed.Vertices[i].Chain = diagnose.ChainNamed(v.VertexID, v.Name)
	}
	return observed, nil
}

// addStacks reports whether both sides of a vertex now have stack samples. The figures
// stand without them, so a failure only leaves the flame graph out.
func (s *Service) addStacks(ctx context.Context, job, earlier diagnose.Job, v *diagnose.VertexComparison) bool {
	ask := func(key string, do func(context.Context, *flink.Client) (*diagnose.Snapshot, error)) *diagnose.Snapshot {
		snapshot, _ := s.Runner.Ask(ctx, investigate.Question{Job: job, Key: key}, do)
		return snapshot
	}
	look := ask("look", func(ctx context.Context, client *flink.Client) (*diagnose.Snapshot, error) {
		return client.Collect(ctx, job.ID, flink.CollectOptions{Quick: true})
	})
	id := v.After.VertexID
	if look == nil || look.Vertex(id) == nil {
		return false
	}
	history, err := s.Sweeps.History(look)
	if err != nil {
		return false
	}
	reference := history.Reference(id)
	if reference == nil || reference.JobID != earlier.ID || !reference.Taken.Before(job.Started) {
		return false
	}
	if v.After.Stacks.Profile.Root.Samples() == 0 {
		sampled := ask("compare "+id, func(ctx context.Context, client *flink.Client) (*diagnose.Snapshot, error) {
			profile, err := client.Profile(ctx, job.ID, id, diagnose.AllSubtasks)
			if err != nil {
				return nil, err
			}
			return &diagnose.Snapshot{Profiles: []diagnose.Profile{*profile}}, nil
		})
		if sampled == nil {
			return false
		}
		v.After.Stacks = diagnose.Reference{Operators: look.Vertex(id).Operators, Profile: sampled.Profiles[0]}
	}
	v.Before.Stacks = *reference
	return true
}

var icons = map[diagnose.Result]chat.Text{
	diagnose.Passes: ":white_check_mark:", diagnose.Worse: ":x:", diagnose.Inconclusive: ":grey_question:",
}

// nameColumn keeps the table within the width of a message.
const nameColumn = 24

func message(w words.Words, c *diagnose.Comparison) chat.Message {
	document := w.Comparison(c)
	root := document.Root()
	m := w.Message(icons[c.Result] + " " + chat.Bold(root.Headline))
	var lines []chat.Text
	for _, field := range root.Fields {
		for _, line := range field.Lines {
			lines = append(lines, chat.Bold(field.Label)+"  "+chat.Plain(line))
		}
	}
	m = m.Add(chat.Lines(lines...))
	if table := render.Table(document.Table(nameColumn)); table != "" {
		m = m.Add(chat.Pre(table))
	}
	for _, notice := range root.Notices {
		m = m.Aside(chat.Plain(notice))
	}
	return m.With(command.Button(w, command.Default, c.After.Job, ""))
}
