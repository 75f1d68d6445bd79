//go:build unix

package cluster

import "syscall"

// ownSession keeps Ctrl-C for the lab to handle. Linux also shares processors out
// by session, so a build in the same terminal does not slow the jobs down.
func ownSession() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }
