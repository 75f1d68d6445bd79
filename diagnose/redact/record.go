package redact

import (
	"cmp"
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
		"server broker state constraint relation operator task job vertex type queue function identifier " +
		"factory connector format stream group subject collection keyspace namespace pod cluster resource slot " +
		"partition because")
	// personWords announce one person's name or id, where it is alone in brackets.
	personWords = set("user customer account member person patient employee buyer owner name username email phone")
	// technicalKeys end the names of the fields that are kept in a printed object.
	technicalKeys = set("topic partition offset offsets epoch leader host hostname port broker node table database " +
		"schema index shard column type class status code error errors reason cause exception service timeout ms " +
		"millis size length bytes limit capacity memory cores count tasks threads attempt retries version pid " +
		"state transaction closed file pos position path inode url uri")
	technicalIDs = set("transactional producer client group container request job vertex checkpoint server")

	// technicalName matches what is a name wherever it stands.
	technicalName = regexp.MustCompile(`^(?:` +
		`(?:[a-z_][\w$]*\.){2,}[A-Z][\w$.]*|[\w$.]+(?:Exception|Error)` + // a class
		`|(?:[\w$.\[\]]+ )?[\w$]+\.[\w$.<>]+\((?:[\w$.\[\]]+(?:, )?)*\)` + // a method
		`|[a-z][a-z\d-]*(?:\.[a-z\d-]+){2,}` + // an option or a host
		`|(?:sink|scan|lookup|state|table|json|csv|avro|key|value|pipeline|parallelism|bootstrap|group)\.[a-z-]+` +
		`|[\w.-]*(?:/[\d.]+)?:\d{2,5}(?: \[ [\w.:-]+ \] )?` + // a host, with the id of its TaskManager
		`|[a-z][\w+.:-]*://[^\s?]*|(?:/[\w.=-]+){2,}/?` + // an address or a path
		`|HTTP/[\d.]+ \d{3}[\w ]*|field list|where clause|null|true|false|PRIMARY|\*\*\*|[[:punct:]]{0,2})$`)
	identifier     = regexp.MustCompile(`^[\pL\d_$<][\pL\d_$.:/*<>@-]*$`)
	binlog         = regexp.MustCompile(`^[a-z_-]*bin[a-z_-]*\.\d{6}$`)
	topicPartition = regexp.MustCompile(`^[a-z][\w.-]*-\d{1,4}$`)
	// Flink's name for an operator can have arguments: Window(TumblingEventTimeWindows(60000)).
	operatorName  = regexp.MustCompile(`\bfor operator \w+$`)
	prose         = regexp.MustCompile(`^[a-z\d.]+(?: [a-z\d.]+)+$`)
	fieldKey      = regexp.MustCompile(`^\s*\\?["']?([A-Za-z_][\w. -]{0,60}?)\\?["']?\s*(?:=|:|->)\s*`)
	beforeSetting = regexp.MustCompile(`^ (?:variable|option|property|parameter|setting|config)`)
	xmlElement    = regexp.MustCompile(`^<[\w:?][^<>]*>.*(?:</[\w:]+>|/>)`)
	// notRecord is what may follow "record:" and is no record.
	notRecord = regexp.MustCompile(`^(?:[\w$.]+(?:Exception|Error)\b|\d{1,6}(?:$|, [a-z])` +
		`|["'{\[(]|[+-][IUD][\[(]|\w+[{(\[])`)

	// bareValueMessage has the messages of Java, Scala, Avro, fastjson and Oracle that end in a value with no quotes.
	bareValueMessage = regexp.MustCompile(`(No enum constant (?:[a-z]\w*\.)*[A-Z][\w$]*\.|Exception: Duplicate key |` +
		`Illegal character in .* at index \d+: |MatchError: |key not found: |convert value |Not in union \[.*?\]: |` +
		`JSONException: .*?, column \d+|ORA-01722: .*?: ).+`)
	// bareValueInside has those of Avro and Elasticsearch that go on after the value.
	bareValueInside = regexp.MustCompile(`(\bvalue ).+?( \(a [\w.$]+\) is not )|` +
		`(\[)[^\[\]]+(\]: (?:version conflict|document missing))`)

	closingQuotes  = map[rune]string{'\'': "'", '"': `"`, '`': "`", '“': "”", '‘': "’", '「': "」"}
	chineseRecords = regexp.MustCompile(`(?:记录|数据|消息|内容)(?:\p{Han}{0,4})[:：=]\s*$`)
)

func hideRecords(text string) string {
	text = bareValueMessage.ReplaceAllString(text, "${1}"+Hidden)
	text = bareValueInside.ReplaceAllString(text, "${1}${3}"+Hidden+"${2}${4}")
	e := editor{text: text}
	// names is where the last quoted name ended, so that the rest of `db`.`table` or of a list stays too.
	names := -1
	for i := 0; i < len(text); {
		r, size := utf8.DecodeRuneInString(text[i:])
		end := i + size
		switch {
		case closingQuotes[r] != "" && opensQuote(text, i):
			var inner span
			inner, end = quotedAt(text, end, closingQuotes[r])
			continues := names >= 0 && (text[names:i] == "." || text[names:i] == ", ")
			// MySQL writes 'user'@'host'.
			expected := continues || r == '`' || strings.HasSuffix(text[:i], "'@") ||
				beforeSetting.MatchString(text[end:])
			if isQuotedName(text[inner.from:inner.to], behind(text, i, contextLength), expected) {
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
			if record := cmp.Or(recordAfter(text, end), looseField(text, end)); record.to > record.from {
				e.replace(record.from, record.to, Hidden)
				end = record.to
			}
		}
		i = end
	}
	return e.String()
}

// opensQuote is false of an apostrophe, but true of Python's b'bytes' and u'text'.
func opensQuote(text string, i int) bool {
	before := byteAt(text, i-1)
	return !isAlnum(before) || (before == 'b' || before == 'u') && !isAlnum(byteAt(text, i-2))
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
	// After a colon comes what was wrong, as in `Invalid format: "x"`. MySQL names an
	// index with "for key", and Calcite a table with "Object".
	announced := nameWords[word] && !strings.HasSuffix(before, ": ") ||
		strings.HasSuffix(before, "' for key ") || strings.HasSuffix(before, "Object ")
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

// recordAfter finds a record that has no quotes, as in "Bad row: 1,Ann". It runs to the end of the line.
func recordAfter(text string, at int) span {
	before := strings.ToLower(behind(text, at, contextLength))
	label := strings.TrimRight(before, " :=#0123456789")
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
