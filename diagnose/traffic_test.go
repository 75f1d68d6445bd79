package diagnose_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/flink-bp/flink-bp/diagnose"
)

func TestTrafficAsPeopleTypeIt(t *testing.T) {
	for want, texts := range map[diagnose.Traffic][]string{
		3:   {"3x", "3X", "3×", "x3", "X3", "×3", "300%", " 3 x ", "3倍", "３ｘ", "300％", "3.0x"},
		1.5: {"1.5x", "1,5x", "150 %"},
		0.5: {".5x", "50%"},
	} {
		for _, text := range texts {
			got, err := diagnose.ParseTraffic(text)
			assert.NoError(t, err, text)
			assert.Equal(t, want, got, text)
		}
	}
	for _, text := range []string{"", "3", "x", "x3x", "-3x", "+50%", "1e2x", "NaNx", "1,000x", "3x4", "thrice"} {
		_, err := diagnose.ParseTraffic(text)
		assert.ErrorContains(t, err, "write it as 3x", text)
	}
	for _, text := range []string{"0x", "3%", "101x", "99999999999999999999999x"} {
		_, err := diagnose.ParseTraffic(text)
		assert.ErrorContains(t, err, "from 0.1x to 100x", text)
	}
}
