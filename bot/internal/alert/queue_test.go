package alert

import (
	"errors"
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/flink-bp/flink-bp/bot/internal/slacktest"
	"github.com/flink-bp/flink-bp/diagnose/flink"
)

func TestLabelsLeadToJobs(t *testing.T) {
	for labels, want := range map[string][]string{
		"job_id=a1":                            {"prod/a1"},
		"job_id=d2,job_name=billing":           {"test/d2"},
		"job_id=a0":                            {"prod/a1"},
		"job_id=gone,job_name=orders_etl_v2_1": {"prod/a1"},
		"job_id=00,job_name=second_app":        {"test/00"},
		"job_name=orders_etl_v2_1":             {"prod/a1"},
		"job_name=orders-etl v2.1":             {"prod/a1"},
		"job_name=___stats":                    {"prod/b1"},
		"job_name=click.count":                 {"prod/c1"},
		"job_name=billing,cluster=test":        {"test/d2"},
		"job_name=billing,cluster=Test":        {"test/d2"},
		"job_name=crashed,cluster=eu-west-1":   {"prod/e1"},
		"tm_id=10_0_0_7:6122_ab12cd":           {"prod/d1", "prod/a1"},
		"tm_id=10_0_0_7:6122_ab12cd,job_id=a1": {"prod/a1"},
	} {
		t.Run(labels, func(t *testing.T) {
			onRig(t, "", func(t *testing.T, s *rig) {
				s.run()
				s.fire(labels)
				assert.Equal(t, want, s.after(0))
				assert.Empty(t, s.queuedKeys())
				assert.Empty(t, s.slack.Messages())
			})
		})
	}
}

func TestAnAlertAboutAStoppedRunGoesOnlyToItsSuccessor(t *testing.T) {
	run := func(id, name, state string, started int) string {
		return fmt.Sprintf(`{"jid":%q,"name":%q,"state":%q,"start-time":%d}`, id, name, state, started)
	}
	twin := run("f2", "sync-1", "RUNNING", 20)
	for name, c := range map[string]struct{ beside, after, want string }{
		"a namesake that ran beside it":  {"," + twin, run("f1", "sync-1", "FAILED", 10) + "," + twin, "test/f1"},
		"a successor with a new name":    {"", run("f1", "sync-1", "CANCELED", 10) + "," + run("f3", "sync-2", "RUNNING", 30), "test/f3"},
		"a run that Flink has forgotten": {"", run("f3", "sync-2", "RUNNING", 30), "test/f3"},
	} {
		t.Run(name, func(t *testing.T) {
			onRig(t, "", func(t *testing.T, s *rig) {
				s.answers["test/jobs/overview"] = `{"jobs":[` + run("f1", "sync-1", "RUNNING", 10) + c.beside + `]}`
				s.answers["test/jobs/f3"] = `{"jid":"f3","vertices":[{"id":"v","name":"Source: events"}]}`
				s.Fleet.Jobs(t.Context(), nil)
				s.after(time.Hour)
				s.answers["test/jobs/overview"] = `{"jobs":[` + c.after + `]}`
				s.run()
				s.fire("job_id=f1,job_name=sync_1")
				assert.Equal(t, []string{c.want}, s.after(0))
			})
		})
	}
}

func TestLabelNamesAreConfigurable(t *testing.T) {
	onRig(t, "alerts: {labels: {job_name: flink_job, cluster: site}}", func(t *testing.T, s *rig) {
		s.run()
		s.fire("flink_job=billing,site=prod,job_name=crashed")
		assert.Equal(t, []string{"prod/d1"}, s.after(0))
	})
}

func TestAnAlertWithoutAJobIsExplainedOnce(t *testing.T) {
	for labels, want := range map[string]string{
		"job_name=nothing":                        `has a job "nothing"`,
		"job_id=a1,cluster=test":                  `has a job "a1"`,
		"job_id=zz,job_name=crashed,cluster=TEST": `has a job "crashed"`,
		"job_id=00,job_name=third_app":            `has a job "third_app"`,
		"job_name=click_count":                    "click.count (prod)",
		"job_name=billing":                        "billing (test)",
		"tm_id=spare":                             "is running no job",
		"tm_id=dead":                              `has a TaskManager "dead"`,
		"job=billing":                             "none of the labels job_id, job_name and tm_id",
		"alertname=TestAlert,instance=Grafana":    "this contact point works",
		"alertname=DatasourceError":               "could not evaluate",
	} {
		t.Run(labels, func(t *testing.T) {
			onRig(t, "", func(t *testing.T, s *rig) {
				s.run()
				for range 3 {
					s.fire(labels)
					assert.Empty(t, s.after(5*time.Minute))
				}
				require.Len(t, s.slack.Roots(slacktest.Channel), 1)
				assert.Contains(t, s.slack.Transcript(), want)
			})
		})
	}
}

func TestExplanationsFollowRoutesAndAccess(t *testing.T) {
	const yaml = `
routes: [{jobs: ["pay*", billing], channel: C0PAY}]
channels: [{id: C0PAY, clusters: [prod], language: zh}, {id: C0OPS, jobs: ["orders*"]}]`
	onRig(t, yaml, func(t *testing.T, s *rig) {
		s.run()
		s.fire("job_name=payroll,cluster=prod", "job_name=billing")
		assert.Equal(t, http.StatusUnprocessableEntity, s.post(body("firing", "job_name=secret_project")).Code)
		s.after(time.Minute)
		assert.Empty(t, s.slack.Roots(slacktest.Channel))
		assert.Contains(t, s.slack.Transcript(), "都没有作业“payroll”")
		assert.Contains(t, s.slack.Transcript(), "billing (prod)")
		assert.NotContains(t, s.slack.Transcript(), "billing (test)")
	})
}

