package investigate

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/flink-bp/flink-bp/bot/internal/command"
	"github.com/flink-bp/flink-bp/bot/internal/queue"
	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/flink"
)

func TestAFullQueueRefusesPeopleAtOnceAndNeverAnAlert(t *testing.T) {
	r := &Runner{queue: queue.New[*Evidence](queue.Limits{Short: map[flink.Priority]queue.Room{flink.ForPerson: {}}})}
	_, err := r.Collect(t.Context(), diagnose.Job{ID: "1"}, flink.ForPerson)
	reason, _ := command.Explain(err)
	assert.Equal(t, "command.overloaded", reason.ID)

	gaveUp, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = r.Collect(gaveUp, diagnose.Job{ID: "1"}, flink.ForAlert)
	assert.ErrorIs(t, err, context.Canceled)
}
