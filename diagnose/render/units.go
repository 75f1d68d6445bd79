package render

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/abbreviate"
)

const (
	// maxTextValue keeps an exception or a SQL plan from filling a message.
	maxTextValue = 600
	// maxSubtaskRanges is how many indexes or ranges a list of subtasks spells out.
	maxSubtaskRanges = 8
)

// Format writes one value as Say would inside a message.
func (w Words) Format(v diagnose.Value) string {
	text, _ := w.format(v)
	return text
}

func (w Words) format(v diagnose.Value) (string, error) {
	switch v.Unit {
	case diagnose.UnitCount:
		return compact(v.Number), nil
	case diagnose.UnitID:
		return strconv.FormatFloat(v.Number, 'f', -1, 64), nil
	case diagnose.UnitShare:
		return percent(v.Number), nil
	case diagnose.UnitFactor:
		return w.withUnit("unit.factor", compact(v.Number)), nil
	case diagnose.UnitRate:
		return w.withUnit("unit.rate", compact(v.Number)), nil
	case diagnose.UnitBytes:
		return byteSize(v.Number), nil
	case diagnose.UnitMillis:
		return w.duration(v.Number), nil
	case diagnose.UnitTime:
		return time.UnixMilli(int64(v.Number)).In(w.zone).Format("2006-01-02 15:04 MST"), nil
	case diagnose.UnitClock:
		return time.UnixMilli(int64(v.Number)).In(w.zone).Format("15:04 MST"), nil
	case diagnose.UnitText:
		return w.shortened(v), nil
	case diagnose.UnitFrame:
		return shorten(shortFrame(Clean(v.Text)), maxTextValue), nil
	case diagnose.UnitSubtasks:
		return w.subtasks(v.Indexes), nil
	case diagnose.UnitNote:
		if v.Note == nil {
			return "", nil
		}
		return w.say(*v.Note)
	}
	return compact(v.Number), fmt.Errorf("value %s has the unknown unit %q", v.Name, v.Unit)
}

// shortened cuts a text by what its value is called, which also holds for the notes that are already stored.
func (w Words) shortened(v diagnose.Value) string {
	text := Clean(v.Text)
	switch v.Name {
	case "vertex", "operator", "place", "subject":
		return abbreviate.NameTo(text, cmp.Or(w.nameColumns, abbreviate.InSentence))
	case "overrides":
		// These vertex ids are to be copied.
		return text
	}
	return shorten(text, maxTextValue)
}

func (w Words) amount(unit diagnose.Unit, v float64) string {
	return w.Format(diagnose.Number("", unit, v))
}

func (w Words) withUnit(id, number string) string { return w.text(id, diagnose.Text("n", number)) }

// rounded keeps two significant digits, and every digit before the point.
func rounded(v float64) string {
	if math.Abs(v) >= 10 {
		return strconv.FormatFloat(v, 'f', 0, 64)
	}
	if math.Abs(v) < 1e-6 {
		return "0"
	}
	decimals := 1 - int(math.Floor(math.Log10(math.Abs(v))))
	return strings.TrimSuffix(strings.TrimRight(strconv.FormatFloat(v, 'f', decimals, 64), "0"), ".")
}

func compact(v float64) string {
	for _, suffix := range []string{"", "k", "M", "B"} {
		if math.Abs(v) < 999.5 {
			return rounded(v) + suffix
		}
		v /= 1000
	}
	return rounded(v) + "T"
}

func percent(share float64) string {
	if p := math.Abs(share * 100); p >= 0.05 && p < 0.95 {
		return strconv.FormatFloat(share*100, 'f', 1, 64) + "%"
	}
	return strconv.Itoa(int(math.Round(share*100))) + "%"
}

func byteSize(bytes float64) string {
	if bytes < 0 {
		return "-" + byteSize(-bytes)
	}
	return strings.Replace(humanize.IBytes(uint64(bytes)), ".0 ", " ", 1)
}

// durationUnits has each unit's length in milliseconds, and the count from which
// the next unit reads better.
var durationUnits = []struct {
	id           string
	millis, upTo float64
}{
	{"unit.ms", 1, 999.5},
	{"unit.s", 1e3, 119.5},
	{"unit.min", 60e3, 119.5},
	{"unit.h", 3600e3, 47.5},
	{"unit.d", 86400e3, 100 * 365},
}

func (w Words) duration(millis float64) string {
	if millis != 0 && math.Abs(millis) < 0.01 {
		return w.withUnit("unit.us", rounded(millis*1000))
	}
	for _, unit := range durationUnits {
		if n := millis / unit.millis; math.Abs(n) < unit.upTo {
			return w.withUnit(unit.id, rounded(n))
		}
	}
	return w.text("unit.never")
}

// shortFrame turns "com.acme.Job$1.map:113" into "Job$1.map:113". It also drops
// the negative line number of native code.
func shortFrame(frame string) string {
	if colon := strings.LastIndex(frame, ":-"); colon >= 0 {
		frame = frame[:colon]
	}
	method := strings.LastIndexByte(frame, '.')
	if method < 0 {
		return frame
	}
	return frame[strings.LastIndexByte(frame[:method], '.')+1:]
}

func (w Words) subtasks(indexes []int) string {
	indexes = slices.Compact(slices.Sorted(slices.Values(indexes)))
	if len(indexes) == 0 {
		return ""
	}
	var ranges []string
	next := 0
	for next < len(indexes) && len(ranges) < maxSubtaskRanges {
		last := next
		for last+1 < len(indexes) && indexes[last+1] == indexes[last]+1 {
			last++
		}
		if last-next < 2 {
			last = next
			ranges = append(ranges, strconv.Itoa(indexes[next]))
		} else {
			ranges = append(ranges, fmt.Sprintf("%d-%d", indexes[next], indexes[last]))
		}
		next = last + 1
	}
	list := w.join(ranges)
	if next < len(indexes) {
		list = w.text("unit.and-more", diagnose.Text("list", list), diagnose.Exact("more", len(indexes)-next))
	}
	return w.text("unit.subtasks", diagnose.Exact("count", len(indexes)), diagnose.Text("list", list))
}

// join writes a list with the language's own comma.
func (w Words) join(items []string) string {
	if w.lang == Chinese {
		return strings.Join(items, "、")
	}
	return strings.Join(items, ", ")
}
