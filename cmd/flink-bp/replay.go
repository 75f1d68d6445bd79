package main

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/flink-bp/flink-bp/bot/textfile"
	"github.com/flink-bp/flink-bp/diagnose"
)

// maxSnapshotMiB is several times the snapshot of 100 vertices at parallelism 1,000.
const maxSnapshotMiB = 128

type replayCmd struct {
	Snapshot string `arg:"" help:"A snapshot.json, plain or gzipped, its folder, or - for standard input."`
	outputFlags
}

func (c *replayCmd) Run(con *console) error {
	snapshot, err := loadSnapshot(c.Snapshot)
	if err != nil {
		return err
	}
	return c.present(con, snapshot, diagnose.Settings{})
}

func snapshotPath(fileOrFolder string) string {
	if info, err := os.Stat(fileOrFolder); err == nil && info.IsDir() {
		return filepath.Join(fileOrFolder, snapshotFile)
	}
	return fileOrFolder
}

// loadSnapshot reads a file, the snapshot in a folder, or standard input for "-".
func loadSnapshot(path string) (*diagnose.Snapshot, error) {
	path = snapshotPath(path)
	file := os.Stdin
	if path != "-" {
		var err error
		file, err = os.Open(path)
		if err != nil {
			return nil, err
		}
		defer file.Close()
	}
	snapshot, err := readSnapshot(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return snapshot, nil
}

var errNotSnapshot = errors.New(`not a snapshot; give the snapshot.json that "flink-bp diagnose --out DIR" saves`)

func readSnapshot(source io.Reader) (*diagnose.Snapshot, error) {
	data, err := readUnzipped(source)
	if err != nil {
		return nil, err
	}
	// The format is read first because a newer one may not fit today's types.
	var header struct {
		Format int       `json:"format"`
		Job    *struct{} `json:"job"`
	}
	if err := json.Unmarshal(data, &header); err != nil {
		return nil, fmt.Errorf("%w (%w)", errNotSnapshot, err)
	}
	if header.Format > diagnose.SnapshotFormat {
		return nil, fmt.Errorf("the snapshot has format %d but this release reads up to format %d; upgrade flink-bp",
			header.Format, diagnose.SnapshotFormat)
	}
	if header.Format < 1 || header.Job == nil {
		return nil, errNotSnapshot
	}
	var snapshot diagnose.Snapshot
	if err := json.Unmarshal(data, &snapshot); err != nil {
		return nil, fmt.Errorf("the snapshot is damaged: %w", err)
	}
	return &snapshot, nil
}

func readUnzipped(source io.Reader) ([]byte, error) {
	buffered := bufio.NewReader(source)
	source = buffered
	if magic, _ := buffered.Peek(2); bytes.Equal(magic, []byte{0x1f, 0x8b}) {
		unzipped, err := gzip.NewReader(buffered)
		if err != nil {
			return nil, err
		}
		source = unzipped
	}
	return textfile.ReadAll(source, maxSnapshotMiB)
}
