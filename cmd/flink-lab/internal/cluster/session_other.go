//go:build !unix

package cluster

import "os/exec"

func ownSession(*exec.Cmd) {}

func dropRoot(string, ...*exec.Cmd) error { return nil }
