package analysis

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/flink-bp/flink-bp/diagnose"
)

// averaged is the moving average of twelve synthetic readings, each of which is partly like the one before.
func averaged(random *rand.Rand, scatter, likeness float64) diagnose.Work {
	const overlap = 6
	w := diagnose.Work{Overlap: overlap}
	var readings []float64
	for noise := 0.0; len(readings) < 12; {
		noise = likeness*noise + scatter*random.NormFloat64()
		readings = append(readings, 0.2*(1+noise))
		if n := len(readings); n >= overlap {
			w.Time, w.Records = append(w.Time, Mean(readings[n-overlap:])), append(w.Records, 100)
		}
	}
	return w
}

func TestIntervalsFromMovingAveragesHoldTheTruth(t *testing.T) {
	const trials = 2000
	for _, likeness := range []float64{0, 0.3} {
		random := rand.New(rand.NewPCG(1, 2))
		var held, width float64
		for range trials {
			e := CostChange(averaged(random, 0.15, likeness), averaged(random, 0.15, likeness))
			if e.Low.Value <= 1 && 1 <= e.High.Value {
				held++
			}
			width += e.High.Value / e.Ratio().Value
		}
		assert.GreaterOrEqual(t, held/trials, 0.93, likeness)
		assert.Less(t, width/trials, 1.25, likeness)
	}
}
