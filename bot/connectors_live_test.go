//go:build live && unix

package bot

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/flink-bp/flink-bp/bot/internal/slacktest"
)

// The job copies bids from Kafka to a Postgres table on which every commit waits.
func TestLiveKafkaToPostgres(t *testing.T) {
	if strings.HasPrefix(os.Getenv("FLINK_LAB_VERSION"), "1.18.") {
		t.Skip("the lab has no connectors for Flink 1.18")
	}
	const job = "jdbc-small-batches"
	r, _, _ := serveLive(t, job)
	r.slack.Command(ops, job)
	pictures := r.slack.WaitFor("the pictures", func(m slacktest.Message) bool { return m.Channel == ops && len(m.Files) > 0 })
	root := r.slack.Roots(ops)[0]
	assert.Contains(t, root.Text, "cannot write fast enough")
	assert.Equal(t, root.TS, pictures.Thread)
	assert.Equal(t, "flame-graph.png", pictures.Files[0].Name)

	r.eventually("the command", func() bool { return strings.Contains(r.log.String(), " msg=command ") })
	thread := shown(r.slack.Messages())
	for _, want := range []string{"Postgres", "sink.buffer-flush.max-rows", "thread dumps"} {
		assert.Contains(t, thread, want)
	}
}
