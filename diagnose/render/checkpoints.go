package render

import (
	"cmp"
	"image/color"
	"slices"
	"strconv"

	"github.com/flink-bp/flink-bp/diagnose"
)

const (
	maxCheckpointColumns = 10
	maxPhaseRows         = 6
	// maxPhaseRowsPerVertex leaves room to compare vertices.
	maxPhaseRowsPerVertex = 3
	durationsHeight       = 150.0
	phaseRowHeight        = 42.0
)

// phases are in the order in which a subtask goes through them.
var phases = []struct {
	id    string
	color color.RGBA
	of    func(diagnose.SubtaskCheckpoint) diagnose.Millis
}{
	{"picture.phase.start-delay", backpressuredColor, func(s diagnose.SubtaskCheckpoint) diagnose.Millis {
		return s.StartDelay
	}},
	{"picture.phase.alignment", amber, func(s diagnose.SubtaskCheckpoint) diagnose.Millis { return s.Alignment }},
	{"picture.phase.flush", green, diagnose.SubtaskCheckpoint.Flush},
	{"picture.phase.sync", purple, func(s diagnose.SubtaskCheckpoint) diagnose.Millis { return s.Sync }},
	{"picture.phase.upload", blue, func(s diagnose.SubtaskCheckpoint) diagnose.Millis { return s.Async }},
}

var missingColor = rgb(0xf8cfcb)

type phaseRow struct {
	vertex string
	diagnose.SubtaskCheckpoint
}

func (p Painter) checkpointPhases(s *diagnose.Snapshot) Picture {
	return p.paint(func(c *canvas) figure {
		settings := s.Checkpoints
		recent := settings.Recent[max(0, len(settings.Recent)-maxCheckpointColumns):]
		detailed, rows, total := slowestSubtasks(s)
		f := figure{
			name: "checkpoint-phases", title: c.text("picture.checkpoints"),
			subtitle: c.text("picture.checkpoints.settings", diagnose.Span("interval", settings.Interval),
				diagnose.Span("timeout", settings.Timeout)),
			finding: c.text("picture.checkpoints.alt", diagnose.Span("longest", longestCheckpoint(recent))),
			height:  durationsHeight,
		}
		if len(rows) > 0 {
			f.height += 40 + float64(len(rows))*phaseRowHeight
		}
		if slices.ContainsFunc(rows, func(row phaseRow) bool { return !row.Missing }) {
			for _, phase := range phases {
				f.legend = append(f.legend, swatch{phase.color, c.text(phase.id)})
			}
		}
		if len(rows) < total {
			f.footnotes = []string{c.text("picture.checkpoints.cropped", diagnose.Exact("shown", len(rows)),
				diagnose.Exact("total", total))}
		}
		f.body = func(area box) {
			c.checkpointDurations(box{area.x, area.y, area.w, durationsHeight}, recent, settings)
			if len(rows) > 0 {
				top := area.y + durationsHeight + 14
				c.writeLines(area.x, top,
					[]string{c.text("picture.checkpoints.phases", diagnose.Exact("id", int(detailed.ID)))}, strongText)
				c.phaseBars(box{area.x, top + 26, area.w, 0}, rows, detailed)
			}
		}
		return f
	})
}

func longestCheckpoint(checkpoints []diagnose.Checkpoint) diagnose.Millis {
	return slices.Max(mapped(checkpoints, func(c diagnose.Checkpoint) diagnose.Millis { return c.Duration }))
}

// slowestSubtasks picks the longest checkpoint whose subtasks were read, and
// returns it, its slowest subtasks, and how many it has.
func slowestSubtasks(s *diagnose.Snapshot) (detailed diagnose.Checkpoint, rows []phaseRow, total int) {
	for _, checkpoint := range s.Checkpoints.Recent {
		hasSubtasks := slices.ContainsFunc(checkpoint.Vertices, func(v diagnose.VertexCheckpoint) bool {
			return len(v.Subtasks) > 0
		})
		if hasSubtasks && checkpoint.Duration >= detailed.Duration {
			detailed = checkpoint
		}
	}
	slowestFirst := func(a, b phaseRow) int {
		return cmp.Or(cmp.Compare(b.Duration, a.Duration), cmp.Compare(a.vertex, b.vertex), a.Index-b.Index)
	}
	for _, v := range detailed.Vertices {
		name := Clean(vertexName(s, v.VertexID))
		own := mapped(v.Subtasks, func(subtask diagnose.SubtaskCheckpoint) phaseRow {
			if subtask.Missing {
				subtask.Duration = detailed.Duration
			}
			return phaseRow{name, subtask}
		})
		slices.SortFunc(own, slowestFirst)
		rows, total = append(rows, own[:min(len(own), maxPhaseRowsPerVertex)]...), total+len(own)
	}
	slices.SortFunc(rows, slowestFirst)
	return detailed, rows[:min(len(rows), maxPhaseRows)], total
}

