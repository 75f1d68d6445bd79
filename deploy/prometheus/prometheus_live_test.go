//go:build live

// The bot's live test runs these files against real Flink.
package prometheus_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestLivePrometheusAndAlertmanagerAcceptTheirFiles(t *testing.T) {
	for _, command := range [][]string{
		{"promtool", "check", "config", "prometheus.yml"},
		{"promtool", "test", "rules", "rules_test.yml"},
		{"amtool", "check-config", "alertmanager.yml", "alertmanager-with-pager.yml"},
	} {
		out, err := exec.Command(command[0], command[1:]...).CombinedOutput()
		assert.NoError(t, err, "%v:\n%s", command, out)
	}
}

func read(t *testing.T, file string) string {
	data, err := os.ReadFile(file)
	require.NoError(t, err)
	return string(data)
}

// receivers asks amtool where a configuration sends an alert.
func receivers(t *testing.T, config string, labels ...string) string {
	file := filepath.Join(t.TempDir(), "alertmanager.yml")
	require.NoError(t, os.WriteFile(file, []byte(config), 0o600))
	out, err := exec.Command("amtool", append([]string{"config", "routes", "test", "--config.file=" + file}, labels...)...).Output()
	require.NoError(t, err, config)
	return strings.TrimSpace(string(out))
}

func TestLiveEveryShippedAlertReachesTheBot(t *testing.T) {
	names := regexp.MustCompile(`- alert: (\w+)`).FindAllStringSubmatch(read(t, "rules.yml"), -1)
	require.NotEmpty(t, names)
	for _, name := range names {
		assert.Equal(t, "flink-bp", receivers(t, read(t, "alertmanager.yml"), "alertname="+name[1]))
		assert.Equal(t, "flink-bp,pager", receivers(t, read(t, "alertmanager-with-pager.yml"), "alertname="+name[1]))
	}
}

func TestLiveAddingTheBotLeavesPagingAsItWas(t *testing.T) {
	shipped := read(t, "alertmanager-with-pager.yml")
	const yours = "    - routes:"
	botRoute, _, found := strings.Cut(shipped, "\n"+yours)
	require.True(t, found)
	allReceivers := shipped[strings.Index(shipped, "\nreceivers:"):]

	const databases = `receiver: databases, matchers: ['team = "databases"']`
	for _, routes := range []string{"[]", "[{" + databases + "}]", "[{" + databases + ", continue: true}]"} {
		before := "route: {receiver: pager, routes: " + routes + "}" + allReceivers
		after := botRoute + "\n" + yours + " " + routes + allReceivers
		for name, added := range map[string]string{"FlinkJobRestarting": "flink-bp,", "DiskFull": ""} {
			for _, team := range []string{"databases", "streaming"} {
				labels := []string{"alertname=" + name, "team=" + team}
				assert.Equal(t, added+receivers(t, before, labels...), receivers(t, after, labels...), "%s with %s", labels, routes)
			}
		}
	}
	assert.Equal(t, "flink-bp", receivers(t, botRoute+allReceivers, "alertname=FlinkJobRestarting"), "the second route is needed")
}
