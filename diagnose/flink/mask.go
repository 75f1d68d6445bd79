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
	keyHints = "passw passp pwd secret token credential signature sig= sig: sig\" sig' userinfo " +
		"apikey accesskey privatekey accountkey sharedkey authkey"
	// quotedValue may lack its closing quote, in text that was cut.
	quotedValue = `(?:_UTF-16LE)?'(?:''|\\.|[^'\n])*'?|"(?:\\.|[^"\n])*"?|\\"[^\n]*?\\"|&quot;[^\n]*?&quot;`
	quote       = `(?:\\?["']|&quot;|\x60)?`
)

// secretForm is one way in which a secret is written.
type secretForm struct {
	// hints are in lower case and without separators. The pattern is tried only
	// on text that has one, because it costs far more than looking for them.
	hints []string
	// pattern matches the secret between two groups that are kept.
	pattern *regexp.Regexp
}

func written(hints, pattern string) secretForm {
	return secretForm{strings.Fields(hints), regexp.MustCompile(pattern)}
}

var secretForms = []secretForm{
	written("private", `(-----BEGIN [A-Z ]*PRIVATE KEY-----)[^-]*()`),
	// user:password@ in a URL, but not host:8081/path@, and a bare token@ for HTTP.
	written("@", `(://)[^\s/:]*:(?:\d*[^\s\d/][^\s]*|\d*)(@)`),
	written("@", `(?i)(https?://)[^\s/@]+(@)`),
	written("jdbc:oracle", `(?i)(jdbc:oracle:\w+:)[^\s/@]+/\S+(@)`),
	written("authorization cookie", `(?i)((?:authorization|cookie)`+quote+`\s*[:=]\s*["'\[]?)[^\n"'\]]+()`),
	written("bearer basic", `(\b(?:Bearer|Basic) )[\w.~+/-]*[\d=A-Z_.][\w.~+/=-]{7,}()`),
	// key=value and its spellings in JSON, YAML, JAAS, SQL and plan text. A colon
	// and digits are left alone: that is a stack frame, such as Auth.getToken:12.
	written(keyHints, `(?i)(`+secretKey+quote+`[ \t]*(?:=>?|<>|:)[ \t]*)(?:`+quotedValue+`)()`),
	written(keyHints, `(?i)(`+secretKey+`=\[)[^\]\n]*(\]?)`),
	written(keyHints, `(?i)(`+secretKey+quote+`[ \t]*(?:=>?|:[ \t])[ \t]*)[^\s\[&;](?:[^\s&;,)]|[,)]+[^\s&;,)\]])*()`),
	written(keyHints, `(?i)(`+secretKey+`:)\d*[^\s\d,)-][^\s]*()`),
	written(keyHints+" identified", `(?i)(=\(\w*`+secretKey+`, |identified by |password )(?:`+quotedValue+`)()`),
	written(keyHints, `(?i)(--[\w.-]*`+secretKey+`,? +)\S+()`),
	// Tokens that announce themselves: JWT, AWS, Slack, GitHub.
	written("eyj akia asia xox xapp ghp gho ghu ghs ghr",
		`()\b(?:eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*|A[KS]IA[0-9A-Z]{16}|x(?:ox[a-z]|app)-[\w-]{8,}|gh[pousr]_\w{20,})()`),
	written("hooksslack", `(hooks\.slack\.com/\w+/)[\w/]+()`),
}

var dropSeparators = strings.NewReplacer(".", "", "_", "", "-", "")

// Mask hides credentials in text such as an exception, a plan or a URL. Flink
// itself masks only configuration values, by their keys.
func Mask(text string) string {
	lower := dropSeparators.Replace(strings.ToLower(text))
	for _, f := range secretForms {
		if slices.ContainsFunc(f.hints, func(hint string) bool { return strings.Contains(lower, hint) }) {
			text = f.pattern.ReplaceAllString(text, "${1}"+masked+"${2}")
		}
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
