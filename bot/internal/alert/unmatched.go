package alert

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/time/rate"

	"github.com/flink-bp/flink-bp/bot/internal/chat"
	"github.com/flink-bp/flink-bp/bot/internal/config"
	"github.com/flink-bp/flink-bp/bot/internal/incident"
	"github.com/flink-bp/flink-bp/bot/internal/words"
	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/flink"
	"github.com/flink-bp/flink-bp/store"
)

const (
	// The same explanation is not given again while its alert may still be waiting.
	explainAgainAfter = longestWait + 5*time.Minute
	// A channel gets a few such messages at once, and then one a minute.
	explainEvery, explainBurst = time.Minute, 3
	maxUnmatchedShown          = 5
	maxNamesakes               = 3
)

const unmatchedAlerts = store.Table[unmatchedAlert]("alerts.unmatched")

// unmatchedAlert is an alert that has no job, with the explanation that a channel is owed.
type unmatchedAlert struct {
	incident.Rule
	Channel string        `json:"channel"`
	Why     diagnose.Note `json:"why"`
	// Namesakes are the jobs that it might mean.
	Namesakes []diagnose.Job `json:"namesakes,omitempty"`
	Told      time.Time      `json:"told,omitzero"`

	key string
}

const testAlert = "alert.test"

func (rc *Receiver) newUnmatched(n notice, f finding) unmatchedAlert {
	cfg, about := rc.Config(), n.About
	channel := cfg.ChannelFor(rc.channelFor(cfg, about, f))
	s := unmatchedAlert{Rule: n.Rule, Channel: channel.ID, Why: why(n, f, channel, cfg.Alerts.Labels)}
	s.Namesakes = slices.DeleteFunc(slices.Clone(f.namesakes), func(job diagnose.Job) bool { return !channel.Sees(job) })
	s.Namesakes = s.Namesakes[:min(len(s.Namesakes), maxNamesakes)]

	// Alerts for each subtask of one job share an explanation.
	if about.JobID != "" || about.JobName != "" {
		about.TaskManager = ""
	}
	identity := fmt.Sprintf("%q %q %q", n.Name, about, s.Why.ID)
	if s.Why.ID == testAlert {
		s.Channel, identity = cmp.Or(append([]string{cfg.Channel}, cfg.NamedChannels()...)...), n.spell()
	}
	s.key = fmt.Sprintf("%.12x", sha256.Sum256([]byte(identity)))
	return s
}

// channelFor has only labels to route by, and those have lost the name's punctuation.
func (rc *Receiver) channelFor(cfg *config.Config, t target, f finding) string {
	if len(f.namesakes) > 0 {
		return cfg.RouteFor(f.namesakes[0]).Channel
	}
	if clusters := rc.Fleet.Clusters(); len(clusters) == 1 {
		t.Cluster = clusters[0].Name
	} else if len(f.failed) == 1 {
		t.Cluster = f.failed[0].Cluster
	}
	var home string
	for _, mark := range []string{"_", "-", ".", " "} {
		channel := cfg.RouteFor(diagnose.Job{Cluster: t.Cluster, Name: strings.ReplaceAll(t.JobName, "_", mark)}).Channel
		if channel != "" && channel != cfg.Channel {
			return channel
		}
		home = cmp.Or(home, channel)
	}
	return home
}

func why(n notice, f finding, channel config.Channel, labels config.AlertLabels) diagnose.Note {
	t := n.About
	job := diagnose.Text("job", chat.Clip(cmp.Or(t.JobName, t.JobID), maxName))
	host := diagnose.Text("host", chat.Clip(t.TaskManager, maxName))
	switch {
	case len(f.namesakes) > 0:
		return diagnose.NewNote("alert.ambiguous", job, diagnose.Text("id", labels.JobID), diagnose.Text("cluster", labels.Cluster))
	case len(f.failed) > 0:
		values := []diagnose.Value{diagnose.Text("about", chat.Clip(cmp.Or(t.JobName, t.JobID, t.TaskManager), maxName)), words.Span("span", longestWait)}
		reason := diagnose.NewNote("alert.some-cluster")
		for _, failure := range f.failed {
			if channel.SeesCluster(failure.Cluster) {
				reason = flink.Explain(failure.Err)
			}
		}
		return diagnose.NewNote("alert.cannot-look", append(values, words.Nested("reason", reason))...)
	case t.JobID != "" || t.JobName != "":
		return diagnose.NewNote("alert.no-such-job", job)
	case f.hostFound:
		return diagnose.NewNote("alert.idle-host", host)
	case t.TaskManager != "":
		return diagnose.NewNote("alert.no-such-host", host)
	case n.Name == "TestAlert":
		return diagnose.NewNote(testAlert)
	case n.Name == "DatasourceError" || n.Name == "DatasourceNoData":
		return diagnose.NewNote("alert.datasource")
	}
	return diagnose.NewNote("alert.no-labels", diagnose.Text("id", labels.JobID), diagnose.Text("name", labels.JobName), diagnose.Text("host", labels.TaskManager))
}

