package lineage

import (
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"
)

var (
	chunks = regexp.MustCompile(`[\pL\pN]+`)
	pieces = regexp.MustCompile(`\pL+|\pN+`)
	hex    = regexp.MustCompile(`^[0-9a-fA-F]{4,}$`)
	// The Kubernetes operator names the two sides of a switch <name>-blue and <name>-green.
	colour = regexp.MustCompile(`(?i)(^|[^\pL])(?:blue|green)($|[^\pL])`)
)

// shortestHash is the length of an abbreviated Git commit.
const shortestHash = 7

// name is a job's or a cluster's name, split into what a deploy tool may change
// and what it leaves. No format is recognised: any number may change.
type name struct {
	// parts has the words and the numbers, in order.
	parts []string
	// stem has only the words, and numbers only the rest.
	stem, numbers string
	// lead is the text before the first chunk that has a number in it.
	lead string
}

func parseName(text string) name {
	var n name
	var words, numbers []string
	for _, chunk := range chunks.FindAllString(text, -1) {
		hasDigit := strings.ContainsFunc(chunk, unicode.IsNumber)
		parts := pieces.FindAllString(chunk, -1)
		isHash := hex.MatchString(chunk) && (hasDigit || len(chunk) >= shortestHash || len(numbers) > 0)
		if isHash {
			parts = []string{chunk}
		}
		before, lead := len(numbers), strings.Join(words, "-")
		for _, part := range parts {
			// A single letter beside a digit is the v of v2, or the T of a timestamp.
			if isHash || hasDigit && len(part) == 1 || strings.ContainsFunc(part, unicode.IsNumber) || isCounted(part) {
				numbers = append(numbers, part)
			} else {
				words = append(words, part)
			}
		}
		if before == 0 && len(numbers) > 0 {
			n.lead = lead
		}
		n.parts = append(n.parts, parts...)
	}
	n.stem, n.numbers = strings.Join(words, "-"), strings.Join(numbers, "-")
	return n
}

// isCounted reports whether a word stands for a number: a month, a weekday or a colour.
func isCounted(word string) bool {
	is := func(full string) bool { return strings.EqualFold(word, full) || strings.EqualFold(word, full[:3]) }
	for i := range 12 {
		if is(time.Month(i+1).String()) || is(time.Weekday(i%7).String()) {
			return true
		}
	}
	return strings.EqualFold(word, "blue") || strings.EqualFold(word, "green")
}

// Stem returns the words of a name, without its numbers, dates and hashes.
func Stem(text string) string { return parseName(text).stem }

func withoutColour(text string) string { return colour.ReplaceAllString(text, "${1}*${2}") }

// differsByLabel reports whether two names agree up to a release label that has
// words in it, such as 1.4-SNAPSHOT or a random suffix.
func (n name) differsByLabel(other name) bool {
	extends := strings.HasPrefix(n.stem, other.stem) || strings.HasPrefix(other.stem, n.stem)
	return n.lead != "" && n.lead == other.lead && (n.numbers != other.numbers || extends)
}

// keepsApart reports whether next still has the first part that tells old from
// its neighbour: the 1 of shard-1, beside shard-2.
func keepsApart(old, neighbour, next []string) bool {
	if slices.Equal(old, neighbour) {
		return true
	}
	part := func(parts []string, i int) string {
		if i < len(parts) {
			return parts[i]
		}
		return ""
	}
	i := 0
	for part(old, i) == part(neighbour, i) {
		i++
	}
	return part(next, i) == part(old, i)
}
