package investigate

import (
	"fmt"
	"runtime/debug"
	"sync"

	"github.com/flink-bp/flink-bp/bot/internal/chat"
	"github.com/flink-bp/flink-bp/bot/internal/words"
	"github.com/flink-bp/flink-bp/diagnose/render"
)

// pictureCache keeps many channels that ask about one job from drawing it again.
type pictureCache struct {
	mu    sync.Mutex
	drawn map[string][]render.Picture
}

// Pictures returns the pictures of a report.
func (r *Runner) Pictures(w words.Words, e *Evidence) []render.Picture {
	return r.reportPictures(w, e, false)
}

func (r *Runner) reportPictures(w words.Words, e *Evidence, withoutGraph bool) []render.Picture {
	e.pictures.mu.Lock()
	defer e.pictures.mu.Unlock()
	key := fmt.Sprint(w.Lang(), w.Zone, withoutGraph)
	if _, drawn := e.pictures.drawn[key]; !drawn {
		if e.pictures.drawn == nil {
			e.pictures.drawn = map[string][]render.Picture{}
		}
		e.pictures.drawn[key] = r.Draw(w, func(p render.Painter) []render.Picture {
			p.WithoutGraph = withoutGraph
			return p.Report(e.Snapshot, e.Report)
		})
	}
	return e.pictures.drawn[key]
}

// Draw calls draw when there is a core to spare. If it panics there are no
// pictures, and the report goes out without them.
func (r *Runner) Draw(w words.Words, draw func(render.Painter) []render.Picture) []render.Picture {
	r.drawing <- struct{}{}
	defer func() {
		<-r.drawing
		if p := recover(); p != nil {
			r.Log.Error("drawing failed", "panic", p, "stack", string(debug.Stack()))
		}
	}()
	return draw(render.Painter{Words: w.Words, Fonts: r.Fonts})
}

// Files returns pictures as uploads, and any warning about how they were drawn.
func Files(pictures ...render.Picture) (files []chat.File, warning chat.Text) {
	for _, p := range pictures {
		files = append(files, chat.File{Name: p.Name, Title: p.Title, Alt: p.Alt, Data: p.PNG})
		if warning == "" {
			warning = chat.Plain(p.Warning)
		}
	}
	return files, warning
}
