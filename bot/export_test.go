package bot

import (
	"html"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/flink-bp/flink-bp/bot/internal/slacktest"
)

// pageIn returns the one page among the messages' files. With -artifacts it is kept.
func pageIn(t *testing.T, messages []slacktest.Message) string {
	t.Helper()
	for _, m := range messages {
		if len(m.Files) > 0 {
			require.Len(t, m.Files, 1)
			require.Equal(t, ".html", filepath.Ext(m.Files[0].Name))
			require.NoError(t, os.WriteFile(filepath.Join(t.ArtifactDir(), m.TS+".html"), m.Files[0].Data, 0o600))
			return string(m.Files[0].Data)
		}
	}
	require.Fail(t, "no page", shown(messages))
	return ""
}

func TestAnIncidentIsExported(t *testing.T) {
	t.Parallel()
	r := newRig(t, recorded(t, "station", "station", 1), recorded(t, "healthy", "clicks", 1))
	r.configure(alertsOn(t) + "sweep: {schedule: '@every 1h'}\nchannels: [{id: C0CLICKS, jobs: [clicks]}]").start()
	r.eventually("the first sweep", func() bool { return strings.Contains(shown(r.command(ops, "digest")), "2 jobs") })
	r.alert(firing("Slow", "job_name", "station"))
	root := r.slack.WaitText("Incident: station")
	r.eventually("the report", func() bool { return strings.Contains(r.log.String(), "msg=investigation") })
	r.mention(root, "ack")
	r.mention(root, "note rolled back &lt;script&gt;alert(1)&lt;/script&gt;")

	open := pageIn(t, r.mention(root, "export"))
	for _, part := range []string{
		"Incident: station", "Open since", "Diagnosed: ", "Acknowledged by Slack user " + slacktest.User,
		"rolled back " + html.EscapeString("<script>alert(1)</script>"), "data:image/png", "was made for the export", "StationJob",
	} {
		assert.Contains(t, open, part)
	}
	assert.NotContains(t, open, "<script>alert")

	r.mention(root, "resolve: fixed upstream")
	r.flink.Set(recorded(t, "healthy", "clicks", 1))
	r.stop()
	closed := pageIn(t, r.start().command(ops, "export station"))
	for _, part := range []string{"Closed. It began", "Marked as resolved by", "fixed upstream", "StationJob"} {
		assert.Contains(t, closed, part, "the job has gone, so its stacks are the stored ones")
	}
	assert.NotContains(t, closed, "was made for the export")

	elsewhere := pageIn(t, r.command("C0OTHER", "export station"))
	assert.Contains(t, elsewhere, "only in the incident&#39;s own channel")
	assert.NotRegexp(t, "rolled back|fixed upstream", elsewhere)

	assert.Empty(t, fileNames(r.command("C0CLICKS", "export station")))
	assert.Contains(t, shown(r.command(ops, "export clicks")), "I have no incident of clicks")
}

func TestAReportIsExported(t *testing.T) {
	t.Parallel()
	r := newRig(t, recorded(t, "station", "station", 1)).start()
	root := r.command(ops, "station")[0]
	page := pageIn(t, r.mention(root, "导出"))
	assert.Contains(t, page, `lang="zh"`)
	assert.Contains(t, page, "StationJob")

	past := r.command(ops, "why station 3h ago")[0]
	page = pageIn(t, r.mention(past, "export"))
	assert.Contains(t, page, "nothing was recorded")
	assert.NotContains(t, page, "StationJob", "the job as it is now says nothing about that time")

	assert.Contains(t, shown(r.mention(r.command(ops, "digest")[0], "export")), "nothing to export")
}
