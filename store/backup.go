package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	bolt "go.etcd.io/bbolt"
)

// generationLayout is the time that follows the name of an earlier backup.
const generationLayout = "20060102-150405"

// CheckBackup returns why the file at path must not be replaced by a copy of this store.
func (db *DB) CheckBackup(path string) error { return checkBackup(path, db.bolt.Path(), db.identity) }

// CheckBackupOf returns why the store at storePath, which is closed and need not
// exist, could not be backed up to path.
func CheckBackupOf(storePath, path string) error {
	own, err := identityOf(storePath)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return openError(storePath, err)
	}
	if err := checkBackup(path, storePath, own); err != nil {
		return err
	}
	if err := checkFolder(filepath.Dir(path)); err != nil {
		return backupError(path, err)
	}
	return nil
}

func checkBackup(path, storePath string, own identity) error {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) && filepath.Clean(path) != filepath.Clean(storePath) {
		return nil
	}
	if self, _ := os.Stat(storePath); errors.Is(err, fs.ErrNotExist) || os.SameFile(self, info) {
		return fmt.Errorf("backup %s is the store itself: choose another backup.file", path)
	}
	found, err := identityOf(path)
	switch {
	case err != nil:
		return fmt.Errorf("backup %s cannot be read as a store (%w), and was left untouched: "+
			"move it away, or choose another backup.file", path, err)
	case !own.mayReplace(found):
		return fmt.Errorf("backup %s is of another store, and was left untouched: "+
			"if the store was lost, stop the bot and copy it over %s; otherwise move it away", path, storePath)
	}
	return nil
}

// SpareBackup returns where to put a copy while CheckBackup refuses path.
func (db *DB) SpareBackup(path string) string { return path + ".new-" + db.identity.id }

// Backup writes a consistent copy to path while the store stays in use. The copy
// that was there gets its time added to its name. Of this store's copies, the
// newest keep stay; no other file is ever replaced or removed.
func (db *DB) Backup(path string, keep int) error {
	if err := db.CheckBackup(path); err != nil {
		return err
	}
	partial := path + ".partial"
	err := os.MkdirAll(filepath.Dir(path), 0o750)
	if err == nil {
		err = db.copyTo(partial)
	}
	if err == nil {
		err = renameToGeneration(path)
	}
	if err == nil {
		err = os.Rename(partial, path)
	}
	if err == nil {
		err = db.removeOldGenerations(path, keep-1)
	}
	if err != nil {
		_ = os.Remove(partial) // It may never have been made.
		return backupError(path, err)
	}
	return nil
}

func backupError(path string, err error) error {
	return fmt.Errorf("backup %s: %w: "+
		"set backup.file to a place that has room and that this user can write to", path, err)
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

func renameToGeneration(path string) error {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	if info.Size() == 0 {
		return os.Remove(path)
	}
	earlier, err := generations(path)
	if err != nil {
		return err
	}
	// Names stay unique and in order, even within one second or after the clock was set back.
	taken := info.ModTime().UTC().Truncate(time.Second)
	if n := len(earlier); n > 0 && !taken.After(earlier[n-1]) {
		taken = earlier[n-1].Add(time.Second)
	}
	return os.Rename(path, generationPath(path, taken))
}

func generationPath(path string, taken time.Time) string {
	return path + "." + taken.Format(generationLayout)
}

// generations returns the times of the earlier backups at path, oldest first.
func generations(path string) (times []time.Time, err error) {
	files, err := os.ReadDir(filepath.Dir(path))
	for _, file := range files {
		suffix, related := strings.CutPrefix(file.Name(), filepath.Base(path)+".")
		if taken, err := time.Parse(generationLayout, suffix); related && err == nil {
			times = append(times, taken)
		}
	}
	return times, err
}

func (db *DB) removeOldGenerations(path string, keep int) error {
	earlier, err := generations(path)
	for _, taken := range slices.Backward(earlier) {
		found, unreadable := identityOf(generationPath(path, taken))
		if unreadable != nil || found.id != db.identity.id {
			continue
		}
		keep--
		if keep < 0 {
			err = errors.Join(err, os.Remove(generationPath(path, taken)))
		}
	}
	return err
}
