package bot

import (
	"testing"
)

func TestSmoke(t *testing.T) {
	r := newRig(t, recorded(t, "station", "station-calls", 1), recorded(t, "healthy", "orders", 1)).overSocket().start()
	root := r.command(ops, "station-calls")[0]
	r.command(ops, "")
	r.command(ops, "help")
	r.command(ops, "skwe ordrs")
	r.command(ops, "mute ordrs 2h")
	r.command("G0PRIVATE", "orders")
	r.click(root, "Re-check")
	r.mention(root, "mute 2h")
	r.choose(root, "Flame graph", "off-CPU")
}
