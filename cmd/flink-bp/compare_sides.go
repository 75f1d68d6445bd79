package main

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/flink-bp/flink-bp/bot"
	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/flink"
)

// compareWindow gives a dozen readings, enough to tell a rise of a half from none.
const compareWindow = window(2 * time.Minute)

// side is a saved snapshot, or else the running job to take one of.
type side struct {
	name     string
	snapshot *diagnose.Snapshot
	target   *bot.Target
}

// snapshots reads or observes both sides. The settings are those of the later job.
func (c *compareCmd) snapshots(
	ctx context.Context, con *console, flags *cli,
) (_, _ *diagnose.Snapshot, settings diagnose.Settings, err error) {
	before, after := &side{name: c.Before}, &side{name: c.After}
	clusters, err := c.open(con, flags, "")
	if err == nil {
		err = errors.Join(before.load(con), after.load(con))
	}
	if err == nil {
		err = c.observeLive(ctx, con, clusters, before, after)
	}
	if err != nil {
		return nil, nil, settings, err
	}
	return before.snapshot, after.snapshot, clusters.Settings(after.snapshot.Job), nil
}

// load leaves the snapshot nil for a job's name. A folder without a snapshot may well be that job's source code.
func (s *side) load(con *console) (err error) {
	_, missing := os.Stat(snapshotPath(s.name))
	isPath := s.name == "-" || filepath.IsAbs(s.name) || strings.HasPrefix(s.name, ".") || strings.HasSuffix(s.name, "/") ||
		slices.Contains([]string{".json", ".gz"}, filepath.Ext(s.name))
	if missing != nil && (!isPath || strings.Contains(s.name, "://")) {
		return nil
	}
	s.snapshot, err = loadSnapshot(s.name)
	if err == nil && !isPath && filepath.Base(s.name) == s.snapshot.Job.Name {
		con.tell("compare.reading-saved", diagnose.Text("path", s.name))
	}
	return err
}

// observeLive observes two running jobs at the same time, so that they see the same traffic.
func (c *compareCmd) observeLive(ctx context.Context, con *console, clusters *bot.Fleet, before, after *side) error {
	c.Window = cmp.Or(c.Window, compareWindow)
	var err error
	// No deploy brings an earlier job that is not there, so a mistyped folder is not waited for.
	if before.snapshot == nil {
		find := c.finder(con, clusters, before.name)
		if _, err := find(ctx); err != nil {
			return errors.Join(con.fail("compare.not-saved", diagnose.Text("name", before.name)), err)
		}
		if before.target, err = c.await(ctx, con, find, nil); err != nil {
			return err
		}
	}
	if after.snapshot == nil {
		if after.target, err = c.await(ctx, con, c.finder(con, clusters, after.name), before.snapshot); err != nil {
			if c.Wait == 0 {
				err = errors.Join(con.fail("compare.not-saved", diagnose.Text("name", after.name)), err)
			}
			return err
		}
	}
	if before.target != nil && after.target != nil && before.target.Job == after.target.Job {
		return con.fail("compare.one-job")
	}
	observing, ctx := errgroup.WithContext(ctx)
	for _, s := range []*side{before, after} {
		teller := *con
		if s == before && after.target != nil {
			teller.err = io.Discard
		}
		if s.target != nil {
			observing.Go(func() (err error) {
				s.snapshot, err = c.observe(ctx, &teller, s.target, flink.CollectOptions{})
				return err
			})
		}
	}
	return observing.Wait()
}
