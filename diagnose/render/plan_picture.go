package render

import (
	"cmp"
	"fmt"
	"image/color"
	"math"
	"slices"
	"strconv"

	"github.com/flink-bp/flink-bp/diagnose"
)

const (
	maxPlanRows   = 12
	planRowHeight = 46.0
)

// Plan draws each vertex's limit beside the input and the planned traffic. It draws nothing if no limit is known.
func (p Painter) Plan(s *diagnose.Snapshot, plan *diagnose.Plan) []Picture {
	if !plan.Limit.Rate.Known {
		return nil
	}
	p.synthetic = s.Synthetic
	return []Picture{p.paint(func(c *canvas) figure {
		rows := tightest(plan.Vertices)
		f := figure{
			name: "capacity", title: c.text("plan.picture"), subtitle: Clean(plan.Job.Name),
			finding: c.Title(plan.Verdict), footnotes: []string{c.text("plan.picture.unit")},
			legend: []swatch{{alarm, c.text("plan.label.first")}},
		}
		if len(rows) < len(plan.Vertices) {
			f.footnotes = append(f.footnotes, c.text("plan.picture.cropped",
				diagnose.Exact("shown", len(rows)), diagnose.Exact("total", len(plan.Vertices))))
		}
		showsRange := func(v diagnose.VertexPlan) bool { return v.Limit.High.Known && v.Limit.Rate.Below(planScale(plan)) }
		if slices.ContainsFunc(rows, showsRange) {
			f.legend = append(f.legend, swatch{paleBlue, c.text("plan.picture.range")})
		}
		firstID := plan.FirstLimitID
		if plan.LimitedBy == diagnose.LimitedByProcessors {
			processors := diagnose.VertexPlan{Vertex: c.text("plan.picture.processors"), Limit: plan.Limit}
			if plan.TaskManagers.Planned != plan.TaskManagers.Now {
				processors.PlannedLimit = plan.PlannedLimit
			}
			rows, firstID = append(rows, processors), ""
		}
		if slices.ContainsFunc(rows, func(v diagnose.VertexPlan) bool { return v.Limit.Rate.Known && v.VertexID != firstID }) {
			f.legend = append(f.legend, swatch{blue, c.text("plan.picture.now")})
		}
		if slices.ContainsFunc(rows, func(v diagnose.VertexPlan) bool { return v.PlannedLimit.Known }) {
			f.legend = append(f.legend, swatch{green, c.text("plan.picture.planned")})
		}
		f.height = float64(len(rows)+1) * planRowHeight
		f.body = func(area box) { c.planBars(area, plan, rows, firstID) }
		return f
	})}
}

// tightest keeps the vertices with the lowest limits, in the order of the flow.
func tightest(vertices []diagnose.VertexPlan) []diagnose.VertexPlan {
	limit := func(v diagnose.VertexPlan) float64 { return cmp.Or(v.Limit.Rate.Value, math.Inf(1)) }
	sorted := slices.SortedStableFunc(slices.Values(vertices), func(a, b diagnose.VertexPlan) int {
		return cmp.Compare(limit(a), limit(b))
	})
	kept := sorted[:min(len(sorted), maxPlanRows)]
	return slices.DeleteFunc(slices.Clone(vertices), func(v diagnose.VertexPlan) bool {
		return !slices.ContainsFunc(kept, func(k diagnose.VertexPlan) bool { return k.VertexID == v.VertexID })
	})
}

// planScale is the rate at the end of the axis. A vertex with far more room than the job needs runs off it.
func planScale(plan *diagnose.Plan) float64 {
	return 1.25 * max(plan.Limit.Rate.Value, plan.Limit.High.Value, plan.Target.Value, plan.PlannedLimit.Value)
}

func (c *canvas) planBars(area box, plan *diagnose.Plan, rows []diagnose.VertexPlan, firstID string) {
	const nameWidth, labelWidth, barHeight = 200, 96, 15
	plot := box{area.x + nameWidth, area.y + planRowHeight, area.w - nameWidth - labelWidth, area.h - planRowHeight}
	scale := planScale(plan)
	mark := func(rate diagnose.Reading, id string, line float64, fill color.RGBA) {
		x, y := plot.x+plot.w*rate.Value/scale, area.y+line*smallText.lineHeight()
		c.write(point{x - 4, y + 6}, c.text(id)+" "+compact(rate.Value), smallText.in(fill).aligned(alignRight))
		c.rect(box{x - 0.75, y, 1.5, area.bottom() - y}, fill)
	}
	if plan.Input.Known {
		mark(plan.Input, "plan.picture.input", 1, muted)
	}
	if plan.Target.Known && plan.Target != plan.Input {
		mark(plan.Target, "plan.picture.target", 0, purple)
	}
	bar := func(y float64, limit diagnose.Limit, fill color.RGBA) {
		end := c.stackedBar(box{plot.x, y, plot.w, barHeight}, segment{limit.Rate.Value / scale, fill},
			segment{max(limit.High.Value-limit.Rate.Value, 0) / scale, paleBlue})
		if limit.Rate.Above(scale) {
			c.rect(box{end - 12, y, 3, barHeight}, white)
			c.rect(box{end - 6, y, 3, barHeight}, white)
		}
		label := limitText(limit)
		if !limit.Rate.Known {
			label = c.text("plan.picture.unknown")
		}
		c.rect(box{end + 3, y, c.measure(label, smallText) + 6, barHeight}, white)
		c.write(point{end + 6, y + barHeight/2}, label, smallText.in(ink))
	}
	for i, v := range rows {
		y, fill, style := plot.y+float64(i)*planRowHeight, blue, bodyText
		if v.VertexID == firstID {
			fill, style = alarm, strongText
		}
		c.write(point{area.x, y + barHeight/2}, first(c.nameLines(v.Vertex, nameWidth-12, 1, style)), style)
		bar(y, v.Limit, fill)
		if v.PlannedLimit.Known {
			bar(y+barHeight+3, diagnose.Limit{Rate: v.PlannedLimit}, green)
		}
		if v.Parallelism > 0 {
			size := c.text("plan.column.parallelism") + " " + strconv.Itoa(v.Parallelism)
			if v.Changes() {
				size += fmt.Sprint(" → ", v.Recommended)
			}
			c.write(point{area.x, y + 1.5*barHeight + 3}, size, smallText)
		}
	}
}
