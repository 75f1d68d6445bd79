package redact

import (
	"regexp"
	"strings"
)

// tokenFormat matches the tokens that announce themselves. Its group is kept.
var tokenFormat = regexp.MustCompile(`(-----BEGIN [A-Z ]*PRIVATE KEY(?: BLOCK)?-----)(?:[^-]|-[^-])*` +
	`|(hooks\.slack\.com/\w+/|discord(?:app)?\.com/api/webhooks/|/bot/v2/hook/|webhook\.office\.com/)[\w/@-]+` +
	`|(/webhook/send\?key=)[\w-]+` +
	`|\b(?:eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*` + // JWT
	`|A[KS]IA[0-9A-Z]{16}|LTAI[0-9A-Za-z]{12,}|AKID[0-9A-Za-z]{16,}` + // AWS, Alibaba, Tencent
	`|AIza[\w-]{30,}|ya29\.[\w.-]{16,}|GOCSPX-[\w-]{16,}` + // Google
	`|x(?:ox[a-z]|app)-[\w-]{8,}|SG\.[\w-]{16,}\.[\w-]{16,}|dapi[0-9a-f]{32}` + // Slack, SendGrid, Databricks
	`|(?:github_pat_|glpat-|glsa_|pypi-AgE|sk-(?:proj|ant|svcacct)-|hv[sb]\.)[\w-]{16,}` +
	`|(?:gh[pousr]_|[sr]k_(?:live|test)_|sk-|whsec_|npm_|hf_|shp(?:at|ss)_|do[po]_v1_)[0-9A-Za-z]{20,}[\w-]*)`)

// tokenStarts has the start of each format above. Looking for these costs far
// less than trying the pattern.
var tokenStarts = strings.Fields("-----BEGIN hook eyJ AKIA ASIA LTAI AKID AIza ya29. GOCSPX- xox xapp- SG. dapi " +
	"github_pat_ glpat- glsa_ pypi-AgE hvs. hvb. ghp_ gho_ ghu_ ghs_ ghr_ k_live_ k_test_ sk- whsec_ npm_ hf_ shp _v1_")

func hideTokens(text string) string {
	for _, start := range tokenStarts {
		if strings.Contains(text, start) {
			return tokenFormat.ReplaceAllString(text, "${1}${2}${3}"+Hidden)
		}
	}
	return text
}

// hideRandomText hides keys of no known format. Hexadecimal ones are left, since
// Flink's own ids look the same.
func hideRandomText(text string) string {
	const shortest = 20
	e := editor{text: text}
	for i := 0; i < len(text); i++ {
		end := skip(text, i, func(c byte) bool { return isAlnum(c) || c == '+' || c == '/' || c == '_' || c == '-' })
		if end-i >= shortest && looksRandom(text[i:end]) {
			e.replace(i, end, Hidden)
		}
		i = end
	}
	return e.String()
}

// looksRandom is true of text that mixes cases and is not made of words. In
// Base64, about a quarter of the characters fall in runs as long as a word.
func looksRandom(text string) bool {
	var upper, lower, inWords int
	for i := 0; i < len(text); {
		end := i + 1
		switch {
		case isLower(text[i]):
			end = skip(text, i, isLower)
			lower += end - i
		case isUpper(text[i]):
			end = skip(text, i, isUpper)
			upper += end - i
		}
		if end-i >= 4 || end-i == 3 && isLower(text[i]) || !isAlnum(text[i]) {
			inWords += end - i
		}
		i = end
	}
	return 5*min(upper, lower) >= len(text) && 2*inWords < len(text)
}
