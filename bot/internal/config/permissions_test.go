package config

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSilencingIsLimitedOnlyByAList(t *testing.T) {
	for yaml, want := range map[string]bool{
		"":                                 true,
		"permissions: {silence: U1}":       true,
		"permissions: {silence: [W2, U1]}": true,
		"permissions: {silence: [U2]}":     false,
		"permissions: {silence: []}":       false,
	} {
		c, err := Parse("c.yaml", []byte(yaml))
		require.NoError(t, err, yaml)
		assert.Equal(t, want, c.Permissions.MaySilence("U1"), yaml)
	}
	for _, bad := range []string{"[S0GROUP]", "['@ann']", ""} {
		_, err := Parse("c.yaml", []byte("permissions:\n  silence: "+bad))
		assert.ErrorContains(t, err, "c.yaml:2: permissions.silence", bad)
	}
}
