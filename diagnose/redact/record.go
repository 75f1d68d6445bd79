package redact

import (
	"regexp"
	"strings"
	"unicode/utf8"
)

// What is in quotes or brackets counts as a record, unless it is shown to be a
// name. So a message of a kind never seen before loses too much, not too little.

// contextLength is how many bytes around a value are read to judge it.
const contextLength = 60

var (
	// recordWords announce a record's contents.
	recordWords = set("record records row rows payload input value values line element tuple event json xml csv " +
		"body content contains text string document entry key message msg data parse")
	// nameWords announce the name of something that a diagnosis can use.
	nameWords = set("table tables topic topics column columns field fields option options property config " +
		"configuration class method module named database db schema catalog index bucket file directory path host " +
		"server broker state constraint relation object operator task job vertex type queue function identifier " +
		"factory connector format stream group subject collection keyspace namespace pod cluster resource slot " +
		"partition because")
	// technicalKeys end the names of the fields that are kept in a printed object.
	technicalKeys = set("topic partition offset offsets epoch leader host hostname port broker node table database " +
		"schema index shard column type class status code error errors reason cause exception service timeout ms " +
		"millis size length bytes limit capacity memory cores count tasks threads attempt retries version pid " +
		"state transaction closed file pos position")
	technicalIDs = set("transactional producer client group container request job vertex checkpoint server")

	// technicalName matches what is a name wherever it stands.
	technicalName = regexp.MustCompile(`^(?:` +
		`(?:[a-z_][\w$]*\.){2,}[A-Z][\w$.]*|[\w$.]+(?:Exception|Error)` + // a class
		`|[\w$.]+\((?:[\w$.\[\]]+(?:, )?)*\)` + // a method, as a NullPointerException quotes it
		`|[a-z][a-z\d-]*(?:\.[a-z\d-]+){2,}` + // an option or a host
		`|(?:sink|scan|lookup|state|table|json|csv|avro|key|value|pipeline|parallelism|bootstrap|group)\.[a-z-]+` +
		`|[\w.-]*(?:/[\d.]+)?:\d{2,5}|[a-z][\w+.:-]*://[^\s?]*|(?:/[\w.=-]+){2,}/?` + // an address or a path
		`|null|true|false|PRIMARY|\*\*\*|[[:punct:]]{0,2})$`)
	identifier     = regexp.MustCompile(`^[\pL\d_$<][\pL\d_$.:/*<>@-]*$`)
	binlog         = regexp.MustCompile(`^[a-z_-]*bin[a-z_-]*\.\d{6}$`)
	topicPartition = regexp.MustCompile(`^[a-z][\w.-]*-\d{1,4}$`)
	prose          = regexp.MustCompile(`^[a-z\d.]+(?: [a-z\d.]+)+$`)
	fieldKey       = regexp.MustCompile(`^\s*\\?["']?([A-Za-z_][\w. -]{0,60}?)\\?["']?\s*(?:=|:|->)\s*`)
	xmlElement     = regexp.MustCompile(`^<[\w:?][^<>]*>.*(?:</[\w:]+>|/>)`)
	// notRecord is what may follow "record:" and is no record.
	notRecord = regexp.MustCompile(`^(?:[\w$.]+(?:Exception|Error)\b|\d{1,6}(?:$|, [a-z])|["'{\[(]|[+-][IUD][\[(]|\w+[{(\[])`)

	closingQuotes  = map[rune]string{'\'': "'", '"': `"`, '`': "`", '“': "”", '‘': "’", '「': "」"}
	chineseRecords = regexp.MustCompile(`(?:记录|数据|消息|内容)(?:\p{Han}{0,4})[:：]\s*$`)
)

