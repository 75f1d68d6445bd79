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

func count(name string, n int) Value        { return Number(name, UnitCount, float64(n)) }
func exact(name string, n int) Value        { return Number(name, UnitID, float64(n)) }
func share(name string, v float64) Value    { return Number(name, UnitShare, v) }
func factor(name string, v float64) Value   { return Number(name, UnitFactor, v) }
func rate(name string, v float64) Value     { return Number(name, UnitRate, v) }
func size(name string, bytes int64) Value   { return Number(name, UnitBytes, float64(bytes)) }
func span(name string, m Millis) Value      { return Number(name, UnitMillis, float64(m)) }
func moment(name string, t time.Time) Value { return Number(name, UnitTime, float64(t.UnixMilli())) }
func frame(name, f string) Value            { return Value{Name: name, Unit: UnitFrame, Text: f} }
func nested(name string, n Note) Value      { return Value{Name: name, Unit: UnitNote, Note: &n} }

func subtasks(name string, indexes []int) Value {
	return Value{Name: name, Unit: UnitSubtasks, Indexes: indexes}
}
