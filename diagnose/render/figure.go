package render

import (
	"bytes"
	"image"
	"image/color"
	"image/png"
	"math"
	"strings"

	"golang.org/x/image/font"

	"github.com/flink-bp/flink-bp/diagnose"
)

// maxAlt is Slack's limit for the alt text of an upload, in characters.
const maxAlt = 1000

// figure is what every picture has around its body.
type figure struct {
	name            string
	title, subtitle string
	// finding says in words what the body shows, for the alt text.
	finding string
	legend  []swatch
	// footnotes say where the data came from and what was left out.
	footnotes []string
	height    float64
	body      func(area box)
}

type swatch struct {
	color color.RGBA
	label string
}

// paint lays out and draws the figure that compose returns.
func (p Painter) paint(compose func(*canvas) figure) Picture {
	c := &canvas{Words: p.Words, faces: map[faceKey]font.Face{}}
	if p.Fonts != nil {
		c.fallback = p.Fonts.fallback
	}
	// English labels serve a Chinese reader better than rows of boxes.
	if c.lang == Chinese && !hasGlyph(c.fallback, &c.glyphBuffer, '图') {
		c.Words, c.missingGlyphs = c.catalog.In(English).WithZone(c.zone), true
	}
	f := compose(c)
	if p.synthetic {
		f.footnotes = append(f.footnotes, c.text("notice.synthetic"))
	}
	c.draw(f)

	var encoded bytes.Buffer
	// Encoding fails only for an empty image or a failing writer.
	_ = (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&encoded, c.image)
	alt := append([]string{f.title, shorten(f.subtitle, maxAlt/4), f.finding}, f.footnotes...)
	picture := Picture{
		Name: f.name + ".png", Title: f.title, Alt: shorten(sentences(alt), maxAlt), PNG: encoded.Bytes(),
	}
	if c.missingGlyphs {
		picture.Warning = p.Words.text("picture.missing-glyphs")
	}
	return picture
}

func sentences(parts []string) string {
	return strings.Join(mapped(nonEmpty(parts...), func(part string) string {
		if strings.HasSuffix(part, ".") || strings.HasSuffix(part, "。") {
			return part
		}
		return part + "."
	}), " ")
}

func (c *canvas) draw(f figure) {
	const gap, legendRow = 14, 22
	subtitleText := bodyText.in(muted)
	subtitle := c.paragraph(f.subtitle, bodyWidth, 2, subtitleText)
	var footnotes []string
	for _, note := range f.footnotes {
		footnotes = append(footnotes, c.paragraph(note, bodyWidth, 3, smallText)...)
	}
	legend := c.flowLegend(f.legend, legendRow)

	subtitleTop := margin + titleText.lineHeight() - 2
	body := box{margin, subtitleTop + float64(len(subtitle))*subtitleText.lineHeight() + gap, bodyWidth, f.height}
	legendTop := body.bottom() + gap
	footTop := legendTop
	if len(legend) > 0 {
		footTop += legend[len(legend)-1].y + legendRow
	}
	height := footTop + float64(len(footnotes))*smallText.lineHeight() + gap

	c.image = image.NewRGBA(image.Rect(0, 0, pageWidth*pixelsPerPoint, int(math.Ceil(height))*pixelsPerPoint))
	c.rect(box{0, 0, pageWidth, height + 1}, white)
	c.writeLines(margin, margin-4, []string{c.fit(f.title, bodyWidth, titleText)}, titleText)
	c.writeLines(margin, subtitleTop, subtitle, subtitleText)
	f.body(body)
	for i, at := range legend {
		c.roundRect(box{margin + at.x, legendTop + at.y + 2, swatchSize, swatchSize}, 3, f.legend[i].color)
		c.write(point{margin + at.x + swatchSize + 5, legendTop + at.y + 2 + swatchSize/2}, f.legend[i].label,
			smallText.in(ink))
	}
	c.writeLines(margin, footTop, footnotes, smallText)
}

const swatchSize = 13.0

// flowLegend places swatches left to right, in as many rows as they need.
func (c *canvas) flowLegend(legend []swatch, rowHeight float64) []point {
	var next point
	return mapped(legend, func(s swatch) point {
		width := swatchSize + 5 + c.measure(s.label, smallText)
		if next.x > 0 && next.x+width > bodyWidth {
			next = point{0, next.y + rowHeight}
		}
		at := next
		next.x += width + 16
		return at
	})
}

// axisTicks returns up to four round steps from zero, the last at least highest.
func axisTicks(highest float64, unit diagnose.Unit) []float64 {
	if highest <= 0 {
		highest = 1
	}
	scale := 1.0
	switch unit {
	case diagnose.UnitBytes:
		scale = math.Pow(1024, max(0, math.Floor(math.Log(highest)/math.Log(1024))))
	case diagnose.UnitMillis:
		for _, u := range durationUnits {
			if highest >= 3*u.millis {
				scale = u.millis
			}
		}
	}
	step := scale * math.Pow(10, math.Floor(math.Log10(highest/scale/4)))
	for _, multiple := range []float64{1, 2, 5, 10} {
		if 4*multiple*step >= highest {
			step *= multiple
			break
		}
	}
	ticks := []float64{0}
	for len(ticks) <= 4 && ticks[len(ticks)-1] < highest {
		ticks = append(ticks, step*float64(len(ticks)))
	}
	return ticks
}

// valueAxis draws gridlines across plot with their labels to its left, and
// returns the height at which a value belongs.
func (c *canvas) valueAxis(plot box, highest float64, unit diagnose.Unit) func(float64) float64 {
	ticks := axisTicks(highest, unit)
	y := func(v float64) float64 { return plot.bottom() - plot.h*clampShare(v/ticks[len(ticks)-1]) }
	for _, tick := range ticks {
		c.rect(box{plot.x, y(tick) - 0.5, plot.w, 1}, hairline)
		c.write(point{plot.x - 6, y(tick)}, c.tickLabel(tick, unit), smallText.aligned(alignRight))
	}
	return y
}

func (w Words) tickLabel(tick float64, unit diagnose.Unit) string {
	switch {
	case tick == 0:
		return "0"
	case unit == diagnose.UnitRate:
		return compact(tick) // The heading has room for "records/s"; the axis has not.
	case unit == diagnose.UnitShare:
		return rounded(tick*100) + "%" // Whole percents would repeat on a short axis.
	}
	return w.amount(unit, tick)
}

// segment is one part of a stacked bar, as a share of the bar's full length.
type segment struct {
	share float64
	color color.RGBA
}

// stackedBar returns the x at which the bar ends.
func (c *canvas) stackedBar(bar box, segments ...segment) float64 {
	x := bar.x
	for _, s := range segments {
		width := min(bar.w*clampShare(s.share), bar.right()-x)
		c.rect(box{x, bar.y, width, bar.h}, s.color)
		x += width
	}
	return x
}

func (w Words) reading(unit diagnose.Unit, r diagnose.Reading) string {
	if !r.Known {
		return "?"
	}
	return w.amount(unit, r.Value)
}
