package agent

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"botmux/lark"
	"botmux/lark/api"
)

// What one send from a sandbox may put on the daemon's disk.
const (
	mostFiles = 20
	mostBytes = 100 << 20
)

// AsBytes makes the request carry the content of its images and files, since the daemon opens no path on a sandbox's word.
func (r *SendRequest) AsBytes() error {
	for _, path := range slices.Concat(r.Images, r.Files) {
		info, err := os.Stat(path)
		if err != nil {
			return err
		}
		r.Sizes = append(r.Sizes, info.Size())
	}
	return r.checkSizes()
}

func (r SendRequest) checkSizes() error {
	if len(r.Sizes) != len(r.Images)+len(r.Files) {
		return api.Refuse(errors.New("from a sandbox or another machine, files travel as bytes and not as paths; use `botmux send`"))
	}
	var total int64
	for _, size := range r.Sizes {
		if total += size; size <= 0 || size > lark.MaxFile || total > mostBytes || len(r.Sizes) > mostFiles {
			return fmt.Errorf("from a sandbox or another machine, one send takes at most %d files, of %d MB each and %d MB in all; send them in parts",
				mostFiles, lark.MaxFile>>20, mostBytes>>20)
		}
	}
	return nil
}

// WriteBytes implements api.Upload.
func (r SendRequest) WriteBytes(to io.Writer) error {
	paths := slices.Concat(r.Images, r.Files)
	for i, size := range r.Sizes {
		_, err := withFile(paths[i], lark.MaxFile, func(file io.Reader) (string, error) {
			_, err := io.CopyN(to, file, size)
			return "", err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// Receive implements api.Receiver.
func (r *SendRequest) Receive(bytes io.Reader) { r.bytes = bytes }

// spool saves the bytes that came with a request where no sandbox sees them, and has its paths lead there.
// Until done is called, the session's other uploads wait.
func (c *commands) spool(ctx context.Context, id string, r *SendRequest) (done func(), err error) {
	paths := slices.Concat(r.Images, r.Files)
	if err := r.checkSizes(); err != nil || len(paths) == 0 {
		return func() {}, err
	}
	for {
		over, first := c.listen("upload " + id)
		if first {
			break
		}
		select {
		case <-over:
		case <-ctx.Done():
			return func() {}, ctx.Err()
		}
	}
	dir := filepath.Join(c.spoolDir(), id)
	done = func() { _ = os.RemoveAll(dir); c.wake("upload " + id) }
	for i, size := range r.Sizes {
		name := filepath.Base(paths[i])
		if !filepath.IsLocal(name) || name == "." {
			return done, fmt.Errorf("%q is no name for a file", name)
		}
		paths[i] = filepath.Join(dir, strconv.Itoa(i), name)
		if err := save(paths[i], r.bytes, size); err != nil {
			return done, fmt.Errorf("%s did not arrive whole: %w", name, err)
		}
	}
	r.Images, r.Files = paths[:len(r.Images)], paths[len(r.Images):]
	return done, nil
}

func (c *commands) spoolDir() string { return filepath.Join(c.Home.RunDir(), "uploads") }

func save(path string, from io.Reader, size int64) error {
	if from == nil {
		return io.EOF
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	_, err = io.CopyN(file, from, size)
	return errors.Join(err, file.Close())
}

// pruneSpool removes what a crash has left.
func (c *commands) pruneSpool(now time.Time) (err error) {
	folders, _ := os.ReadDir(c.spoolDir()) // none if no sandbox has sent a file
	for _, folder := range folders {
		if info, statErr := folder.Info(); statErr == nil && now.Sub(info.ModTime()) > time.Hour {
			err = errors.Join(err, os.RemoveAll(filepath.Join(c.spoolDir(), folder.Name())))
		}
	}
	return err
}

// ResourceRequest names an image or a file of a message, as `botmux quoted` has listed it.
type ResourceRequest struct {
	QuotedRequest
	Resource lark.Resource `json:"resource"`
}

// resource passes a message's image or file on as Feishu sends it.
func (c *commands) resource(ctx context.Context, r ResourceRequest) (api.Download, error) {
	s, quoted, err := c.read(ctx, r.QuotedRequest)
	if err != nil {
		return nil, err
	}
	if !slices.Contains(quoted.Resources, r.Resource) {
		return nil, api.NotFound(fmt.Errorf("%s has no such image or file", quoted.ID))
	}
	return func(to io.Writer) error {
		err := s.client.Download(ctx, quoted.ID, r.Resource, to)
		if lark.KindOf(err) == lark.Refused && r.Resource.Message != "" { // tenants differ in which id serves the files inside a forward
			err = s.client.Download(ctx, r.Resource.Message, r.Resource, to)
		}
		return err
	}, nil
}
