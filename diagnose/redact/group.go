package redact

import (
	"strings"
	"unicode/utf8"
)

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
	if technicalName.MatchString(inner) && (!recordWords[word] || word == "line") {
		return group
	}
	if operatorName.MatchString(before) && !strings.Contains(inner, "=") {
		return group
	}
	if len(fields) == 1 && inner != "" && personWords[word] && !attached {
		return opening + Hidden + closing
	}
	if len(fields) == 1 && !fieldKey.MatchString(inner) && (!isRecord || attached && isPlainArgument(inner, word)) {
		return opening + hideRecords(inner) + closing
	}
	lower := strings.ToLower(before)
	listsNames := nameWords[word] || strings.HasSuffix(lower, "primary key ") ||
		strings.HasSuffix(lower, "values are ")
	var kept []string
	for _, field := range fields {
		name := strings.Trim(field, ` ,;'"`)
		switch {
		case fieldKey.MatchString(field) && !technicalName.MatchString(name):
			field = redactField(field)
		case listsNames && identifier.MatchString(name):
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
	return isSmall || inner == "s" || measures[word] || word == "exception"
}

func redactField(field string) string {
	key := fieldKey.FindStringSubmatch(field)
	if !isTechnicalKey(key[1]) {
		return Hidden
	}
	value := field[len(key[0]):]
	bare := strings.Trim(value, ` ,;'"\`)
	if identifier.MatchString(bare) {
		return field
	}
	// A reason is a message of its own, whose quotes mark no record.
	at := len(key[0]) + strings.Index(value, bare)
	return field[:at] + hideRecords(bare) + field[at+len(bare):]
}

func isTechnicalKey(key string) bool {
	words := wordsOf(key)
	if len(words) == 0 {
		return false
	}
	last := words[len(words)-1]
	isID := last == "id" && len(words) > 1 && technicalIDs[words[len(words)-2]]
	return technicalKeys[last] || isID || last == "used" || last == "max" || topicPartition.MatchString(key)
}

// looseField finds the value of a field outside any brackets, as in "refused name=Ann".
// Options, whose keys have dots, and numbers stay.
func looseField(text string, at int) span {
	key, first := text[skipBack(text, at-1, isWord):at-1], byteAt(text, at)
	if text[at-1] != '=' || key == "" || strings.Contains(key, ".") || !isLetter(first) && first < utf8.RuneSelf {
		return span{}
	}
	value := bareValue(text, at)
	if isTechnicalKey(key) || technicalName.MatchString(text[value.from:value.to]) {
		return span{}
	}
	return value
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
