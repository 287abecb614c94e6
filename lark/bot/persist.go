package bot

import (
	"context"
	"errors"
	"io"
	"time"

	"botmux/assets/texts"
	"botmux/lark"
	"botmux/session/backoff"
)

const (
	firstRefetch = 300 * time.Millisecond
	lastRefetch  = 5 * time.Second
	// maxSilence is how long a download may send nothing before it is begun again.
	maxSilence = 30 * time.Second
)

// persist repeats a call through an outage. Once one call has used up the Patience, the others get one try each.
func (b *builder) persist(ctx context.Context, call func() error) error {
	pauses, end := backoff.Pauses{First: firstRefetch, Longest: lastRefetch}, time.Now().Add(b.Patience)
	for {
		err := call()
		if !lark.Retryable(err) || ctx.Err() != nil {
			return err
		}
		if b.impatient = b.impatient || time.Now().After(end); b.impatient {
			return err
		}
		if b.Trouble != nil {
			b.Trouble(whyLost(err))
		}
		if !backoff.Sleep(ctx, pauses.Next()) {
			return err
		}
	}
}

// receive is one try at a download.
func (b *builder) receive(ctx context.Context, message string, resource lark.Resource, to io.Writer) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	watched := &watchedWriter{Writer: to, limit: min(maxSilence, b.Patience)}
	watched.timer = time.AfterFunc(watched.limit, func() { cancel(texts.DownloadSilent) })
	defer watched.timer.Stop()
	err := b.Client.Download(ctx, message, resource, watched)
	if err != nil {
		return errors.Join(context.Cause(ctx), err)
	}
	return nil
}

// watchedWriter puts its timer off with each write.
type watchedWriter struct {
	io.Writer
	timer *time.Timer
	limit time.Duration
}

func (w *watchedWriter) Write(p []byte) (int, error) {
	w.timer.Reset(w.limit)
	return w.Writer.Write(p)
}
