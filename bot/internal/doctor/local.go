package doctor

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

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

func checkStore(dir string) result {
	path := filepath.Join(dir, "flink-bp.db")
	switch err := tryStore(path); {
	case errors.Is(err, store.ErrLocked):
		return pass("store", path+" is in use by a running bot, so its content was not checked")
	case err != nil:
		return fail("store", err.Error(), "")
	}
	return pass("store", path+" can be used")
}

// tryStore creates nothing, since a file made by whoever runs the doctor might
// be closed to the bot's own user.
func tryStore(path string) error {
	existing := path
	for _, err := os.Stat(existing); errors.Is(err, fs.ErrNotExist) && existing != filepath.Dir(existing); _, err = os.Stat(existing) {
		existing = filepath.Dir(existing)
	}
	if existing == path {
		db, err := store.Open(path)
		if err != nil {
			return err
		}
		return db.Close()
	}
	probe, err := os.MkdirTemp(existing, "doctor")
	if err != nil {
		return fmt.Errorf("cannot create %s: %w: let this user write there, or choose another data_dir", path, err)
	}
	return os.Remove(probe)
}

func checkFont(cfg *config.Config, flag string) result {
	const fix = `install fonts-droid-fallback or fonts-noto-cjk, or set "font" to a font file with Chinese glyphs`
	fonts, err := render.LoadFonts(cmp.Or(flag, cfg.Font))
	switch {
	case err != nil:
		return fail("font", err.Error(), fix)
	case fonts.Fallback() == "":
		return warn("font", "none with Chinese glyphs, so pictures cannot show Chinese", fix)
	}
	return pass("font", fonts.Fallback())
}
