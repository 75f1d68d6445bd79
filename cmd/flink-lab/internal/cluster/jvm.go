package cluster

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// jvm is one Flink process.
type jvm struct {
	name, log string
	cmd       *exec.Cmd
	exited    chan struct{}
}

// openedPackages are the parts of the JDK that Flink reflects on.
var openedPackages = []string{
	"java.lang", "java.net", "java.io", "java.nio", "sun.nio.ch", "java.lang.reflect", "java.text", "java.time",
	"java.util", "java.util.concurrent", "java.util.concurrent.atomic", "java.util.concurrent.locks",
}

func (c *Cluster) startJVM(name, mainClass string, heapMiB int, own settings) (*jvm, error) {
	conf := filepath.Join(c.Dir, name)
	maps.Copy(own, c.settings)
	if err := own.write(conf, c.Version); err != nil {
		return nil, err
	}
	args := []string{
		fmt.Sprintf("-Xms%dm", heapMiB), fmt.Sprintf("-Xmx%dm", heapMiB),
		// Background compiler and collector threads would disturb a small machine's timings.
		"-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:ReservedCodeCacheSize=160m",
		// A thread dump walks every object, dead or alive, so keep the dead few.
		"-Xmn80m",
		// Page faults in fresh memory would otherwise be counted as GC pauses.
		"-XX:+AlwaysPreTouch",
		"-Djava.io.tmpdir=" + c.Dir,
		"--add-exports=jdk.httpserver/sun.net.httpserver=ALL-UNNAMED", // for LoopbackHttp
		"-Dlog4j.configurationFile=" + filepath.Join(conf, "log4j2.properties"),
		"-cp", c.serverJar + string(os.PathListSeparator) + c.flink.classPath(),
	}
	for _, pkg := range openedPackages {
		args = append(args, "--add-opens=java.base/"+pkg+"=ALL-UNNAMED")
	}
	p := &jvm{name: name, log: filepath.Join(conf, "log"), exited: make(chan struct{})}
	log, err := os.Create(p.log)
	if err != nil {
		return nil, err
	}
	defer log.Close()
	p.cmd = exec.Command("java", append(args, "flinkbp.lab.Tether", mainClass, "--configDir", conf)...)
	p.cmd.Dir, p.cmd.Stdout, p.cmd.Stderr = c.Dir, log, log
	p.cmd.Env = append(os.Environ(), "FLINK_PLUGINS_DIR="+c.pluginsDir())
	p.cmd.SysProcAttr = ownSession()
	// Tether halts the JVM when this pipe closes, even if the lab is killed.
	if _, err := p.cmd.StdinPipe(); err != nil {
		return nil, err
	}
	if err := p.cmd.Start(); err != nil {
		return nil, fmt.Errorf("cannot start the %s, which takes Java 11 or 17: %w", name, err)
	}
	go func() {
		_ = p.cmd.Wait()
		close(p.exited)
	}()
	return p, nil
}

func (c *Cluster) pluginsDir() string { return filepath.Join(c.flink.home, "plugins") }

func (p *jvm) kill() {
	if p != nil {
		_ = p.cmd.Process.Kill()
		<-p.exited
	}
}

// crash returns the end of the log if the process has exited.
func (p *jvm) crash() error {
	select {
	case <-p.exited:
		log, _ := os.ReadFile(p.log)
		lines := strings.Split(string(log), "\n")
		return fmt.Errorf("the %s exited:\n%s", p.name, strings.Join(lines[max(0, len(lines)-40):], "\n"))
	default:
		return nil
	}
}
