// Package flinktest records a real Flink cluster's REST traffic and replays it,
// so that programs can be tested against Flink's own answers without a cluster.
// For jobs too large to record, it has a synthetic cluster.
package flinktest

import (
	"compress/gzip"
	"embed"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"strings"
)

// Recording is the traffic of one collection.
type Recording struct {
	JobID   string `json:"job_id"`
	JobName string `json:"job_name"`
	// Answers holds, for each path and query, the answers in the order they came.
	Answers map[string][]Answer `json:"answers"`
}

// Answer is one response.
type Answer struct {
	Status int             `json:"status"`
	Body   json.RawMessage `json:"body"`
}

//go:embed recordings
var recordings embed.FS

// Names lists the embedded recordings, such as "2.2.0/station".
func Names() []string {
	names, _ := fs.Glob(recordings, "recordings/*/*.json.gz") // fails only on a bad pattern
	for i, name := range names {
		names[i] = strings.TrimSuffix(strings.TrimPrefix(name, "recordings/"), ".json.gz")
	}
	return names
}

// Load returns an embedded recording of the lab's.
func Load(name string) (*Recording, error) {
	file, err := recordings.Open("recordings/" + name + ".json.gz")
	if err != nil {
		return nil, fmt.Errorf("no recording %q; there are %s", name, strings.Join(Names(), ", "))
	}
	defer file.Close()
	unzipped, err := gzip.NewReader(file)
	if err != nil {
		return nil, err
	}
	recording := new(Recording)
	return recording, json.NewDecoder(unzipped).Decode(recording)
}

// Save writes the recording as gzipped JSON.
func (r *Recording) Save(w io.Writer) error {
	zipped, _ := gzip.NewWriterLevel(w, gzip.BestCompression) // fails only on a bad level
	if err := json.NewEncoder(zipped).Encode(r); err != nil {
		return err
	}
	return zipped.Close()
}
