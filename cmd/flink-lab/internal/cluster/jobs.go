package cluster

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-resty/resty/v2"
)

// Folder stands for Cluster.Dir in the parameters of a connector job.
const Folder = "{folder}"

type jobSummary struct {
	ID    string `json:"jid"`
	Name  string
	State string
	Tasks struct{ Total, Running, Initializing int }
}

func (j jobSummary) ended() bool {
	return j.State == "FINISHED" || j.State == "CANCELED" || j.State == "FAILED"
}

// Submit starts a job with key=value params and returns its id once all its
// tasks run, or it has already failed or ended.
func (c *Cluster) Submit(ctx context.Context, name string, params []string) (string, error) {
	if !slices.ContainsFunc(params, isConnectorJob) {
		return c.run(ctx, "flinkbp.lab.Main", name, params)
	}
	if c.services == nil {
		return "", fmt.Errorf("%s needs Kafka and Postgres: start the lab with --connectors", name)
	}
	return c.runOnFeed(ctx, c.services.newFeed(name), name, params)
}

func isConnectorJob(param string) bool {
	return param == "job=kafka" || param == "job=auctions" || param == "job=steps"
}

// Resubmit replaces a job that reads Kafka with one that goes on from its committed
// offsets. The producer does not pause.
func (c *Cluster) Resubmit(ctx context.Context, jobID, name string, params []string) (string, error) {
	feed, err := c.feedOf(jobID)
	if err != nil {
		return "", err
	}
	if err := c.stop(ctx, jobID); err != nil {
		return "", err
	}
	return c.runOnFeed(ctx, feed, name, append([]string{"resume=true"}, params...))
}

func (c *Cluster) runOnFeed(ctx context.Context, feed, name string, params []string) (string, error) {
	if slices.Contains(params, "query=python") {
		python, err := c.pythonParams(ctx)
		if err != nil {
			return "", err
		}
		params = append(python, params...)
	}
	for i, param := range params {
		params[i] = strings.ReplaceAll(param, Folder, c.Dir)
	}
	id, err := c.run(ctx, "flinkbp.lab.ConnectorMain", name,
		slices.Concat(c.services.params, []string{"feed=" + feed}, params))
	if err != nil {
		_, stopErr := c.services.ask(ctx, "stop", feed)
		return id, errors.Join(err, stopErr)
	}
	c.services.setFeed(id, feed)
	return id, nil
}

func (c *Cluster) run(ctx context.Context, mainClass, name string, params []string) (string, error) {
	request := struct {
		Class string   `json:"entryClass"`
		Args  []string `json:"programArgsList"`
	}{mainClass, append([]string{"pipeline.name=" + name}, params...)}
	var reply struct{ JobID string }
	run := c.rest.R().SetContext(ctx).SetBody(request).SetResult(&reply)
	if err := check(run.Post("/jars/" + c.jarID + "/run")); err != nil {
		return "", fmt.Errorf("submitting %s: %w", name, err)
	}
	return reply.JobID, c.awaitJob(ctx, reply.JobID, "start", func(j jobSummary) bool {
		started := j.Tasks.Running
		// This job's tasks may never finish starting.
		if slices.Contains(params, "job=database") {
			started += j.Tasks.Initializing
		}
		return j.ended() || j.State == "RESTARTING" || j.Tasks.Total > 0 && started == j.Tasks.Total
	})
}

// Cancel stops the job with this id, or the live ones with this name, and waits for that.
func (c *Cluster) Cancel(ctx context.Context, job string) error {
	jobs, err := c.jobs(ctx)
	if err != nil {
		return err
	}
	found := false
	for _, j := range jobs {
		if j.ID != job && j.Name != job {
			continue
		}
		found = true
		// The feed goes first, since a task that waits for its lock cannot be cancelled.
		if c.services != nil {
			if _, err := c.services.ask(ctx, "stop", c.services.feed(j.ID)); err != nil {
				return err
			}
		}
		if j.ended() {
			continue
		}
		if err := c.stop(ctx, j.ID); err != nil {
			return err
		}
	}
	if !found {
		return fmt.Errorf("no job has the id or name %q", job)
	}
	return nil
}

func (c *Cluster) stop(ctx context.Context, id string) error {
	if err := check(c.rest.R().SetContext(ctx).Patch("/jobs/" + id)); err != nil {
		return fmt.Errorf("cancelling %s: %w", id, err)
	}
	return c.awaitJob(ctx, id, "stop", jobSummary.ended)
}

func (c *Cluster) awaitJob(ctx context.Context, id, change string, reached func(jobSummary) bool) error {
	return await(ctx, "job "+id+" to "+change, func() (bool, error) {
		jobs, err := c.jobs(ctx)
		for _, j := range jobs {
			if j.ID == id {
				return reached(j), nil
			}
		}
		return false, err
	})
}

// jobs asks the one endpoint that leaves the metric store cold.
func (c *Cluster) jobs(ctx context.Context) ([]jobSummary, error) {
	var overview struct{ Jobs []jobSummary }
	err := c.get(ctx, "/jobs/overview", &overview)
	return overview.Jobs, err
}

func (c *Cluster) upload(ctx context.Context) error {
	var reply struct{ Filename string }
	upload := c.rest.R().SetContext(ctx).SetFile("jarfile", c.jobsJar).SetResult(&reply)
	if err := check(upload.Post("/jars/upload")); err != nil {
		return fmt.Errorf("uploading the jobs: %w", err)
	}
	c.jarID = url.PathEscape(path.Base(filepath.ToSlash(reply.Filename)))
	return nil
}

func (c *Cluster) get(ctx context.Context, path string, reply any) error {
	return check(c.rest.R().SetContext(ctx).SetResult(reply).Get(path))
}

// check reduces the Java stack trace of an error reply to its innermost cause.
func check(reply *resty.Response, err error) error {
	if err != nil || reply.IsSuccess() {
		return err
	}
	causes := strings.Split(reply.String(), "Caused by: ")
	cause, _, _ := strings.Cut(causes[len(causes)-1], `\n\tat `)
	return fmt.Errorf("HTTP %s: %s", reply.Status(), strings.ReplaceAll(cause, `\"`, `"`))
}
