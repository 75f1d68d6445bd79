package store

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	bolt "go.etcd.io/bbolt"
)

type watch struct {
	Channel string `json:"channel"`
}

const (
	watches = Table[watch]("watches")
	blobs   = Table[[]byte]("blobs")
)

func openAt(t *testing.T, path string, steps ...migration) *DB {
	t.Helper()
	db, err := open(path, steps)
	require.NoError(t, err)
	t.Cleanup(func() { db.Close() })
	return db
}

// filledFile returns the path of a closed store with enough records for many pages.
func filledFile(t *testing.T, steps ...migration) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "data", "flink-bp.db")
	db := openAt(t, path, steps...)
	require.NoError(t, db.Update(func(tx *Tx) error {
		for i := range 500 {
			require.NoError(t, watches.Put(tx, fmt.Sprint("job-", i), watch{strings.Repeat("c", 100)}))
		}
		return nil
	}))
	require.NoError(t, db.Close())
	return path
}

func contents(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return data
}

func TestTable(t *testing.T) {
	db := openAt(t, filepath.Join(t.TempDir(), "db"))
	_, found, err := watches.Get(db, "prod/a")
	require.NoError(t, err)
	assert.False(t, found)
	require.NoError(t, watches.Delete(db, "prod/a"))

	for _, key := range []string{"prod/b", "test/a", "prod/a", "prod/c"} {
		require.NoError(t, watches.Put(db, key, watch{key}))
	}
	require.NoError(t, watches.Delete(db, "prod/c"))
	records, err := watches.List(db, "prod/")
	require.NoError(t, err)
	assert.Equal(t, []Record[watch]{{"prod/a", watch{"prod/a"}}, {"prod/b", watch{"prod/b"}}}, records)
	keys, err := watches.Keys(db, "")
	require.NoError(t, err)
	assert.Equal(t, []string{"prod/a", "prod/b", "test/a"}, keys)

	require.NoError(t, Table[[]byte](watches).Put(db, "prod/b", []byte("{")))
	_, _, err = watches.Get(db, "prod/b")
	assert.ErrorContains(t, err, db.bolt.Path()+`: record "prod/b" in watches is damaged`)
	assert.ErrorContains(t, err, "restore a backup")
}

func TestUpdateIsAtomicAcrossTables(t *testing.T) {
	db := openAt(t, filepath.Join(t.TempDir(), "db"))
	failure := errors.New("changed my mind")
	err := db.Update(func(tx *Tx) error {
		return errors.Join(watches.Put(tx, "a", watch{}), blobs.Put(tx, "a", []byte{1}), failure)
	})
	require.ErrorIs(t, err, failure)
	_, watched, _ := watches.Get(db, "a")
	_, stored, _ := blobs.Get(db, "a")
	assert.False(t, watched || stored)
}

func TestOneFailureInABatchLosesNoOtherChange(t *testing.T) {
	db := openAt(t, filepath.Join(t.TempDir(), "db"))
	failure, keys := errors.New("changed my mind"), []string{"a", "b", "c", "d"}
	var writers sync.WaitGroup
	for _, key := range keys {
		writers.Go(func() { assert.NoError(t, db.Batch(func(tx *Tx) error { return blobs.Put(tx, key, []byte{1}) })) })
	}
	assert.ErrorIs(t, db.Batch(func(tx *Tx) error { return errors.Join(blobs.Put(tx, "e", []byte{1}), failure) }), failure)
	writers.Wait()
	stored, err := blobs.Keys(db, "")
	require.NoError(t, err)
	assert.Equal(t, keys, stored)
	assert.NoError(t, db.WriteError())
}

func TestBadFilesAreRefusedAndLeftUntouched(t *testing.T) {
	page := os.Getpagesize()
	rewritten := func(change func([]byte) []byte) string {
		path := filledFile(t)
		require.NoError(t, os.WriteFile(path, change(contents(t, path)), 0o600))
		return path
	}
	foreign := filepath.Join(t.TempDir(), "other.db")
	other, err := bolt.Open(foreign, 0o600, nil)
	require.NoError(t, err)
	require.NoError(t, errors.Join(watches.Put(&DB{bolt: other}, "a", watch{}), other.Close()))
	locked := filledFile(t)
	openAt(t, locked)

	for name, c := range map[string]struct{ path, want string }{
		"newer":     {filledFile(t, func(*Tx) error { return nil }), "has format 2, and this release reads up to format 1"},
		"locked":    {locked, "in use by another process"},
		"foreign":   {foreign, "no format version"},
		"text":      {rewritten(func([]byte) []byte { return []byte("listen: :8080\n") }), "damaged"},
		"no bytes":  {rewritten(func([]byte) []byte { return nil }), "is an empty file, as a failed copy leaves one: restore a backup"},
		"cut short": {rewritten(func(b []byte) []byte { return b[:5*page] }), "cut short"},
		"overwritten pages": {rewritten(func(b []byte) []byte {
			copy(b[4*page:], bytes.Repeat([]byte{0xa5}, 3*page))
			return b
		}), "damaged"},
	} {
		t.Run(name, func(t *testing.T) {
			before := contents(t, c.path)
			_, err := open(c.path, nil)
			require.ErrorContains(t, err, c.want)
			assert.ErrorContains(t, err, c.path)
			assert.ErrorContains(t, Check(c.path, nil), c.want)
			assert.True(t, bytes.Equal(before, contents(t, c.path)), "the file changed")
		})
	}
}

func TestCheckReadsRecordsAndWritesNone(t *testing.T) {
	path := filledFile(t)
	before := contents(t, path)
	err := Check(path, func(db *DB) error {
		require.NoError(t, watches.Delete(db, "job-1"))
		return db.Update(func(tx *Tx) error {
			require.NoError(t, blobs.Put(tx, "a", []byte{1}))
			_, err := Table[int](watches).List(tx, "")
			return err
		})
	})
	assert.ErrorContains(t, err, "is damaged")
	assert.True(t, bytes.Equal(before, contents(t, path)), "the file changed")
}

func TestMigration(t *testing.T) {
	appending := func(suffix string) migration {
		return func(tx *Tx) error {
			w, _, err := watches.Get(tx, "job-1")
			return errors.Join(err, watches.Put(tx, "job-1", watch{w.Channel + suffix}))
		}
	}
	suffix := func(db *DB) string {
		w, _, err := watches.Get(db, "job-1")
		require.NoError(t, errors.Join(err, db.Close()))
		return strings.TrimLeft(w.Channel, "c")
	}
	path := filledFile(t)

	_, err := open(path, []migration{appending("2"), func(*Tx) error { return errors.New("no") }})
	require.ErrorContains(t, err, "upgrading from format 2 failed")
	assert.Empty(t, suffix(openAt(t, path)), "a failed upgrade undoes its earlier steps")

	assert.Equal(t, "2", suffix(openAt(t, path, appending("2"))))
	assert.Equal(t, "234", suffix(openAt(t, path, appending("2"), appending("3"), appending("4"))), "each step runs once")
	assert.Empty(t, suffix(openAt(t, path+".format-1")), "the old release can open the saved copy")
}

func TestFullDiskIsSurvivedAndReported(t *testing.T) {
	db := openAt(t, filledFile(t))
	db.bolt.MaxSize = 1 << 20
	require.Error(t, blobs.Put(db, "large", make([]byte, 2<<20)))
	assert.Error(t, db.WriteError())

	require.NoError(t, blobs.Put(db, "small", []byte{1}))
	require.Error(t, db.Update(func(*Tx) error { return errors.New("the caller's own") }))
	assert.NoError(t, db.WriteError())
}
