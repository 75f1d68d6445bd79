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
	"sync"
	"text/tabwriter"

	"golang.org/x/sync/errgroup"

	"github.com/flink-bp/flink-bp/cmd/flink-lab/internal/cluster"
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

// The last three compute, lightly enough for two cores to carry all thirty runs.
var gatedJobs = []gatedJob{
	{"lookup", "job=orders", 60, "cost", 4, false},
	{"skewed", "job=orders shuffle=hash hot=0.5", 40, "cost", 6, true},
	{"chained", "job=orders shuffle=none", 100, "cost", 2, false},
	{"socket", "job=orders work=socket", 40, "cost", 8, false},
	{"stages", "job=stages", 40, "cost", 10, true},
	{"sql-group", "job=sql query=group", 50, "cost", 4, false},
	{"sql-lookup", "job=sql query=lookup", 40, "cost", 6, false},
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

// Gate redeploys every job in each way, side by side, between the two commands that
// the manual gives for a CI job. Their folders are left in dir.
func Gate(ctx context.Context, version, binary, dir string) (Redeploys, error) {
	lab, err := cluster.Start(ctx, cluster.Options{Version: version})
	if err != nil {
		return nil, err
	}
	defer lab.Close()
	g := &gate{lab: lab, binary: binary, dir: dir}
	var all Redeploys
	running, ctx := errgroup.WithContext(ctx)
	for _, job := range gatedJobs {
		for _, kind := range []string{unchanged, doubled, costlier} {
			r := &Redeploy{job: job, kind: kind}
			all = append(all, r)
			running.Go(func() error { return g.try(ctx, r) })
		}
	}
	return all, errors.Join(running.Wait(), lab.Crashed())
}

type gate struct {
	lab         *cluster.Cluster
	binary, dir string
	// deploying lets the JobManager build one job at a time.
	deploying sync.Mutex
}

func (r *Redeploy) name() string { return r.job.name + "-" + r.kind }

func (g *gate) try(ctx context.Context, r *Redeploy) error {
	rate, cost := r.job.rate, r.job.cost
	id, err := g.deploy(ctx, r, "", rate, cost)
	if err != nil {
		return err
	}
	before, after := filepath.Join(g.dir, r.name(), "before"), filepath.Join(g.dir, r.name(), "after")
	if _, err := g.run(ctx, "diagnose", r.name(), "--window", "2m", "--fail-on", "never", "--out", before); err != nil {
		return err
	}
	if r.kind == doubled || r.kind == costlier && r.job.busier {
		rate *= 2
	}
	if r.kind == costlier {
		cost = cost * 3 / 2
	}
	if _, err := g.deploy(ctx, r, id, rate, cost); err != nil {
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

// deploy cancels the job with the id old, unless that is empty, and submits another.
func (g *gate) deploy(ctx context.Context, r *Redeploy, old string, rate, cost int) (string, error) {
	g.deploying.Lock()
	defer g.deploying.Unlock()
	if old != "" {
		if err := g.lab.Cancel(ctx, old); err != nil {
			return "", err
		}
	}
	params := fmt.Sprintf("%s payload=100 rate=%d %s=%d", r.job.params, rate, r.job.knob, cost)
	return g.lab.Submit(ctx, r.name(), strings.Fields(params))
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
