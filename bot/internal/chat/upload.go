package chat

import (
	"bytes"
	"context"

	"github.com/slack-go/slack"
	"golang.org/x/sync/errgroup"
)

// Slack shows at most this many files in one message.
const maxFiles = 10

// File is a picture to share.
type File struct {
	Name, Title, Alt string
	Data             []byte
}

// Upload shares files as one message. Slack shows it a little later, so it
// should be the last of a series.
func (c *Client) Upload(ctx context.Context, to Ref, files ...File) error {
	if len(files) == 0 {
		return nil
	}
	files = files[:min(len(files), maxFiles)]
	sent := make([]slack.FileSummary, len(files))
	group, groupCtx := errgroup.WithContext(ctx)
	for i, f := range files {
		group.Go(func() (err error) {
			sent[i].Title = Clip(plainLabel(f.Title), 250)
			sent[i].ID, err = c.sendFile(groupCtx, f)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return c.do(ctx, request{method: methodCompleteUpload}, func() error {
		_, err := c.api.CompleteUploadExternalContext(ctx, slack.CompleteUploadExternalParameters{
			Files: sent, Channel: to.Channel, ThreadTimestamp: to.TS,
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
