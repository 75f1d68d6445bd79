package incident

import (
	"cmp"
	"slices"
	"time"

	"github.com/flink-bp/flink-bp/bot/internal/watch"
)

const (
	// A channel gets this many new threads in a window. More could not be read,
	// and at Slack's one post a second they would crowd out the rest.
	maxThreads = 10
	window     = 10 * time.Minute
	// A channel that refused a thread is left alone for this long.
	refusalLasts = 5 * time.Minute
)

// admit gives threads to the incidents that wait for one, the most serious first.
func (m *Manager) admit(now time.Time) {
	var waiting []*record
	recent := map[string][]*record{}
	for _, r := range m.records {
		if r.Thread.Channel != "" && now.Sub(r.Admitted) < window {
			recent[r.Thread.Channel] = append(recent[r.Thread.Channel], r)
		} else if r.Thread.Channel == "" && r.open() {
			waiting = append(waiting, r)
		}
	}
	slices.SortFunc(waiting, mostUrgentFirst)

	held := map[string][]*record{}
	for _, r := range waiting {
		channel := m.home(r, now)
		_, muted := m.muted(r, now)
		// Trouble that came and went in a storm is in its summary.
		over := !r.Quiet.IsZero() && r.Storm != ""
		switch {
		case channel == "" || muted || over:
			if r.closable(now) {
				m.close(r, r.presumedEnding(), now)
			}
		case len(recent[channel]) < maxThreads:
			r.Thread.Channel, r.Admitted, m.unsaved[r.ID] = channel, now, true
			recent[channel] = append(recent[channel], r)
		default:
			held[channel] = append(held[channel], r)
		}
	}
	for channel, admitted := range recent {
		m.gather(channel, admitted, held[channel], now)
	}
}

func mostUrgentFirst(a, b *record) int {
	return cmp.Or(cmp.Compare(rank(b.Worst.Severity), rank(a.Worst.Severity)), a.Waiting.Compare(b.Waiting),
		cmp.Compare(a.Job.Cluster, b.Job.Cluster), cmp.Compare(a.Job.Name, b.Job.Name))
}

// home returns the channel for the incident's thread: its route's or, if that is
// closed to the bot, the default one or a watcher's. It is empty if there is none.
func (m *Manager) home(r *record, now time.Time) string {
	channels := []string{r.For}
	if !r.aboutCluster() {
		channels = []string{m.Config().RouteFor(r.Job).Channel, m.Config().Channel}
		for _, w := range m.watchers(r) {
			channels = append(channels, w.Channel)
		}
	}
	for _, channel := range channels {
		if channel != "" && m.sees(channel, r) && !now.Before(r.Refused[channel]) {
			return channel
		}
	}
	return ""
}

func (m *Manager) sees(channel string, r *record) bool {
	if r.aboutCluster() {
		return m.Config().ChannelFor(channel).SeesCluster(r.Job.Cluster)
	}
	return m.Config().ChannelFor(channel).Sees(r.Job)
}

// watchers leaves out those whose channel may no longer see the job.
func (m *Manager) watchers(r *record) []watch.Watcher {
	if r.aboutCluster() {
		return nil
	}
	return slices.DeleteFunc(m.Watches.Watchers(r.Job), func(w watch.Watcher) bool { return !m.sees(w.Channel, r) })
}

func (m *Manager) muted(r *record, now time.Time) (until time.Time, muted bool) {
	if r.aboutCluster() {
		return time.Time{}, false
	}
	return m.Watches.Muted(r.Job, now)
}

func (m *Manager) owner(r *record) string {
	if r.aboutCluster() {
		return ""
	}
	return m.Config().RouteFor(r.Job).Owner
}
