package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/flink-bp/flink-bp/bot"
	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/flink"
	"github.com/flink-bp/flink-bp/diagnose/render"
)

type whyCmd struct {
	Words      []string `arg:"" name:"job when" help:"The job, and then a time such as 02:14, 02:00-02:40, yesterday 9pm or 2h ago."`
	Store      string   `help:"Read the bot's database, which no bot may have open, or its backup." placeholder:"FILE"`
	Prometheus string   `help:"Read the Prometheus at this address." placeholder:"URL"`
	Config     string   `help:"Take Prometheus and the rule settings from a configuration file." placeholder:"FILE"`
	outputFlags
}

func (c *whyCmd) Run(ctx context.Context, con *console, flags *cli) error {
	archive, err := bot.OpenArchive(c.Config, c.Prometheus)
	if err != nil {
		return err
	}
	con.words = render.In(cmp.Or(flags.Lang, render.Lang(archive.Language()))).WithZone(time.Local)
	con.font = cmp.Or(flags.Font, archive.Font())
	question, err := bot.ParseQuestion(c.Words, time.Now(), time.Local)
	if err != nil {
		return worded(con, err)
	}
	con.words = con.words.WithZone(question.Zone)
	e, err := c.ask(ctx, con, archive, question)
	if err != nil {
		return worded(con, err)
	}
	return c.presentEpisode(con, e)
}

func (c *whyCmd) ask(ctx context.Context, con *console, archive *bot.Archive, q bot.Question) (*diagnose.Episode, error) {
	if c.Store == "" && archive.HasPrometheus() {
		return archive.FromPrometheus(ctx, q)
	}
	if c.Store == "" {
		return nil, con.fail("why.no-source")
	}
	e, err := archive.FromStore(ctx, c.Store, q)
	if miss, missed := errors.AsType[*flink.ResolveError](err); missed {
		lines := explainUnresolved(con.words, miss)
		if !miss.Ambiguous {
			lines[0] = con.words.Say(diagnose.NewNote("why.no-such-job",
				diagnose.Text("query", miss.Query), diagnose.Flag("near", len(miss.Matches) > 0)))
		}
		return nil, errors.New(strings.Join(lines, "\n"))
	}
	return e, err
}

// worded puts an error that has a Note into the console's language.
func worded(con *console, err error) error {
	var noted interface{ Note() diagnose.Note }
	if errors.As(err, &noted) {
		return errors.New(con.words.Say(noted.Note()))
	}
	return err
}

// presentEpisode prints and saves the answer, and returns the error that sets the exit code.
func (o outputFlags) presentEpisode(con *console, e *diagnose.Episode) (err error) {
	document := con.words.Episode(e)
	if o.JSON {
		err = document.WriteJSON(con.out)
	} else {
		err = document.WriteText(con.out, terminalOf(con.out))
	}
	if err != nil {
		return err
	}
	if o.Out != "" {
		err := folder(o.Out).saveDrawn(con, e.Snapshot, document, func(p render.Painter) ([]render.Picture, render.Export) {
			pictures := p.Episode(e)
			return pictures, document.Export(e, pictures)
		})
		if err != nil {
			return fmt.Errorf("cannot save the report in %s: %w", o.Out, err)
		}
	}
	switch e.Outcome {
	case diagnose.NoTrouble:
		return nil
	case diagnose.HadTrouble:
		return exitProblemFound
	}
	return exitNoDiagnosis
}