func hideRecords(text string) string {
	e := editor{text: text}
	// names is where the last quoted name ended, so that the rest of `db`.`table` or of a list stays too.
	names := -1
	for i := 0; i < len(text); {
		r, size := utf8.DecodeRuneInString(text[i:])
		end := i + size
		switch {
		case closingQuotes[r] != "" && !isAlnum(byteAt(text, i-1)):
			var inner span
			inner, end = quotedAt(text, end, closingQuotes[r])
			continues := names >= 0 && (text[names:i] == "." || text[names:i] == ", ")
			if isQuotedName(text[inner.from:inner.to], behind(text, i, contextLength), continues || r == '`') {
				names = end
			} else {
				e.replace(inner.from, inner.to, Hidden)
			}
		case r == '{' || r == '[' || r == '(':
			end = groupEnd(text, i)
			e.replace(i, end, redactGroup(text[i:end], behind(text, i, contextLength)))
		case r == '<' && xmlElement.MatchString(text[i:]):
			end = i + len(xmlElement.FindString(text[i:]))
			e.replace(i, end, Hidden)
		case r == ':' || r == '：' || r == '=':
			if record := recordAfter(text, end); record != (span{}) {
				e.replace(record.from, record.to, Hidden)
				end = record.to
			}
		}
		i = end
	}
	return e.String()
}

// quotedAt returns what is between the quotes, and where they end. Records are
// quoted without escaping, so not every quote closes one.
func quotedAt(text string, from int, closing string) (inner span, end int) {
	i := from
	if c := byteAt(text, i); (c == '{' || c == '[') && !strings.HasPrefix(text[i+1:], closing) {
		i = groupEnd(text, i)
	}
	for ; i < len(text) && text[i] != '\n'; i++ {
		if !strings.HasPrefix(text[i:], closing) || text[i-1] == '\\' && i-1 > from {
			continue
		}
		end = i + len(closing)
		next, second := byteAt(text, end), byteAt(text, end+1)
		inList := strings.IndexByte(",;|", next) >= 0 && second != ' ' && second != 0
		if !isAlnum(next) && next != closing[0] && !inList && (i == from || text[i-1] != ',') {
			return span{from, i}, end
		}
	}
	return span{from, i}, i
}

func isQuotedName(content, before string, expected bool) bool {
	word := lastWord(before)
	// MySQL names an index with "for key".
	announced := nameWords[word] || strings.HasSuffix(before, "' for key ")
	switch {
	case content == "null" || content == Hidden || len(content) <= 1 || binlog.MatchString(content):
		return true
	case announced || expected && !recordWords[word]:
		return identifier.MatchString(content) || technicalName.MatchString(content)
	case word == "key":
		return technicalName.MatchString(content)
	}
	return !recordWords[word] && technicalName.MatchString(content)
}

// groupEnd returns the index after the bracket that closes the one at from, or
// else the end of the line.
func groupEnd(text string, from int) int {
	depth := 0
	for i := from; i < len(text); i++ {
		switch text[i] {
		case '\n':
			return i
		case '"':
			if opensString(text, i) {
				i = quoteEnd(text, i+1, `"`) - 1
			}
		case '\\':
			i++
		case '{', '[', '(':
			depth++
		case '}', ']', ')':
			depth--
			if depth == 0 {
				return i + 1
			}
		}
	}
	return len(text)
}

// opensString reports whether the quote at text[i] starts a value. JSON that is
// quoted without escaping does not count; its own quotes do.
func opensString(text string, i int) bool {
	before, next := byteAt(text, skipBack(text, i, isSpace)-1), byteAt(text, i+1)
	return strings.IndexByte("\x00{[(,:=", before) >= 0 && next != '{' && next != '['
}

