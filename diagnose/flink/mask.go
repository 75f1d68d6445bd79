package flink

import (
	"cmp"
	"net/http"
	"regexp"
	"slices"
	"strings"
)

const (
	masked = "***"
	// secretKey is the end of a name that says that its value is a secret.
	secretKey = `(?:pass(?:word|wd|phrase)|pwd|secret|token|credentials?|signature|\bsig|user[._-]info|` +
		`(?:api|access|secret|private|account|shared|auth)[._-]?key(?:[._-]?id)?)`
	// quotedValue may lack its closing quote, in text that was cut.
	quotedValue = `(?:_UTF-16LE)?'(?:''|\\.|[^'\n])*'?|"(?:\\.|[^"\n])*"?|\\"[^\n]*?\\"|&quot;[^\n]*?&quot;`
	quote       = `(?:\\?["']|&quot;|\x60)?`
)

// secretForms each match a secret, between two groups that are kept.
var secretForms = []*regexp.Regexp{
	regexp.MustCompile(`(-----BEGIN [A-Z ]*PRIVATE KEY-----)[^-]*()`),
	// user:password@ in a URL, but not host:8081/path@, and a bare token@ for HTTP.
	regexp.MustCompile(`(://)[^\s/:]*:(?:\d*[^\s\d/][^\s]*|\d*)(@)`),
	regexp.MustCompile(`(?i)(https?://)[^\s/@]+(@)`),
	regexp.MustCompile(`(?i)(jdbc:oracle:\w+:)[^\s/@]+/\S+(@)`),
	regexp.MustCompile(`(?i)((?:authorization|cookie)` + quote + `\s*[:=]\s*["'\[]?)[^\n"'\]]+()`),
	regexp.MustCompile(`(\b(?:Bearer|Basic) )[\w.~+/-]*[\d=A-Z_.][\w.~+/=-]{7,}()`),
	// key=value and its spellings in JSON, YAML, JAAS, SQL and plan text. A colon
	// and digits are left alone: that is a stack frame, such as Auth.getToken:12.
	regexp.MustCompile(`(?i)(` + secretKey + quote + `[ \t]*(?:=>?|<>|:)[ \t]*)(?:` + quotedValue + `)()`),
	regexp.MustCompile(`(?i)(` + secretKey + `=\[)[^\]\n]*(\]?)`),
	regexp.MustCompile(`(?i)(` + secretKey + quote + `[ \t]*(?:=>?|:[ \t])[ \t]*)[^\s\[&;](?:[^\s&;,)]|[,)]+[^\s&;,)\]])*()`),
	regexp.MustCompile(`(?i)(` + secretKey + `:)\d*[^\s\d,)-][^\s]*()`),
	regexp.MustCompile(`(?i)(=\(\w*` + secretKey + `, |identified by |password )(?:` + quotedValue + `)()`),
	regexp.MustCompile(`(?i)(--[\w.-]*` + secretKey + `,? +)\S+()`),
	// Tokens that announce themselves: JWT, AWS, Slack, GitHub.
	regexp.MustCompile(`()\b(?:eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*|A[KS]IA[0-9A-Z]{16}|x(?:ox[a-z]|app)-[\w-]{8,}|gh[pousr]_\w{20,})()`),
	regexp.MustCompile(`(hooks\.slack\.com/\w+/)[\w/]+()`),
}

// secretHints has a part of everything that secretForms match. Most text has
// none, and looking for them is far cheaper than the expressions.
var secretHints = []string{
	"pass", "pwd", "secret", "token", "credential", "sig", "info", "key", "@", "authorization", "cookie",
	"bearer ", "basic ", "identified by", "eyj", "akia", "asia", "xox", "xapp-", "gh", "hooks.slack",
}

// Mask hides credentials in text that came from Flink, which itself masks only
// configuration values, by their keys.
func Mask(text string) string {
	lower := strings.ToLower(text)
	if !slices.ContainsFunc(secretHints, func(hint string) bool { return strings.Contains(lower, hint) }) {
		return text
	}
	for _, form := range secretForms {
		text = form.ReplaceAllString(text, "${1}"+masked+"${2}")
	}
	return text
}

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
			text = strings.ReplaceAll(text, secret, masked)
		}
	}
	return text
}
