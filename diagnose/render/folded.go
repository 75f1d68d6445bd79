package render

import (
	"bufio"
	"fmt"
	"io"
	"strings"

	"github.com/flink-bp/flink-bp/diagnose"
)

// WriteFolded writes the snapshot's stack samples in the folded format that
// flamegraph.pl and speedscope read. Each stack starts with its vertex and subtask.
func WriteFolded(out io.Writer, s *diagnose.Snapshot) error {
	buffered := bufio.NewWriter(out)
	for i := range s.Profiles {
		profile := &s.Profiles[i]
		stack := []byte(foldedName(vertexName(s, profile.VertexID)))
		if profile.Subtask != diagnose.AllSubtasks {
			stack = fmt.Appendf(stack, ";subtask %d", profile.Subtask)
		}
		writeStacks(buffered, stack, &profile.Root)
	}
	return buffered.Flush()
}

func writeStacks(out *bufio.Writer, stack []byte, frame *diagnose.Frame) {
	own := frame.Samples()
	for i := range frame.Children {
		child := &frame.Children[i]
		own -= child.Samples()
		writeStacks(out, append(append(stack, ';'), foldedName(child.Name)...), child)
	}
	if own > 0 {
		fmt.Fprintf(out, "%s %d\n", stack, own)
	}
}

func foldedName(name string) string { return strings.ReplaceAll(Clean(name), ";", ",") }

func vertexName(s *diagnose.Snapshot, id string) string {
	if v := s.Vertex(id); v != nil {
		return v.Name
	}
	return id
}
