package bot

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/flink-bp/flink-bp/diagnose/abbreviate"
)

// With -artifacts, the messages and the files are kept.
func TestLongNamesAreShortenedInSlackAndTheLog(t *testing.T) {
	t.Parallel()
	const column = "order_id, "
	name := "Map(select=[" + strings.Repeat(column, 500) + "])"
	job := recorded(t, "station", "station", 1)
	rename := strings.NewReplacer("Keyed Aggregation -> Map", "Keyed Aggregation -> "+name, `Aggregation -\u003e Map`, "Aggregation -> "+name)
	for _, answers := range job.Answers {
		for i, a := range answers {
			answers[i].Body = []byte(rename.Replace(string(a.Body)))
		}
	}
	r := newRig(t, job).configure(alertsOn(t) + "sweep: {schedule: '@every 1h'}").start()
	r.eventually("the first sweep", func() bool { return strings.Contains(shown(r.command(ops, "digest")), "1 job") })
	r.alert(firing("Slow", "job_name", "station"))
	incident := r.slack.WaitText("Incident: station")
	r.eventually("the report", func() bool { return strings.Contains(r.log.String(), "msg=investigation") })

	short := abbreviate.Name(name)
	messages := r.command(ops, "station")
	assert.Contains(t, shown(messages), short)
	for _, text := range []string{"digest", "top", "incidents", "history station", "why station 1 min ago"} {
		messages = append(messages, r.command(ops, text)...)
	}
	vertex := abbreviate.Name("Keyed Aggregation -> " + name + " -> report: Writer")
	checksum := vertex[strings.LastIndexByte(vertex, '#'):]
	assert.Contains(t, shown(r.command(ops, "flame station "+checksum)), ":fire:", "the checksum finds the vertex")

	page := pageIn(t, r.mention(incident, "export"))
	for what, text := range map[string]string{"slack.txt": r.slack.Transcript(), "log.txt": r.log.String(), "page.html": page} {
		assert.False(t, strings.Contains(text, strings.Repeat(column, 13)), "%s has the long name", what)
		require.NoError(t, os.WriteFile(filepath.Join(t.ArtifactDir(), what), []byte(text), 0o600))
	}
	for _, m := range messages {
		for _, file := range m.Files {
			require.NoError(t, os.WriteFile(filepath.Join(t.ArtifactDir(), file.Name), file.Data, 0o600))
		}
	}
}
