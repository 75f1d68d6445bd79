package render

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/net/html"

	"github.com/flink-bp/flink-bp/diagnose"
)

const markup = `</title></script><!--"'><img src="//example.invalid/x" onerror="document.title='ran'">&amp;`

// markedUpPage has markup in every kind of text that comes from outside.
func markedUpPage(t *testing.T) string {
	t.Helper()
	s, r := hotKeyReport()
	r.Job.Name, r.Brief.Now.Command, r.Findings[0].Summary = markup, markup, verbatim(markup)
	r.Findings[0].Advice[0].Snippet.Code = markup
	s.Vertices = []diagnose.Vertex{{ID: "v", Name: markup}}
	const run, hidden = "org.apache.flink.runtime.Task.run:1", "org.apache.flink.runtime.Mailbox.loop:2"
	s.Profiles = []diagnose.Profile{*profileOf(diagnose.Frame{Name: run, OnCPU: 100, Children: []diagnose.Frame{
		stack(60, hidden, "org.apache.flink.Input.emit:3", "com.acme.Job.parse:7", "com.acme.Job.parse:8"),
		stack(30, "com.acme.Job.enrich:9", "com.acme.Cache.load:4"),
		stack(10, "com.acme."+markup+".run:5"),
	}})}
	var page strings.Builder
	require.NoError(t, In(English).WriteHTML(&page, Export{
		Title: markup, Fields: []Field{{Label: "State", Lines: []string{markup}}}, Notices: []string{markup},
		Timeline: []Event{{At: noon, Text: markup, Note: markup}},
		Diagnoses: []Diagnosis{{
			Snapshot: s, Document: worded(t, s, r), Pictures: []Picture{Painter{Words: In(English)}.FlameGraph(markup, &s.Profiles[0], Mixed)},
		}},
	}))
	return page.String()
}

func TestHTMLKeepsOutsideTextAsText(t *testing.T) {
	page, err := html.Parse(strings.NewReader(markedUpPage(t)))
	require.NoError(t, err)
	elements, withMarkup := map[string]int{}, map[string]bool{}
	for node := range page.Descendants() {
		if node.Type == html.TextNode && strings.Contains(node.Data, markup) {
			withMarkup[node.Parent.Data] = true
		}
		if node.Type == html.ElementNode {
			elements[node.Data]++
		}
		for _, a := range node.Attr {
			assert.NotEqual(t, "onerror", a.Key)
			if a.Key == "src" || a.Key == "href" {
				assert.Regexp(t, "^data:", a.Val)
			}
		}
	}
	assert.Equal(t, 1, elements["img"])
	assert.Equal(t, 2, elements["script"], "the profile, and the code that draws it")
	assert.Equal(t, map[string]bool{
		"title": true, "h1": true, "h2": true, "p": true, "td": true, "blockquote": true, "pre": true, "summary": true, "strong": true,
	}, withMarkup)
}

func TestHTMLOpensTheBottlenecksFlameGraph(t *testing.T) {
	s, r := hotKeyReport()
	other, hot := profileOf(stack(5, "com.acme.Job.read:1")), profileOf(stack(9, "com.acme.Job.map:2"))
	other.VertexID = "source"
	s.Profiles = []diagnose.Profile{*other, *profileOf(), *hot}
	flames := In(English).htmlFlames(s, worded(t, s, r))
	require.Len(t, flames, 2, "a profile without samples is left out")
	assert.Equal(t, []bool{true, false}, []bool{flames[0].Open, flames[1].Open})
	assert.Equal(t, "com.acme.Job.map:2", flames[0].Data.Frames[0].Name)
}
