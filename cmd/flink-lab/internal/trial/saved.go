package trial

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/flink-bp/flink-bp/cmd/flink-lab/internal/scenario"
	"github.com/flink-bp/flink-bp/diagnose"
)

const extension = ".json.gz"

// SaveSnapshot writes dir/<version>/<scenario>.json.gz.
func (r Result) SaveSnapshot(dir string) error {
	var data bytes.Buffer
	zipped := gzip.NewWriter(&data)
	if err := errors.Join(json.NewEncoder(zipped).Encode(r.Snapshot), zipped.Close()); err != nil {
		return err
	}
	return r.save(dir, data.Bytes())
}

// SaveTraffic writes dir/<version>/<scenario>.json.gz.
func (r Result) SaveTraffic(dir string) error {
	var data bytes.Buffer
	if err := r.Traffic.Save(&data); err != nil {
		return err
	}
	return r.save(dir, data.Bytes())
}

func (r Result) save(dir string, data []byte) error {
	dir = filepath.Join(dir, r.Version)
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, r.Scenario.Name+extension), data, 0o644)
}

// Load reads the snapshots of these scenarios that SaveSnapshot left in dir, by version.
func Load(dir string, scenarios []scenario.Scenario) ([]Result, error) {
	versions, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	var results []Result
	for _, version := range versions {
		if !version.IsDir() {
			continue
		}
		for _, s := range scenarios {
			result := Result{Scenario: s, Version: version.Name()}
			path := filepath.Join(dir, result.Version, s.Name+extension)
			if result.Snapshot, err = ReadSnapshot(path); err == nil {
				results = append(results, result)
			} else if !errors.Is(err, fs.ErrNotExist) {
				return nil, err
			}
		}
	}
	if len(results) == 0 {
		return nil, fmt.Errorf("%s has no snapshot of these scenarios; they are looked for in VERSION/SCENARIO%s", dir,
			extension)
	}
	return results, nil
}

// ReadSnapshot reads one file that SaveSnapshot wrote.
func ReadSnapshot(path string) (s *diagnose.Snapshot, err error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	unzipped, err := gzip.NewReader(file)
	if err == nil {
		err = json.NewDecoder(unzipped).Decode(&s)
	}
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", path, err)
	}
	return s, nil
}
