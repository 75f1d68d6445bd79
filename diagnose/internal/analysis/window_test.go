package analysis

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/flink-bp/flink-bp/diagnose"
)

func TestWindowSpans(t *testing.T) {
	for plan, want := range map[string][2]diagnose.Millis{
		"Window(TumblingProcessingTimeWindows(5000), ProcessingTimeTrigger)":                {5000, 0},
		"Window(SlidingEventTimeWindows(60000, 1000), EventTimeTrigger)":                    {60_000, 1000},
		"[3]:GroupWindowAggregate(window=[SlidingGroupWindow('w$, rowtime, 8000, 2000)])":   {8000, 2000},
		"[6]:GlobalWindowAggregate(window=[HOP(slice_end=[e], size=[1 min], slide=[1 s])])": {60_000, 1000},
		"[6]:WindowAggregate(window=[CUMULATE(time_col=[t], max_size=[1 d], step=[1 h])])":  {86_400_000, 3_600_000},
		"[6]:WindowAggregate(window=[TUMBLE(time_col=[t], size=[500 ms])])":                 {500, 0},
		"Window(EventTimeSessionWindows(5000), EventTimeTrigger)":                           {0, 0},
	} {
		size, slide := WindowSpans(diagnose.Operator{Plan: plan})
		assert.Equal(t, want, [2]diagnose.Millis{size, slide}, plan)
	}
}
