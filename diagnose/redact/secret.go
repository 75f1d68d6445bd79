package redact

import (
	"regexp"
	"strings"
	"unicode/utf8"
)

const (
	// anyQuote includes the escapes of JSON, XML and URLs.
	anyQuote = `(?:\\*["']|&quot;|&#3[49];|&apos;|%2[27]|\x60|[“”‘’])`
	// longestSeparator and longestPassword bound the text that a pattern is tried on.
	longestSeparator, longestPassword = 100, 300
)

// Each of these matches from the end of a key to the start of its value.
var (
	assigned = regexp.MustCompile(`^` + anyQuote + `?\]?[ \t]*` +
		`(?:=>|[:=!]?=|<>|:|%(?:25)?3[ADad]|&#61;|\\u003[dD]|：|＝)` +
		`(?:[ \t]|%20)*(?:[|>]-?\s+)?`)
	// <password>x, <name>password</name><value>x, {"key": "password", "value": x and name="password" value=x.
	tagged = regexp.MustCompile(`^(?:(?: [^<>]*)?>|&gt;|</\w+>\s*<value>)\s*(?:<!\[CDATA\[)?`)
	paired = regexp.MustCompile(`^` + anyQuote + `?,?\s+` + anyQuote + `?value` + anyQuote + `?\s*[:=]\s*|` +
		`^` + anyQuote + `,` + anyQuote + `value` + anyQuote + `:`)
	// ("password", "x"), =(password, 'x'), setPassword("x") and PASSWORD 'x'. A quoted value must follow.
	beside = regexp.MustCompile(`^(` + anyQuote + `?\s*,\s*|\(|\s+(?:(?i:is|was|to|of|like)\s+)?|` +
		anyQuote + `\s+(?:is|was|to|with value)\s+)(?:_UTF-16LE)?` + anyQuote)
	// "password is x". The value must not be a plain word.
	inProse = regexp.MustCompile(`^(?:[ \t]+(?:(?:is|was)[ \t]+)?|是|为)`)
	// A command's flag, alone or in a printed list.
	afterFlag = regexp.MustCompile(`^,?[ \t]+`)

	openingQuote = regexp.MustCompile(`^(?:_UTF-16LE)?(` + anyQuote + `)`)
	nextSetting  = regexp.MustCompile(`^[&;](?:[\w.-]+(?: \w+)?=|\s|$)`)
	// user:password@ in a URL, but not host:8081/path@, and a bare token@ for HTTP.
	urlUser   = regexp.MustCompile(`^[^\s/:]*:(?:\d*[^\s\d/]\S*|\d*)@`)
	httpUser  = regexp.MustCompile(`^[^\s/@]+@`)
	plainUser = regexp.MustCompile(`^:[^\s:/@]+@[\w(]`)
	// jdbc:oracle:thin:user/password@host, user/password@//host and curl -u user:password.
	oracleUser  = regexp.MustCompile(`^:[^\s/@]+/\S+@`)
	oracleLogin = regexp.MustCompile(`^/[^\s/]+@//`)
	curlUser    = regexp.MustCompile(`^ [^\s:]+:\S+`)
	identified  = regexp.MustCompile(`^(?i) (?:with \w+ )?by `)
	mapEntry    = regexp.MustCompile(`([\w.-]+) -> `)
)

// passwordFlags match from the name of a program to the value of its one-letter flag for a password.
var passwordFlags = map[string]*regexp.Regexp{
	"sshpass": regexp.MustCompile(`^ -p ?`), "redis-cli": regexp.MustCompile(`^(?: \S+)*? -a `),
	"mysql": mysqlFlag, "mysqldump": mysqlFlag, "beeline": regexp.MustCompile(`^(?: \S+)*? -p `),
}

var mysqlFlag = regexp.MustCompile(`^(?: \S+)*? -p`)

// span is a part of a text. The zero span is none.
type span struct{ from, to int }

// hideAfterWords hides what find returns for each word.
func hideAfterWords(text string, find func(text string, word span) span) string {
	e := editor{text: text}
	for i := 0; i < len(text); {
		end := skip(text, i, isWord)
		if end == i && text[i] >= utf8.RuneSelf {
			end += chineseKeyAt(text, i)
		}
		if end == i {
			i++
			continue
		}
		if secret := find(text, span{i, end}); secret.to > secret.from {
			e.replace(secret.from, secret.to, Hidden)
			end = secret.to
		}
		i = end
	}
	return e.String()
}

