// Package jsonlimit refuses JSON that is small enough to read but too large to
// decode. Three bytes, "{},", can become a struct of hundreds.
package jsonlimit

import (
	"fmt"
	"strconv"
	"strings"
)

// These hold for every answer.
const (
	// maxEntries is for one list or object.
	maxEntries = 100_000
	// maxValues is for the items of lists, and the objects and lists in objects, all together.
	maxValues = 1_000_000
	// maxDepth is encoding/json's, which reports deeper nesting itself.
	maxDepth = 10_000
)

// Limits are further limits, by key in lower case. For a list, the limit is on the
// items of all lists under that key together. For a number, it is on the value.
type Limits map[string]int

// Error says which limit an answer is past.
type Error struct {
	// What is what there is too much of, such as a key of Limits.
	What  string
	Limit int
}

func (e *Error) Error() string { return fmt.Sprintf("over the limit of %d for %s", e.Limit, e.What) }

// container is a list or object that has not ended.
type container struct {
	isList  bool
	entries int
	// key is the one that it is under, if that has a limit.
	key string
}

// Check returns the first limit that data is past, or nil. It builds nothing, and
// leaves errors of syntax to the decoder.
func (l Limits) Check(data []byte) *Error {
	s := scanner{limits: l, items: map[string]int{}, open: []container{{}}}
	// A value starts at the beginning, after a colon, and after the bracket or a comma of a list.
	expectValue := true
	for i := 0; i < len(data) && len(s.open) <= maxDepth; i++ {
		c := data[i]
		switch c {
		case ' ', '\t', '\r', '\n':
			continue
		case ':', ',':
			expectValue = c == ':' || s.open[len(s.open)-1].isList
			continue
		case ']', '}':
			s.open = s.open[:max(len(s.open)-1, 1)]
			expectValue = false
			continue
		}
		if expectValue {
			if err := s.value(data[i:]); err != nil {
				return err
			}
		}
		if c == '"' {
			start := i + 1
			i = stringEnd(data, start)
			s.key = data[start:i]
		}
		expectValue = c == '['
	}
	return nil
}

type scanner struct {
	limits Limits
	open   []container
	// key is the latest string, which before a value in an object is its key.
	key    []byte
	items  map[string]int
	values int
}

// value counts the value that data starts with.
func (s *scanner) value(data []byte) *Error {
	parent, opens := &s.open[len(s.open)-1], data[0] == '[' || data[0] == '{'
	parent.entries++
	if parent.isList || opens {
		s.values++
	}
	if parent.key != "" {
		s.items[parent.key]++
	}
	switch {
	case parent.key != "" && s.items[parent.key] > s.limits[parent.key]:
		return &Error{parent.key, s.limits[parent.key]}
	case parent.entries > maxEntries:
		return &Error{"entries", maxEntries}
	case s.values > maxValues:
		return &Error{"values", maxValues}
	}

	key := ""
	if isNumber := '0' <= data[0] && data[0] <= '9'; !parent.isList && (isNumber || data[0] == '[') {
		key = s.limitedKey()
	}
	if opens {
		s.open = append(s.open, container{isList: data[0] == '[', key: key})
	} else if key != "" && leadingNumber(data) > s.limits[key] {
		return &Error{key, s.limits[key]}
	}
	return nil
}

// limitedKey ignores case, as the decoder does.
func (s *scanner) limitedKey() string {
	for key := range s.limits {
		if len(key) == len(s.key) && strings.EqualFold(key, string(s.key)) {
			return key
		}
	}
	return ""
}

func stringEnd(data []byte, i int) int {
	for ; i < len(data) && data[i] != '"'; i++ {
		if data[i] == '\\' {
			i++
		}
	}
	return min(i, len(data))
}

func leadingNumber(data []byte) int {
	digits := 0
	for digits < len(data) && '0' <= data[digits] && data[digits] <= '9' {
		digits++
	}
	n, _ := strconv.Atoi(string(data[:digits])) // Too large a number gives the largest int.
	return n
}
