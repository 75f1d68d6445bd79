package cluster

import (
	"context"
	"fmt"
	"maps"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

const loopback = "127.0.0.1"

// settings is Flink configuration, by key.
type settings map[string]string

// baseSettings spells out what Flink's start scripts would work out, since the
// conda-forge package has none.
func (c *Cluster) baseSettings(restPort, rpcPort int) settings {
	s := settings{
		"rest.address":            loopback,
		"rest.bind-address":       loopback,
		"rest.port":               strconv.Itoa(restPort),
		"jobmanager.rpc.address":  loopback,
		"jobmanager.bind-host":    loopback,
		"jobmanager.rpc.port":     strconv.Itoa(rpcPort),
		"taskmanager.host":        loopback,
		"taskmanager.bind-host":   loopback,
		"io.tmp.dirs":             c.Dir,
		"web.tmpdir":              c.Dir,
		"state.checkpoints.dir":   "file://" + filepath.ToSlash(c.Dir) + "/checkpoints",
		"rest.flamegraph.enabled": strconv.FormatBool(!c.options.NoFlameGraph),

		// A lost process is noticed in seconds rather than a minute.
		"heartbeat.interval": "2000",
		"heartbeat.timeout":  "20000",
		// Each job gets subtasks on both TaskManagers. The first key is 1.18's.
		"cluster.evenly-spread-out-slots": "true",
		"taskmanager.load-balance.mode":   "SLOTS",
		"slot.idle.timeout":               "5000",

		"taskmanager.numberOfTaskSlots":              "40",
		"taskmanager.cpu.cores":                      "1",
		"taskmanager.memory.task.heap.size":          strconv.Itoa(c.options.heapMiB()-64) + "m",
		"taskmanager.memory.task.off-heap.size":      "0m",
		"taskmanager.memory.framework.heap.size":     "64m",
		"taskmanager.memory.framework.off-heap.size": "128m",
		"taskmanager.memory.managed.size":            "640m",
		"taskmanager.memory.network.min":             "64m",
		"taskmanager.memory.network.max":             "64m",
		"taskmanager.memory.jvm-metaspace.size":      "256m",
		"taskmanager.memory.jvm-overhead.min":        "192m",
		"taskmanager.memory.jvm-overhead.max":        "192m",
		// Small buffers fill quickly, so backpressure settles within the warm-up.
		"taskmanager.memory.segment-size": "4kb",
	}
	if c.options.Connectors {
		delete(s, "rest.flamegraph.enabled")
		delete(s, "taskmanager.memory.segment-size")
		s["taskmanager.memory.network.min"], s["taskmanager.memory.network.max"] = "256m", "256m"
		// Each slot gets its share, which RocksDB and Python divide between them.
		s["taskmanager.memory.managed.size"] = "5g"
	}
	if key, value, ok := strings.Cut(c.options.Setting, "="); ok {
		s[key] = value
	}
	if c.options.NoMetrics {
		s["metrics.fetcher.update-interval"] = "0"
	}
	return s
}

// enableTLS makes a self-signed certificate for the REST port and sets CAFile.
func (c *Cluster) enableTLS(ctx context.Context) error {
	const password = "flink-lab" // guards a key that lives as long as this loopback cluster
	keystore := filepath.Join(c.Dir, "rest.p12")
	c.CAFile = filepath.Join(c.Dir, "ca.pem")
	for _, args := range [][]string{
		{
			"-genkeypair", "-keyalg", "RSA", "-dname", "CN=flink-lab", "-ext", "SAN=ip:" + loopback + ",dns:localhost",
			"-ext", "bc:c",
		},
		{"-exportcert", "-rfc", "-file", c.CAFile},
	} {
		if err := runTool(ctx, "keytool",
			append(args, "-alias", "rest", "-keystore", keystore, "-storepass", password)...); err != nil {
			return err
		}
	}
	maps.Copy(c.settings, settings{
		"security.ssl.rest.enabled":           "true",
		"security.ssl.rest.keystore":          keystore,
		"security.ssl.rest.keystore-password": password,
		"security.ssl.rest.key-password":      password,
		// Flink's default cipher before 2.2 is one that Go no longer offers.
		"security.ssl.algorithms": "TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256",
	})
	return nil
}

func prometheusSettings(port int) settings {
	return settings{
		"metrics.reporter.prom.factory.class": "org.apache.flink.metrics.prometheus.PrometheusReporterFactory",
		// The reporter ignores what YAML reads as a number, and refuses a range of one.
		"metrics.reporter.prom.port": fmt.Sprintf("%d,%d", port, port),
	}
}

const logSettings = `rootLogger.level = WARN
rootLogger.appenderRef.out.ref = out
appender.out.name = out
appender.out.type = Console
appender.out.layout.type = PatternLayout
appender.out.layout.pattern = %d %p %c{1} %m%n
`

// write makes dir a configuration folder for the given Flink version.
func (s settings) write(dir, version string) error {
	var text strings.Builder
	for _, key := range slices.Sorted(maps.Keys(s)) {
		fmt.Fprintf(&text, "%s: %s\n", key, s[key])
	}
	name := "config.yaml"
	if strings.HasPrefix(version, "1.18.") {
		name = "flink-conf.yaml"
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(dir, "log4j2.properties"), []byte(logSettings), 0o644); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, name), []byte(text.String()), 0o644)
}

// freePorts checks that first is free, or picks a port if it is 0, and picks more.
func freePorts(first, more int) ([]int, error) {
	ports := append([]int{first}, make([]int, more)...)
	for i, port := range ports {
		listener, err := net.Listen("tcp", net.JoinHostPort(loopback, strconv.Itoa(port)))
		if err != nil {
			return nil, err
		}
		defer listener.Close()
		ports[i] = listener.Addr().(*net.TCPAddr).Port
	}
	return ports, nil
}
