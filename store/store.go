// Package store keeps the bot's records in one bbolt file, as typed tables.
package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"

	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"
)

// lockWait lets a bot that is being replaced finish closing the file.
const lockWait = time.Second

// ErrLocked means that another process has the file open.
var ErrLocked = errors.New("in use by another process")

// DB is an open store. It is safe for concurrent use.
type DB struct {
	bolt       *bolt.DB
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
	if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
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
	if err := migrate(file, format, steps); err != nil {
		return nil, errors.Join(fmt.Errorf("store %s: %w", path, err), file.Close())
	}
	return &DB{bolt: file}, nil
}

// Check returns the error with which Open would refuse an existing file, without
// creating or changing anything.
func Check(path string) error {
	_, err := check(path, migrations)
	return err
}

func check(path string, steps []migration) (format int, err error) {
	if format, err = inspect(path); err != nil {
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
	case errors.As(err, &damage):
		return fmt.Errorf("store %s is damaged or is not flink-bp's (%w), and was left untouched: "+
			"restore a backup, or move it away to start without history", path, err)
	case errors.Is(err, fs.ErrPermission):
		return fmt.Errorf("store %s: %w: let this user write to it, or choose another data_dir", path, err)
	}
	return fmt.Errorf("store %s: %w", path, err)
}

// Close waits for open transactions and releases the file.
func (db *DB) Close() error { return db.bolt.Close() }

// Update runs fn, then writes all its changes to disk, or none if it fails.
func (db *DB) Update(fn func(*Tx) error) error {
	return db.write(func(tx *bolt.Tx) error { return fn(&Tx{tx}) })
}

func (db *DB) write(fn func(*bolt.Tx) error) error {
	var own error
	err := db.bolt.Update(func(tx *bolt.Tx) error {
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

// Backup writes a consistent copy to path while the store stays in use. An
// earlier copy is replaced only once the new one is whole.
func (db *DB) Backup(path string) error {
	own, _ := os.Stat(db.bolt.Path())
	if target, err := os.Stat(path); err == nil && os.SameFile(own, target) {
		return fmt.Errorf("backup %s is the store itself: choose another file", path)
	}
	partial := path + ".partial"
	err := os.MkdirAll(filepath.Dir(path), 0o750)
	if err == nil {
		err = db.copyTo(partial)
	}
	if err == nil {
		err = os.Rename(partial, path)
	}
	if err != nil {
		_ = os.Remove(partial) // It may never have been made.
		return fmt.Errorf("backup %s: %w", path, err)
	}
	return nil
}

func (db *DB) copyTo(path string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	err = db.bolt.View(func(tx *bolt.Tx) error {
		_, err := tx.WriteTo(file)
		return err
	})
	return errors.Join(err, file.Sync(), file.Close())
}
