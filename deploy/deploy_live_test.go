//go:build live

// The Kubernetes manifests are applied to a real API server by the discovery tests.
package deploy_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestLiveComposeFileIsValid(t *testing.T) {
	cmd := exec.Command("docker-compose", "--file", "compose/compose.yaml", "config", "--format", "json")
	cmd.Env = []string{"HOME=" + t.TempDir(), "SLACK_BOT_TOKEN=a", "SLACK_APP_TOKEN=b", "FLINK_BP_ALERT_TOKEN=c"}
	cmd.Stderr = t.Output()
	out, err := cmd.Output()
	require.NoError(t, err)
	var project struct {
		Services map[string]struct {
			Build   struct{ Context, Dockerfile string }
			Volumes []struct{ Type, Source string }
		}
	}
	require.NoError(t, json.Unmarshal(out, &project))
	assert.Len(t, project.Services, 5)
	build := project.Services["flink-bp"].Build
	assert.FileExists(t, filepath.Join(build.Context, build.Dockerfile))
	for _, service := range project.Services {
		for _, volume := range service.Volumes {
			if volume.Type == "bind" {
				assert.FileExists(t, volume.Source)
			}
		}
	}
}

func TestLiveSystemdUnitIsValidAndConfined(t *testing.T) {
	text, err := os.ReadFile("systemd/flink-bp.service")
	require.NoError(t, err)
	// systemd checks that the program exists, and it is not installed here.
	unit := filepath.Join(t.TempDir(), "flink-bp.service")
	require.NoError(t, os.WriteFile(unit, []byte(strings.ReplaceAll(string(text), "=flink-bp ", "=/bin/true ")), 0o644))

	out, err := exec.Command("systemd-analyze", "verify", unit).CombinedOutput()
	require.NoError(t, err, "%s", out)
	assert.NotContains(t, string(out), "flink-bp.service", "an unknown key is only a warning")

	out, err = exec.Command("systemd-analyze", "security", "--offline=true", "--threshold=20", unit).CombinedOutput()
	assert.NoError(t, err, "exposure is above 2.0 of 10:\n%s", out)
}