// redactGroup keeps the technical fields of a bracketed list or printed object.
func redactGroup(group, before string) string {
	opening, inner, closing := group[:1], group[1:], ""
	if strings.IndexByte("}])", byteAt(group, len(group)-1)) >= 0 {
		inner, closing = group[1:len(group)-1], group[len(group)-1:]
	}
	word, fields := lastWord(before), splitFields(inner)
	attached := isAlnum(byteAt(before, len(before)-1)) || strings.HasSuffix(before, ")=")
	isRecord := opening == "{" || recordWords[word] && !strings.HasSuffix(before, "Key ") || attached
	if len(fields) == 1 && !fieldKey.MatchString(inner) && (!isRecord || attached && isPlainArgument(inner, word)) {
		return opening + hideRecords(inner) + closing
	}
	var kept []string
	for _, field := range fields {
		name := strings.Trim(field, ` ,;'"`)
		switch {
		case fieldKey.MatchString(field) && !technicalName.MatchString(name):
			field = redactField(field)
		case nameWords[word] && identifier.MatchString(name):
		case !isRecord && (technicalName.MatchString(name) || topicPartition.MatchString(name)):
		case !isRecord && opening == "(" && prose.MatchString(name):
		case name != "":
			field = Hidden
		}
		if field != Hidden || len(kept) == 0 || kept[len(kept)-1] != Hidden {
			kept = append(kept, field)
		}
	}
	return opening + joinFields(kept) + closing
}

// isPlainArgument is true of record(s), VARCHAR(10), Calc[2] and RemoteException(a.b.InvalidToken).
func isPlainArgument(inner, word string) bool {
	const fewDigits = 4
	isSmall := len(inner) <= fewDigits && skip(inner, 0, isDigit) == len(inner)
	return isSmall || inner == "s" || measures[word] || word == "exception" || technicalName.MatchString(inner)
}

func redactField(field string) string {
	key := fieldKey.FindStringSubmatch(field)
	words, value := wordsOf(key[1]), field[len(key[0]):]
	if len(words) == 0 {
		return Hidden
	}
	last, bare := words[len(words)-1], strings.Trim(value, ` ,;'"\`)
	isID := last == "id" && len(words) > 1 && technicalIDs[words[len(words)-2]]
	switch {
	case !technicalKeys[last] && !isID && !topicPartition.MatchString(key[1]):
		return Hidden
	case identifier.MatchString(bare):
		return field
	}
	// A reason is a message of its own, whose quotes mark no record.
	at := len(key[0]) + strings.Index(value, bare)
	return field[:at] + hideRecords(bare) + field[at+len(bare):]
}

// splitFields cuts after each comma or semicolon that is in no bracket or quote.
func splitFields(list string) (fields []string) {
	from := 0
	for i := 0; i < len(list); i++ {
		switch c := list[i]; {
		case c == '{' || c == '[' || c == '(':
			i = max(groupEnd(list, i)-1, i)
		case (c == '"' || c == '\'') && opensString(list, i):
			i = quoteEnd(list, i+1, string(c)) - 1
		case c == ',' || c == ';':
			end := skip(list, i+1, isSpace)
			fields, from = append(fields, list[from:end]), end
		}
	}
	return append(fields, list[from:])
}

// joinFields puts back the comma that a hidden field has lost.
func joinFields(fields []string) string {
	for i, field := range fields[:max(len(fields)-1, 0)] {
		if field == Hidden {
			fields[i] += ", "
		}
	}
	return strings.Join(fields, "")
}

// recordAfter finds a record that has no quotes, as in "Bad row: 1,Ann". It runs to the end of the line.
func recordAfter(text string, at int) span {
	before := strings.ToLower(behind(text, at, contextLength))
	label := strings.TrimRight(before, " :=")
	named := recordWords[label[skipBack(label, len(label), isLetter):]] && !strings.HasSuffix(label, "error message")
	if !named && !chineseRecords.MatchString(before) {
		return span{}
	}
	from := skip(text, at, func(c byte) bool { return c == ' ' })
	rest := text[from:lineEnd(text, from)]
	first, _, _ := strings.Cut(rest, " ")
	if rest == "" || notRecord.MatchString(rest) || technicalName.MatchString(strings.TrimRight(first, ".,")) {
		return span{}
	}
	return span{from, from + len(rest)}
}
