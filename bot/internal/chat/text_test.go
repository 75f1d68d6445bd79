package chat

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestOutsideTextStaysText(t *testing.T) {
	for typed, want := range map[string]Text{
		"orders_etl_v2 -> Map":      "orders_etl_v2 -&gt; Map",
		"订单_实时_统计":                  "订单_实时_统计",
		"_leading and a_b":          "_leading and a_b",
		"~5 ms":                     "~5 ms",
		"<!channel> & <@U123>":      "&lt;!channel&gt; &amp; &lt;@U123&gt;",
		"<http://evil.test|orders>": "&lt;http://evil.test|orders&gt;",
		"@here @Everyone":           "@\u200bhere @\u200bEveryone",
		"*a* _b_ ~c~ `d`":           "∗a∗ ＿b_ ∼c~ 'd'",
		"a\x1b[31m\u202eb":          "a[31mb",
	} {
		assert.Equal(t, want, Plain(typed))
	}
}

func TestMarkupCannotBeClosedFromInside(t *testing.T) {
	assert.Equal(t, Text("*COUNT(∗) b*"), Bold(" COUNT(*)\nb "))
	assert.Equal(t, Text("`a'b *c*`"), Code("a`b *c*"))
	assert.NotContains(t, Pre("a```b````c")[3:len(Pre("a```b````c"))-3], "```")
	assert.Equal(t, Text("<https://flink.test/?a=1&amp;b=%7C%3E|a&gt;b>"), Link("https://flink.test/?a=1&b=|>", "a>b"))
	assert.Equal(t, Text("label"), Link("!channel", "label"))
}

func TestOnlyIDsAreMentioned(t *testing.T) {
	assert.Equal(t, Text("<@U1A> <!subteam^S1> <#C1> !here&gt;"),
		Join(" ", Mention("U1A"), Mention("S1"), "", Mention("C1"), Mention("!here>")))
}

func TestAListWithoutSpacesIsSplitBetweenItsEntries(t *testing.T) {
	head, _ := split(string(Pre(strings.Repeat("cbc357ccb763df2852fee8c4fc7d55f2:16,", 100))), maxSection)
	assert.True(t, strings.HasSuffix(head, ":16,\n"+fence), head)
}
