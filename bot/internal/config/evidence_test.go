package config

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestADecimalCommaDoesNotMultiplyASize(t *testing.T) {
	for text, want := range map[string]uint64{"1.5GB": 1.5e9, "1,500 MB": 1.5e9, "1,5GB": 0, "0,25 GiB": 0} {
		var s Size
		assert.Equal(t, want == 0, s.UnmarshalText([]byte(text)) != nil, text)
		assert.Equal(t, want, s.Bytes, text)
	}
}
