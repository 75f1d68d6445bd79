package flink

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/flink-bp/flink-bp/diagnose"
)

func TestTheSizeOfTheHeapIsKeptUntilARestart(t *testing.T) {
	cursor := Cursor{restarts: diagnose.Measured(1), cluster: diagnose.Cluster{Heap: diagnose.Measured(1 << 30)}}
	cursor.advance(new(diagnose.Snapshot), &sampleReading{restarts: diagnose.Measured(1)})
	assert.True(t, cursor.cluster.Heap.Known)
	cursor.advance(new(diagnose.Snapshot), &sampleReading{restarts: diagnose.Measured(2)})
	assert.False(t, cursor.cluster.Heap.Known)
}
