//go:build live

package render

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// It needs Chromium or Chrome on PATH. With PICTURES set to a folder, it saves what the browser shows.
func TestLiveHTMLInABrowser(t *testing.T) {
	file := filepath.Join(t.TempDir(), "report.html")
	require.NoError(t, os.WriteFile(file, []byte(markedUpPage(t)), 0o600))
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	ctx, cancel = chromedp.NewExecAllocator(ctx, append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-quic", true), chromedp.WindowSize(1100, 900))...)
	defer cancel()
	var mu sync.Mutex
	var requested, complaints []string
	ctx, cancel = chromedp.NewContext(ctx, chromedp.WithListener(func(event any) {
		mu.Lock()
		defer mu.Unlock()
		switch e := event.(type) {
		case *network.EventRequestWillBeSent:
			if !strings.HasPrefix(e.Request.URL, "data:") {
				requested = append(requested, e.Request.URL)
			}
		case *log.EventEntryAdded:
			complaints = append(complaints, e.Entry.Text)
		case *runtime.EventExceptionThrown:
			complaints = append(complaints, e.ExceptionDetails.Text)
		}
	}))
	defer cancel()
	do := func(steps ...chromedp.Action[chromedp.Void]) { require.NoError(t, chromedp.Do(ctx, steps...)) }
	each := func(selector, expression string) []string {
		values, err := chromedp.Run(ctx, chromedp.Evaluate[[]string](
			"[...document.querySelectorAll(`"+selector+"`)].map(e => String("+expression+"))"))
		require.NoError(t, err)
		return values
	}
	const enrich, width = `.bars [title^="com.acme.Job.enrich"]`, "Math.round(100 * e.offsetWidth / e.parentNode.offsetWidth)"

	do(chromedp.Navigate("file://" + file))
	assert.Equal(t, []string{markup, markup}, each("title, h1", "e.textContent"))
	assert.Equal(t, []string{"true"}, each("img", "e.naturalWidth > 0"))
	assert.Contains(t, each(".bars button", "e.title"), "com.acme."+markup+".run:5: 10/100, 10%")
	assert.Equal(t, []string{"30"}, each(enrich, width))

	do(chromedp.Click(chromedp.CSS(enrich)))
	assert.Equal(t, []string{"Task.run 100%", "Job.enrich:9 30%", "Cache.load:4 30%"}, each(".bars button", "e.textContent"))
	assert.Equal(t, []string{"100"}, each(enrich, width))
	do(chromedp.Click(chromedp.CSS(".controls button")))
	assert.Equal(t, []string{"30"}, each(enrich, width))

	do(chromedp.SendKeys(chromedp.CSS("input[type=search]"), "job.PARSE"))
	assert.Equal(t, []string{"Job.parse:7 60%", "Job.parse:8 60%"}, each(".bars .match", "e.textContent"))
	assert.Equal(t, []string{"60%"}, each("output", "e.textContent"), "a sample counts once")
	if folder := os.Getenv("PICTURES"); folder != "" {
		picture, err := chromedp.Run(ctx, chromedp.FullScreenshot(100))
		require.NoError(t, err)
		require.NoError(t, os.WriteFile(filepath.Join(folder, "report-html.png"), picture, 0o600))
	}

	each("input[type=search]", "e.value = ''")
	do(chromedp.SendKeys(chromedp.CSS("input[type=search]"), "mailbox"))
	assert.Equal(t, []string{"Mailbox.loop:2 60%"}, each(".bars .match", "e.textContent"), "a collapsed frame is found too")

	mu.Lock()
	defer mu.Unlock()
	assert.Equal(t, []string{"file://" + file}, requested)
	assert.Empty(t, complaints)
}
