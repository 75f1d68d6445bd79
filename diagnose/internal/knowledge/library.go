package knowledge

import (
	"regexp"
	"slices"
	"strings"

	"github.com/flink-bp/flink-bp/diagnose/internal/list"
)

// Library is code that a job calls but its authors did not write.
type Library struct {
	Entry `yaml:",inline"`
	// Name is what a report calls a serializer. Flink's own have none.
	Name string `yaml:"name"`
	// Packages begin the names of its frames. Advice points at the frame that calls
	// into them, since users can change that one.
	Packages []string `yaml:"packages"`
	// Frames, found anywhere in a frame's name, show the Activity.
	Frames   []string `yaml:"frames"`
	Activity Activity `yaml:"activity"`
}

// Activity is what a thread does while it is in a library.
type Activity string

// The activities. The two waits count only in the innermost frame.
const (
	// NativeWait is a wait during which the JVM still calls the thread RUNNABLE.
	NativeWait Activity = "native-wait"
	// Wait is a sleep or a park. Off the CPU anywhere else, a thread waits for a monitor.
	Wait          Activity = "wait"
	Lock          Activity = "lock"
	RocksDB       Activity = "rocksdb"
	Serialization Activity = "serialization"
)

func (l *Library) matches(frame string) bool { return containsAny(frame, l.Frames) }

// LibraryOf returns the library whose Frames fit a frame, or nil.
func LibraryOf(frame string) *Library {
	return list.First(Libraries, func(l *Library) bool { return l.matches(frame) })
}

var libraryPackages = func() (all []string) {
	for _, l := range Libraries {
		all = append(all, l.Packages...)
	}
	for _, c := range Connectors {
		all = append(all, c.Packages...)
	}
	return all
}()

// The SQL planner generates classes such as StreamExecCalc$12, in no package and
// without line numbers.
var sqlGeneratedFrame = regexp.MustCompile(`^[^.]+\$\d+[^.]*\.[^.]+:-1$`)

// IsUserCode reports whether a frame belongs to the job's own source code, as
// opposed to the JVM, Flink, a known library or generated code.
func IsUserCode(frame string) bool {
	if slices.ContainsFunc(libraryPackages, func(prefix string) bool { return strings.HasPrefix(frame, prefix) }) {
		return false
	}
	class := classOf(frame)
	generatedBySQL := !strings.Contains(class, ".") && sqlGeneratedFrame.MatchString(frame)
	return class != "" && !generatedBySQL && !strings.Contains(class, "$$Lambda")
}

// classOf returns "a.B" for "a.B.run:12".
func classOf(frame string) string {
	method, _, _ := strings.Cut(frame, ":")
	return method[:max(strings.LastIndexByte(method, '.'), 0)]
}
