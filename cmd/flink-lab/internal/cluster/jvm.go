package cluster

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// openedPackages are the parts of the JDK that Flink reflects on.
var openedPackages = []string{
	"java.lang", "java.net", "java.io", "java.nio", "sun.nio.ch", "java.lang.reflect", "java.text", "java.time",
	"java.util", "java.util.concurrent", "java.util.concurrent.atomic", "java.util.concurrent.locks",
}

// startFlink starts a JobManager or a TaskManager.
func (c *Cluster) startFlink(name, mainClass string, heapMiB int, own settings) (*process, error) {
	conf := filepath.Join(c.Dir, name)
	maps.Copy(own, c.settings)
	if err := own.write(conf, c.Version); err != nil {
		return nil, err
	}
	flags := []string{"-Dlog4j.configurationFile=" + filepath.Join(conf, "log4j2.properties")}
	for _, pkg := range openedPackages {
		flags = append(flags, "--add-opens=java.base/"+pkg+"=ALL-UNNAMED")
	}
	return c.startJVM(name, heapMiB, c.flink.classPath, flags, mainClass, "--configDir", conf)
}

// startJVM runs a main class under Tether, which halts it when its standard input closes.
func (c *Cluster) startJVM(name string, heapMiB int, classPath, flags []string, main ...string) (*process, error) {
	cmd := exec.Command("java", slices.Concat(flags, []string{
		fmt.Sprintf("-Xms%dm", heapMiB), fmt.Sprintf("-Xmx%dm", heapMiB),
		// Background compiler and collector threads would disturb a small machine's timings.
		"-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:ReservedCodeCacheSize=160m",
		// A thread dump walks every object, dead or alive, so keep the dead few.
		"-Xmn80m",
		// Page faults in fresh memory would otherwise be counted as GC pauses.
		"-XX:+AlwaysPreTouch",
		"-Djava.io.tmpdir=" + c.Dir,
		"--add-exports=jdk.httpserver/sun.net.httpserver=ALL-UNNAMED", // for LoopbackHttp
		"-cp", joinPaths(append([]string{c.serverJar}, classPath...)),
		"flinkbp.lab.Tether",
	}, main)...)
	cmd.Env = append(os.Environ(), "FLINK_PLUGINS_DIR="+filepath.Join(c.flink.home, "plugins"))
	p, err := c.start(name, cmd)
	if err != nil {
		return nil, fmt.Errorf("%w (it takes Java 17)", err)
	}
	p.stop = cmd.Process.Kill
	return p, nil
}

func joinPaths(paths []string) string { return strings.Join(paths, string(os.PathListSeparator)) }
