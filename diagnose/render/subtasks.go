package render

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/abbreviate"
)

const (
	maxSubtaskRows = 16
	barRowHeight   = 24.0
)

// subtaskLoad sets each subtask's time beside its records, which is what tells a
// hot key (more records) from a slow subtask (the same records).
func (p Painter) subtaskLoad(v *diagnose.Vertex, marked []int) Picture {
	return p.paint(func(c *canvas) figure {
		rows := subtaskRows(v.Subtasks)
		busiest := slices.MinFunc(v.Subtasks, busiestFirst)
		f := figure{
			name: "subtask-load", title: c.text("picture.load"), subtitle: abbreviate.Name(Clean(v.Name)),
			finding: c.text("picture.load.alt", diagnose.Exact("subtask", busiest.Index),
				diagnose.Exact("total", len(v.Subtasks)),
				diagnose.Text("busy", c.reading(diagnose.UnitShare, busiest.Busy)),
				diagnose.Text("rate", c.reading(diagnose.UnitCount, busiest.In))),
			legend: c.loadLegend(),
			height: float64(len(rows)+1) * barRowHeight,
			body:   func(area box) { c.subtaskBars(area, rows, v.Subtasks, marked) },
		}
		if len(rows) < len(v.Subtasks) {
			f.footnotes = []string{c.text("picture.load.cropped", diagnose.Exact("busiest", len(rows)-2),
				diagnose.Exact("total", len(v.Subtasks)))}
		}
		return f
	})
}

func busiestFirst(a, b diagnose.Subtask) int {
	return cmp.Or(cmp.Compare(b.Busy.Value, a.Busy.Value), cmp.Compare(b.In.Value, a.In.Value), a.Index-b.Index)
}

// subtaskRows returns all subtasks if they fit. Otherwise it returns the busiest,
// then the median and the least busy of the rest.
func subtaskRows(subtasks []diagnose.Subtask) []diagnose.Subtask {
	if len(subtasks) <= maxSubtaskRows {
		return subtasks
	}
	const busiest = 10
	sorted := slices.SortedFunc(slices.Values(subtasks), busiestFirst)
	rest := sorted[busiest:]
	return append(sorted[:busiest:busiest], rest[len(rest)/2], rest[len(rest)-1])
}

func (c *canvas) subtaskBars(area box, rows, all []diagnose.Subtask, marked []int) {
	const indexWidth, timeWidth, busyWidth, rateLabelWidth = 62, 200, 62, 96
	timeX, rateX := area.x+indexWidth, area.x+indexWidth+timeWidth+busyWidth
	total, highest := 0.0, 0.0
	for _, s := range all {
		total, highest = total+s.In.Value, max(highest, s.In.Value)
	}
	heading := area.y + barRowHeight/2 - 3
	c.write(point{area.x, heading}, c.text("picture.load.subtask"), smallText)
	c.write(point{timeX, heading}, c.text("picture.load.time"), smallText)
	c.write(point{timeX + timeWidth + 8, heading}, c.text("picture.busy"), smallText)
	c.write(point{rateX, heading}, c.text("picture.load.records"), smallText)

	for i, s := range rows {
		y := area.y + float64(i+1)*barRowHeight
		middle, style, barColor := y+barRowHeight/2-2, bodyText, wire
		if slices.Contains(marked, s.Index) {
			style, barColor = strongText.in(alarm), alarm
		}
		if len(rows) < len(all) && i == len(rows)-2 {
			c.dashes(box{area.x, y - 2.5, area.w, 1}, wire)
		}
		c.write(point{timeX - 14, middle}, strconv.Itoa(s.Index), style.aligned(alignRight))

		bar := box{timeX, y + 1, timeWidth, barRowHeight - 6}
		c.rect(bar, wash)
		c.stackedBar(bar, segment{s.Busy.Value, busyColor}, segment{s.Backpressured.Value, backpressuredColor},
			segment{s.Idle.Value, idleColor})
		c.write(point{bar.right() + 8, middle}, c.reading(diagnose.UnitShare, s.Busy), style)

		label, end := c.reading(diagnose.UnitCount, s.In), rateX-6
		if s.In.Value > 0 && total > 0 {
			bar.x, bar.w = rateX, area.right()-rateX-rateLabelWidth
			end = c.stackedBar(bar, segment{max(s.In.Value/highest, 1/bar.w), barColor})
			label += " (" + percent(s.In.Value/total) + ")"
		}
		if s.Finished {
			label = c.text("picture.load.finished")
		}
		c.write(point{end + 6, middle}, label, style)
	}
}
