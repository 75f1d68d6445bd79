package remote

import (
	"cmp"
	"net/http"
	"slices"
	"strings"
	"unicode"

	"github.com/flink-bp/flink-bp/diagnose/redact"
)

// Secrets lists the forms in which a server might echo a request's query and headers.
func (a Address) Secrets(header http.Header) []string {
	var secrets []string
	for _, values := range a.query {
		secrets = append(secrets, values...)
	}
	for _, values := range header {
		for _, value := range values {
			_, afterScheme, _ := strings.Cut(value, " ")
			secrets = append(secrets, value, afterScheme)
		}
	}
	_, password, _ := (&http.Request{Header: header}).BasicAuth()
	return append(secrets, password)
}

// Hide masks known secrets, longest first since one may contain another.
func Hide(text string, secrets []string) string {
	const shortest = 4 // hiding every "1" would garble the text and protect nothing
	slices.SortFunc(secrets, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	for _, secret := range secrets {
		if len(secret) >= shortest {
			text = strings.ReplaceAll(text, secret, redact.Hidden)
		}
	}
	return text
}

// Brief makes text from outside fit in one line of a message or log.
func Brief(text string) string {
	const limit = 200
	words := strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || !unicode.IsGraphic(r) })
	if runes := []rune(strings.Join(words, " ")); len(runes) > limit {
		return string(runes[:limit]) + "…"
	}
	return strings.Join(words, " ")
}