func secretAfter(text string, word span) span {
	name, at := text[word.from:word.to], word.to
	next := byteAt(text, at)
	switch {
	case strings.HasPrefix(text[at:], "://"):
		return userInURL(text, name, at+len("://"))
	case name == "thin" || name == "oci":
		return userBeforeHost(text, at, oracleUser, len("@"))
	case name == "-u" || name == "--user":
		return span{at + 1, at + len(curlUser.FindString(ahead(text, at, longestPassword)))}
	case next == '/' && strings.Contains(ahead(text, at, longestPassword), "@//"):
		return userBeforeHost(text, at, oracleLogin, len("@//"))
	case strings.EqualFold(name, "identified"):
		return valueAfter(text, at, identified)
	case (name == "Bearer" || name == "Basic") && next == ' ':
		return unlessPlain(text, at+1)
	case mayHaveValue(text, word) && namesSecret(name):
		if value := valueOfKey(text, word); value != (span{}) {
			return value
		}
	}
	if next == ':' && strings.Contains(ahead(text, at, longestPassword), "@") {
		return userBeforeHost(text, at, plainUser, len("@h"))
	}
	return span{}
}

// passwordFlagAfter needs a pass of its own, since other secrets may stand between a program and its flag.
func passwordFlagAfter(text string, word span) span {
	if flag := passwordFlags[text[word.from:word.to]]; flag != nil && byteAt(text, word.to) == ' ' {
		return valueAfter(text, word.to, flag)
	}
	return span{}
}

// mayHaveValue spares most words of a plan, such as its lists of columns, a closer look.
func mayHaveValue(text string, word span) bool {
	if byteAt(text, word.to) != ',' {
		return word.to < len(text)
	}
	return text[word.from] == '-' || strings.ContainsAny(ahead(text, word.to, len(", value")), `'"_v`)
}

func userInURL(text, scheme string, at int) span {
	rest := ahead(text, at, longestPassword)
	if !strings.Contains(rest, "@") {
		return span{}
	}
	user := urlUser.FindString(rest)
	if user == "" && strings.HasPrefix(strings.ToLower(scheme), "http") {
		user = httpUser.FindString(rest)
	}
	return span{at, at + len(user) - len("@")}
}

func userBeforeHost(text string, colon int, form *regexp.Regexp, kept int) span {
	return span{colon + 1, colon + len(form.FindString(ahead(text, colon, longestPassword))) - kept}
}

func valueOfKey(text string, key span) span {
	name, before := strings.ToLower(text[key.from:key.to]), byteAt(text, key.from-1)
	rest := ahead(text, key.to, longestSeparator)
	if separator := assigned.FindString(rest); separator != "" {
		at := key.to + len(separator)
		switch {
		case strings.TrimSpace(separator) == ":" && isLabel(text, key, at):
			return span{}
		case strings.HasSuffix(name, "authorization") || strings.HasSuffix(name, "cookie"):
			return headerValue(text, at)
		}
		return valueAt(text, at)
	}
	inTag := before == '<' || before == '>' || before == ':' || before == ';' || before == '"'
	if separator := tagged.FindString(rest); separator != "" && inTag {
		at := key.to + len(separator)
		return span{at, skip(text, at, func(c byte) bool { return c != '<' })}
	}
	if value := valueAfter(text, key.to, paired); value != (span{}) {
		return value
	}
	if parts := beside.FindStringSubmatch(rest); parts != nil {
		return valueAt(text, key.to+len(parts[1]))
	}
	if name[0] == '-' {
		return valueAfter(text, key.to, afterFlag)
	}
	return span{}
}

// secretInProse finds "the password is x1". It must not run on names, such as "Token FlatMap".
func secretInProse(text string, word span) span {
	name := text[word.from:word.to]
	if next := byteAt(text, word.to); next != ' ' && next != '\t' && next < utf8.RuneSelf || !namesSecret(name) {
		return span{}
	}
	if separator := inProse.FindString(ahead(text, word.to, longestSeparator)); separator != "" {
		return unlessPlain(text, word.to+len(separator))
	}
	return span{}
}

