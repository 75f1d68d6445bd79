package flink

import (
	"html"
	"regexp"
	"slices"
	"strings"

	"github.com/flink-bp/flink-bp/diagnose"
)

var (
	treeMark    = regexp.MustCompile(`^((?:[: ]  )*)[:+]- `)
	indexPrefix = regexp.MustCompile(`^\[vertex-\d+\]`)
)

// parseChain lists a vertex's operators. The vertex name has their short names
// and the plan's description their full text; both are the same tree, in the
// same order.
func parseChain(name, description string) []diagnose.Operator {
	named := operatorsInName(indexPrefix.ReplaceAllString(name, ""), 0)
	described := operatorsInPlan(description)
	sameTree := slices.EqualFunc(named, described, func(a, b diagnose.Operator) bool { return a.Depth == b.Depth })
	switch {
	case sameTree:
		for i := range named {
			if described[i].Name != named[i].Name {
				named[i].Plan = described[i].Name
			}
		}
		return named
	case len(described) > 0 && strings.Contains(description, "<br/>"):
		// An operator's own name contains an arrow or a bracket.
		return described
	default:
		// pipeline.vertex-description-mode is CASCADING, or there is no plan.
		return named
	}
}

// operatorsInPlan reads lines such as "   +- Map", which are HTML-escaped.
func operatorsInPlan(description string) (operators []diagnose.Operator) {
	// lines has the last operator's text, which may span several.
	var lines []string
	finish := func() {
		if len(operators) > 0 {
			operators[len(operators)-1].Name = strings.Join(lines, " ")
		}
	}
	for line := range strings.SplitSeq(description, "<br/>") {
		line = html.UnescapeString(line)
		mark := treeMark.FindStringSubmatch(line)
		switch {
		case line == "":
		case len(operators) == 0:
			operators, lines = append(operators, diagnose.Operator{}), []string{line}
		case mark != nil:
			finish()
			operators = append(operators, diagnose.Operator{Depth: len(mark[1])/3 + 1})
			lines = []string{line[len(mark[0]):]}
		default:
			lines = append(lines, line)
		}
	}
	finish()
	return operators
}

// operatorsInName reads "A -> B -> (C -> D, E)".
func operatorsInName(name string, depth int) (operators []diagnose.Operator) {
	const deepest = 1000
	for {
		head, rest, chained := strings.Cut(name, " -> ")
		operators = append(operators, diagnose.Operator{Name: head, Depth: depth})
		if !chained || depth >= deepest {
			return operators
		}
		name, depth = rest, depth+1
		if strings.HasPrefix(rest, "(") && strings.HasSuffix(rest, ")") {
			for _, branch := range splitBranches(rest[1 : len(rest)-1]) {
				operators = append(operators, operatorsInName(branch, depth)...)
			}
			return operators
		}
	}
}

// splitBranches splits at the commas that are outside brackets.
func splitBranches(list string) (branches []string) {
	open, start := 0, 0
	for i := range len(list) {
		switch {
		case list[i] == '(' || list[i] == '[':
			open++
		case list[i] == ')' || list[i] == ']':
			open--
		case open == 0 && strings.HasPrefix(list[i:], ", "):
			branches = append(branches, list[start:i])
			start = i + len(", ")
		}
	}
	return append(branches, list[start:])
}
