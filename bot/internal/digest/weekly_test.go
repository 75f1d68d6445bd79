package digest

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/flink-bp/flink-bp/bot/internal/chat"
	"github.com/flink-bp/flink-bp/bot/internal/sweep"
	"github.com/flink-bp/flink-bp/bot/internal/words"
	"github.com/flink-bp/flink-bp/diagnose"
)

func TestTheRankingFollowsOneDigestAWeek(t *testing.T) {
	withRig(t, "routes: [{jobs: [theirs], channel: C0THEIRS}]", func(t *testing.T, r *rig) {
		sleepUntil(time.March, 1)
		r.clusters = []sweep.Cluster{{Name: "prod", Jobs: []sweep.Job{{Job: diagnose.Job{Cluster: "prod", Name: "orders"}, Status: sweep.Clear}}}}
		r.Ranking = func(_ context.Context, w words.Words, wanted func(diagnose.Job) bool, _ diagnose.Traffic) (chat.Message, error) {
			assert.False(t, wanted(diagnose.Job{Cluster: "prod", Name: "theirs"}))
			time.Sleep(3 * time.Minute)
			if time.Now().Day() == 15 {
				return chat.Message{}, errors.New("cut short")
			}
			return w.Message("the ranking"), nil
		}
		ctx, stop := context.WithCancel(t.Context())
		defer stop()
		go r.DeliverRankings(ctx)
		for range 24 * 24 {
			r.Deliver(ctx)
			time.Sleep(time.Hour)
		}
		var days []int
		for _, m := range r.slack.Messages() {
			if strings.HasPrefix(m.Text, "the ranking") {
				assert.NotEmpty(t, m.Thread)
				days = append(days, m.Versions[0].At.UTC().Day())
			}
		}
		assert.Equal(t, []int{8, 16, 23}, days, "one that failed comes the next day")
	})
}
