package chat

import (
	"bytes"
	"context"

	"github.com/slack-go/slack"
	"golang.org/x/sync/errgroup"
)

const (
	// Slack shows at most this many files in one message.
	maxFiles = 10
	maxTitle = 250
)

// File is a picture to share.
type File struct {
	Name, Title, Alt string
	Data             []byte
}

// Upload shares files as one message. Slack shows it a little later, so it
// should be the last of a series.
func (c *Client) Upload(ctx context.Context, to Ref, files ...File) error {
	staged, err := c.Stage(ctx, files...)
	if err != nil {
		return err
	}
	return c.Share(ctx, to, staged)
}

// Staged is files that Slack has received and nobody can see yet.
type Staged struct{ files []slack.FileSummary }

// Stage does the slow half of Upload, which can overlap with other posts.
func (c *Client) Stage(ctx context.Context, files ...File) (Staged, error) {
	files = files[:min(len(files), maxFiles)]
	sent := make([]slack.FileSummary, len(files))
	group, ctx := errgroup.WithContext(ctx)
	for i, f := range files {
		group.Go(func() (err error) {
			sent[i].Title = Clip(plainLabel(f.Title), maxTitle)
			sent[i].ID, err = c.sendFile(ctx, f)
			return err
		})
	}
	return Staged{sent}, group.Wait()
}

// Share shows staged files. It works once.
func (c *Client) Share(ctx context.Context, to Ref, staged Staged) error {
	if len(staged.files) == 0 {
		return nil
	}
	return c.do(ctx, request{method: methodCompleteUpload}, func() error {
		_, err := c.api.CompleteUploadExternalContext(ctx, slack.CompleteUploadExternalParameters{
			Files: staged.files, Channel: to.Channel, ThreadTimestamp: to.TS,
		})
		return err
	})
}

func (c *Client) sendFile(ctx context.Context, f File) (id string, err error) {
	var slot *slack.GetUploadURLExternalResponse
	err = c.do(ctx, request{method: methodReserveUpload}, func() (err error) {
		slot, err = c.api.GetUploadURLExternalContext(ctx, slack.GetUploadURLExternalParameters{
			FileName: f.Name, FileSize: len(f.Data), AltTxt: Clip(plainLabel(f.Alt), maxAlt),
		})
		return err
	})
	if err != nil {
		return "", err
	}
	return slot.FileID, c.do(ctx, request{method: methodSendBytes}, func() error {
		return c.api.UploadToURL(ctx, slack.UploadToURLParameters{
			UploadURL: slot.UploadURL, Filename: f.Name, Reader: bytes.NewReader(f.Data),
		})
	})
}
