package alert

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/flink-bp/flink-bp/bot/internal/chat"
	"github.com/flink-bp/flink-bp/diagnose"
)

// screening sorts a request's alerts by whether any channel would hear of them.
type screening struct {
	deliverable, undeliverable []notice
	// undecided ones may be about a job on a cluster that does not answer.
	undecided []notice
}

// screen asks Flink only if the default channel does not take every alert.
func (rc *Receiver) screen(ctx context.Context, notices []notice) screening {
	cfg := rc.Config()
	if home := cfg.ChannelFor(cfg.Channel); home.ID != "" && home.Clusters == nil && home.Jobs == nil {
		return screening{deliverable: notices}
	}
	hasChannel := func(job diagnose.Job) bool {
		homes, _ := rc.Incidents.Channels(job)
		return len(homes) > 0
	}
	// The sender is waiting, so here our own queue counts too. Each try lists jobs and then searches.
	ctx, cancel := context.WithTimeout(ctx, 2*(quickTimeout+longTimeout))
	defer cancel()
	s := screening{undecided: notices}
	for _, timeout := range []time.Duration{quickTimeout, longTimeout} {
		asked, found := s.undecided, rc.findJobs(ctx, s.undecided, timeout)
		s.undecided = nil
		for _, n := range asked {
			switch f := found[n.About]; {
			case n.Resolved, slices.ContainsFunc(f.jobs, hasChannel),
				len(f.jobs) == 0 && rc.newUnmatched(n, f).Channel != "":
				s.deliverable = append(s.deliverable, n)
			case len(f.jobs) == 0 && len(f.failed) > 0:
				s.undecided = append(s.undecided, n)
			default:
				s.undeliverable = append(s.undeliverable, n)
			}
		}
	}
	return s
}

// answer is 202 only if every alert was deliverable.
func (s screening) answer() (status int, err error) {
	const fix = `set "channel" in the bot's configuration, or add a route`
	switch {
	case len(s.undecided) > 0:
		return http.StatusServiceUnavailable, fmt.Errorf(
			"a cluster does not answer, so no channel is known for %s: try again, or %s", s.describe(s.undecided), fix)
	case len(s.undeliverable) > 0:
		return http.StatusUnprocessableEntity, fmt.Errorf(
			"no Slack channel is configured for %s: %s", s.describe(s.undeliverable), fix)
	}
	return http.StatusAccepted, nil
}

func (s screening) describe(refused []notice) string {
	n := refused[0]
	text := fmt.Sprintf("alert %q", n.Name)
	if about := n.About.name(); about != "" {
		text += fmt.Sprintf(" about %q", about)
	}
	if len(refused) > 1 {
		text += fmt.Sprintf(" and %d more", len(refused)-1)
	}
	if len(s.deliverable) > 0 {
		text += fmt.Sprintf(" (other alerts accepted: %d)", len(s.deliverable))
	}
	return text
}

// name returns the label that tells a reader most.
func (t target) name() string {
	return chat.Clip(cmp.Or(t.JobName, t.JobID, t.TaskManager, t.Group, t.Topic), maxName)
}
