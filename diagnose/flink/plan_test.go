package flink

import (
	"fmt"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/flink-bp/flink-bp/diagnose"
)

func TestParseChain(t *testing.T) {
	type ops = []diagnose.Operator
	for _, c := range []struct {
		about, name, description string
		want                     ops
	}{
		{"one operator", "Map", "Map<br/>", ops{{Name: "Map"}}},
		{"a line", "A -> B -> C", "A<br/>+- B<br/>   +- C<br/>", ops{{Name: "A"}, {Name: "B", Depth: 1}, {Name: "C", Depth: 2}}},
		{"branches", "A -> (B -> C, D)", "A<br/>:- B<br/>:  +- C<br/>+- D<br/>",
			ops{{Name: "A"}, {Name: "B", Depth: 1}, {Name: "C", Depth: 2}, {Name: "D", Depth: 1}}},
		{"SQL", "Rank[4] -> Calc[5]", "[4]:Rank(a)<br/>+- [5]:Calc(where=[(n &lt; 3)])<br/>",
			ops{{Name: "Rank[4]", Plan: "[4]:Rank(a)"}, {Name: "Calc[5]", Plan: "[5]:Calc(where=[(n < 3)])", Depth: 1}}},
		{"markup in a name", "基站 <!channel> & a.b", "基站 &lt;!channel&gt; &amp; a.b<br/>", ops{{Name: "基站 <!channel> & a.b"}}},
		{"an arrow in a name", "json -> row -> B", "json -&gt; row<br/>+- B<br/>", ops{{Name: "json -> row"}, {Name: "B", Depth: 1}}},
		{"a cascading description", "[vertex-1]A -> B", "A -&gt; B", ops{{Name: "A"}, {Name: "B", Depth: 1}}},
	} {
		assert.Equal(t, c.want, parseChain(c.name, c.description), c.about)
	}
}

func FuzzParseChain(f *testing.F) {
	f.Add("A -> (B -> (C, D), E)", "A<br/>:- B<br/>:  :- C<br/>:  +- D<br/>+- E<br/>")
	f.Add(" -> () -> (, )", "<br/>+- <br/>")
	f.Fuzz(func(t *testing.T, name, description string) {
		operators := parseChain(name, description)
		require.NotEmpty(t, operators)
		assert.Zero(t, operators[0].Depth)
	})
}

func TestOperatorScope(t *testing.T) {
	long := strings.Repeat("x", 100)
	for operator, want := range map[string]string{
		"Source: orders[1]": "Source__orders[1].",
		"基站 a.b, c":         "基站_a_b__c.",
		long:                long[:80] + ".",
		long + ": Writer":   long[:72] + "__Writer.",
	} {
		assert.Equal(t, want, operatorScope(operator, map[string]bool{want + "numRecordsIn": true}))
	}
	assert.Empty(t, operatorScope("Map", map[string]bool{"FlatMap.numRecordsIn": true}))
}

func TestMetricQueriesFitFlinksRequestLine(t *testing.T) {
	var names, asked []string
	for i := range 1000 {
		names = append(names, fmt.Sprint(i, ".基站&<x>.numRecordsOut"))
	}
	for _, query := range batchNames(names) {
		assert.LessOrEqual(t, len(query), maxQueryBytes)
		values, err := url.ParseQuery("get=" + query)
		require.NoError(t, err)
		asked = append(asked, strings.Split(values.Get("get"), ",")...)
	}
	assert.Equal(t, names, asked)
}
