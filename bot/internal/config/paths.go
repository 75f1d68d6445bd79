package config

import (
	"cmp"
	"path/filepath"
)

// StoreFile returns the path of the store.
func (c *Config) StoreFile() string { return filepath.Join(c.DataDir, "flink-bp.db") }

// BackupFile returns the path of the newest backup.
func (c *Config) BackupFile() string {
	return cmp.Or(c.Backup.File, filepath.Join(c.DataDir, "flink-bp.backup.db"))
}

// BackupFailureFile returns the path of a file that exists while backups fail, and says why.
func (c *Config) BackupFailureFile() string { return filepath.Join(c.DataDir, "backup-failure.txt") }
