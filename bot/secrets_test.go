package bot

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestARevokedTokenNeverWorksAgain(t *testing.T) {
	t.Parallel()
	file := filepath.Join(t.TempDir(), "token")
	set := func(token string) { require.NoError(t, os.WriteFile(file, []byte(token), 0o600)) }
	set("first")
	r := newRig(t).configure(fmt.Sprintf("channel: %s\nalerts: {token: {file: %q}}", ops, file)).start()
	status := func(token string) int {
		const body = `{"alerts": [{"status": "resolved", "labels": {"alertname": "Busy"}}]}`
		req, err := http.NewRequest(http.MethodPost, r.url+"/alerts", strings.NewReader(body))
		require.NoError(t, err)
		req.Header.Set("Authorization", "Bearer "+token)
		resp, err := http.DefaultClient.Do(req)
		require.NoError(t, err)
		defer resp.Body.Close()
		return resp.StatusCode
	}
	set("second")
	assert.Equal(t, http.StatusUnauthorized, status("first"))
	assert.Equal(t, http.StatusAccepted, status("second"))

	for _, revoke := range []func(){func() { set("") }, func() { require.NoError(t, os.Remove(file)) }} {
		revoke()
		for _, token := range []string{"first", "second", ""} {
			assert.Equal(t, http.StatusServiceUnavailable, status(token), "Alertmanager tries a 503 again")
		}
		_, ready := r.get("/readyz")
		assert.Contains(t, ready, "degraded")
		assert.Contains(t, ready, file)
	}
	r.eventually("the log line", func() bool { return strings.Contains(r.log.String(), "a secret is out of use") })

	set("third")
	assert.Equal(t, http.StatusUnauthorized, status("first"))
	assert.Equal(t, http.StatusAccepted, status("third"))
}
