package render_test

import (
	"maps"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/flink"
	"github.com/flink-bp/flink-bp/diagnose/flink/flinktest"
	"github.com/flink-bp/flink-bp/diagnose/render/rendertest"
	"github.com/flink-bp/flink-bp/diagnose/rules"
)

func allMessages(t *testing.T) rendertest.Messages {
	messages := rendertest.ReadMessages(t, "locales")
	for id := range rendertest.KnowledgeMessages() {
		assert.NotContains(t, messages, id, "the knowledge files define it too")
	}
	maps.Copy(messages, rendertest.KnowledgeMessages())
	return messages
}

func TestLanguagesAreInStep(t *testing.T) {
	assert.NoError(t, allMessages(t).CheckLanguages())
}

func TestEveryMessageAndOptionThatTheCodeNamesExists(t *testing.T) {
	messages := allMessages(t)
	messages.CheckSource(t, "..", []string{"flinktest"}, []string{"org.apache.", "org.apache.flink"})
	messages.CheckSource(t, "../../cmd/flink-bp", nil, nil)
}

func TestMessagesNameOnlyRealOptions(t *testing.T) {
	ownKeys := []string{"tls.ca", "tls.cert", "tls.key", "tls.server_name", "prometheus.labels", "prometheus.auth", "prometheus.headers"}
	for id, words := range allMessages(t) {
		assert.Empty(t, rendertest.UnknownKeys(words.English+" "+words.Chinese, ownKeys...), id)
	}
}

// The lab's snapshots are all confirmed ones; these recordings also give first looks.
func TestEveryRecordingIsWordedInEveryLanguage(t *testing.T) {
	for _, name := range flinktest.Names() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			recording, err := flinktest.Load(name)
			require.NoError(t, err)
			client, err := flink.New(flink.Options{
				Name: "lab", URLs: []string{"http://flink.invalid"}, Transport: flinktest.Replay(recording),
			})
			require.NoError(t, err)
			check := func(s *diagnose.Snapshot) { rendertest.CheckNotes(t, rules.Diagnose(s, diagnose.Settings{}), s.Gaps) }
			confirmed, err := client.Collect(t.Context(), recording.JobID, flink.CollectOptions{FirstLook: check})
			require.NoError(t, err)
			check(confirmed)
		})
	}
}

func TestChineseHasOneWordForEachTerm(t *testing.T) {
	for id, words := range allMessages(t) {
		assert.NotRegexp(t, "忙碌|最忙|数据源", words.Chinese, "%s: busy is 繁忙, and a source is Source", id)
	}
}