func (c *canvas) checkpointDurations(area box, recent []diagnose.Checkpoint, settings *diagnose.Checkpoints) {
	const axisWidth, limitWidth = 58, 62
	c.writeLines(area.x, area.y, []string{c.text("picture.checkpoints.durations")}, strongText)
	plot := box{area.x + axisWidth, area.y + 40, area.w - axisWidth - limitWidth, area.h - 60}
	longest := float64(longestCheckpoint(recent))
	limits := []struct {
		id    string
		value float64
	}{
		{"picture.checkpoints.timeout", float64(settings.Timeout)},
		{"picture.checkpoints.interval", float64(settings.Interval)},
	}
	if settings.Interval > settings.Timeout {
		slices.Reverse(limits) // labels are placed from the top down
	}
	// A limit far above every checkpoint would flatten them all.
	highest := longest
	for _, limit := range limits {
		if limit.value <= 3*longest {
			highest = max(highest, limit.value)
		}
	}
	y := c.valueAxis(plot, highest, diagnose.UnitMillis)

	slot := plot.w / float64(max(len(recent), 4))
	for i, checkpoint := range recent {
		center, top := plot.x+slot*(float64(i)+0.5), min(y(float64(checkpoint.Duration)), plot.bottom()-1)
		fill, remark := wire, ""
		switch checkpoint.Status {
		case diagnose.CheckpointFailed:
			fill, remark = alarm, c.text("picture.checkpoints.failed")
		case diagnose.CheckpointInProgress:
			fill, remark = hairline, c.text("picture.checkpoints.running")
		}
		width := min(slot*0.6, 44)
		c.rect(box{center - width/2, top, width, plot.bottom() - top}, fill)
		if remark != "" {
			top = min(top, y(longest))
		}
		c.write(point{center, top - 10}, remark, smallText.aligned(alignCenter))
		id := strconv.FormatInt(checkpoint.ID, 10)
		if c.measure(id, smallText) < slot-4 || (len(recent)-1-i)%2 == 0 {
			c.write(point{center, plot.bottom() + 11}, id, smallText.aligned(alignCenter))
		}
	}
	labelY := 0.0
	for _, limit := range limits {
		if limit.value > 0 && limit.value <= highest {
			c.dashes(box{plot.x, y(limit.value) - 0.5, plot.w, 1}, ink)
			labelY = max(y(limit.value), labelY+14)
			c.write(point{plot.right() + 6, labelY}, c.text(limit.id), smallText.in(ink))
		}
	}
}

func (c *canvas) phaseBars(area box, rows []phaseRow, of diagnose.Checkpoint) {
	const totalWidth = 64
	full := float64(max(of.Duration, rows[0].Duration, 1))
	missingFill, missing := missingColor, "picture.checkpoints.missing"
	if of.Status == diagnose.CheckpointInProgress {
		missingFill, missing = hairline, "picture.checkpoints.pending"
	}
	for i, row := range rows {
		y := area.y + float64(i)*phaseRowHeight
		label := c.fitNamed("picture.one-subtask", diagnose.Text("vertex", row.vertex), area.w, smallText,
			diagnose.Exact("subtask", row.Index))
		c.write(point{area.x, y + 8}, label, smallText)
		bar := box{area.x, y + 18, area.w - totalWidth, 19}
		if row.Missing {
			c.rect(bar, missingFill)
			c.write(point{bar.x + 6, bar.center().y}, c.text(missing), smallText.in(ink))
			continue
		}
		end := bar.x
		for _, phase := range phases {
			part := box{
				end, bar.y, min(bar.w*clampShare(float64(phase.of(row.SubtaskCheckpoint))/full), bar.right()-end),
				bar.h,
			}
			c.rect(part, phase.color)
			text := c.text(phase.id) + " " + c.duration(float64(phase.of(row.SubtaskCheckpoint)))
			if c.measure(text, smallText)+12 <= part.w {
				c.write(point{part.x + 6, part.center().y}, text, smallText.in(inkOn(phase.color)))
			}
			end = part.right()
		}
		c.write(point{end + 6, bar.center().y}, c.duration(float64(row.Duration)), bodyText)
	}
}
