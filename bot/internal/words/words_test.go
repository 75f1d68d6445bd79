package words

import (
	"maps"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/flink-bp/flink-bp/diagnose/render/rendertest"
)

func TestLanguagesAreInStep(t *testing.T) {
	require.NoError(t, rendertest.ReadMessages(t, "locales").CheckLanguages())
	require.NotPanics(t, func() { catalog() })
}

func TestEveryMessageThatTheCodeNamesExists(t *testing.T) {
	messages := rendertest.ReadMessages(t, "locales")
	maps.Copy(messages, rendertest.ReadMessages(t, "../../../diagnose/render/locales"))
	// These packages have no messages, and their dotted names are Slack's or the configuration's.
	skip := []string{"chat", "config", "discovery", "doctor", "slacktest"}
	messages.CheckSource(t, "../..", skip, nil)
}
