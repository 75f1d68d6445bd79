package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/flink-bp/flink-bp/bot"
	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/flink"
	"github.com/flink-bp/flink-bp/diagnose/past"
	"github.com/flink-bp/flink-bp/diagnose/render"
	"github.com/flink-bp/flink-bp/diagnose/rules"
)

const (
	planFile    = "capacity.json"
	planPicture = "capacity.png"
)

type capacityCmd struct {
	Job      []string         `arg:"" optional:"" help:"The job's name, cluster/name, id, or link in Flink's web UI."`
	All      bool             `help:"Rank every running job by how little room it has." xor:"jobs"`
	Snapshot string           `help:"Plan from a snapshot that --out saved, and not from Flink." placeholder:"FILE" xor:"jobs"`
	Traffic  diagnose.Traffic `help:"Plan for this many times the input, such as 3x or 150%." placeholder:"FACTOR"`
	clusterFlags
	observeFlags
	JSON bool   `help:"Print the plan as JSON."`
	Out  string `help:"Also save the plan, its picture and the snapshot in DIR." placeholder:"DIR"`
}

// Validate is called by the parser.
func (c *capacityCmd) Validate() error {
	if len(c.Job) == 1 && (c.All || c.Snapshot != "") && c.Traffic == 0 {
		if traffic, err := diagnose.ParseTraffic(c.Job[0]); err == nil || errors.Is(err, diagnose.ErrTrafficRange) {
			c.Job, c.Traffic = nil, traffic
			return err
		}
	}
	if named := c.All || c.Snapshot != ""; named == (len(c.Job) > 0) {
		return errors.New(`expected one of "<job>", --all and --snapshot; "flink-bp jobs" lists the jobs`)
	}
	return nil
}

func (c *capacityCmd) Run(ctx context.Context, con *console, flags *cli) error {
	clusters, err := c.open(con, flags, "")
	if err != nil {
		return err
	}
	if c.Snapshot != "" {
		snapshot, err := loadSnapshot(c.Snapshot)
		if err != nil {
			return err
		}
		return c.present(con, snapshot, clusters.Settings(snapshot.Job))
	}
	c.Window = cmp.Or(c.Window, window(rules.PlanWindow))
	if c.All {
		return c.rank(ctx, con, clusters)
	}
	query, err := c.query(ctx, clusters)
	if err != nil {
		return err
	}
	target, err := c.await(ctx, con, c.finder(con, clusters, query), nil)
	if err != nil {
		return err
	}
	snapshot, err := c.observe(ctx, con, target, flink.CollectOptions{})
	if err != nil {
		return err
	}
	past.AddPeaks(ctx, snapshot, nil, target.Prometheus)
	return c.present(con, snapshot, target.Settings)
}

// query takes a last word such as 3x for the traffic, as Slack does, unless it is part of a job's name.
func (c *capacityCmd) query(ctx context.Context, clusters *bot.Fleet) (string, error) {
	whole, last := strings.Join(c.Job, " "), len(c.Job)-1
	traffic, err := diagnose.ParseTraffic(c.Job[last])
	if err != nil && !errors.Is(err, diagnose.ErrTrafficRange) || last == 0 || c.Traffic != 0 {
		return whole, nil
	}
	if target, err := clusters.Find(ctx, whole); err == nil && strings.HasSuffix(whole, target.Job.Name) {
		return whole, nil
	}
	c.Traffic = traffic
	return strings.Join(c.Job[:last], " "), err
}

func (c *capacityCmd) present(con *console, s *diagnose.Snapshot, settings diagnose.Settings) error {
	plan := rules.Plan(s, settings, c.Traffic)
	document := con.words.Plan(s, plan)
	var err error
	if c.JSON {
		err = document.WriteJSON(con.out)
	} else if plan.Judged {
		err = document.WriteText(con.out, terminalOf(con.out))
	}
	if c.Out != "" {
		err = errors.Join(err, folder(c.Out).savePlan(con, s, plan))
	}
	if err == nil && !plan.Judged {
		return errors.New(document.Root().Headline)
	}
	return err
}

func (c *capacityCmd) rank(ctx context.Context, con *console, clusters *bot.Fleet) error {
	listing, jobs := c.observeAll(ctx, con, clusters, flink.CollectOptions{})
	if ctx.Err() != nil {
		return con.fail("cli.interrupted")
	}
	var documents []*render.PlanDocument
	var problems []error
	unread, unplanned := unlisted(con, listing), 0
	for _, job := range jobs {
		if job.err != nil {
			unread = append(unread, job.unread(con))
			unplanned++
			continue
		}
		past.AddPeaks(ctx, job.snapshot, nil, job.Prometheus)
		plan := rules.Plan(job.snapshot, job.Settings, c.Traffic)
		documents = append(documents, con.words.Plan(job.snapshot, plan))
		if c.Out != "" {
			dir := folder(filepath.Join(c.Out, folderName(job.Job, jobs)))
			problems = append(problems, dir.savePlan(con, job.snapshot, plan))
		}
	}
	if plans := con.words.Plans(documents, unread); c.JSON {
		problems = append(problems, plans.WriteJSON(con.out))
	} else {
		problems = append(problems, plans.WriteText(con.out))
	}
	switch {
	case len(listing.Failed) > 0:
		problems = append(problems, c.listingError(con, listing))
	case unplanned > 0:
		problems = append(problems, con.fail("plan.unread", diagnose.Exact("count", unplanned)))
	case len(jobs) == 0:
		problems = append(problems, con.fail("cli.no-running-jobs"))
	}
	return errors.Join(problems...)
}

func (f folder) savePlan(con *console, s *diagnose.Snapshot, plan *diagnose.Plan) error {
	fonts, err := render.LoadFonts(con.font)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(string(f), 0o700); err != nil {
		return fmt.Errorf("cannot save the plan in %s: %w", f, err)
	}
	// An earlier plan's picture must not pass for this one's. There is seldom one to remove.
	_ = os.Remove(f.path(planPicture))
	problems := []error{
		f.write(snapshotFile, func(w io.Writer) error { return json.NewEncoder(w).Encode(s) }),
		f.write(planFile, con.words.Plan(s, plan).WriteJSON),
		f.writePictures(con, render.Painter{Words: con.words, Fonts: fonts}.Plan(s, plan)),
	}
	if err := errors.Join(problems...); err != nil {
		return fmt.Errorf("cannot save the plan in %s: %w", f, err)
	}
	con.tell("plan.saved", diagnose.Text("dir", string(f)))
	return nil
}
