package diagnose

import (
	"regexp"
	"strings"
)

// AllSubtasks is the Profile.Subtask of a profile that covers a whole vertex.
const AllSubtasks = -1

// ProfileSource says where stack samples came from.
type ProfileSource string

// The sources of stack samples.
const (
	FromFlameGraph  ProfileSource = "flame-graph"
	FromThreadDumps ProfileSource = "thread-dumps"
)

// Profile is a tree of stack samples from one subtask, or from all of a vertex.
type Profile struct {
	VertexID string        `json:"vertex_id"`
	Subtask  int           `json:"subtask"`
	Source   ProfileSource `json:"source"`
	// Root has no name; its children are the outermost frames.
	Root Frame `json:"root"`
}

// Frame is one call in a Profile. Its counts include its children's.
type Frame struct {
	// Name is class.method:line. The line is negative for native code.
	Name string `json:"name,omitempty"`
	// OnCPU counts samples that the JVM calls RUNNABLE, which includes a thread
	// blocked in a socket read; OffCPU counts the rest.
	OnCPU    int     `json:"on,omitempty"`
	OffCPU   int     `json:"off,omitempty"`
	Children []Frame `json:"children,omitempty"`
}

// Samples is the number of samples in which the frame was on the stack.
func (f *Frame) Samples() int { return f.OnCPU + f.OffCPU }

// libraryPrefixes are the JVM, Flink, and libraries that jobs commonly call.
// Advice points at the frame that calls into them, since users can change that.
var libraryPrefixes = []string{
	"java.", "javax.", "jdk.", "sun.", "com.sun.", "scala.", "kotlin.", "akka.",
	"org.apache.", "org.rocksdb.", "org.forstdb.", "org.slf4j.", "ch.qos.", "org.objenesis.", "org.codehaus.",
	"com.esotericsoftware.", "com.twitter.chill.", "com.fasterxml.", "com.google.", "com.alibaba.fastjson",
	"io.netty.", "io.grpc.", "io.lettuce.", "okhttp3.", "okio.", "redis.clients.", "com.zaxxer.",
	"com.mysql.", "org.mariadb.", "org.postgresql.", "oracle.jdbc.", "com.microsoft.sqlserver.",
	"com.clickhouse.", "ru.yandex.clickhouse.", "com.starrocks.", "com.mongodb.", "com.datastax.",
	"org.elasticsearch.", "co.elastic.", "org.opensearch.", "com.amazonaws.", "software.amazon.", "com.ververica.",
}

// The SQL planner generates classes such as StreamExecCalc$12, in no package and
// without line numbers.
var sqlGeneratedFrame = regexp.MustCompile(`^[^.]+\$\d+[^.]*\.[^.]+:-1$`)

// IsUserCode reports whether a frame belongs to the job's own source code, as
// opposed to the JVM, Flink, a well-known library or generated code.
func IsUserCode(frame string) bool {
	for _, prefix := range libraryPrefixes {
		if strings.HasPrefix(frame, prefix) {
			return false
		}
	}
	class, _ := splitFrame(frame)
	generatedBySQL := !strings.Contains(class, ".") && sqlGeneratedFrame.MatchString(frame)
	return class != "" && !generatedBySQL && !strings.Contains(class, "$$Lambda")
}

// splitFrame splits "a.B.run:12" into "a.B" and "run".
func splitFrame(frame string) (class, method string) {
	if colon := strings.LastIndexByte(frame, ':'); colon >= 0 {
		frame = frame[:colon]
	}
	dot := strings.LastIndexByte(frame, '.')
	if dot < 0 {
		return "", frame
	}
	return frame[:dot], frame[dot+1:]
}
