package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"
)

// Read opens the store at path for as long as read runs, and never changes the file: writes are dropped.
// Unlike Open it does not check every page first, so it is quick however large the store is.
func Read(path string, read func(*DB) error) error {
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("there is no store at %s: give the flink-bp.db in the bot's data_dir, or a backup of it", path)
	}
	var refusal error
	err := view(path, func(tx *bolt.Tx, fileSize int64) error {
		if err := checkLength(tx, fileSize); err != nil {
			return err
		}
		format, err := readFormat(tx)
		switch latest := latestFormat(migrations); {
		case err != nil:
		case format != latest && format != unformatted:
			refusal = fmt.Errorf("store %s has format %d, and this release reads format %d: "+
				"use the flink-bp that wrote it", path, format, latest)
		default:
			refusal = read(&DB{bolt: tx.DB()})
		}
		return err
	})
	switch _, damaged := errors.AsType[damageError](err); {
	case err == nil:
		return refusal
	case errors.Is(err, bolterrors.ErrTimeout):
		return fmt.Errorf("store %s is %w, such as a running bot: ask that bot in Slack, or give its backup", path, ErrLocked)
	case damaged:
		return fmt.Errorf("store %s is damaged or is not flink-bp's (%w): give a backup", path, err)
	}
	return fmt.Errorf("store %s: %w", path, err)
}
