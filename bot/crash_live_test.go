//go:build live && unix

package bot

import "testing"

func TestLiveKillAtAHundredPoints(t *testing.T) { killOverBothTransports(t, 100) }
