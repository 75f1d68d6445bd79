package rendertest

import (
	"regexp"
	"slices"

	"github.com/flink-bp/flink-bp/diagnose/internal/knowledge"
)

// keyInText finds dotted, lower-case words. The last group tells a call or a
// class name, such as stream.map( or com.acme.Job, from a key.
var keyInText = regexp.MustCompile(`(?:^|[^\w.$/-])([a-z][a-z0-9-]+(?:\.[a-z][a-z0-9_-]+)+)([(A-Z]|\.[A-Z*])?`)

// KeysIn returns the words of a text that look like option keys.
func KeysIn(text string) (keys []string) {
	for _, match := range keyInText.FindAllStringSubmatch(templateAction.ReplaceAllString(text, " "), -1) {
		if match[2] == "" && !fileName.MatchString(match[1]) {
			keys = append(keys, match[1])
		}
	}
	return keys
}

// UnknownKeys returns the KeysIn a text that the knowledge files do not list, and that are not among others.
func UnknownKeys(text string, others ...string) []string {
	for _, entry := range knowledge.Entries() {
		others = slices.Concat(others, entry.Options)
	}
	return slices.DeleteFunc(KeysIn(text), func(key string) bool {
		return knowledge.OptionOf(key) != nil || slices.Contains(others, key)
	})
}
