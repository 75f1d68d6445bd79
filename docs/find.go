package docs

import (
	"path"
	"slices"
	"strings"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/rules"
	"github.com/flink-bp/flink-bp/diagnose/spelling"
)

const (
	maxNear = 5
	// maxTyped is far longer than any id, and bounds the cost of comparing.
	maxTyped = 100
)

var separators = strings.NewReplacer("/", "", "-", "", "_", "", " ", "", ".", "", "`", "", `"`, "", "'", "")

// FindRule returns the rule that typed means, forgiving case, separators and a
// missing area: "skew/hot-key", "Skew hotkey" and "hot-key" are all one rule.
// If typed means no single rule, id is empty and near has the closest, if any.
func FindRule(typed string) (id diagnose.RuleID, near []diagnose.RuleID) {
	typed = separators.Replace(strings.ToLower(strings.TrimSpace(typed)))
	if typed == "" || len(typed) > maxTyped {
		return "", nil
	}
	var exact, partial []diagnose.RuleID
	distance := map[diagnose.RuleID]int{}
	for _, id := range rules.IDs() {
		whole, name := separators.Replace(string(id)), separators.Replace(path.Base(string(id)))
		distance[id] = min(spelling.Edits(typed, whole), spelling.Edits(typed, name))
		switch {
		case distance[id] == 0:
			exact = append(exact, id)
		case len(typed) > 2 && beginsAWord(id, typed):
			partial = append(partial, id)
		}
	}
	// "state" is the end of skew/state, but also an area with several rules.
	isArea := slices.ContainsFunc(partial, func(id diagnose.RuleID) bool { return path.Dir(string(id)) == typed })
	if len(exact) == 1 && !isArea {
		return exact[0], nil
	}
	if fitting := append(exact, partial...); len(fitting) > 0 {
		return "", fitting
	}
	edits := func(id diagnose.RuleID) int { return distance[id] }
	return "", spelling.Nearest(rules.IDs(), maxNear, len(typed)/3, edits)
}

// beginsAWord keeps "ttl" from finding "bottleneck".
func beginsAWord(id diagnose.RuleID, typed string) bool {
	words := strings.FieldsFunc(string(id), func(r rune) bool { return r == '/' || r == '-' })
	for i := range words {
		if strings.HasPrefix(strings.Join(words[i:], ""), typed) {
			return true
		}
	}
	return false
}
