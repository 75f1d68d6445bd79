package render

import (
	"image"
	"image/color"
	"slices"
	"strings"

	"golang.org/x/image/font"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/abbreviate"
)

type alignment float64

// Each is the share of the text's width that lies left of its anchor.
const (
	alignLeft   alignment = 0
	alignCenter alignment = 0.5
	alignRight  alignment = 1
)

type textStyle struct {
	size  float64
	bold  bool
	color color.RGBA
	align alignment
}

var (
	titleText  = textStyle{size: 20, bold: true, color: ink}
	strongText = textStyle{size: 14, bold: true, color: ink}
	bodyText   = textStyle{size: 14, color: ink}
	smallText  = textStyle{size: 13, color: muted}
)

func (s textStyle) in(c color.RGBA) textStyle     { s.color = c; return s }
func (s textStyle) aligned(a alignment) textStyle { s.align = a; return s }
func (s textStyle) lineHeight() float64           { return s.size * 1.36 }

type faceKey struct {
	font *sfnt.Font
	size float64
}

// face returns the first face that has r, and the font it belongs to. If none
// has, it returns a nil font and a face that draws a box.
func (c *canvas) face(r rune, style textStyle) (font.Face, *sfnt.Font) {
	latin, bold := goFonts()
	if style.bold {
		latin = bold
	}
	key, found := faceKey{latin, style.size}, latin
	switch {
	case hasGlyph(latin, &c.glyphBuffer, r):
	case hasGlyph(c.fallback, &c.glyphBuffer, r):
		key.font, found = c.fallback, c.fallback
	default:
		found = nil
	}
	if c.faces[key] == nil {
		// NewFace has no way to fail; it only stores its options.
		c.faces[key], _ = opentype.NewFace(key.font, &opentype.FaceOptions{Size: style.size, DPI: 72 * pixelsPerPoint})
	}
	return c.faces[key], found
}

func (c *canvas) advance(r rune, style textStyle) float64 {
	face, _ := c.face(r, style)
	advance, _ := face.GlyphAdvance(r)
	return float64(advance) / 64 / pixelsPerPoint
}

func (c *canvas) measure(text string, style textStyle) (width float64) {
	for _, r := range text {
		width += c.advance(r, style)
	}
	return width
}

// write draws one line of text whose middle is at the height of at.
func (c *canvas) write(at point, text string, style textStyle) {
	const middleToBaseline = 0.36
	x := at.x - c.measure(text, style)*float64(style.align)
	baseline := fixed.I(int((at.y+style.size*middleToBaseline)*pixelsPerPoint + 0.5))
	drawer := font.Drawer{Dst: c.image, Src: image.NewUniform(style.color)}
	for _, r := range text {
		face, found := c.face(r, style)
		c.missingGlyphs = c.missingGlyphs || found == nil
		origin := fixed.Point26_6{X: fixed.Int26_6(x * pixelsPerPoint * 64), Y: baseline}
		drawer.Face, drawer.Dot = face, origin
		drawer.DrawString(string(r))
		if style.bold && found == c.fallback {
			// The fallback has one weight; a second strike thickens it.
			drawer.Dot = origin.Add(fixed.P(1, 0))
			drawer.DrawString(string(r))
		}
		x += c.advance(r, style)
	}
}

// writeLines draws lines downward from top, and returns the height after them.
func (c *canvas) writeLines(x, top float64, lines []string, style textStyle) float64 {
	for _, line := range lines {
		c.write(point{x, top + style.lineHeight()/2}, line, style)
		top += style.lineHeight()
	}
	return top
}

// fit cuts text to width, ending it with an ellipsis. Flink's arrows become real ones.
func (c *canvas) fit(text string, width float64, style textStyle) string {
	text = strings.ReplaceAll(text, "->", "→")
	used, cut, ellipsis := 0.0, 0, c.advance('…', style)
	for i, r := range text {
		if used+ellipsis <= width {
			cut = i
		}
		used += c.advance(r, style)
		if used > width {
			return strings.TrimRight(text[:cut], " ") + "…"
		}
	}
	return text
}

// paragraph breaks text into at most maxLines lines that fit width.
func (c *canvas) paragraph(text string, width float64, maxLines int, style textStyle) []string {
	if text == "" {
		return nil
	}
	lines := wrap(shorten(text, maxTextValue), width, func(t string) float64 { return c.measure(t, style) })
	if len(lines) > maxLines {
		lines = append(lines[:maxLines-1], strings.Join(lines[maxLines-1:], " "))
	}
	return mapped(lines, func(line string) string { return c.fit(line, width, style) })
}

// nameLines is paragraph for the name of an operator or a vertex, which is shortened until all of it fits.
func (c *canvas) nameLines(name string, width float64, maxLines int, style textStyle) []string {
	measure := func(text string) float64 { return c.measure(strings.ReplaceAll(text, "->", "→"), style) }
	tooWide := func(line string) bool { return measure(line) > width }
	name = Clean(name)
	var lines []string
	for limit := abbreviate.InSentence; limit >= abbreviate.Narrowest; limit -= 2 {
		lines = wrap(abbreviate.NameTo(name, limit), width, measure)
		if len(lines) <= maxLines && !slices.ContainsFunc(lines, tooWide) {
			break
		}
	}
	return mapped(lines[:min(len(lines), maxLines)], func(line string) string { return c.fit(line, width, style) })
}

// fitNamed words a message on one line, and gives the name in it the room that the rest leaves.
func (c *canvas) fitNamed(id string, name diagnose.Value, width float64, style textStyle, more ...diagnose.Value) string {
	with := func(text string) string { return c.text(id, append(more, diagnose.Text(name.Name, text))...) }
	short := first(c.nameLines(name.Text, width-c.measure(with("."), style), 1, style))
	return c.fit(with(short), width, style)
}
