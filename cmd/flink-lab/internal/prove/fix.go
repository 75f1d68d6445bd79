package prove

import (
	"errors"
	"fmt"
	"regexp"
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

// A setting is `key: value` in YAML and `SET 'key' = 'value';` in SQL.
var settingLine = regexp.MustCompile(`(?m)^(?:SET ')?([a-z-]+\.[a-z.-]+)(?:: |' = ')([^'\n]+)`)

// pasteSettings applies the settings of the first advice that has any, as they stand.
func pasteSettings() fix {
	return func(advice []diagnose.Advice, _ diagnose.Forecast) (params []string, err error) {
		for _, a := range advice {
			for _, match := range settingLine.FindAllStringSubmatch(a.Snippet.Code, -1) {
				params = append(params, match[1]+"="+strings.ReplaceAll(match[2], " ", ""))
			}
			if params != nil {
				return params, nil
			}
		}
		return nil, errors.New("no advice has a setting")
	}
}

// ifAdvised applies a parameter that stands for the advice whose snippet has the given text.
func ifAdvised(text, param string) fix {
	return func(advice []diagnose.Advice, _ diagnose.Forecast) ([]string, error) {
		if !slices.ContainsFunc(advice,
			func(a diagnose.Advice) bool { return strings.Contains(a.Snippet.Code, text) }) {
			return nil, fmt.Errorf("no advice has %s", text)
		}
		return []string{param}, nil
	}
}

func always(param string) fix {
	return func([]diagnose.Advice, diagnose.Forecast) ([]string, error) { return []string{param}, nil }
}
