package doctor

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/flink-bp/flink-bp/bot/internal/slacktest"
)

func TestAnAppFromTheFirstManifestPassesAndIsToldWhatItLacks(t *testing.T) {
	out, ok := examine(t, func(s *setup) { s.slack.Grant(slacktest.FirstScopes()...) })
	assert.True(t, ok, out)
	assert.Regexp(t, `warn  Slack scopes: missing .*im:history \(direct messages to the bot get no answer\)\s+Fix: .*reinstall`, out)
	assert.Contains(t, out, "warn  Slack channel C0OPS: not checked")
}

func TestChannelsAreCheckedWithoutPosting(t *testing.T) {
	var slack *slacktest.Server
	out, ok := examine(t, func(s *setup) { s.config, slack = "channel: "+slacktest.Shared, s.slack })
	assert.True(t, ok, out)
	assert.Contains(t, out, "warn  Slack channel C0SHARED: it is shared with another organization")
	assert.Empty(t, slack.Messages())
}
