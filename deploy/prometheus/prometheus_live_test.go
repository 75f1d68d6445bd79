//go:build live

// The bot's live test runs these files against real Flink.
package prometheus_test

import (
	"os/exec"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestLivePrometheusAndAlertmanagerAcceptTheirFiles(t *testing.T) {
	for _, command := range [][]string{
		{"promtool", "check", "config", "prometheus.yml"},
		{"promtool", "test", "rules", "rules_test.yml"},
		{"amtool", "check-config", "alertmanager.yml"},
		{"amtool", "config", "routes", "test", "--config.file=alertmanager.yml", "--verify.receivers=flink-bp", "alertname=FlinkJobBackpressured"},
	} {
		out, err := exec.Command(command[0], command[1:]...).CombinedOutput()
		assert.NoError(t, err, "%v:\n%s", command, out)
	}
}
