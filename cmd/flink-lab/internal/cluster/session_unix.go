//go:build unix

package cluster

import (
	"os"
	"os/exec"
	"syscall"
)

// nobody is the id of the user and group that own nothing.
const nobody = 65534

// ownSession keeps Ctrl-C for the lab to handle. Linux also shares processors out
// by session, so a build in the same terminal does not slow the jobs down.
func ownSession(cmd *exec.Cmd) {
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = new(syscall.SysProcAttr)
	}
	cmd.SysProcAttr.Setsid = true
}

// dropRoot gives dir and the commands to an ordinary user if the lab runs as root.
func dropRoot(dir string, commands ...*exec.Cmd) error {
	if os.Geteuid() != 0 {
		return nil
	}
	for _, cmd := range commands {
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	}
	return os.Chown(dir, nobody, nobody)
}
