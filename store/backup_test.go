package store

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	bolt "go.etcd.io/bbolt"
)

// marked opens a new store whose one record is mark.
func marked(t *testing.T, mark string) *DB {
	db := openAt(t, filepath.Join(t.TempDir(), "flink-bp.db"))
	require.NoError(t, watches.Put(db, "mark", watch{mark}))
	return db
}

// withoutID closes a store, and leaves its file as releases before ids wrote it.
func withoutID(t *testing.T, db *DB) (path string) {
	path = db.bolt.Path()
	require.NoError(t, db.bolt.Update(func(tx *bolt.Tx) error { return tx.Bucket(metaBucket).Delete(idKey) }))
	require.NoError(t, db.Close())
	return path
}

// marks returns the mark of each backup at path: the newest, then the others from the oldest on.
func marks(t *testing.T, path string) (found []string) {
	files, err := filepath.Glob(path + "*")
	require.NoError(t, err)
	for _, file := range files {
		require.NoError(t, Check(file, func(db *DB) error {
			w, _, err := watches.Get(db, "mark")
			found = append(found, w.Channel)
			return err
		}))
	}
	return found
}

func backUp(t *testing.T, db *DB, path string, marks ...string) {
	for _, mark := range marks {
		require.NoError(t, errors.Join(watches.Put(db, "mark", watch{mark}), db.Backup(path, 2)))
	}
}

func TestBackupWhileWriting(t *testing.T) {
	db := openAt(t, filledFile(t))
	written := make(chan error)
	go func() { written <- watches.Put(db, "job-1", watch{"new"}) }()
	restored := filepath.Join(t.TempDir(), "backups", "copy.db")
	require.NoError(t, db.Backup(restored, 1))
	require.NoError(t, <-written)
	assert.ErrorContains(t, db.Backup(db.bolt.Path(), 1), "is the store itself")

	records, err := watches.List(openAt(t, restored), "")
	require.NoError(t, err)
	assert.Len(t, records, 500)
}

func TestBackupsKeepGenerations(t *testing.T) {
	db, path := marked(t, ""), filepath.Join(t.TempDir(), "copy.db")
	for i := range 5 {
		require.NoError(t, errors.Join(watches.Put(db, "mark", watch{fmt.Sprint(i)}), db.Backup(path, 3)))
	}
	assert.Equal(t, []string{"4", "2", "3"}, marks(t, path))

	restored := filepath.Join(t.TempDir(), "flink-bp.db")
	require.NoError(t, os.WriteFile(restored, contents(t, path), 0o600))
	backUp(t, openAt(t, restored), path, "restored")
	assert.Equal(t, []string{"restored", "4"}, marks(t, path), "a restored store carries on")
}

func TestNoStoreReplacesAnothersBackup(t *testing.T) {
	path := filepath.Join(t.TempDir(), "copy.db")
	backUp(t, marked(t, ""), path, "a1", "a2")
	other := marked(t, "")
	assert.ErrorContains(t, other.Backup(path, 1), "is of another store")
	assert.ErrorContains(t, CheckBackupOf(filepath.Join(t.TempDir(), "lost.db"), path), "is of another store")
	assert.Equal(t, []string{"a2", "a1"}, marks(t, path))

	require.NoError(t, os.Remove(path))
	backUp(t, other, path, "b1", "b2", "b3")
	assert.Equal(t, []string{"b3", "a1", "b2"}, marks(t, path), "nor does it remove one as too old")

	require.NoError(t, os.WriteFile(path, []byte("someone's notes"), 0o600))
	assert.ErrorContains(t, other.Backup(path, 1), "cannot be read as a store")
}

func TestABackupWithoutAnIDIsNeverRemoved(t *testing.T) {
	path := withoutID(t, marked(t, "old"))
	empty := openAt(t, withoutID(t, openAt(t, filepath.Join(t.TempDir(), "flink-bp.db"))))
	for _, db := range []*DB{marked(t, "new"), empty} {
		assert.ErrorContains(t, db.Backup(path, 1), "is of another store")
	}

	upgraded := withoutID(t, marked(t, ""))
	require.NoError(t, CheckBackupOf(upgraded, path))
	backUp(t, openAt(t, upgraded), path, "1", "2", "3")
	assert.Equal(t, []string{"3", "old", "2"}, marks(t, path))
}
