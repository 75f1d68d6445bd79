package render

import (
	"image"
	"image/color"
	"image/draw"
	"math"

	"golang.org/x/image/font"
	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/vector"
)

// Pictures are laid out in points and drawn at two pixels a point. Slack shows
// them about 400 pixels wide, where the smallest text must still be legible.
const (
	pixelsPerPoint = 2
	pageWidth      = 640.0
	margin         = 20.0
	bodyWidth      = pageWidth - 2*margin
)

var (
	white     = rgb(0xffffff)
	ink       = rgb(0x1d2129)
	muted     = rgb(0x5c6470)
	wire      = rgb(0x8b939f)
	hairline  = rgb(0xdfe3e8)
	wash      = rgb(0xf2f4f7)
	alarm     = rgb(0xc4281c)
	blue      = rgb(0x2f6fd0)
	paleBlue  = rgb(0xcfe2fa)
	amber     = rgb(0xf2a93b)
	paleAmber = rgb(0xfde3b0)
	green     = rgb(0x3a9e6b)
	purple    = rgb(0x8a5cc7)

	// Flink's web UI colours its job graph with these three.
	idleColor          = rgb(0x5db1ff)
	busyColor          = rgb(0xee6464)
	backpressuredColor = rgb(0x33373d)
)

func rgb(hex uint32) color.RGBA {
	return color.RGBA{uint8(hex >> 16), uint8(hex >> 8), uint8(hex), 0xff}
}

func mix(from, to color.RGBA, share float64) color.RGBA {
	share = clampShare(share)
	channel := func(a, b uint8) uint8 { return uint8(float64(a)*(1-share) + float64(b)*share + 0.5) }
	return color.RGBA{channel(from.R, to.R), channel(from.G, to.G), channel(from.B, to.B), 0xff}
}

// inkOn returns the text colour that reads best on a background.
func inkOn(background color.RGBA) color.RGBA {
	if color.GrayModel.Convert(background).(color.Gray).Y < 130 {
		return white
	}
	return ink
}

func clampShare(v float64) float64 { return max(0, min(1, v)) }

type point struct{ x, y float64 }

type box struct{ x, y, w, h float64 }

func (b box) right() float64  { return b.x + b.w }
func (b box) bottom() float64 { return b.y + b.h }
func (b box) center() point   { return point{b.x + b.w/2, b.y + b.h/2} }

func (b box) grown(by float64) box { return box{b.x - by, b.y - by, b.w + 2*by, b.h + 2*by} }

// canvas is one picture in the making. It measures text before it has an image,
// because the height of the image depends on the text.
type canvas struct {
	Words
	image      *image.RGBA
	rasterizer vector.Rasterizer

	fallback      *sfnt.Font
	faces         map[faceKey]font.Face
	glyphBuffer   sfnt.Buffer
	missingGlyphs bool
}

func (c *canvas) rect(b box, fill color.RGBA) {
	pixel := func(v float64) int { return int(math.Round(v * pixelsPerPoint)) }
	area := image.Rect(pixel(b.x), pixel(b.y), pixel(b.right()), pixel(b.bottom()))
	draw.Draw(c.image, area, image.NewUniform(fill), image.Point{}, draw.Src)
}

func (c *canvas) roundRect(b box, radius float64, fill color.RGBA) {
	radius = min(radius, b.w/2, b.h/2)
	inner := b.grown(-radius)
	var outline []point
	for i, corner := range []point{
		{inner.right(), inner.bottom()}, {inner.x, inner.bottom()}, {inner.x, inner.y}, {inner.right(), inner.y},
	} {
		outline = append(outline, arc(corner, radius, float64(i)*math.Pi/2, math.Pi/2)...)
	}
	c.fill(fill, outline)
}

func (c *canvas) dot(center point, radius float64, fill color.RGBA) {
	c.fill(fill, arc(center, radius, 0, 2*math.Pi))
}

func arc(center point, radius, from, sweep float64) []point {
	steps := int(math.Ceil(sweep / (math.Pi / 10)))
	points := make([]point, steps+1)
	for i := range points {
		sin, cos := math.Sincos(from + sweep*float64(i)/float64(steps))
		points[i] = point{center.x + radius*cos, center.y + radius*sin}
	}
	return points
}

// stroke draws a line through points with round joins. Every piece winds the
// same way, so that overlaps add up rather than cancel.
func (c *canvas) stroke(points []point, width float64, fill color.RGBA) {
	var pieces [][]point
	for i, to := range points {
		pieces = append(pieces, arc(to, width/2, 0, 2*math.Pi))
		if i == 0 || points[i-1] == to {
			continue
		}
		from := points[i-1]
		scale := width / 2 / math.Hypot(to.x-from.x, to.y-from.y)
		dx, dy := (to.y-from.y)*scale, (from.x-to.x)*scale
		pieces = append(pieces,
			[]point{
				{from.x + dx, from.y + dy}, {to.x + dx, to.y + dy}, {to.x - dx, to.y - dy}, {from.x - dx, from.y - dy},
			})
	}
	c.fill(fill, pieces...)
}

// dashes draws a dashed line over b, which is thin in one direction.
func (c *canvas) dashes(b box, fill color.RGBA) {
	const dash, period = 5, 9
	for at := 0.0; at < max(b.w, b.h); at += period {
		if b.w > b.h {
			c.rect(box{b.x + at, b.y, min(dash, b.w-at), b.h}, fill)
		} else {
			c.rect(box{b.x, b.y + at, b.w, min(dash, b.h-at)}, fill)
		}
	}
}

// fill paints polygons, rasterizing only the area that they cover.
func (c *canvas) fill(fill color.RGBA, polygons ...[]point) {
	var area image.Rectangle
	for _, polygon := range polygons {
		for _, p := range polygon {
			x, y := int(p.x*pixelsPerPoint), int(p.y*pixelsPerPoint)
			area = area.Union(image.Rect(x-1, y-1, x+2, y+2))
		}
	}
	if area.Empty() || !area.In(c.image.Bounds()) {
		return
	}
	c.rasterizer.Reset(area.Dx(), area.Dy())
	for _, polygon := range polygons {
		for i, p := range polygon {
			x, y := float32(p.x*pixelsPerPoint-float64(area.Min.X)), float32(p.y*pixelsPerPoint-float64(area.Min.Y))
			if i == 0 {
				c.rasterizer.MoveTo(x, y)
			} else {
				c.rasterizer.LineTo(x, y)
			}
		}
		c.rasterizer.ClosePath()
	}
	c.rasterizer.Draw(c.image, area, image.NewUniform(fill), image.Point{})
}