// storeUnmatched stores the explanations that have not been given lately.
func (rc *Receiver) storeUnmatched(list []unmatchedAlert) error {
	if len(list) == 0 {
		return nil
	}
	defer wake(rc.unmatched)
	return rc.DB.Update(func(tx *store.Tx) error {
		known, err := unmatchedAlerts.Keys(tx, "")
		room, added := maxQueued-len(known), map[string]bool{}
		for _, s := range list {
			if _, has := slices.BinarySearch(known, s.key); has || added[s.key] || err != nil {
				continue
			}
			added[s.key] = true
			rc.Log.Warn("an alert matches no job", "alert", s.Name, "why", words.In("en", time.UTC).Say(s.Why), "channel", s.Channel)
			if len(added) <= room {
				err = unmatchedAlerts.Put(tx, s.key, s)
			}
		}
		return err
	})
}

// ReportUnmatched tells channels of the alerts that match no job, until ctx ends.
func (rc *Receiver) ReportUnmatched(ctx, work context.Context) {
	pace := map[string]*rate.Limiter{}
	for {
		if err := rc.explain(work, pace); err != nil {
			rc.Log.Warn("could not explain unmatched alerts; they are kept", "error", err)
		}
		select {
		case <-ctx.Done():
			return
		case <-rc.unmatched:
		case <-time.After(rc.Retry):
		}
	}
}

func (rc *Receiver) explain(ctx context.Context, pace map[string]*rate.Limiter) error {
	all, err := unmatchedAlerts.List(rc.DB, "")
	var old []unmatchedAlert
	untold := map[string][]unmatchedAlert{}
	for _, r := range all {
		if r.Value.key = r.Key; r.Value.Told.IsZero() {
			untold[r.Value.Channel] = append(untold[r.Value.Channel], r.Value)
		} else if time.Since(r.Value.Told) > explainAgainAfter {
			old = append(old, r.Value)
		}
	}
	errs := []error{err, rc.each(old, func(tx *store.Tx, s unmatchedAlert) error { return unmatchedAlerts.Delete(tx, s.key) })}
	for channel, list := range untold {
		if pace[channel] == nil {
			pace[channel] = rate.NewLimiter(rate.Every(explainEvery), explainBurst)
		}
		// If the store cannot record a message, it would be posted again and again.
		if pace[channel].Tokens() < 1 || rc.DB.WriteError() != nil {
			continue
		}
		if err := rc.tell(ctx, channel, list); err != nil {
			errs = append(errs, err)
			continue
		}
		pace[channel].Allow()
		errs = append(errs, rc.each(list, func(tx *store.Tx, s unmatchedAlert) error {
			s.Told = time.Now()
			return unmatchedAlerts.Put(tx, s.key, s)
		}))
	}
	return errors.Join(errs...)
}

// tell gives up on a channel that is closed to the bot. The log has the explanations.
func (rc *Receiver) tell(ctx context.Context, channel string, list []unmatchedAlert) error {
	if channel == "" {
		return nil
	}
	_, err := rc.Chat.Post(ctx, chat.Ref{Channel: channel}, explanation(words.For(rc.Config().ChannelFor(channel)), list))
	if errors.Is(err, chat.ErrCannotPost) {
		rc.Log.Error("unmatched alerts cannot be posted in their channel; invite the bot there", "channel", channel, "error", err)
		return nil
	}
	return err
}

func (rc *Receiver) each(list []unmatchedAlert, do func(*store.Tx, unmatchedAlert) error) error {
	if len(list) == 0 {
		return nil
	}
	return rc.DB.Update(func(tx *store.Tx) error {
		for _, s := range list {
			if err := do(tx, s); err != nil {
				return err
			}
		}
		return nil
	})
}
