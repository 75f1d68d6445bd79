package prometheus

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var filteredOut = regexp.MustCompile(`[^a-zA-Z0-9:_]`)

// Filtered returns a name as Flink's reporter writes it in a label, unless its filter is turned off.
func Filtered(name string) string { return filteredOut.ReplaceAllString(name, "_") }

var (
	// The SQL planner numbers its operators, as in Calc[12], and afresh in every session.
	filteredNumber = regexp.MustCompile(`([a-zA-Z0-9])_(\d+)_(____|:|$)`)
	anyNumber      = regexp.MustCompile(`_\d+_`)
	chainMarks     = strings.NewReplacer("____", " -> ", ":_", ": ")
)

// readable puts back what the filter took from a vertex's name, as far as that can be told.
func readable(label string) string {
	if strings.Contains(label, " ") {
		return label
	}
	return chainMarks.Replace(filteredNumber.ReplaceAllString(label, "$1[$2]$3"))
}

// sameChain reports whether two names are one chain's, be either filtered or from another session.
func sameChain(a, b string) bool {
	return anyNumber.ReplaceAllString(Filtered(a), "") == anyNumber.ReplaceAllString(Filtered(b), "")
}

// equals returns a matcher for each label. PromQL's strings have Go's escapes.
func equals(labels map[string]string) (matchers []string) {
	for _, name := range slices.Sorted(maps.Keys(labels)) {
		matchers = append(matchers, name+"="+strconv.Quote(labels[name]))
	}
	return matchers
}

// oneOf returns a matcher for exactly the given values.
func oneOf(label string, values ...string) string {
	quoted := make([]string, len(values))
	for i, v := range values {
		quoted[i] = regexp.QuoteMeta(strings.ToValidUTF8(v, "_"))
	}
	return fmt.Sprintf("%s=~%q", label, strings.Join(quoted, "|"))
}

func (c *Client) selector(metric string, matchers ...string) string {
	return metric + "{" + strings.Join(append(equals(c.options.Labels), matchers...), ",") + "}"
}
