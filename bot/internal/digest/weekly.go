package digest

import (
	"context"
	"time"

	"github.com/flink-bp/flink-bp/bot/internal/chat"
	"github.com/flink-bp/flink-bp/bot/internal/words"
	"github.com/flink-bp/flink-bp/store"
)

const (
	// The half day keeps the ranking on its weekday, though it is posted minutes after its digest.
	rankingEvery = 7*day - day/2
	// mostRankingsWaiting is more channels than a workspace gives the bot.
	mostRankingsWaiting = 1000
)

// rankings has when each channel last had one, or, before the first, its first digest.
const rankings = store.Table[time.Time]("digest.rankings")

func (s *Service) rankingIsDue(channel string, now time.Time) bool {
	last, found, err := rankings.Get(s.DB, channel)
	if !found && err == nil {
		s.recordRanking(channel, now)
	}
	return found && now.Sub(last) >= rankingEvery
}

func (s *Service) recordRanking(channel string, at time.Time) {
	if err := rankings.Put(s.DB, channel, at); err != nil {
		s.Log.Error("could not store the capacity ranking's date", "channel", channel, "error", err)
	}
}

// DeliverRankings posts the capacity ranking under each digest that has announced one, until ctx
// ends. It takes minutes, which no digest should wait for. One that fails comes with the next digest.
func (s *Service) DeliverRankings(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case root := <-s.announced:
			cfg := s.Config()
			channel := cfg.ChannelFor(root.Channel)
			m, err := s.Ranking(ctx, words.For(channel), audienceOf(cfg, channel).follows, 1)
			if err == nil {
				_, err = s.Chat.Post(ctx, root, m)
			}
			if err == nil {
				s.recordRanking(root.Channel, time.Now())
			} else if ctx.Err() == nil {
				s.Log.Error("could not post the capacity ranking", "channel", root.Channel, "error", err)
			}
		}
	}
}

func (s *Service) queueRanking(root chat.Ref) {
	select {
	case s.announced <- root:
	default:
	}
}
