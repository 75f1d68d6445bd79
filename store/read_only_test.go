package store

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestReadChangesNothingAndSaysWhyItCannot(t *testing.T) {
	const notes = Table[string]("notes")
	path := filepath.Join(t.TempDir(), "db")
	read := func(db *DB) error {
		note, _, err := notes.Get(db, "a")
		assert.Equal(t, "kept", note)
		assert.NoError(t, notes.Put(db, "a", "changed"))
		return err
	}
	require.ErrorContains(t, Read(path, read), "there is no store at")
	assert.NoFileExists(t, path)

	db, err := Open(path)
	require.NoError(t, err)
	require.NoError(t, notes.Put(db, "a", "kept"))
	require.ErrorIs(t, Read(path, read), ErrLocked)
	require.NoError(t, db.Close())

	before, err := os.ReadFile(path)
	require.NoError(t, err)
	require.NoError(t, Read(path, read))
	after, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, before, after)

	for _, content := range [][]byte{[]byte("no database"), before[:2*os.Getpagesize()]} {
		require.NoError(t, os.WriteFile(path, content, 0o600))
		assert.ErrorContains(t, Read(path, read), "is damaged or is not flink-bp's")
	}
}
