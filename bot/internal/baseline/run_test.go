package baseline

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/flink-bp/flink-bp/diagnose"
)

// plan reads vertices such as "1=parse>enrich", where 1 is the id.
func plan(text string) (vertices []diagnose.Vertex) {
	for field := range strings.FieldsSeq(text) {
		id, name, _ := strings.Cut(field, "=")
		v := diagnose.Vertex{ID: id, Name: name}
		for op := range strings.SplitSeq(name, ">") {
			v.Operators = append(v.Operators, diagnose.Operator{Name: op})
		}
		vertices = append(vertices, v)
	}
	return vertices
}

func TestVerticesKeepTheirHistory(t *testing.T) {
	for name, c := range map[string]struct {
		before, after string
		slots         []slot
		samples       int
	}{
		"new ids":                       {"1=src 2=map", "8=src 9=map", []slot{1, 2}, 20},
		"an id moves to a new operator": {"1=src 2=map", "1=src 2=filter 3=map", []slot{1, 3, 2}, 20},
		"SQL is numbered afresh":        {"1=src[1] 2=Calc[2]>Sink[3]", "8=src[7] 9=Calc[8]>Sink[9]", []slot{1, 2}, 20},
		"an operator joins a chain":     {"1=src 2=map>sink", "1=src 9=map>audit>sink", []slot{1, 2}, 20},
		"two chains merge":              {"1=src 2=map 3=sink", "1=src 2=map>sink", []slot{1, 4}, 20},
		"namesakes with new ids":        {"1=src 2=map 3=map", "1=src 8=map 9=map", []slot{1, 4, 5}, 20},
		"another job altogether":        {"1=src 2=map", "1=kafka 2=window", []slot{3, 4}, 0},
	} {
		t.Run(name, func(t *testing.T) {
			track := Track{memory: memory{Samples: 20}}
			track.followPlan(plan(c.before), time.Time{})
			track.followPlan(plan(c.after), time.Time{})
			var slots []slot
			for _, v := range track.Run.Vertices {
				slots = append(slots, v.Slot)
			}
			assert.Equal(t, c.slots, slots)
			assert.Equal(t, c.samples, track.Samples)
		})
	}
}

func TestRowsThatAreCutShortAreRefused(t *testing.T) {
	r := row{at: 1, troubled: true, cells: []cell{{}, {slot: 7}}}
	r.cells[1].set(cost, diagnose.Measured(0.25))
	data := appendRows(nil, r)
	rows, err := decodeRows(nil, data)
	require.NoError(t, err)
	assert.Equal(t, []row{r}, rows)
	for n := 1; n < len(data); n++ {
		_, err := decodeRows(nil, data[:n])
		assert.ErrorIs(t, err, errCutShort, n)
	}
}
