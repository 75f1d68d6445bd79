// Package ctxtime waits in a way that a context can cut short.
package ctxtime

import (
	"context"
	"time"
)

// Sleep waits for d, and returns ctx's error if that ends first.
func Sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
	return ctx.Err()
}
