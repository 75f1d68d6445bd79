// Package doctor checks that the bot could do its work, and says how to fix
// each problem.
package doctor

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/flink-bp/flink-bp/bot/internal/config"
	"github.com/flink-bp/flink-bp/diagnose/render"
	"github.com/flink-bp/flink-bp/store"
)

// Options says what to check.
type Options struct {
	LoadConfig func() (*config.Config, error)
	// LoadStore reads the store's records as the bot does when it starts.
	LoadStore func(*config.Config, *store.DB) error
	// Offline checks the configuration alone.
	Offline bool
	Slack   Slack
}

type status string

const (
	passed status = "ok"
	// warned is for what the bot can work without.
	warned status = "warn"
	failed status = "FAIL"
)

type result struct {
	status         status
	subject, found string
	fix            string
}

func pass(subject, found string) result      { return result{passed, subject, found, ""} }
func warn(subject, found, fix string) result { return result{warned, subject, found, fix} }
func fail(subject, found, fix string) result { return result{failed, subject, found, fix} }

// Run writes each result to out as it comes, and reports whether none failed.
func Run(ctx context.Context, o Options, out io.Writer) bool {
	p := printer{out: out, counts: map[status]int{}}
	cfg, err := o.LoadConfig()
	if err != nil {
		p.print(fail("configuration", err.Error(), ""))
		return p.finish()
	}
	p.print(pass("configuration", "valid"))
	if o.Offline {
		return p.finish()
	}
	p.print(checkSlack(ctx, o.Slack, cfg)...)
	p.print(checkClusters(ctx, cfg)...)
	p.print(checkPrometheus(ctx, cfg)...)
	storeErr := store.Check(cfg.StoreFile(), func(db *store.DB) error { return o.LoadStore(cfg, db) })
	p.print(checkAlerts(cfg), checkStore(cfg, storeErr), checkBackup(cfg, storeErr), checkListen(cfg, storeErr))
	p.print(checkFont(cfg.Font))
	return p.finish()
}

type printer struct {
	out    io.Writer
	counts map[status]int
}

func (p printer) print(results ...result) {
	for _, r := range results {
		p.counts[r.status]++
		text := r.subject + ": " + r.found
		if r.fix != "" {
			text += "\nFix: " + r.fix
		}
		mark := r.status
		for line := range strings.SplitSeq(text, "\n") {
			fmt.Fprintf(p.out, "%-5s %s\n", mark, render.Clean(line))
			mark = ""
		}
	}
}

func (p printer) finish() bool {
	fmt.Fprintf(p.out, "\n%d passed, %d to look at, %d failed\n", p.counts[passed], p.counts[warned], p.counts[failed])
	return p.counts[failed] == 0
}
