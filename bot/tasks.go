package bot

import (
	"context"
	"runtime/debug"
	"sync"
	"time"

	"github.com/flink-bp/flink-bp/bot/internal/config"
	"github.com/flink-bp/flink-bp/diagnose/ctxtime"
)

const (
	day = 24 * time.Hour
	// A task that panicked starts again after this long.
	restartPause = 10 * time.Second
)

type task struct {
	name string
	run  func(context.Context)
}

// spawn adds a task that runs for the life of the bot. Its context ends at the
// signal to stop, and Serve waits for it to return. What it has under way by
// then may finish on b.work.
func (b *app) spawn(name string, run func(context.Context)) {
	b.tasks = append(b.tasks, task{name, run})
}

// every adds a task that runs at the start, and again after each pause.
func (b *app) every(name string, pause time.Duration, run func(context.Context)) {
	b.spawn(name, func(ctx context.Context) {
		for ok := true; ok; ok = ctxtime.Sleep(ctx, pause) == nil {
			run(ctx)
		}
	})
}

// onReload calls f with each new configuration, once that is in force.
func (b *app) onReload(f func(*config.Config)) { b.reloaded = append(b.reloaded, f) }

func (b *app) startTasks(ctx context.Context) (waitForAll func()) {
	var running sync.WaitGroup
	for _, t := range b.tasks {
		running.Go(func() {
			for b.panics(ctx, t) && ctxtime.Sleep(ctx, restartPause) == nil {
			}
		})
	}
	return running.Wait
}

func (b *app) panics(ctx context.Context, t task) (panicked bool) {
	defer func() {
		if p := recover(); p != nil {
			panicked = true
			b.log.Error("a task panicked and will start again",
				"task", t.name, "panic", p, "stack", string(debug.Stack()))
		}
	}()
	t.run(ctx)
	return false
}

func (b *app) reloadOnSignal(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-b.options.Reload:
			if err := b.reload(); err != nil {
				b.log.Error("the configuration was not reloaded; the old one stays in force", "error", err)
			}
		}
	}
}

func (b *app) reload() error {
	next, err := b.options.loadConfig()
	if err != nil {
		return err
	}
	if err := b.fleet.Reload(next); err != nil {
		return err
	}
	old := b.current.Swap(next)
	if next.Listen != old.Listen || next.DataDir != old.DataDir || next.Font != old.Font {
		b.log.Warn("listen, data_dir and font change only at a restart")
	}
	for _, f := range b.reloaded {
		f(next)
	}
	b.log.Info("reloaded the configuration")
	return nil
}

func (b *app) forgetThreads(context.Context) {
	if err := b.investigations.Forget(time.Now()); err != nil {
		b.log.Error("could not drop the records of old threads", "error", err)
	}
}
