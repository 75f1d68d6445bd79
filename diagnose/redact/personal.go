package redact

import (
	"regexp"
	"strings"
)

var email = regexp.MustCompile(`(://)?([\p{Latin}\d._%+-]+(?:'\p{Latin}+)?)` +
	`(?:@|%40)((?:[\p{Latin}\d-]+\.)+[A-Za-z]{2,})\b`)

// hideEmails leaves a user in a URL, as in pekko.tcp://flink@host, and a Kerberos principal.
func hideEmails(text string) string {
	if !strings.Contains(text, "@") && !strings.Contains(text, "%40") {
		return text
	}
	return email.ReplaceAllStringFunc(text, func(address string) string {
		parts := email.FindStringSubmatch(address)
		if parts == nil {
			return Hidden
		}
		isPrincipal := parts[3] == strings.ToUpper(parts[3]) && parts[2] == strings.ToLower(parts[2])
		if parts[1] != "" || isPrincipal {
			return address
		}
		return Hidden
	})
}

// longNumber is the fewest digits of a card, phone or identity number.
const longNumber = 9

var (
	// measures are the words next to which a long number is a size, a time or a position.
	measures = set("offset offsets position pos lsn scn size length len capacity limit max maximum min minimum " +
		"than threshold timeout timestamp watermark time bound lag backlog checkpoint epoch memory used bytes " +
		"allocate requested required available remaining expected actual exceeds exceeded varchar varbinary")
	units = set("b byte bytes kb mb gb ns ms millis milliseconds nanoseconds s seconds records rows messages interval")
	// fillers may stand between a measure and its number.
	fillers = set("is was of at to be the")

	dateOrAddress = regexp.MustCompile(`^(?:(?:19|20)\d\d-[01]\d-[0-3]\d(?:[ T-][0-2]\d)?|\d{1,3}(?:\.\d{1,3}){3})$`)
	// systemID matches the ids of Flink, YARN, HDFS and Kubernetes, and UUIDs.
	systemID = regexp.MustCompile(`(?:application|appattempt|attempt|container|blk)_|BP-\d|[0-9a-f]{32}|` +
		`[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|[\w.]:\d{2,5}-[0-9a-f]{6}$|^0x[0-9a-f]+$`)
	// Kafka prints offsets as {orders-0=4207262} and orders-0@4207262, MySQL as 'bin.000047' at 64977309.
	beforeOffset = regexp.MustCompile(`(?:-\d+[=@]|\.\d{6}'? at |\.\d{6}[:/])$`)
)

// hideLongNumbers also finds those that are written in groups, such as 4111 1111 1111 1111.
func hideLongNumbers(text string) string {
	e := editor{text: text}
	for i := 0; i < len(text); i++ {
		if !isDigit(text[i]) {
			continue
		}
		end, digits := numberEnd(text, i)
		if digits >= longNumber && !isTechnicalNumber(text, span{i, end}) {
			e.replace(i, end, Hidden)
		}
		i = end
	}
	return e.String()
}

func numberEnd(text string, from int) (end, digits int) {
	for i := from; ; {
		end = skip(text, i, isDigit)
		digits += end - i
		i = end + 1
		if strings.HasPrefix(text[end:], ") ") {
			i++
		}
		// A dot joins the groups of 555.123.4567, but not a number and its fraction.
		next := skip(text, min(i, len(text)), isDigit)
		dotted := byteAt(text, end) == '.' && (byteAt(text, next) == '.' || strings.Contains(text[from:end], "."))
		joined := dotted || strings.IndexByte(" -)", byteAt(text, end)) >= 0
		if !joined || next <= i {
			return end, digits
		}
	}
}

func isTechnicalNumber(text string, number span) bool {
	before, after := behind(text, number.from, contextLength), ahead(text, number.to, contextLength)
	inToken := func(c byte) bool { return isWord(c) || c == ':' }
	token := before[skipBack(before, len(before), inToken):] +
		text[number.from:number.to] + after[:skip(after, 0, isWord)]
	isFraction := byteAt(text, number.from-1) == '.' && isDigit(byteAt(text, number.from-2))
	if isFraction || dateOrAddress.MatchString(text[number.from:number.to]) || beforeOffset.MatchString(before) ||
		systemID.MatchString(strings.TrimRight(token, ".")) {
		return true
	}
	unit := strings.TrimLeft(after, " :")
	return units[strings.ToLower(unit[:skip(unit, 0, isLetter)])] || measures[lastWord(before)]
}

// lastWord returns the last word of text that is no filler, in lower case.
func lastWord(text string) string {
	words := wordsOf(text[strings.LastIndexAny(text, ",;")+1:])
	for len(words) > 0 && fillers[words[len(words)-1]] {
		words = words[:len(words)-1]
	}
	if len(words) == 0 {
		return ""
	}
	return words[len(words)-1]
}
