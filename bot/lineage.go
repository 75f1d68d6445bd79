package bot

import (
	"context"

	"github.com/flink-bp/flink-bp/bot/internal/lineage"
	"github.com/flink-bp/flink-bp/bot/internal/watch"
)

// addLineage loads the record of redeploys, and the watches and mutes that follow it.
func (b *app) addLineage() (err error) {
	b.lineage, err = lineage.New(b.db, b.fleet, b.log)
	if err != nil {
		return err
	}
	b.watches, err = watch.New(b.db, b.lineage, b.log)
	if err != nil {
		return err
	}
	b.every("redeploys", b.options.tuning.upkeep, func(context.Context) { b.saveLineage() })
	b.every("watches", day, func(context.Context) {
		if err := b.watches.Advance(); err != nil {
			b.log.Error("could not move watches on to their jobs' latest runs", "error", err)
		}
	})
	return nil
}

func (b *app) saveLineage() {
	if err := b.lineage.Save(); err != nil {
		b.log.Error("could not store the record of redeploys; it is kept in memory meanwhile", "error", err)
	}
}
