package diagnose

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/text/width"
)

// Traffic is a factor on a job's input.
type Traffic float64

// The least and the most Traffic that can be planned for.
const (
	LeastTraffic Traffic = 0.1
	MostTraffic  Traffic = 100
)

// ErrTrafficRange is for a text that is an amount of traffic, but too little or too much.
var ErrTrafficRange = fmt.Errorf("the traffic must be from %v to %v", LeastTraffic, MostTraffic)

// A comma before three digits may separate thousands, so it is not taken for a decimal point.
var trafficText = regexp.MustCompile(`^([x×]?) ?(\d+|\d*\.\d+|\d+,\d\d?) ?([x×倍%]?)$`)

// ParseTraffic reads 3x, 3×, x3, 3倍, 1.5x or 300%. A bare number could be a rate or a parallelism, so it is refused.
func ParseTraffic(text string) (Traffic, error) {
	parts := trafficText.FindStringSubmatch(strings.ToLower(strings.TrimSpace(width.Fold.String(text))))
	if parts == nil || (parts[1] == "") == (parts[3] == "") {
		return 0, fmt.Errorf("%q is not an amount of traffic: write it as 3x, 1.5x or 300%%", text)
	}
	factor, err := strconv.ParseFloat(strings.Replace(parts[2], ",", ".", 1), 64)
	if parts[3] == "%" {
		factor /= 100
	}
	if t := Traffic(factor); err == nil && t >= LeastTraffic && t <= MostTraffic {
		return t, nil
	}
	return 0, fmt.Errorf("cannot plan for %q: %w", text, ErrTrafficRange)
}

// String is as ParseTraffic reads it.
func (t Traffic) String() string { return strconv.FormatFloat(float64(t), 'f', -1, 64) + "x" }

// UnmarshalText is ParseTraffic.
func (t *Traffic) UnmarshalText(text []byte) (err error) {
	*t, err = ParseTraffic(string(text))
	return err
}
