// Package export puts what a thread is about into one page.
package export

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/flink-bp/flink-bp/bot/internal/chat"
	"github.com/flink-bp/flink-bp/bot/internal/command"
	"github.com/flink-bp/flink-bp/bot/internal/incident"
	"github.com/flink-bp/flink-bp/bot/internal/investigate"
	"github.com/flink-bp/flink-bp/bot/internal/why"
	"github.com/flink-bp/flink-bp/bot/internal/words"
	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/flink"
	"github.com/flink-bp/flink-bp/diagnose/render"
)

// Service has what goes into a page.
type Service struct {
	Incidents      *incident.Manager
	Investigations *investigate.Runner
	Past           *why.Service
}

// Command returns export. A page has the notes, which people of other workspaces need not have seen.
func (s Service) Command() command.Command {
	return command.Command{
		Name: "export", Job: true, Offline: true, Thread: true, JobFirst: true, Needs: command.Member, Run: s.export,
	}
}

func (s Service) export(ctx context.Context, c *command.Call) error {
	timelines, err := s.Incidents.Timelines(c)
	if err != nil {
		return err
	}
	about, err := s.subject(c, timelines)
	if err != nil {
		return err
	}
	page, err := s.page(ctx, c, about)
	if err != nil {
		return err
	}
	addTimelines(&page, c.Words, timelines)
	var html bytes.Buffer
	if err := c.Words.WriteHTML(&html, page); err != nil {
		return err
	}
	name := "flink-bp-" + about.From.In(c.Words.Zone).Format("2006-01-02-1504") + ".html"
	return c.Post(ctx, c.Words.Message(":page_facing_up: "+c.Words.Text("export.done")),
		chat.File{Name: name, Title: page.Title, Data: html.Bytes()})
}

// subject is the job and time that a page is about.
type subject struct {
	job diagnose.Job
	diagnose.Period
	// present is set if the job as it is now belongs on the page, and fallback if it does only for want of a stored diagnosis.
	present, fallback bool
}

func (s Service) subject(c *command.Call, timelines []incident.Timeline) (subject, error) {
	if len(timelines) > 0 {
		return subject{job: timelines[0].Job, Period: timelines[0].Period, present: timelines[0].Open}, nil
	}
	if c.Job.Name != "" {
		return subject{}, command.Refuse("export.no-incident", words.Job(c.Job))
	}
	thread, found := s.Investigations.Subject(c.Place())
	switch {
	case !found || !c.Channel.Sees(thread.Job):
		return subject{}, command.Refuse("export.no-thread")
	case !thread.Asked.From.IsZero():
		return subject{job: thread.Job, Period: thread.Asked}, nil
	case thread.Before != nil:
		return subject{job: thread.Job, Period: diagnose.Period{From: thread.Before.At, To: thread.Before.At}, fallback: true}, nil
	}
	return subject{job: thread.Job, Period: diagnose.Period{From: time.Now(), To: time.Now()}, present: true}, nil
}

func (s Service) page(ctx context.Context, c *command.Call, about subject) (page render.Export, err error) {
	if about.job.Name == "" {
		return page, nil
	}
	w := c.Words
	e, err := s.Past.Episode(ctx, about.job, about.Period)
	if err != nil {
		return page, err
	}
	pictures := s.Investigations.Draw(w, func(p render.Painter) []render.Picture { return p.Episode(e) })
	page = w.Episode(e).Export(e, pictures)
	if e.Report != nil {
		ofReport := s.Investigations.Draw(w, func(p render.Painter) []render.Picture { return p.Report(e.Snapshot, e.Report) })
		page.Diagnoses[0].Pictures = slices.DeleteFunc(ofReport, func(p render.Picture) bool {
			return slices.ContainsFunc(pictures, func(shown render.Picture) bool { return shown.Name == p.Name })
		})
	}
	if !about.present && (!about.fallback || e.Report != nil) {
		return page, nil
	}
	c.Hint(ctx, w.Text("export.collecting", words.Job(about.job)))
	latest, _ := s.Investigations.Lineage.Current(about.job)
	now, err := s.Investigations.Collect(ctx, cmp.Or(latest.Job, about.job), flink.ForPerson)
	if err != nil {
		reason, _ := command.Explain(err)
		page.Notices = append(page.Notices, w.Label("export.not-now", diagnose.Nested("reason", reason)))
		return page, ctx.Err()
	}
	document := w.Document(now.Snapshot, now.Report)
	if e.Outcome != diagnose.HadTrouble {
		page = render.Export{Title: document.Root().Headline}
	}
	page.Notices = append(page.Notices, w.Label("export.now", diagnose.Time("at", now.Snapshot.Taken)))
	page.Diagnoses = append(page.Diagnoses, render.Diagnosis{
		Snapshot: now.Snapshot, Document: document, Pictures: s.Investigations.Pictures(w, now),
	})
	return page, nil
}

// addTimelines makes it the page of an incident. In a group's, each event names its job.
func addTimelines(page *render.Export, w words.Words, timelines []incident.Timeline) {
	if len(timelines) == 0 {
		return
	}
	first := timelines[0]
	var names []string
	for _, t := range timelines {
		name := strings.TrimSpace(cmp.Or(t.Job.Name, t.Job.Cluster))
		names = append(names, name)
		for _, e := range t.Events {
			if len(timelines) > 1 {
				e.Text = name + ": " + e.Text
			}
			page.Timeline = append(page.Timeline, e)
		}
	}
	slices.SortStableFunc(page.Timeline, func(a, b render.Event) int { return a.At.Compare(b.At) })
	fields := []render.Field{{Label: w.Label("export.label.state"), Lines: []string{w.Label("export.state",
		diagnose.Flag("open", first.Open), diagnose.Time("from", first.From), diagnose.Duration("span", first.To.Sub(first.From)))}}}
	if len(timelines) > 1 {
		fields = append(fields, render.Field{Label: w.Label("export.label.jobs"), Lines: []string{strings.Join(names, ", ")}})
		page.Notices = append(page.Notices, w.Label("export.group", diagnose.Text("job", names[0])))
	}
	if page.Title != "" {
		fields = append(fields, render.Field{Label: w.Label("export.label.seen"), Lines: []string{page.Title}})
	}
	page.Fields = append(fields, page.Fields...)
	page.Title = w.Label("export.title", diagnose.Text("job", names[0]), diagnose.Exact("others", len(names)-1),
		diagnose.Flag("group", len(names) > 1))
}
