package cluster

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Autoscaler is Flink's own, which only gives advice here.
type Autoscaler struct {
	cluster   *Cluster
	classPath []string
}

// Autoscaler fetches it, which takes a while the first time. It is built on Flink 1.
func (c *Cluster) Autoscaler(ctx context.Context) (*Autoscaler, error) {
	jars, err := mavenJars(ctx, "autoscaler")
	if err != nil {
		return nil, err
	}
	classPath := append(slices.Clone(c.flink.classPath), jars)
	own, err := compile(ctx, classPath, "autoscaler")
	return &Autoscaler{c, append(classPath, own)}, err
}

// Advise watches jobs for a window. It returns, by job id, the parallelism overrides that
// the autoscaler would set. A job that it would leave alone has none.
func (a *Autoscaler) Advise(ctx context.Context, window time.Duration, jobIDs []string) (map[string]string, error) {
	main := []string{"flinkbp.lab.Autoscaler", a.cluster.URL, strconv.Itoa(int(window.Seconds()))}
	p, err := a.cluster.startJVM("autoscaler", 256, a.classPath, nil, append(main, jobIDs...)...)
	if err != nil {
		return nil, err
	}
	defer p.kill()
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-p.exited:
	}
	log, err := os.ReadFile(p.log)
	if err != nil {
		return nil, err
	}
	advice := map[string]string{}
	for line := range strings.Lines(string(log)) {
		switch words := strings.Fields(line); {
		case len(words) == 3 && words[0] == "advice":
			advice[words[1]] = words[2]
		case strings.HasPrefix(line, "error "):
			return nil, fmt.Errorf("the autoscaler failed: %s", line)
		case line == "done\n":
			return advice, nil
		}
	}
	return nil, p.crash()
}
