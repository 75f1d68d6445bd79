package prove

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"strings"
	"text/tabwriter"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/flink-bp/flink-bp/cmd/flink-lab/internal/cluster"
	"github.com/flink-bp/flink-bp/diagnose/ctxtime"
)

// gatedJob is a job whose cost per record grows with one parameter.
type gatedJob struct {
	name, params string
	rate         int
	knob         string
	cost         int
	// busier doubles the traffic of its costlier deploy too.
	busier bool
}

// The last three compute. The lookup join is unchained because its source is a legacy one, whose chain Flink does not time.
var gatedJobs = []gatedJob{
	{"lookup", "job=orders", 60, "cost", 4, false},
	{"skewed", "job=orders shuffle=hash hot=0.5", 40, "cost", 6, true},
	{"chained", "job=orders shuffle=none", 100, "cost", 2, false},
	{"socket", "job=orders work=socket", 40, "cost", 8, false},
	{"stages", "job=stages", 40, "cost", 10, true},
	{"sql-group", "job=sql query=group", 50, "cost", 4, false},
	{"sql-lookup", "job=sql query=lookup pipeline.operator-chaining.enabled=false", 40, "cost", 6, false},
	{"rank", "job=orders work=rank parallelism=1", 40, "cost", 16, false},
	{"rank-keyed", "job=orders work=rank shuffle=hash parallelism=1", 10, "cost", 64, true},
	{"rocksdb", "job=profiles state.backend.type=rocksdb parallelism=1 keys=100 pages=50 page=256", 20, "reads", 1000, false},
}

// The kinds of redeploy.
const (
	unchanged = "unchanged"
	doubled   = "double-traffic"
	costlier  = "costlier"
)

// Redeploy is one job's deploy, and what the gate made of it.
type Redeploy struct {
	job  gatedJob
	kind string
	// exit is the code of "flink-bp compare", and answer its JSON.
	exit   int
	answer struct {
		Verdict string
		Cost    struct{ Ratio, Low, High float64 }
	}
}

// Redeploys is the outcome of Gate.
type Redeploys []*Redeploy

const (
	// waves keeps the jobs from queueing for two cores, which would make one's traffic another's cost.
	waves = 2
	// warmUp is a little more than flink-bp waits for, so that all windows of a wave begin together.
	warmUp = 62 * time.Second
)

// Gate redeploys every job in each way, between the two commands that the manual
// gives for a CI job. Their folders are left in dir.
func Gate(ctx context.Context, version, binary, dir string) (all Redeploys, err error) {
	lab, err := cluster.Start(ctx, cluster.Options{Version: version})
	if err != nil {
		return nil, err
	}
	defer lab.Close()
	g := &gate{lab: lab, binary: binary, dir: dir}
	var byWave [waves]Redeploys
	for _, job := range gatedJobs {
		for _, kind := range []string{unchanged, doubled, costlier} {
			r, wave := &Redeploy{job: job, kind: kind}, len(all)%waves
			all, byWave[wave] = append(all, r), append(byWave[wave], r)
		}
	}
	for _, wave := range byWave {
		if err := g.try(ctx, wave); err != nil {
			return nil, errors.Join(err, lab.Crashed())
		}
	}
	return all, lab.Crashed()
}

type gate struct {
	lab         *cluster.Cluster
	binary, dir string
}

func (r *Redeploy) name() string { return r.job.name + "-" + r.kind }

// try takes each step for all jobs together, so that no job is observed while another starts.
func (g *gate) try(ctx context.Context, wave Redeploys) error {
	for _, later := range []bool{false, true} {
		for _, r := range wave {
			if _, err := g.lab.Submit(ctx, r.name(), r.params(later)); err != nil {
				return err
			}
		}
		if err := ctxtime.Sleep(ctx, warmUp); err != nil {
			return err
		}
		var running errgroup.Group
		for _, r := range wave {
			running.Go(func() error { return g.observe(ctx, r, later) })
		}
		if err := running.Wait(); err != nil {
			return err
		}
		for _, r := range wave {
			if err := g.lab.Cancel(ctx, r.name()); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *Redeploy) params(later bool) []string {
	rate, cost := r.job.rate, r.job.cost
	if later && (r.kind == doubled || r.kind == costlier && r.job.busier) {
		rate *= 2
	}
	if later && r.kind == costlier {
		cost = cost * 3 / 2
	}
	return strings.Fields(fmt.Sprintf("%s payload=100 rate=%d %s=%d", r.job.params, rate, r.job.knob, cost))
}

func (g *gate) observe(ctx context.Context, r *Redeploy, later bool) error {
	before, after := filepath.Join(g.dir, r.name(), "before"), filepath.Join(g.dir, r.name(), "after")
	if !later {
		_, err := g.run(ctx, "diagnose", r.name(), "--window", "2m", "--fail-on", "never", "--out", before)
		return err
	}
	answer, err := g.run(ctx, "compare", before, r.name(), "--out", after, "--json")
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && len(answer) > 0 {
		r.exit = exit.ExitCode()
	} else if err != nil {
		return err
	}
	return json.Unmarshal(answer, &r.answer)
}

func (g *gate) run(ctx context.Context, args ...string) ([]byte, error) {
	command := exec.CommandContext(ctx, g.binary, append(args, "--flink", g.lab.URL, "--wait", "5m")...)
	var said bytes.Buffer
	command.Stderr = &said
	out, err := command.Output()
	if err != nil {
		err = fmt.Errorf("flink-bp %s: %w\n%s", strings.Join(args, " "), err, &said)
	}
	return out, err
}

// The exit codes of "flink-bp compare".
const passed, worse, inconclusive = 0, 1, 3

func (all Redeploys) count(kind string, exit int) (n int) {
	for _, r := range all {
		if r.kind == kind && r.exit == exit {
			n++
		}
	}
	return n
}

// Err is nil if every unchanged job passed, and nine in ten of the costlier ones were caught.
func (all Redeploys) Err() error {
	if all.count(unchanged, passed)+all.count(doubled, passed) < 2*len(gatedJobs) {
		return errors.New("not every unchanged job passed")
	}
	if 10*all.count(costlier, worse) < 9*len(gatedJobs) {
		return errors.New("too few of the costlier deploys were caught")
	}
	return nil
}

// Write prints a line for each redeploy, and the counts for each kind.
func (all Redeploys) Write(w io.Writer) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "REDEPLOY\tEXIT\tJOB'S COST\tINTERVAL\tVERDICT")
	for _, r := range all {
		cost := r.answer.Cost
		fmt.Fprintf(table, "%s\t%d\t%.2fx\t%.2f to %.2f\t%s\n",
			r.name(), r.exit, cost.Ratio, cost.Low, cost.High, r.answer.Verdict)
	}
	for _, kind := range []string{unchanged, doubled, costlier} {
		fmt.Fprintf(table, "%s: %d passed, %d worse, %d inconclusive\n",
			kind, all.count(kind, passed), all.count(kind, worse), all.count(kind, inconclusive))
	}
	return table.Flush()
}
