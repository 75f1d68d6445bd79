package rendertest

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestCheckLanguagesFindsEachDifference(t *testing.T) {
	err := Messages{
		"a": {English: "A"},
		"b": {English: "{{.x}}", Chinese: "{{.y}}"},
		"c": {English: "{{.x", Chinese: "C"},
		"d": {Chinese: "D"},
		"e": {English: "{{if .x}}{{.y}}{{end}}", Chinese: "{{.y}} {{.x}}"},
	}.CheckLanguages()
	assert.EqualError(t, err, `a: missing in zh
b: en has the placeholders [.x] but zh has [.y]
c: template: message:1: unclosed action
d: missing in en`)
}

func TestUnknownKeys(t *testing.T) {
	const text = "Set table.exec.state.tll or 'linger.ms'（tabel.exec.state.ttl）in config.yaml, " +
		"not pipeline.object-reuse. Call stream.rebalance() and stream.keyBy(r -> r.key) in com.acme.Job for {{.vertex.name}}."
	assert.Equal(t, []string{"table.exec.state.tll", "tabel.exec.state.ttl"}, UnknownKeys(text))
}
