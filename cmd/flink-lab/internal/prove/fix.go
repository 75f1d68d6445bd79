package prove

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/flink-bp/flink-bp/diagnose"
)

// fix turns a finding's advice, and the report's forecast, into job parameters.
type fix func([]diagnose.Advice, diagnose.Forecast) ([]string, error)

func parallelismAs(param string) fix {
	return func(_ []diagnose.Advice, f diagnose.Forecast) ([]string, error) {
		if f.Parallelism == 0 {
			return nil, errors.New("the forecast has no parallelism")
		}
		return []string{fmt.Sprintf("%s=%d", param, f.Parallelism)}, nil
	}
}

func multiplyCapacity(capacity int) fix {
	return func(_ []diagnose.Advice, f diagnose.Forecast) ([]string, error) {
		if f.AsyncFactor == 0 {
			return nil, errors.New("the forecast has no async factor")
		}
		return []string{fmt.Sprintf("capacity=%d", capacity*f.AsyncFactor)}, nil
	}
}

// pasteSettings applies the settings of the first advice that has any, as they stand.
func pasteSettings() fix { return pasteFrom("") }

// pasteFrom does so for the first advice whose id has the given text.
func pasteFrom(id string) fix {
	return func(advice []diagnose.Advice, _ diagnose.Forecast) ([]string, error) {
		for _, a := range advice {
			if params := paste(a.Snippet.Code); params != nil && strings.Contains(a.Action.ID, id) {
				return params, nil
			}
		}
		return nil, fmt.Errorf("no advice %s has a setting", id)
	}
}

// ifAdvised applies a parameter that stands for the advice whose id or snippet has the given text.
func ifAdvised(text, param string) fix {
	return func(advice []diagnose.Advice, _ diagnose.Forecast) ([]string, error) {
		if !slices.ContainsFunc(advice,
			func(a diagnose.Advice) bool { return strings.Contains(a.Action.ID+a.Snippet.Code, text) }) {
			return nil, fmt.Errorf("no advice has %s", text)
		}
		return []string{param}, nil
	}
}

func always(param string) fix {
	return func([]diagnose.Advice, diagnose.Forecast) ([]string, error) { return []string{param}, nil }
}
