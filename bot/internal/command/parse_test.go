package command

import (
	"strings"
	"testing"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/render"
)

var mangled = map[string]string{
	"  skew\u00a0 orders\n":                     "skew orders",
	"\ufeffskew\u3000ord\u200bers":              "skew orders",
	"`skew orders`":                             "skew orders",
	"```skew orders```":                         "skew orders",
	"/flink-bp skew orders":                     "skew orders",
	"<@U0BOT>\u00a0skew orders <!here>":         "skew orders",
	"a -&gt; b &amp;amp; c":                     "a -> b &amp; c",
	"&lt;@U1&gt;":                               "<@U1>",
	"<http://orders.prod|orders.prod>":          "orders.prod",
	"<http://orders.prod>":                      "orders.prod",
	"<http://eu.prod/orders|eu.prod/orders>":    "eu.prod/orders",
	"<mailto:etl@shop.test|etl@shop.test>":      "etl@shop.test",
	"<#C123|orders>":                            "#orders",
	"<https://f.test/#/job/1?a&amp;b|this job>": "https://f.test/#/job/1?a&b",
}

func TestParseUndoesWhatSlackDoes(t *testing.T) {
	for typed, want := range mangled {
		l, err := parse(typed)
		require.NoError(t, err, typed)
		assert.Equal(t, want, strings.Join(l.words, " "), typed)
	}
}

func TestLanguageMayBeAskedForAnywhereAndAnyhow(t *testing.T) {
	for _, typed := range []string{
		"orders --lang zh", "--lang=zh orders", "orders —lang zh-CN", "–lang “zh” orders",
		"orders lang=中文", "orders `--lang=ZH`", "orders －－lang zh",
	} {
		l, err := parse(typed)
		require.NoError(t, err, typed)
		assert.Equal(t, line{words: []string{"orders"}, lang: render.Chinese}, l, typed)
	}
	l, err := parse("lang detect")
	require.NoError(t, err)
	assert.Equal(t, line{words: []string{"lang", "detect"}}, l, "a job may have that name")
}

func TestParseRefusesWithAReason(t *testing.T) {
	for typed, want := range map[string]string{
		"orders --lang fr": "command.bad-lang", "orders --lang": "command.bad-lang", strings.Repeat("a", maxTyped+1): "command.too-long",
	} {
		_, err := parse(typed)
		note, _ := Explain(err)
		assert.Equal(t, want, note.ID)
	}
}

func FuzzParse(f *testing.F) {
	for typed := range mangled {
		f.Add(typed)
	}
	f.Add("` --lang ** —h")
	f.Fuzz(func(t *testing.T, typed string) {
		l, err := parse(typed)
		if err != nil {
			_, explained := Explain(err)
			require.True(t, explained)
			return
		}
		for _, word := range l.words {
			require.True(t, word != "" && utf8.ValidString(word), "%q", word)
			invisible := func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }
			require.False(t, strings.ContainsFunc(word, invisible), "%q", word)
			commandWord(word)
		}
		spellings(l.words)
	})
}

func FuzzAction(f *testing.F) {
	f.Add("0123456789abcdef0123456789abcdef", strings.Repeat("insert-into_a|b,", 100), "eu|prod")
	f.Fuzz(func(t *testing.T, id, name, cluster string) {
		want := action{"recheck", render.Chinese, refTo(diagnose.Job{ID: id, Name: name, Cluster: cluster})}
		require.LessOrEqual(t, utf8.RuneCountInString(want.String()), 250)
		got := parseAction(want.String())
		got.job.id = id // Only ids that Flink could make have to survive.
		require.Equal(t, want, got)
		parseAction(name)
	})
}

// Messages in Slack keep their action ids for ever.
func TestActionsOfOldMessagesStillParse(t *testing.T) {
	job := diagnose.Job{ID: "0123456789abcdef0123456789abcdef", Name: "orders", Cluster: "prod", Started: time.Unix(1767323045, 0)}
	assert.Equal(t, action{"mute", render.English, refTo(job)}, parseAction(
		"mute|en|6754af9632a2745e|1c168adb00d208e4|39dc72734db365ae|1767323045|0123456789abcdef0123456789abcdef"))
}