func TestAMangledNameOnADeadClusterStillReachesItsTeam(t *testing.T) {
	onRig(t, "routes: [{jobs: ['prod/orders-*'], channel: C0TEAM}]", func(t *testing.T, s *rig) {
		s.trouble["prod"] = "refuses"
		s.run()
		s.fire("job_name=orders_etl")
		s.after(time.Minute)
		assert.Len(t, s.slack.Roots("C0TEAM"), 1)
	})
}

func TestAStormOfUnmatchedAlertsMakesAFewMessages(t *testing.T) {
	onRig(t, "", func(t *testing.T, s *rig) {
		s.run()
		for _, labels := range numbered(100, "job_name=unknown_%d") {
			s.fire(labels)
			s.after(100 * time.Millisecond)
		}
		s.after(10 * time.Minute)
		assert.Len(t, s.slack.Roots(slacktest.Channel), explainBurst+1)
		assert.Contains(t, s.slack.Transcript(), "And 92 more")
		for _, name := range numbered(100, `unknown_%d\b`) {
			assert.Regexp(t, name, s.slack.Transcript())
		}
	})
}

func TestAnExplanationOutlastsAClosedChannel(t *testing.T) {
	onRig(t, "routes: [{jobs: ['pay*'], channel: C0PAY}]", func(t *testing.T, s *rig) {
		s.slack.Archive("C0PAY")
		s.run()
		s.fire("job_name=payroll")
		s.after(time.Minute)
		require.Len(t, s.slack.Roots(slacktest.Channel), 1, "it falls back on the default channel")

		s.slack.Refuse(slacktest.Channel, "not_in_channel")
		s.fire("job_name=nothing")
		s.after(time.Hour)
		s.slack.Refuse(slacktest.Channel, "")
		s.after(2 * time.Minute)
		assert.Len(t, s.slack.Roots(slacktest.Channel), 2, "it is posted once the bot is invited")
	})
}

func TestAnAlertWaitsForItsCluster(t *testing.T) {
	onRig(t, "", func(t *testing.T, s *rig) {
		s.trouble["prod"] = "refuses"
		s.run()
		// The other cluster has a job of this name, but not of this id.
		const labels = "job_id=d1,job_name=billing"
		s.fire(labels)
		s.after(time.Minute)
		s.post(body("resolved", labels))
		assert.Empty(t, s.after(20*time.Minute))
		require.Len(t, s.slack.Messages(), 1)
		assert.Contains(t, s.slack.Transcript(), "connection was refused")

		s.change(func() { clear(s.trouble) })
		assert.Equal(t, []string{"prod/d1", "resolved"}, s.after(time.Minute))
		assert.Empty(t, s.queuedKeys())
	})
}

func TestAnAlertDoesNotWaitForEver(t *testing.T) {
	onRig(t, "", func(t *testing.T, s *rig) {
		s.trouble["prod"] = "refuses"
		s.run()
		s.fire("job_id=a1")
		s.after(longestWait + explainAgainAfter)
		assert.Empty(t, s.queuedKeys())
		assert.Len(t, s.slack.Messages(), 1)
	})
}

func TestAHangingClusterHoldsUpNoOtherAlert(t *testing.T) {
	onRig(t, "", func(t *testing.T, s *rig) {
		s.trouble["test"] = "hangs"
		s.run()
		s.fire("job_id=a1", "job_id=d2")
		assert.Equal(t, []string{"prod/a1"}, s.after(quickTimeout))
		for i, labels := range numbered(40, "job_id=b1,n=%d") {
			s.fire(labels)
			require.Len(t, s.after(2*quickTimeout), i+2)
		}
	})
}

func TestAnAlertThatWaitsBehindOtherRequestsIsNotCalledUnmatched(t *testing.T) {
	onRig(t, "", func(t *testing.T, s *rig) {
		ctx, _ := flink.WithPriority(t.Context(), flink.ForAlert)
		for range 6 {
			go func() { _, _ = s.Fleet.Cluster("prod").Client.JobsOn(ctx, "hanging") }()
		}
		s.run()
		s.fire("tm_id=10_0_0_7:6122_ab12cd")
		assert.ElementsMatch(t, []string{"prod/d1", "prod/a1"}, s.after(11*time.Second))
		assert.Empty(t, s.slack.Messages())
	})
}

func TestNothingIsDroppedWhileTheStoreOrSlackFails(t *testing.T) {
	onRig(t, "", func(t *testing.T, s *rig) {
		s.refuse = errors.New("disk full")
		s.slack.Inject("*", slacktest.Fault{Status: 503})
		s.run()
		s.fire("job_id=a1", "job_name=nothing")
		assert.Empty(t, s.after(2*time.Hour))
		s.change(func() { s.refuse = nil })
		s.slack.Heal()
		assert.Equal(t, []string{"prod/a1"}, s.after(time.Minute))
		assert.Len(t, s.slack.Messages(), 1)
	})
}
