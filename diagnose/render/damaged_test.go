package render

import (
	"encoding/json"
	"io"
	"math/rand/v2"
	"regexp"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/flink"
	"github.com/flink-bp/flink-bp/diagnose/rules"
)

// A snapshot file can be edited by anyone, so no number in it can be trusted.
func TestOddNumbersInASnapshotDoNoHarm(t *testing.T) {
	s := recorded(t, "2.2.0/checkpoints-expire", flink.CollectOptions{})
	s.History = slowedHistory()
	original, err := json.Marshal(s)
	require.NoError(t, err)

	number := regexp.MustCompile(`":-?\d[\d.e+-]*`)
	odd := []string{`":0`, `":-1`, `":1`, `":1000000`, `":9223372036854775807`, `":null`}
	random := rand.New(rand.NewPCG(5, 6))
	for range 4 {
		damaged := number.ReplaceAllFunc(original, func(was []byte) []byte {
			if random.IntN(12) > 0 {
				return was
			}
			return []byte(odd[random.IntN(len(odd))])
		})
		var s diagnose.Snapshot
		require.NoError(t, json.Unmarshal(damaged, &s))
		r := rules.Diagnose(&s, diagnose.Settings{})
		d := painter.Words.Document(&s, r)
		require.NoError(t, d.WriteJSON(io.Discard))
		require.NoError(t, d.WriteMarkdown(io.Discard, painter.Report(&s, r)))
	}
}
