package analysis

import (
	"time"

	"github.com/flink-bp/flink-bp/diagnose"
)

const (
	// loopMemory is how old a failure can be and still belong to a loop.
	loopMemory = 3 * time.Hour
	// A job that fails more often than this hardly gets to run.
	rapidRestarts = 2 * time.Minute
)

// RestartLoop is a run of failures that has not ended.
type RestartLoop struct {
	// Failures is newest first.
	Failures []diagnose.Failure
	// Every is the mean time between them.
	Every time.Duration
	// Rapid is set if the job hardly gets to run between them.
	Rapid bool
}

func meanGap(run []diagnose.Failure) time.Duration {
	return run[0].At.Sub(run[len(run)-1].At) / time.Duration(len(run)-1)
}

func (j *Job) findRestartLoop() *RestartLoop {
	if j.Failures == nil || j.Job.Ended() {
		return nil
	}
	var run []diagnose.Failure
	for _, f := range j.Failures.Recent {
		// A failure that was followed by a much longer calm belongs to an earlier incident.
		earlier := len(run) >= 2 && run[len(run)-1].At.Sub(f.At) > max(10*meanGap(run), rapidRestarts)
		if earlier || j.Taken.Sub(f.At) > loopMemory {
			break
		}
		run = append(run, f)
	}
	if len(run) < max(int(j.Limit(LoopFailures)), 2) {
		return nil
	}
	every := meanGap(run)
	// Restart delays grow, so the last gap may be far above the mean.
	if j.Job.Running() && j.Taken.Sub(run[0].At) > max(2*every, 2*meanGap(run[:2]), time.Minute) {
		return nil
	}
	return &RestartLoop{Failures: run, Every: every, Rapid: every < rapidRestarts || !j.Job.Running()}
}
