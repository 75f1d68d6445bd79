// Package abbreviate shortens the names of operators and vertices. Flink names a vertex
// after its whole chain, and SQL can name an operator after all its columns.
package abbreviate

import (
	"fmt"
	"hash/crc32"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"
)

const (
	// InSentence is the most columns that a name takes. It leaves a usual chain of five SQL operators whole.
	InSentence = 120
	// InRow is for a sentence that has one line in a list.
	InRow = 60
	// InList is for one name among several, and for a menu.
	InList = 40
	// Narrowest still has room for the start of a name and its checksum.
	Narrowest = 12

	// cutOperator is the most that an operator keeps once it is cut. More of a list of columns tells nothing.
	cutOperator = 50
	arrow       = " -> "
)

var (
	// plannerID is the number that Flink SQL gives an operator. A sink's operators share one, and add their role.
	plannerID = regexp.MustCompile(`\[\d{1,6}\](: [A-Za-z ]{1,20})?$`)
	// ending is what an operator keeps of its end.
	ending = regexp.MustCompile(plannerID.String() + `|: (Writer|Committer)$`)
)

// Name shortens a name for a sentence.
func Name(name string) string { return NameTo(name, InSentence) }

// NameTo shortens a name to at most limit columns, from Narrowest to InSentence.
// A chain keeps its first operators and its last, and an operator its start and SQL's [id].
// Unless a whole first operator's [id] tells it from every other, the result ends in a checksum
// of the full name, such as #3fa9, which is the same at every limit.
func NameTo(name string, limit int) string {
	limit = min(max(limit, Narrowest), InSentence)
	if widthOf(name) <= limit {
		return name
	}
	operators := strings.Split(name, arrow)
	if short := chain(operators, limit); plannerID.MatchString(tail(operators[0])) && strings.HasPrefix(short, operators[0]) {
		return short
	}
	checksum := " " + Checksum(name)
	return chain(operators, limit-len(checksum)) + checksum
}

// Checksum is what a shortened name may end in.
func Checksum(name string) string {
	return fmt.Sprintf("#%04x", crc32.ChecksumIEEE([]byte(name))&0xffff)
}

// Span names a run of vertices by its first and its last, in the room of one name.
func Span(first, last string) string {
	const gap = " … "
	room := InSentence - widthOf(gap)
	first = NameTo(first, max(room/2, room-widthOf(last)))
	return first + gap + NameTo(last, room-widthOf(first))
}

func chain(operators []string, limit int) string {
	// An operator with fewer columns than this cannot be recognised.
	const least = 12
	head, last := operators[0], operators[len(operators)-1]
	if len(operators) == 1 {
		return operator(head, limit)
	}
	// The last operator of a branch also closes the list of branches.
	for strings.HasSuffix(last, ")") && len(last) < InSentence && strings.Count(last, ")") > strings.Count(last, "(") {
		last = last[:len(last)-1]
	}
	gap := arrow
	if len(operators) > 2 {
		gap = arrow + "…" + arrow
	}
	room := limit - widthOf(gap)
	forLast := min(widthOf(last), max(room-widthOf(head), room/3))
	if forLast < min(widthOf(last), least) || room-forLast < min(widthOf(head), least) {
		if widthOf(head+" …") <= limit {
			return head + " …"
		}
		return operator(head, min(limit, widthOf(head)-1))
	}
	head, last = operator(head, room-forLast), operator(last, forLast)
	for _, next := range operators[1:max(1, len(operators)-2)] {
		if widthOf(head+arrow+next+last) > room {
			break
		}
		head += arrow + next
	}
	return head + gap + last
}

func operator(name string, limit int) string {
	if widthOf(name) <= limit {
		return name
	}
	limit = min(limit, cutOperator)
	id := ending.FindString(tail(name))
	if len(id) > limit/2 {
		id = id[:strings.IndexByte(id, ']')+1]
	}
	if len(id) >= limit-1 {
		id = ""
	}
	end := 0
	for room := limit - len(id) - 1; ; {
		r, size := utf8.DecodeRuneInString(name[end:])
		if room -= Columns(string(r)); room < 0 {
			return strings.TrimRight(name[:characterStart(name, end)], " ") + "…" + id
		}
		end += size
	}
}

// characterStart moves a cut back from within a letter with its accents, a joined emoji or a flag.
func characterStart(name string, at int) int {
	const joiner = '\u200d'
	isFlagHalf := func(r rune) bool { return unicode.Is(unicode.Regional_Indicator, r) }
	for at > 0 {
		before, size := utf8.DecodeLastRuneInString(name[:at])
		after, _ := utf8.DecodeRuneInString(name[at:])
		isSkinTone := after >= 0x1f3fb && after <= 0x1f3ff
		within := before == joiner || after == joiner || unicode.IsMark(after) || isSkinTone || isFlagHalf(before) && isFlagHalf(after)
		if !within {
			break
		}
		at -= size
	}
	return at
}

// widthOf is Columns for comparing with a limit. It does not read all of a name that is far over any.
func widthOf(name string) int { return Columns(name[:min(len(name), 8*InSentence)]) }

// tail is as much of a name as can hold its ending.
func tail(name string) string { return name[max(0, len(name)-40):] }

// Columns is the width of text in a terminal, where a Chinese character takes two.
func Columns(text string) (n int) {
	for _, r := range text {
		n++
		if IsWide(r) {
			n++
		}
	}
	return n
}

// IsWide reports whether r takes two columns.
func IsWide(r rune) bool {
	kind := width.LookupRune(r).Kind()
	return kind == width.EastAsianWide || kind == width.EastAsianFullwidth
}
