package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime/debug"
	"strconv"

	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"
)

var metaBucket, formatKey = []byte("flink-bp"), []byte("format")

// unformatted is the format of a file in which nothing was ever written.
const unformatted = 0

// migration rewrites the records of one format as the next.
type migration func(*Tx) error

// migrations[i] leads from format i+1 to format i+2. A new table or a new
// optional field needs none; renaming, removing or re-encoding one does.
var migrations []migration

func latestFormat(steps []migration) int { return len(steps) + 1 }

// migrate copies the file, so that the upgrade can be undone, and then runs
// every outstanding step in one transaction.
func migrate(file *bolt.DB, format int, steps []migration) error {
	if format == latestFormat(steps) {
		return nil
	}
	var outstanding []migration
	if format != unformatted {
		outstanding = steps[format-1:]
		saved := fmt.Sprintf("%s.format-%d", file.Path(), format)
		if err := file.View(func(tx *bolt.Tx) error { return tx.CopyFile(saved, 0o600) }); err != nil {
			return fmt.Errorf("saving a copy before the upgrade: %w", err)
		}
	}
	return file.Update(func(tx *bolt.Tx) error {
		for i, step := range outstanding {
			if err := step(&Tx{tx}); err != nil {
				return fmt.Errorf("upgrading from format %d failed and changed nothing: %w", format+i, err)
			}
		}
		meta, err := tx.CreateBucketIfNotExists(metaBucket)
		if err != nil {
			return err
		}
		return meta.Put(formatKey, []byte(strconv.Itoa(latestFormat(steps))))
	})
}

// damageError says what is wrong with a file's contents.
type damageError struct{ error }

var errEmptyFile = errors.New("the file is empty")

// inspect checks every page of the file and returns its format.
func inspect(path string) (format int, err error) {
	err = view(path, func(tx *bolt.Tx, fileSize int64) (err error) {
		if err := checkPages(tx, fileSize); err != nil {
			return err
		}
		format, err = readFormat(tx)
		return err
	})
	if errors.Is(err, fs.ErrNotExist) {
		return unformatted, nil
	}
	return format, err
}

// view runs read on a file that may be damaged, through a read-only handle. An
// error from read counts as damage.
func view(path string, read func(tx *bolt.Tx, fileSize int64) error) (err error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return err
	case info.IsDir():
		return errors.New("is a folder, not a file")
	case info.Size() == 0:
		return errEmptyFile
	}

	// bbolt meets a damaged page with a panic or a read outside its memory map.
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if r := recover(); r != nil {
			err = damageError{fmt.Errorf("%v", r)}
		}
	}()
	file, err := bolt.Open(path, 0, &bolt.Options{ReadOnly: true, Timeout: lockWait})
	if errors.Is(err, bolterrors.ErrTimeout) || errors.Is(err, fs.ErrPermission) {
		return err
	}
	if err != nil {
		return damageError{err}
	}
	defer file.Close()
	if err := file.View(func(tx *bolt.Tx) error { return read(tx, info.Size()) }); err != nil {
		return damageError{err}
	}
	return nil
}

func checkLength(tx *bolt.Tx, fileSize int64) error {
	if fileSize < tx.Size() {
		return fmt.Errorf("cut short at %d of %d bytes", fileSize, tx.Size())
	}
	return nil
}

func checkPages(tx *bolt.Tx, fileSize int64) error {
	if err := checkLength(tx, fileSize); err != nil {
		return err
	}
	// Check reads on a goroutine of its own, where a fault would end the
	// process, so every page is first visited on this one.
	err := tx.ForEach(func(_ []byte, table *bolt.Bucket) error {
		return table.ForEach(func(_, _ []byte) error { return nil })
	})
	for problem := range tx.Check() {
		if err == nil {
			err = problem
		}
	}
	return err
}

func readFormat(tx *bolt.Tx) (int, error) {
	meta := tx.Bucket(metaBucket)
	if meta == nil {
		if name, _ := tx.Cursor().First(); name != nil {
			return 0, errors.New("it has no format version")
		}
		return unformatted, nil
	}
	format, err := strconv.Atoi(string(meta.Get(formatKey)))
	if err != nil || format < 1 {
		return 0, errors.New("its format version is unreadable")
	}
	return format, nil
}
