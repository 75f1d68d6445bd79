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
// Drawing is slow, so only some of the seeds draw.
func FuzzOddNumbersInASnapshot(f *testing.F) {
	var originals [][]byte
	for _, name := range []string{"2.2.0/checkpoints-expire", "2.2.0/station", "1.20.1/fan-out"} {
		s := recorded(f, name, flink.CollectOptions{})
		s.History = slowedHistory()
		original, err := json.Marshal(s)
		require.NoError(f, err)
		originals = append(originals, original)
	}
	for seed := range uint64(60) {
		f.Add(seed, uint8(2+seed%30), seed < 6)
	}
	number := regexp.MustCompile(`":-?\d[\d.e+-]*`)
	odd := []string{`":0`, `":-1`, `":1`, `":1000000`, `":9223372036854775807`, `":-9223372036854775808`, `":null`}
	f.Fuzz(func(t *testing.T, seed uint64, oneIn uint8, draw bool) {
		random := rand.New(rand.NewPCG(seed, 6))
		damaged := number.ReplaceAllFunc(originals[seed%uint64(len(originals))], func(was []byte) []byte {
			if random.IntN(int(oneIn)+1) > 0 {
				return was
			}
			return []byte(odd[random.IntN(len(odd))])
		})
		var s diagnose.Snapshot
		require.NoError(t, json.Unmarshal(damaged, &s))
		r := rules.Diagnose(&s, diagnose.Settings{})
		var pictures []Picture
		if draw {
			pictures = painter.Report(&s, r)
		}
		d := painter.Words.Document(&s, r)
		require.NoError(t, d.WriteJSON(io.Discard))
		require.NoError(t, d.WriteMarkdown(io.Discard, pictures))
	})
}
