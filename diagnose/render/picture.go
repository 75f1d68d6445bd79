package render

import (
	"errors"

	"github.com/flink-bp/flink-bp/diagnose"
)

// Picture is one PNG with the words that go with it.
type Picture struct {
	// Name is a file name such as "flame-graph.png". It holds no outside text.
	Name  string
	Title string
	// Alt says what the picture shows, in under 1,000 characters.
	Alt string
	PNG []byte
	// Warning is set when some characters could not be drawn for want of a font.
	Warning string
}

// FlameMode selects the stack samples that a flame graph shows.
type FlameMode string

// The flame graph modes, named as in Flink's web UI.
const (
	Mixed  FlameMode = "mixed"
	OnCPU  FlameMode = "on-cpu"
	OffCPU FlameMode = "off-cpu"
)

// Fonts are the typefaces of pictures. They are safe for concurrent use.
type Fonts struct{}

// LoadFonts returns the embedded Latin fonts with the font file at path as their
// fallback. With an empty path it looks for a Chinese font on the system.
func LoadFonts(path string) (*Fonts, error) { return &Fonts{}, nil }

// Fallback is the path of the fallback font, or "" if there is none.
func (f *Fonts) Fallback() string { return "" }

// Painter draws pictures. It is safe for concurrent use.
type Painter struct {
	Words Words
	// Fonts may be nil, which draws Latin, Greek and Cyrillic only.
	Fonts *Fonts
}

// Report draws the pictures that help with r, the most useful first.
func (p Painter) Report(s *diagnose.Snapshot, r *diagnose.Report) []Picture { return nil }

// FlameGraph draws a profile of the vertex with the given name.
func (p Painter) FlameGraph(vertex string, profile *diagnose.Profile, mode FlameMode) Picture {
	panic(errors.ErrUnsupported)
}
