package bot

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/flink-bp/flink-bp/bot/internal/slacktest"
)

const ownedOrders = "routes: [{jobs: [orders], channel: C0TEAM, owner: U0OWNER}]"

func TestAThreadShowsTheLabelsThatDoNotFitItsJob(t *testing.T) {
	t.Parallel()
	id := jobID("orders", 1)
	for want, labels := range map[string][]string{
		`labelled with cluster "eu-west", which is not one of mine`: {"cluster", "eu-west", "job_id", id},
		"job id abc123 is not this job's":                           {"cluster", "prod", "job_id", "abc123", "job_name", "orders"},
	} {
		r := newRig(t, recorded(t, "healthy", "orders", 1)).configure(alertsOn(t) + ownedOrders).start()
		r.alert(firing("Slow", labels...))
		root := r.slack.WaitText("Incident: orders (prod)")
		assert.Contains(t, root.Versions[0].Text, want)
		assert.Equal(t, []string{"U0OWNER"}, root.Pings)
	}
}

func TestAnAlertFromAnotherEnvironmentPagesNobody(t *testing.T) {
	t.Parallel()
	r := newRig(t, recorded(t, "healthy", "orders", 1)).configure(alertsOn(t) + ownedOrders).start()
	r.alert(firing("Slow", "cluster", "staging", "job_id", "abc123", "job_name", "orders", "severity", "critical"))
	root := r.slack.WaitText(":large_green_circle:")
	assert.Contains(t, root.Text, `neither its cluster "staging" nor its job id abc123`)
	assert.Empty(t, root.Pings)

	r.alert(firing("Slow", "job_id", jobID("orders", 1)))
	assert.Equal(t, []string{"U0OWNER"}, r.waitReply(root, "This job itself").Pings)
}

func TestAnAlertThatNoChannelWouldHearIsRefused(t *testing.T) {
	t.Parallel()
	r := stationRig(t).configure(strings.TrimPrefix(alertsOn(t), "channel: "+ops+"\n")).start()
	alert := firing("Slow", "job_id", jobID("orders", 1))
	assert.Equal(t, http.StatusUnprocessableEntity, postAlerts(r.url, alert))

	r.command("C0WATCH", "watch orders")
	r.alert(alert)
	r.slack.WaitFor("the thread", func(m slacktest.Message) bool {
		return m.Channel == "C0WATCH" && strings.Contains(m.Text, "Incident: orders")
	})
}
