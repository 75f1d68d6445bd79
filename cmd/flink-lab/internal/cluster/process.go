package cluster

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// process is a server of the lab's. Each must end when its standard input
// closes, which it does even if the lab is killed.
type process struct {
	name, log string
	// stop ends it at once.
	stop   func() error
	exited chan struct{}
}

// start runs cmd in the cluster's folder, with its output in <name>/log.
func (c *Cluster) start(name string, cmd *exec.Cmd) (*process, error) {
	p := &process{name: name, log: filepath.Join(c.Dir, name, "log"), exited: make(chan struct{})}
	if err := os.MkdirAll(filepath.Dir(p.log), 0o755); err != nil {
		return nil, err
	}
	log, err := os.Create(p.log)
	if err != nil {
		return nil, err
	}
	defer log.Close()
	cmd.Dir, cmd.Stdout, cmd.Stderr = c.Dir, log, log
	ownSession(cmd)
	input, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, fmt.Errorf("cannot start the %s: %w", name, err)
	}
	p.stop = input.Close
	go func() {
		_ = cmd.Wait()
		close(p.exited)
	}()
	return p, nil
}

func (p *process) kill() {
	if p != nil {
		_ = p.stop()
		<-p.exited
	}
}

// crash returns the end of the log if the process has exited.
func (p *process) crash() error {
	select {
	case <-p.exited:
		log, _ := os.ReadFile(p.log)
		lines := strings.Split(string(log), "\n")
		return fmt.Errorf("the %s exited:\n%s", p.name, strings.Join(lines[max(0, len(lines)-40):], "\n"))
	default:
		return nil
	}
}
