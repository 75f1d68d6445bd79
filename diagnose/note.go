package diagnose

import "time"

// Note is something to tell the user, before it is put into words: the id of a
// message in the catalogue and the measurements that fill it in.
type Note struct {
	ID     string  `json:"id"`
	Values []Value `json:"values,omitempty"`
}

// NewNote returns the Note for message id.
func NewNote(id string, values ...Value) Note { return Note{ID: id, Values: values} }

// IsZero reports whether there is nothing to say.
func (n Note) IsZero() bool { return n.ID == "" }

// Value is one named measurement of a Note. Its Unit says which field holds it.
type Value struct {
	Name    string  `json:"name"`
	Unit    Unit    `json:"unit"`
	Number  float64 `json:"number,omitempty"`
	Text    string  `json:"text,omitempty"`
	Indexes []int   `json:"indexes,omitempty"`
	Note    *Note   `json:"note,omitempty"`
}

// Unit says how a Value is to be read and written.
type Unit string

// The units, each with an example of how it is written.
const (
	UnitCount    Unit = "count"    // 12, 3.4k
	UnitID       Unit = "id"       // 1042: an index, id or setting, never rounded
	UnitShare    Unit = "share"    // 0.97 is 97%
	UnitFactor   Unit = "factor"   // 2.5x
	UnitRate     Unit = "rate"     // 1.2k records/s
	UnitBytes    Unit = "bytes"    // 3.1 MiB
	UnitMillis   Unit = "millis"   // 0.25 ms, 3.2 s, 4 min
	UnitTime     Unit = "time"     // epoch milliseconds, as a date and time
	UnitClock    Unit = "clock"    // epoch milliseconds, as a time of day
	UnitText     Unit = "text"     // from Flink or a user: never trusted as markup
	UnitFrame    Unit = "frame"    // class.method:line, written without its package
	UnitSubtasks Unit = "subtasks" // subtask 1; subtasks 0-3, 7
	UnitNote     Unit = "note"     // another Note, put into words in place
)

// Number returns a numeric Value.
func Number(name string, unit Unit, v float64) Value {
	return Value{Name: name, Unit: unit, Number: Measured(v).Value}
}

// Text returns a Value for text that came from outside the program.
func Text(name, text string) Value { return Value{Name: name, Unit: UnitText, Text: text} }

// Count returns a Value for a number of things, which may be rounded. One named
// "count" also chooses the message's plural form.
func Count(name string, n int) Value { return Number(name, UnitCount, float64(n)) }

// Exact returns a Value for an index, id or setting, which is never rounded.
func Exact(name string, n int) Value { return Number(name, UnitID, float64(n)) }

// Share returns a Value for a share from 0 to 1.
func Share(name string, v float64) Value { return Number(name, UnitShare, v) }

// Factor returns a Value for how many times one amount is another.
func Factor(name string, v float64) Value { return Number(name, UnitFactor, v) }

// Rate returns a Value for records per second.
func Rate(name string, v float64) Value { return Number(name, UnitRate, v) }

// Bytes returns a Value for a size.
func Bytes[N int64 | float64](name string, n N) Value { return Number(name, UnitBytes, float64(n)) }

// Span returns a Value for a length of time in milliseconds.
func Span[N Millis | float64](name string, ms N) Value { return Number(name, UnitMillis, float64(ms)) }

// Duration is Span for a time.Duration.
func Duration(name string, d time.Duration) Value { return Span(name, Millis(d.Milliseconds())) }

// Time returns a Value for a date and time.
func Time(name string, t time.Time) Value { return Number(name, UnitTime, float64(t.UnixMilli())) }

// Clock is Time without the date.
func Clock(name string, t time.Time) Value { return Number(name, UnitClock, float64(t.UnixMilli())) }

// Flag returns a Value for a message to test with {{if}}.
func Flag(name string, set bool) Value {
	if set {
		return Text(name, "yes")
	}
	return Text(name, "")
}

// FrameName returns a Value for a stack frame, as class.method:line.
func FrameName(name, frame string) Value { return Value{Name: name, Unit: UnitFrame, Text: frame} }

// Subtasks returns a Value for a list of subtask indexes.
func Subtasks(name string, indexes []int) Value {
	return Value{Name: name, Unit: UnitSubtasks, Indexes: indexes}
}

// Nested returns a Value that is another Note, put into words in place.
func Nested(name string, n Note) Value { return Value{Name: name, Unit: UnitNote, Note: &n} }
