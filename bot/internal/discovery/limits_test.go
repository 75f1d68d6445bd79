package discovery

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/flink-bp/flink-bp/bot/internal/config"
)

func TestAbsurdListsAreRefused(t *testing.T) {
	absurd := strings.Repeat("{},", 100_000) + "{}"
	page := strings.Repeat(`{"spec":{"ports":[{"name":"rest"}]}},`, 5000) + "{}"
	for want, tc := range map[string]struct{ source, answer string }{
		"20000 for app":   {"yarn", `{"apps":{"app":[` + absurd + `]}}`},
		"20000 for items": {"kubernetes", `{"kind":"ServiceList","items":[` + absurd + `]}`},
		"too long":        {"kubernetes", `{"kind":"ServiceList","metadata":{"continue":"a"},"items":[` + page + `]}`},
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			_, _ = io.WriteString(w, tc.answer)
		}))
		defer server.Close()
		cfg, err := config.Parse("c.yaml", []byte("discovery: {"+tc.source+": {url: '"+server.URL+"'}}"))
		require.NoError(t, err)
		sources, err := Sources(cfg.Discovery)
		require.NoError(t, err)
		_, err = sources[0].Find(t.Context())
		assert.ErrorContains(t, err, want)
	}
}
