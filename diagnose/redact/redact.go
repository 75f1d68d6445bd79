// Package redact takes secrets and users' records out of text from outside,
// before that text is shown, logged or saved. It goes by the look of the text,
// and takes time in proportion to its length.
package redact

import (
	"fmt"
	"regexp"
	"strings"
)

// Hidden stands for whatever was taken out.
const Hidden = "***"

// Level says how much of an exception's text is kept. The zero Level acts as Redacted.
type Level string

// The levels. Secrets are hidden at all of them.
const (
	// Redacted also hides records, e-mail addresses and long numbers.
	Redacted Level = "redacted"
	// Full hides only secrets.
	Full Level = "full"
	// Class keeps only the exception's class.
	Class Level = "class"
)

// UnmarshalText reads a Level's name.
func (l *Level) UnmarshalText(text []byte) error {
	level := Level(strings.ToLower(string(text)))
	if level != Redacted && level != Full && level != Class {
		return fmt.Errorf("%q is not known; write %s, %s or %s", text, Redacted, Full, Class)
	}
	*l = level
	return nil
}

// Secrets hides the values of keys that name a secret, passwords in addresses, and
// tokens of well-known formats. It suits names and links, in which a long number
// or a random id is normal.
func Secrets(text string) string {
	return hideTokens(hideAfterWords(hideAfterWords(text, secretAfter), passwordFlagAfter))
}

// Plan is for the name or plan of an operator. SQL spells out its literals there.
func (l Level) Plan(text string) string {
	text = Secrets(text)
	if isSQL := strings.Contains(text, "=["); !isSQL {
		return text
	}
	text = hideRandomText(text)
	if l == Full {
		return text
	}
	return hideLongNumbers(hideEmails(text))
}

var exceptionClass = regexp.MustCompile(`^(?:[a-z_][\w$]*\.)+[A-Z][\w$]*|^[A-Z][\w$]*(?:Exception|Error)\b`)

// Exception is for one line of an exception: its class, if any, and its message.
// It reads only the first 4 kB of a longer one.
func (l Level) Exception(text string) string {
	const longest = 4096
	if l == Class {
		return exceptionClass.FindString(text)
	}
	if len(text) > longest {
		// A word that is cut in two may no longer look private, so all of it goes.
		text = strings.ToValidUTF8(strings.TrimRightFunc(text[:longest], isWordRune), "") + "…"
	}
	text = hideAfterWords(hideMapEntries(Secrets(text)), secretInProse)
	text = hideRandomText(text)
	if l == Full {
		return text
	}
	return hideLongNumbers(hideEmails(hideRecords(text)))
}

// editor builds a copy of text with some parts hidden. It copies nothing until one is.
type editor struct {
	text string
	out  strings.Builder
	// done is how much of text has been dealt with.
	done int
}

// replace puts with in the place of text[from:to]. Calls go from left to right.
func (e *editor) replace(from, to int, with string) {
	e.out.WriteString(e.text[e.done:from])
	e.out.WriteString(with)
	e.done = to
}

func (e *editor) String() string {
	if e.done == 0 {
		return e.text
	}
	return e.out.String() + e.text[e.done:]
}

// set makes a set of the words of list.
func set(list string) map[string]bool {
	words := map[string]bool{}
	for word := range strings.FieldsSeq(list) {
		words[word] = true
	}
	return words
}

func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
func isLower(c byte) bool  { return 'a' <= c && c <= 'z' }
func isUpper(c byte) bool  { return 'A' <= c && c <= 'Z' }
func isLetter(c byte) bool { return isLower(c) || isUpper(c) }
func isAlnum(c byte) bool  { return isLetter(c) || isDigit(c) }
func isSpace(c byte) bool  { return c == ' ' || c == '\t' || c == '\n' || c == '\r' }

// isWord is true of the characters of keys, hosts and tokens.
func isWord(c byte) bool     { return isAlnum(c) || c == '_' || c == '-' || c == '.' }
func isWordRune(r rune) bool { return r < 0x80 && isWord(byte(r)) }

// byteAt returns 0 outside the text.
func byteAt(text string, i int) byte {
	if i < 0 || i >= len(text) {
		return 0
	}
	return text[i]
}

// skip returns the first index from i on whose byte is not of a kind.
func skip(text string, i int, kind func(byte) bool) int {
	for i < len(text) && kind(text[i]) {
		i++
	}
	return i
}

// skipBack returns where the bytes of a kind that end at i begin.
func skipBack(text string, i int, kind func(byte) bool) int {
	for i > 0 && kind(text[i-1]) {
		i--
	}
	return i
}

func lineEnd(text string, i int) int { return skip(text, i, func(c byte) bool { return c != '\n' }) }

// ahead and behind return at most n bytes, which bounds the cost of a regular expression.
func ahead(text string, i, n int) string  { return text[i:min(len(text), i+n)] }
func behind(text string, i, n int) string { return text[max(i-n, 0):i] }

// wordsOf splits "sslKeyPEM_v2" into ssl, key, pem and v. It drops digits.
func wordsOf(name string) (words []string) {
	for i := 0; i < len(name); {
		if !isLetter(name[i]) {
			i++
			continue
		}
		end := skip(name, i, isUpper)
		switch {
		case end-i <= 1:
			end = skip(name, end, isLower)
		case isLower(byteAt(name, end)):
			end--
		}
		words = append(words, strings.ToLower(name[i:end]))
		i = end
	}
	return words
}
