package doctor

import (
	"errors"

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

func checkStore(path string) result {
	switch err := store.Check(path); {
	case errors.Is(err, store.ErrLocked):
		return pass("store", path+" is in use by a running bot, so its content was not checked")
	case err != nil:
		return fail("store", err.Error(), "")
	}
	return pass("store", path+" can be used")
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
