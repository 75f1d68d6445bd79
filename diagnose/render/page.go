package render

import (
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"
)

// BlockKind tells the blocks of a page apart.
type BlockKind int

// The kinds of block.
const (
	Paragraph BlockKind = iota
	Heading
	ListItem
	CodeBlock
)

// Block is a part of a Markdown page, for displays that have little markup of their own.
type Block struct {
	Kind  BlockKind
	Spans []Span
}

// Span is a run of text, which may be code.
type Span struct {
	Text string
	Code bool
}

// Join returns the block's text, with each piece of code passed through code.
func (b Block) Join(code func(string) string) string {
	var joined strings.Builder
	for _, span := range b.Spans {
		if span.Code {
			span.Text = code(span.Text)
		}
		joined.WriteString(span.Text)
	}
	return joined.String()
}

// Text returns the block without any markup.
func (b Block) Text() string { return b.Join(func(code string) string { return code }) }

// Blocks parses a Markdown page. Links and emphasis keep only their text.
func Blocks(markdown string) (blocks []Block) {
	source := []byte(markdown)
	page := goldmark.DefaultParser().Parse(text.NewReader(source))
	_ = ast.Walk(page, func(node ast.Node, entering bool) (ast.WalkStatus, error) { // The walker returns no error.
		if !entering {
			return ast.WalkContinue, nil
		}
		switch node := node.(type) {
		case *ast.Heading:
			blocks = append(blocks, Block{Kind: Heading})
		case *ast.Paragraph, *ast.TextBlock:
			kind := Paragraph
			if node.Parent().Kind() == ast.KindListItem {
				kind = ListItem
			}
			blocks = append(blocks, Block{Kind: kind})
		case *ast.FencedCodeBlock, *ast.CodeBlock:
			code := strings.TrimRight(string(node.Lines().Value(source)), "\n")
			blocks = append(blocks, Block{CodeBlock, []Span{{code, true}}})
		case *ast.Text:
			last := &blocks[len(blocks)-1]
			last.Spans = appendText(last.Spans, node, source)
		}
		return ast.WalkContinue, nil
	})
	return blocks
}

// appendText joins neighbouring plain text, which the parser cuts at every possible piece of markup.
func appendText(spans []Span, node *ast.Text, source []byte) []Span {
	span := Span{string(node.Value(source)), node.Parent().Kind() == ast.KindCodeSpan}
	if node.SoftLineBreak() {
		span.Text += " "
	}
	if n := len(spans); n > 0 && !span.Code && !spans[n-1].Code {
		spans[n-1].Text += span.Text
		return spans
	}
	return append(spans, span)
}
