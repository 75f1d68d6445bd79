package knowledge_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/flink-bp/flink-bp/diagnose/internal/knowledge"
	"github.com/flink-bp/flink-bp/diagnose/render/rendertest"
	"github.com/flink-bp/flink-bp/diagnose/rules"
)

func TestIDsAndKeysAreUnique(t *testing.T) {
	seen := map[string]bool{}
	add := func(id, pattern string) {
		assert.Regexp(t, pattern, id)
		assert.False(t, seen[id], "%s is defined twice", id)
		seen[id] = true
	}
	for _, entry := range knowledge.Entries() {
		add(entry.ID, `^[a-z]+/[a-z0-9-]+$`)
	}
	for _, fix := range knowledge.Fixes() {
		add(fix.ID, `^advice\.[a-z0-9.-]+$`)
		assert.NotEmpty(t, fix.Action.English, fix.ID)
		assert.Contains(t, []knowledge.API{"", knowledge.SQL, knowledge.DataStream, knowledge.AnyAPI}, fix.API, fix.ID)
	}
	for _, option := range knowledge.Options {
		add(option.Key, `^[a-z-]+\.[a-zA-Z0-9.-]+$`)
		assert.Equal(t, option.Formerly.Key == "", option.Formerly.Before == "", option.Key)
	}
}

func TestEntriesReferToWhatExists(t *testing.T) {
	for _, entry := range knowledge.Entries() {
		for _, fix := range entry.Fixes {
			assert.NotNil(t, knowledge.FixOf(fix.ID+fix.Use), "%s: a fix needs either an id, or the use of one that exists", entry.ID)
			assert.Subset(t, rules.IDs(), fix.For, entry.ID)
		}
		for _, ban := range entry.Forbids {
			assert.NotEmpty(t, ban.Why.English, entry.ID)
			for _, id := range ban.Fixes {
				assert.NotNil(t, knowledge.FixOf(id), "%s forbids %s", entry.ID, id)
			}
		}
	}
}

func TestEntriesHaveWhatTheirKindNeeds(t *testing.T) {
	for _, l := range knowledge.Libraries {
		activities := []knowledge.Activity{
			knowledge.NativeWait, knowledge.Wait, knowledge.Lock, knowledge.RocksDB, knowledge.Serialization, knowledge.Worker,
			knowledge.Sleep,
		}
		assert.Equal(t, len(l.Frames) > 0, slices.Contains(activities, l.Activity), l.ID)
		assert.True(t, l.Activity != knowledge.Serialization || len(l.Fixes) > 0, "%s has no fix", l.ID)
	}
	for _, c := range knowledge.Connectors {
		assert.NotEmpty(t, c.Says.English, c.ID)
	}
	for _, o := range knowledge.SQLOperators {
		assert.Contains(t, []knowledge.State{"", knowledge.Unbounded, knowledge.Window}, o.State, o.ID)
		if o.State == knowledge.Unbounded {
			assert.NotEmpty(t, o.Says.English, o.ID)
			assert.NotEmpty(t, o.FixesFor("state/unbounded-sql"), o.ID)
		}
	}
	for _, f := range knowledge.Failures {
		assert.NotEmpty(t, f.Says.English, f.ID)
		assert.NotEmpty(t, f.Fixes, f.ID)
		assert.NotEmpty(t, f.Match, f.ID)
		assert.Contains(t, []knowledge.Rank{knowledge.Specific, knowledge.General, knowledge.Stage}, f.Rank, f.ID)
		assert.Contains(t, knowledge.Owners, f.Owner, f.ID)
		assert.Contains(t, knowledge.Restarts, f.Restart, f.ID)
	}
	for _, f := range knowledge.CheckpointFailures {
		assert.Contains(t, []knowledge.Outcome{knowledge.Interrupted, knowledge.Expired}, f.Outcome, f.ID)
	}
}

func TestFixesUseOnlyListedOptions(t *testing.T) {
	ownOptions := map[string][]string{}
	for _, entry := range knowledge.Entries() {
		for _, fix := range entry.Fixes {
			ownOptions[fix.ID+fix.Use] = append(ownOptions[fix.ID+fix.Use], entry.Options...)
		}
	}
	for _, fix := range knowledge.Fixes() {
		assert.False(t, len(fix.Set) > 0 && fix.Java.Source+fix.SQL.Source != "", "%s has both settings and code", fix.ID)
		for _, setting := range fix.Set {
			option := knowledge.OptionOf(setting.Key)
			if assert.NotNil(t, option, "%s: options.yaml has no %s", fix.ID, setting.Key) {
				assert.Equal(t, option.Key, setting.Key, "%s must use the newest key", fix.ID)
				assert.True(t, fix.Since.AtLeast(option.Since), "%s needs since: %s", fix.ID, option.Since)
			}
		}
		for _, text := range []string{
			fix.Action.English, fix.Action.Chinese, fix.Risk.English, fix.Risk.Chinese, fix.Java.Source, fix.SQL.Source,
		} {
			for _, key := range rendertest.KeysIn(text) {
				if option := knowledge.OptionOf(key); option != nil {
					assert.Empty(t, option.Formerly.Key, "%s: %s differs by version, so it belongs under set", fix.ID, key)
					assert.True(t, fix.Since.AtLeast(option.Since), "%s needs since: %s", fix.ID, option.Since)
				} else {
					assert.Contains(t, ownOptions[fix.ID], key, "%s names an option that is not listed", fix.ID)
				}
			}
		}
	}
}