// namesSecret takes a word of hideAfterWords, which yields Chinese only if it is such a key.
func namesSecret(word string) bool { return word[0] >= utf8.RuneSelf || isSecretKey(word) }

// isLabel reports whether a key before a colon is something else: a host before its
// port, a stack frame (Auth.getToken:12), a nested class, or Flink's name for a sink.
func isLabel(text string, key span, value int) bool {
	const longestPort = 5
	name, next := text[key.from:key.to], text[value:skip(text, value, isAlnum)]
	isNumber := value == key.to+1 && len(next) <= longestPort && skip(next, 0, isDigit) == len(next) &&
		(next != "" || byteAt(text, value) == '-')
	return isNumber && (strings.ContainsAny(name, ".-") || isDigit(name[0])) ||
		byteAt(text, key.from-1) == '$' || next == "Writer" || next == "Committer"
}

func valueAfter(text string, at int, separator *regexp.Regexp) span {
	found := separator.FindString(ahead(text, at, longestSeparator))
	if found == "" {
		return span{}
	}
	return valueAt(text, at+len(found))
}

// unlessPlain finds a value, unless it reads as part of a sentence, as in "Basic authentication failed".
func unlessPlain(text string, at int) span {
	const shortest = 6
	start := ahead(text, at, longestSeparator)
	word := strings.TrimRight(start[:bareValue(start, 0).to], ".:!?")
	isPlain := skip(word, min(1, len(word)), func(c byte) bool { return isLower(c) || c == '-' }) == len(word)
	isName := skip(word, 0, func(c byte) bool { return isUpper(c) || c == '_' }) == len(word)
	if len(word) < shortest || isPlain || isName || !isAlnum(word[0]) || technicalName.MatchString(word) {
		return span{}
	}
	return bareValue(text, at)
}

// valueAt finds the extent of a value. One that is not closed runs to the end of the line.
func valueAt(text string, at int) span {
	if quote := openingQuote.FindStringSubmatch(ahead(text, at, longestSeparator)); quote != nil {
		return span{at, quoteEnd(text, at+len(quote[0]), quote[1])}
	}
	switch byteAt(text, at) {
	case '[':
		inner := groupEnd(text, at)
		if byteAt(text, inner-1) == ']' {
			inner--
		}
		return span{at + 1, inner}
	case '{', '(':
		return span{at, bareValue(text, groupEnd(text, at)).to}
	}
	return bareValue(text, at)
}

func quoteEnd(text string, i int, quote string) int {
	if opening, _ := utf8.DecodeRuneInString(quote); closingQuotes[opening] != "" {
		quote = closingQuotes[opening]
	}
	for i < len(text) && text[i] != '\n' {
		switch {
		case quote == "'" && strings.HasPrefix(text[i:], "''"):
			i += len("''")
		case strings.HasPrefix(text[i:], quote) && !isAlnum(byteAt(text, i+len(quote))):
			return i + len(quote)
		case text[i] == '\\':
			i += len(`\"`)
		default:
			i++
		}
	}
	return min(i, len(text))
}

// bareValue runs to a space or the next setting, less the punctuation of what surrounds it.
func bareValue(text string, at int) span {
	end := at
	for end < len(text) && !isSpace(text[end]) {
		if (text[end] == '&' || text[end] == ';') && nextSetting.MatchString(ahead(text, end, longestSeparator)) {
			break
		}
		end++
	}
	return span{at, at + len(strings.TrimRight(text[at:end], `,)]}"'`))}
}

// headerValue has spaces in it, as in "Authorization: Negotiate x".
func headerValue(text string, at int) span {
	if !isAlnum(byteAt(text, at)) {
		return valueAt(text, at)
	}
	return span{at, skip(text, at, func(c byte) bool { return !strings.ContainsRune("\n\"']", rune(c)) })}
}

// hideMapEntries is for Scala's Map(password -> x). It must not run on the names of
// vertices, where an arrow joins operators.
func hideMapEntries(text string) string {
	if !strings.Contains(text, " -> ") {
		return text
	}
	e := editor{text: text}
	for _, entry := range mapEntry.FindAllStringSubmatchIndex(text, -1) {
		if entry[0] >= e.done && isSecretKey(text[entry[2]:entry[3]]) {
			value := valueAt(text, entry[1])
			e.replace(value.from, value.to, Hidden)
		}
	}
	return e.String()
}
