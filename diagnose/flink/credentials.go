package flink

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"github.com/flink-bp/flink-bp/diagnose/redact"
)

// headerSecrets lists the forms in which a server might echo the headers.
func headerSecrets(header http.Header) []string {
	var secrets []string
	for _, values := range header {
		for _, value := range values {
			_, afterScheme, _ := strings.Cut(value, " ")
			secrets = append(secrets, value, afterScheme)
		}
	}
	_, password, _ := (&http.Request{Header: header}).BasicAuth()
	return append(secrets, password)
}

// withoutValues hides known secrets, longest first since one may contain another.
func withoutValues(text string, secrets []string) string {
	const shortest = 4 // hiding every "1" would garble the text and protect nothing
	slices.SortFunc(secrets, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	for _, secret := range secrets {
		if len(secret) >= shortest {
			text = strings.ReplaceAll(text, secret, redact.Hidden)
		}
	}
	return text
}
