package store

import (
	"os"
	"path/filepath"
	"runtime"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestCheckRefusesWhatOpenCannotWrite(t *testing.T) {
	readOnly := filledFile(t)
	folder := filepath.Dir(readOnly)
	for dir := folder; dir != filepath.Clean(os.TempDir()); dir = filepath.Dir(dir) {
		require.NoError(t, os.Chmod(dir, 0o755))
	}
	require.NoError(t, os.Symlink("unmounted", filepath.Join(folder, "link")))
	require.NoError(t, os.Chmod(readOnly, 0o444))
	require.NoError(t, os.Chmod(folder, 0o555))
	t.Cleanup(func() { _ = os.Chmod(folder, 0o755) })

	// Root may write anywhere, so this thread stops being root. For other users it changes nothing.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	_ = syscall.Setfsuid(65532)
	defer func() { _ = syscall.Setfsuid(os.Geteuid()) }()
	if file, err := os.OpenFile(readOnly, os.O_RDWR, 0); err == nil {
		require.NoError(t, file.Close())
		t.Skip("root cannot become another user here, as in a container with only one")
	}

	for _, name := range []string{"flink-bp.db", "new.db", "sub/new.db", "link/new.db"} {
		path := filepath.Join(folder, name)
		_, err := Open(path)
		require.Error(t, err, name)
		assert.Error(t, Check(path, nil), name)
	}
	assert.ErrorContains(t, CheckBackupOf(readOnly, filepath.Join(folder, "backups", "copy.db")), "set backup.file")
}
