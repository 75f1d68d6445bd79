package analysis

import (
	"math"
	"slices"

	"github.com/montanaflynn/stats"

	"github.com/flink-bp/flink-bp/diagnose"
)

const (
	// FewestReadings is how many it takes to know how much they scatter.
	FewestReadings = 4
	// With fewer, two steady jobs are taken to differ by less than these factors.
	assumedRateSpread, assumedTimeSpread = 1.2, 1.5
	// deploymentError is the standard error that no number of readings takes away: the
	// same code is compiled and placed differently each time that it is deployed.
	deploymentError = 0.02
	// mostCorrelation bounds a figure that a dozen readings give only roughly.
	mostCorrelation = 0.5
)

// level is a mean, and its standard error as a share of it.
type level struct {
	mean     diagnose.Reading
	err      float64
	readings int
}

// Mean is 0 for no values.
func Mean(values []float64) float64 {
	if mean, err := stats.Mean(values); err == nil {
		return mean
	}
	return 0
}

// levelOf is the sum of some amounts over that of their counts, so that work
// which comes in bursts is counted, as a median would not.
func levelOf(w diagnose.Work) level {
	amounts, counts := w.Time, w.Records
	n := len(amounts)
	if n == 0 || n != len(counts) {
		return level{}
	}
	l := level{mean: diagnose.Measured(Mean(amounts) / Mean(counts)), readings: n}
	residuals, worth := make([]float64, n), float64(n)
	for i := range amounts {
		residuals[i] = amounts[i] - l.mean.Value*counts[i]
	}
	if w.Overlap > 0 {
		residuals, worth = behindAverages(residuals, w.Overlap), worth+w.Overlap/2
	}
	var squares, products, previous float64
	for _, residual := range residuals {
		squares, products, previous = squares+residual*residual, products+residual*previous, residual
	}
	if squares > 0 && n > 1 && l.mean.Above(0) {
		// Neighbouring readings are alike, which makes them worth less than their number.
		correlation := min(max(products/squares, 0), mostCorrelation)
		l.err = math.Sqrt(squares/float64(n-1)/worth*(1+correlation)/(1-correlation)) / Mean(amounts)
	}
	return l
}

// behindAverages returns values that scatter as the readings behind a moving average do.
// With each step, it gains one of those and loses another.
func behindAverages(averages []float64, overlap float64) (values []float64) {
	for i := 1; i < len(averages); i++ {
		values = append(values, (averages[i]-averages[i-1])*overlap/math.Sqrt2)
	}
	return values
}

func meanLevel(values []float64) level {
	return levelOf(diagnose.Work{Time: values, Records: slices.Repeat([]float64{1}, len(values))})
}

// estimate is Welch's interval for the logarithm of a ratio.
func estimate(before, after level, assumedSpread float64) diagnose.Estimate {
	e := diagnose.Estimate{Before: before.mean, After: after.mean}
	if !e.Before.Above(0) || !e.After.Above(0) {
		return e
	}
	spread := assumedSpread
	if min(before.readings, after.readings) >= FewestReadings {
		a, b := before.err*before.err, after.err*after.err
		variance := a + b + deploymentError*deploymentError
		freedom := variance * variance / (a*a/float64(before.readings-1) + b*b/float64(after.readings-1))
		spread = math.Exp(student(freedom) * math.Sqrt(variance))
	}
	e.Low, e.High = diagnose.Measured(e.Ratio().Value/spread), diagnose.Measured(e.Ratio().Value*spread)
	return e
}

// student is the 97.5% point of Student's t, to within 1% from three degrees of freedom on.
func student(freedom float64) float64 { return 1.96 + 2.37/freedom + 3.8/(freedom*freedom) }

// RateChange compares two series of records per second.
func RateChange(before, after []float64) diagnose.Estimate {
	return estimate(meanLevel(before), meanLevel(after), assumedRateSpread)
}

// SizeChange compares two series of durations or sizes.
func SizeChange(before, after []float64) diagnose.Estimate {
	return estimate(meanLevel(before), meanLevel(after), assumedTimeSpread)
}

// CostChange compares the milliseconds that a record takes.
func CostChange(before, after diagnose.Work) diagnose.Estimate {
	millis := func(w diagnose.Work) level {
		l := levelOf(w)
		l.mean.Value *= 1000
		return l
	}
	return estimate(millis(before), millis(after), assumedTimeSpread)
}
