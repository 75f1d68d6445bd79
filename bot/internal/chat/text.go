package chat

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Text is Slack's mrkdwn. Make it from constants and this package's functions,
// joined with +. Converting a string to Text would let it ping people.
type Text string

// Slack has no escape for its formatting marks, so those that could take effect
// are swapped for look-alikes. An underscore inside a name has no effect.
var (
	entities   = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")
	marks      = strings.NewReplacer("*", "∗", "`", "'")
	italic     = regexp.MustCompile(`(^|[^\pL\pN_])_([^\n]*_(?:$|[^\pL\pN_]))`)
	struck     = regexp.MustCompile(`~([^\n]*~)`)
	broadcast  = regexp.MustCompile(`(?i)@(here|channel|everyone)`)
	slackID    = regexp.MustCompile(`^[A-Z][A-Z0-9]+$`)
	linkTarget = strings.NewReplacer("|", "%7C", "<", "%3C", ">", "%3E", "&", "&amp;")
)

// Plain returns s as text that formats nothing and notifies nobody.
func Plain(s string) Text {
	s = marks.Replace(s)
	for italic.MatchString(s) {
		s = italic.ReplaceAllString(s, "$1＿$2")
	}
	for struck.MatchString(s) {
		s = struck.ReplaceAllString(s, "∼$1")
	}
	return escape(s)
}

// Bold returns s in bold, on one line.
func Bold(s string) Text {
	s = oneLine(s)
	if s == "" {
		return ""
	}
	return "*" + Plain(s) + "*"
}

// Code returns s as inline code.
func Code(s string) Text {
	s = oneLine(s)
	if s == "" {
		return ""
	}
	return "`" + escape(strings.ReplaceAll(s, "`", "'")) + "`"
}

const fence = "```"

// Pre returns s as a block of code.
func Pre(s string) Text {
	s = strings.ReplaceAll(strings.Trim(s, "\n"), "``", "`\u200b`")
	return fence + "\n" + escape(s) + "\n" + fence
}

// Link returns a link to a web address, or just the label for anything else.
func Link(url, label string) Text {
	if !isWebURL(url) {
		return Plain(label)
	}
	return "<" + Text(linkTarget.Replace(url)) + "|" + Plain(oneLine(label)) + ">"
}

// Mention notifies a user (U…, W…) or a user group (S…), or links a channel.
// Anything that is not such an id stays plain text.
func Mention(id string) Text {
	if slackID.MatchString(id) {
		switch id[0] {
		case 'U', 'W':
			return "<@" + Text(id) + ">"
		case 'S':
			return "<!subteam^" + Text(id) + ">"
		case 'C', 'G':
			return "<#" + Text(id) + ">"
		}
	}
	return Plain(id)
}

// Join puts sep between the texts that are not empty.
func Join(sep Text, texts ...Text) Text {
	var b strings.Builder
	for _, t := range texts {
		if t != "" && b.Len() > 0 {
			b.WriteString(string(sep))
		}
		b.WriteString(string(t))
	}
	return Text(b.String())
}

// Lines puts each text that is not empty on its own line.
func Lines(texts ...Text) Text { return Join("\n", texts...) }

// Clip shortens s to at most n characters, ending in an ellipsis if it had more.
func Clip(s string, n int) string {
	if utf8.RuneCountInString(s) <= n {
		return s
	}
	return string([]rune(s)[:n-1]) + "…"
}

func escape(s string) Text { return Text(entities.Replace(defuse(s))) }

// defuse removes what is unsafe even where Slack reads no markup.
func defuse(s string) string {
	s = strings.Map(func(r rune) rune {
		if r != '\n' && r != '\t' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
			return -1
		}
		return r
	}, s)
	return broadcast.ReplaceAllString(s, "@\u200b$1")
}

func oneLine(s string) string { return strings.Join(strings.Fields(s), " ") }

func isWebURL(url string) bool {
	web := strings.HasPrefix(url, "https://") || strings.HasPrefix(url, "http://")
	return web && len(url) <= maxURL && !strings.ContainsFunc(url, unicode.IsSpace)
}
