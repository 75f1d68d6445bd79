// Package store keeps the bot's records in one bbolt file, as typed tables.
package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync/atomic"
	"syscall"
	"time"

	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"
)

// lockWait lets a bot that is being replaced finish closing the file.
const lockWait = time.Second

// ErrLocked means that another process has the file open.
var ErrLocked = errors.New("in use by another process")

// remedy is for a store that is damaged.
const remedy = "restore a backup, or move the file away to start without history"

// DB is an open store. It is safe for concurrent use.
type DB struct {
	bolt       *bolt.DB
	identity   identity
	lastCommit atomic.Pointer[error]
}

// Tx is a transaction, valid until the function that received it returns. That
// function must use the Tx and not the DB, which would wait for it for ever.
type Tx struct{ bolt *bolt.Tx }

// Open opens the file at path, creating it and its folder if need be, and brings
// it to this release's format. A newer, locked or damaged file is refused and
// left as it was.
func Open(path string) (*DB, error) { return open(path, migrations) }

func open(path string, steps []migration) (*DB, error) {
	if err := createIfMissing(path); err != nil {
		return nil, openError(path, err)
	}
	format, err := check(path, steps)
	if err != nil {
		return nil, err
	}
	file, err := bolt.Open(path, 0o600, &bolt.Options{Timeout: lockWait, FreelistType: bolt.FreelistMapType})
	if err != nil {
		return nil, openError(path, err)
	}
	db := &DB{bolt: file}
	err = migrate(file, format, steps)
	if err == nil {
		db.identity, err = identify(file)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("store %s: %w", path, err), file.Close())
	}
	return db, nil
}

// createIfMissing makes the file under another name first. So a crash cannot leave
// an empty one, and an empty one always means that something was lost.
func createIfMissing(path string) error {
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
		return err
	}
	fresh := path + ".new"
	_ = os.Remove(fresh) // Only a crash leaves one.
	file, err := bolt.Open(fresh, 0o600, &bolt.Options{Timeout: lockWait})
	if err != nil {
		return err
	}
	if err := file.Close(); err != nil {
		return err
	}
	return os.Rename(fresh, path)
}

func check(path string, steps []migration) (format int, err error) {
	format, err = inspect(path)
	if err != nil {
		return 0, openError(path, err)
	}
	if latest := latestFormat(steps); format > latest {
		return 0, fmt.Errorf("store %s has format %d, and this release reads up to format %d: "+
			"run the newer flink-bp again, or restore a backup from before the upgrade", path, format, latest)
	}
	return format, nil
}

func openError(path string, err error) error {
	var damage damageError
	switch {
	case errors.Is(err, bolterrors.ErrTimeout):
		return fmt.Errorf("store %s is %w: stop the other flink-bp, or give this one its own data_dir", path, ErrLocked)
	case errors.Is(err, errEmptyFile):
		return fmt.Errorf("store %s is an empty file, as a failed copy leaves one: %s", path, remedy)
	case errors.As(err, &damage):
		return fmt.Errorf("store %s is damaged or is not flink-bp's (%w), and was left untouched: %s",
			path, err, remedy)
	case errors.Is(err, fs.ErrPermission), errors.Is(err, syscall.EROFS):
		return fmt.Errorf("store %s: %w: let this user write to it, or choose another data_dir", path, err)
	}
	return fmt.Errorf("store %s: %w", path, err)
}

// Close waits for open transactions and releases the file.
func (db *DB) Close() error { return db.bolt.Close() }

// Update runs fn, then writes all its changes to disk, or none if it fails.
func (db *DB) Update(fn func(*Tx) error) error {
	if db.bolt.IsReadOnly() {
		return db.bolt.View(func(tx *bolt.Tx) error { return fn(&Tx{tx}) })
	}
	return db.write(func(tx *bolt.Tx) error { return fn(&Tx{tx}) })
}

// Batch is Update for small changes that come in crowds. Calls made within 10 ms
// share one write. If one of them fails the others run again, so fn must change
// nothing but the store.
func (db *DB) Batch(fn func(*Tx) error) error {
	return db.commit(db.bolt.Batch, func(tx *bolt.Tx) error { return fn(&Tx{tx}) })
}

func (db *DB) write(fn func(*bolt.Tx) error) error { return db.commit(db.bolt.Update, fn) }

// commit runs fn in a transaction of bbolt's, and notes whether the disk took it.
func (db *DB) commit(transact func(func(*bolt.Tx) error) error, fn func(*bolt.Tx) error) error {
	if db.bolt.IsReadOnly() {
		return nil
	}
	var own error
	err := transact(func(tx *bolt.Tx) error {
		own = fn(tx)
		return own
	})
	if own == nil {
		db.lastCommit.Store(&err)
	}
	return err
}

// WriteError returns why the latest changes could not be written, as on a full
// disk. It is nil once a later write has worked.
func (db *DB) WriteError() error {
	if err := db.lastCommit.Load(); err != nil {
		return *err
	}
	return nil
}
