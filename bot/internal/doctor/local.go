package doctor

import (
	"errors"
	"net"
	"os"
	"syscall"

	"github.com/flink-bp/flink-bp/bot/internal/config"
	"github.com/flink-bp/flink-bp/diagnose/render"
	"github.com/flink-bp/flink-bp/store"
)

func checkAlerts(cfg *config.Config) result {
	if !cfg.Alerts.Enabled() {
		return pass("alerts", "off; setting FLINK_BP_ALERT_TOKEN turns POST /alerts on")
	}
	return pass("alerts", "accepted at POST /alerts on "+cfg.Listen)
}

// botIsRunning goes by what store.Check returned.
func botIsRunning(storeErr error) bool { return errors.Is(storeErr, store.ErrLocked) }

func checkStore(cfg *config.Config, storeErr error) result {
	switch {
	case botIsRunning(storeErr):
		return pass("store", cfg.StoreFile()+" is in use by a running bot, so its content was not checked")
	case storeErr != nil:
		return fail("store", storeErr.Error(), "")
	}
	return pass("store", cfg.StoreFile()+" can be used")
}

func checkBackup(cfg *config.Config, storeErr error) result {
	const subject = "backup"
	if cfg.Backup.Schedule.Off() {
		return pass(subject, "off; setting backup.schedule turns it on")
	}
	if storeErr == nil {
		if err := store.CheckBackupOf(cfg.StoreFile(), cfg.BackupFile()); err != nil {
			return fail(subject, err.Error(), "")
		}
	}
	// Only trying finds some faults, such as a full disk.
	if failure, err := os.ReadFile(cfg.BackupFailureFile()); err == nil && botIsRunning(storeErr) {
		return fail(subject, string(failure), "")
	} else if err == nil {
		return warn(subject, "when the bot last ran: "+string(failure), "")
	}
	newest, err := os.Stat(cfg.BackupFile())
	if err != nil {
		return pass(subject, "none yet; the bot writes the first to "+cfg.BackupFile())
	}
	return pass(subject, cfg.BackupFile()+" was written at "+newest.ModTime().UTC().Format("2006-01-02 15:04 UTC"))
}

func checkListen(cfg *config.Config, storeErr error) result {
	listener, err := net.Listen("tcp", cfg.Listen)
	if err == nil {
		_ = listener.Close() // It has served nobody.
		return pass("listen", cfg.Listen+" is free")
	}
	if botIsRunning(storeErr) && errors.Is(err, syscall.EADDRINUSE) {
		return pass("listen", cfg.Listen+" is in use, as it is while the bot runs")
	}
	return fail("listen", err.Error(), `set "listen" in the configuration to a free address`)
}

func checkFont(path string) result {
	const fix = `install fonts-droid-fallback or fonts-noto-cjk, or set "font" to a font file with Chinese glyphs`
	fonts, err := render.LoadFonts(path)
	switch {
	case err != nil:
		return fail("font", err.Error(), fix)
	case fonts.Fallback() == "":
		return warn("font", "none with Chinese glyphs, so pictures cannot show Chinese", fix)
	}
	return pass("font", fonts.Fallback())
}
