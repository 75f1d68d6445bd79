package abbreviate

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func chainOf(format string, operators int) string {
	names := make([]string, operators)
	for i := range names {
		names[i] = fmt.Sprintf(format, i+1)
	}
	return strings.Join(names, " -> ")
}

func TestNames(t *testing.T) {
	columns := strings.Repeat("order_id, ", 500)
	for _, c := range []struct {
		name  string
		limit int
		want  string
	}{
		{"Source: orders -> Map", 80, `^Source: orders -> Map$`},
		{chainOf("Calc[%d]", 40), 50, `^Calc\[1\] -> Calc\[2\] -> Calc\[3\] -> … -> Calc\[40\]$`},
		{chainOf("enrich-%d", 40), 40, `^enrich-1 -> … -> enrich-40 #\w{4}$`},
		{"Join(select=[" + columns + "]) -> Sink: out", 50, `^Join\(select=\[order_id, order_i… -> Sink: out #\w{4}$`},
		{"Source: " + columns + "[17]", 30, `^Source: order_id, o…\[17\] #\w{4}$`},
		{strings.Repeat("catalog.", 20) + "[5]: Committer", 40, `^catalog.catalog.cat…\[5\]: Committer #\w{4}$`},
		{"Map -> (" + chainOf("Filter %d", 9) + ", Count -> Sink: totals)", 36, `^Map -> … -> Sink: totals #\w{4}$`},
		{strings.Repeat("订单清洗", 500), 20, `^订单清洗订单… #\w{4}$`},
		{chainOf("GroupAggregate[%d]", 40), 24, `^GroupAggregate\[1\] …$`},
	} {
		assert.Regexp(t, c.want, NameTo(c.name, c.limit))
	}
}

func TestNamesThatDifferOnlyInTheMiddleStayApart(t *testing.T) {
	name := chainOf("enrich-%d", 40)
	other := strings.Replace(name, "enrich-20", "filter", 1)
	for limit := Narrowest; limit <= InSentence; limit++ {
		assert.NotEqual(t, NameTo(name, limit), NameTo(other, limit))
	}
}

func TestNoCharacterIsCutInTwo(t *testing.T) {
	for _, character := range []string{"订", "e\u0301", "👩\u200d💻", "👍🏽", "🇨🇳", "❤\ufe0f"} {
		for limit := Narrowest; limit <= cutOperator; limit++ {
			kept, _, _ := strings.Cut(NameTo(strings.Repeat("a"+character, 100), limit), "…")
			assert.Empty(t, strings.Trim(strings.ReplaceAll(kept, character, ""), "a"), "%s in %d", character, limit)
		}
	}
}

func TestASpanKeepsBothEnds(t *testing.T) {
	assert.Equal(t, "Source … Sink", Span("Source", "Sink"))
	span := Span(chainOf("Calc[%d]", 40), chainOf("Rank[9%d]", 40))
	assert.Regexp(t, `^Calc\[1\].*Calc\[40\] … Rank\[91\].*Rank\[940\]$`, span)
	assert.Equal(t, span, Name(span))
}

func TestAnyNameFits(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	parts := []string{" -> ", " -> ", "(", ")", "[7]", "[123456]", ": Writer", " ", "订单", "…", "Map", strings.Repeat("x", 70)}
	for range 5000 {
		var name strings.Builder
		for range random.IntN(40) {
			name.WriteString(parts[random.IntN(len(parts))])
		}
		limit := Narrowest + random.IntN(InSentence)
		short := NameTo(name.String(), limit)
		require.LessOrEqual(t, Columns(short), limit, "%q", name.String())
		require.True(t, utf8.ValidString(short), "%q", name.String())
	}
}
