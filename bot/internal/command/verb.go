package command

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	noteCommand, resolveCommand, whyCommand = "note", "resolve", "why"
	// Punctuation stands where a space would, above all in Chinese.
	Punctuation = "，、：；。！,:;"
)

// chineseVerbs has the words for each command. The first is shown in the help, and is its button's label.
var chineseVerbs = map[string][]string{
	"help": {"帮助"}, "jobs": {"作业列表", "作业", "任务列表", "列表"}, explainCommand: {"解释"},
	Default: {"诊断"}, "recheck": {"复查", "重新诊断"}, "skew": {"倾斜", "数据倾斜"}, "checkpoints": {"检查点"},
	"flame": {"火焰图"}, "compare": {"对比", "比较"}, "watch": {"关注"}, "unwatch": {"取消关注"},
	"mute": {"静音", "静默", "屏蔽"}, "unmute": {"取消静音", "解除静音", "取消静默", "取消屏蔽"},
	"mutes": {"静音列表", "静默列表", "屏蔽列表"}, "digest": {"日报"}, "top": {"排行", "排行榜"}, "history": {"历史"},
	"accept": {"视为正常", "接受"}, "reset": {"重置", "重置基线"}, "retire": {"下线", "退役"},
	whyCommand: {"回溯", "为什么"}, "incidents": {"事件列表", "历史事件"},
	"capacity": {"容量"}, "export": {"导出"},
	"ack": {"确认", "认领"}, noteCommand: {"备注", "添加备注"}, resolveCommand: {"解决", "已解决"},
}

// synonyms lets a button's label be typed.
var synonyms = map[string]string{"acknowledge": "ack"}

// verb is the start of a line, read as a command. There may be none of its name.
type verb struct {
	name    string
	rest    []string
	chinese bool
	// joined is set if only punctuation parts it from what follows.
	joined bool
	// remarks is set if the rest can only be a remark: after a colon, or after "已解决", which says that it is done.
	remarks bool
	// runsOn is set if a word follows with no space or punctuation, as in any sentence.
	runsOn bool
}

func readVerb(words []string) verb {
	if len(words) == 0 {
		return verb{}
	}
	first, after := unmark(words[0]), ""
	var v verb
	var longest string
	// 请 is "please".
	polite := strings.TrimPrefix(first, "请")
	for name, typed := range chineseVerbs {
		for _, word := range typed {
			if strings.HasPrefix(polite, word) && len(word) > len(longest) {
				longest, v.name, v.chinese = word, name, true
			}
		}
	}
	if v.chinese {
		after = polite[len(longest):]
		// 一下 only softens a verb, but with these two it asks somebody else to check or to fix.
		if v.name != "ack" && v.name != resolveCommand {
			after = strings.TrimPrefix(after, "一下")
		}
		next, _ := utf8.DecodeRuneInString(after)
		v.runsOn = unicode.IsLetter(next) || unicode.IsDigit(next)
	} else {
		if i := strings.IndexAny(first, Punctuation); i > 0 {
			first, after, v.joined = first[:i], first[i:], true
		}
		word := strings.ReplaceAll(strings.TrimRight(keyword(first), "?!."), "-", "")
		v.name = cmp.Or(synonyms[word], word)
	}
	v.remarks = strings.HasPrefix(after, ":") || strings.HasPrefix(after, "：") || longest == "已解决"
	v.rest = trimPunctuation(slices.Concat([]string{strings.TrimLeft(after, "?？!.")}, words[1:]))
	return v
}

// commandWord returns the name of the command that a word stands for.
func commandWord(typed string) string { return readVerb([]string{typed}).name }

// trimPunctuation removes it from before the first word.
func trimPunctuation(words []string) []string {
	for ; len(words) > 0; words = words[1:] {
		if first := strings.TrimLeft(words[0], Punctuation); first != "" {
			return slices.Concat([]string{first}, words[1:])
		}
	}
	return nil
}
