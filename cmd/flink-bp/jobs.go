package main

import (
	"context"
	"errors"

	"github.com/flink-bp/flink-bp/bot"
	"github.com/flink-bp/flink-bp/diagnose/flink"
	"github.com/flink-bp/flink-bp/diagnose/render"
)

type jobsCmd struct {
	clusterFlags
	JSON bool `help:"Print the list as JSON."`
}

func (c *jobsCmd) Run(ctx context.Context, con *console, flags *cli) error {
	clusters, err := c.open(con, flags, "")
	if err != nil {
		return err
	}
	listing := clusters.Jobs(ctx)
	list := con.words.JobList(listing.Jobs, unlisted(con, listing))
	switch {
	case c.JSON:
		err = list.WriteJSON(con.out)
	case len(listing.Jobs) > 0:
		err = list.WriteText(con.out)
	case len(listing.Failed) == 0:
		con.tell("cli.no-jobs")
	}
	return errors.Join(err, c.listingError(con, listing))
}

func unlisted(con *console, listing bot.Listing) (unread []render.Unread) {
	for _, f := range listing.Failed {
		unread = append(unread, render.Unread{Cluster: f.Cluster, Reason: con.words.Say(flink.Explain(f.Err))})
	}
	return unread
}

// listingError is nil if every cluster answered.
func (c clusterFlags) listingError(con *console, listing bot.Listing) error {
	var failures []error
	for _, u := range unlisted(con, listing) {
		failures = append(failures, errors.New(u.Reason))
	}
	if len(failures) == 0 {
		return nil
	}
	return c.explain(con, errors.Join(failures...))
}
