package bot

import (
	"cmp"
	"context"
	"os"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/flink-bp/flink-bp/bot/internal/config"
)

// backupRetries is how many upkeeps pass before a failed backup is tried again: ten minutes' worth.
const backupRetries = 20

// backups is the state of the scheduled copies of the store.
type backups struct {
	// Only the task uses these. A new configuration is acted on at once.
	config *config.Config
	next   time.Time

	mu      sync.Mutex
	failure error
	// newest is the time of the latest copy, or of the start if there is none.
	newest time.Time
}

func (s *backups) state() (newest time.Time, failure error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.newest, s.failure
}

func (s *backups) trouble() error {
	_, failure := s.state()
	return failure
}

func (b *app) addBackups() {
	s := &backups{newest: time.Now()}
	b.every("backups", min(b.options.tuning.upkeep, time.Second), func(context.Context) {
		if cfg := b.config(); cfg != s.config || !time.Now().Before(s.next) {
			b.backUp(s, cfg)
		}
	})
	b.watchCondition("backup", s.trouble, "backup.failing")

	metrics := promauto.With(b.metrics)
	metrics.NewGaugeFunc(prometheus.GaugeOpts{
		Name: "flink_bp_backup_failing", Help: "1 while backup.file cannot be brought up to date, and otherwise 0.",
	}, func() float64 { return oneIf(s.trouble() != nil) })
	metrics.NewGaugeFunc(prometheus.GaugeOpts{
		Name: "flink_bp_backup_age_seconds", Help: "Time since the store's latest backup; 0 while backups are off.",
	}, func() float64 {
		newest, _ := s.state()
		return time.Since(newest).Seconds() * oneIf(!b.config().Backup.Schedule.Off())
	})
}

func (b *app) backUp(s *backups, cfg *config.Config) {
	s.config, s.next = cfg, time.Now().Add(b.options.tuning.upkeep)
	var newest time.Time
	var refusal, err error
	if !cfg.Backup.Schedule.Off() {
		path, keep := cfg.BackupFile(), cfg.Backup.Keep
		// While another store's backup is in the way, this one still gets a copy beside it.
		refusal = b.db.CheckBackup(path)
		if refusal != nil {
			path, keep = b.db.SpareBackup(path), 1
		}
		newest, err = b.copyIfDue(path, keep, cfg.Backup.Schedule)
		if due := cfg.Backup.Schedule.Next(newest); err != nil {
			s.next = time.Now().Add(backupRetries * b.options.tuning.upkeep)
		} else if due.Before(s.next) {
			s.next = due
		}
	}
	failure := cmp.Or(refusal, err)
	noteBackupFailure(cfg, failure)

	s.mu.Lock()
	defer s.mu.Unlock()
	s.failure = failure
	if !newest.IsZero() {
		s.newest = newest
	}
}

// copyIfDue goes by the copy's own date, so that restarts do not put it off.
func (b *app) copyIfDue(path string, keep int, schedule config.Schedule) (newest time.Time, err error) {
	if info, err := os.Stat(path); err == nil && info.Size() > 0 {
		newest = info.ModTime()
		if time.Now().Before(schedule.Next(newest)) {
			return newest, nil
		}
	}
	if err := b.db.Backup(path, keep); err != nil {
		return newest, err
	}
	b.log.Info("backed the store up", "file", path)
	return time.Now(), nil
}

// noteBackupFailure leaves the reason where doctor finds it, since doctor cannot
// open the store while the bot has it. If that fails too, the log still has it.
func noteBackupFailure(cfg *config.Config, failure error) {
	if failure == nil {
		_ = os.Remove(cfg.BackupFailureFile())
		return
	}
	_ = os.WriteFile(cfg.BackupFailureFile(), []byte(failure.Error()), 0o600)
}
