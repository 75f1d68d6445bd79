package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	bolt "go.etcd.io/bbolt"
)

// Check returns the error with which Open would refuse path, and leaves
// everything as it was. If there is a store, it goes on to call load, whose
// writes are dropped, and returns its error.
func Check(path string, load func(*DB) error) error {
	format, err := check(path, migrations)
	if err != nil {
		return err
	}
	if err := checkWritable(path); err != nil {
		return openError(path, err)
	}
	// The records of an older format are not readable until Open has migrated them.
	if format != latestFormat(migrations) {
		return nil
	}
	file, err := bolt.Open(path, 0, &bolt.Options{ReadOnly: true, Timeout: lockWait})
	if err != nil {
		return openError(path, err)
	}
	defer file.Close()
	return load(&DB{bolt: file})
}

func checkWritable(path string) error {
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	if errors.Is(err, fs.ErrNotExist) {
		return checkFolder(filepath.Dir(path))
	}
	if err != nil {
		return err
	}
	return file.Close()
}

// checkFolder tries to make a file in dir, or in the nearest folder above it that exists.
func checkFolder(dir string) error {
	if _, missing := os.Lstat(dir); errors.Is(missing, fs.ErrNotExist) && filepath.Dir(dir) != dir {
		return checkFolder(filepath.Dir(dir))
	}
	probe, err := os.CreateTemp(dir, ".flink-bp-check-*")
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("cannot create files in %s: %w", dir, failure.Err)
	}
	if err != nil {
		return err
	}
	return errors.Join(probe.Close(), os.Remove(probe.Name()))
}
