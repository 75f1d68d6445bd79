//go:build !unix

package cluster

import "syscall"

func ownSession() *syscall.SysProcAttr { return nil }
