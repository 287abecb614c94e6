package bot

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"
	"unicode"

	"botmux/assets/texts"
	"botmux/lark"
	"botmux/lark/card"
	"botmux/session/backoff"
)

const (
	maxStem = 160 // bytes; file systems allow a name 255
	maxExt  = 16

	imagePrefix = "image-"

	// keepAttachments is how long a message's attachments stay on disk.
	keepAttachments = 30 * 24 * time.Hour
	// expiryMark tells our folders from those of botmux for Node, which are never pruned.
	expiryMark = ".expires"
)

type saved struct {
	lark.Resource
	n    int // among those of its type
	path string
	err  error
}

func (b *builder) download(ctx context.Context, message string, resources []lark.Resource) []saved {
	folder := filepath.Join(b.Dir, safeName(message))
	counts, taken := map[lark.ResourceType]int{}, map[string]bool{}
	var files []saved
	var unreachable error // after one time-out, the remaining files fail without waiting
	for _, resource := range resources {
		counts[resource.Type]++
		file := saved{Resource: resource, n: counts[resource.Type], err: unreachable}
		name, label := safeName(resource.Name), texts.BodyFile.With(file.n, resource.Name)
		if resource.Type == lark.Image {
			name, label = fmt.Sprint(imagePrefix, file.n), texts.BodyImage.With(file.n)
		}
		for taken[fileIdentity(name)] {
			name = fmt.Sprintf("%d-%s", len(files)+1, name)
		}
		taken[fileIdentity(name)] = true
		if file.err == nil {
			file.path, file.err = b.save(ctx, message, resource, filepath.Join(folder, name))
		}
		if file.err != nil {
			b.lost = append(b.lost, texts.AttachmentLost.With(label, whyLost(file.err)))
		} else {
			b.paths = append(b.paths, file.path)
		}
		if errors.Is(file.err, context.DeadlineExceeded) || errors.Is(file.err, texts.DownloadSilent) || ctx.Err() != nil {
			unreachable = file.err
		}
		files = append(files, file)
	}
	return files
}

// fileIdentity is equal for two names that may end up as one file: case may not count, and an image gets its extension later.
func fileIdentity(name string) string {
	if name = strings.ToLower(name); strings.HasPrefix(name, imagePrefix) {
		return strings.TrimSuffix(name, filepath.Ext(name))
	}
	return name
}

// save writes a temporary file first, since two bots may be saving the same message.
func (b *builder) save(ctx context.Context, message string, resource lark.Resource, path string) (string, error) {
	folder := filepath.Dir(path)
	if err := errors.Join(os.MkdirAll(folder, 0o700), os.WriteFile(filepath.Join(folder, expiryMark), nil, 0o600)); err != nil {
		return "", err
	}
	draft, err := os.CreateTemp(folder, ".part-")
	if err != nil {
		return "", err
	}
	defer func() { _, _ = draft.Close(), os.Remove(draft.Name()) }()
	fetch := func(from string) error {
		return b.keepTrying(ctx, func() error {
			_, err := draft.Seek(0, 0)
			if err := errors.Join(err, draft.Truncate(0)); err != nil {
				return err
			}
			return b.receive(ctx, from, resource, draft)
		})
	}
	// Tenants differ in which id serves the files inside a forward.
	if err = fetch(message); lark.KindOf(err) == lark.Refused && resource.Message != "" {
		err = fetch(resource.Message)
	}
	if err != nil {
		return "", err
	}
	if resource.Type == lark.Image {
		path += imageExtension(draft)
	}
	return path, os.Rename(draft.Name(), path)
}

// imageExtension matters because CLIs tell an image by its name.
func imageExtension(file *os.File) string {
	head := make([]byte, 512)
	n, _ := file.ReadAt(head, 0)
	if kind, ok := strings.CutPrefix(http.DetectContentType(head[:n]), "image/"); ok {
		return "." + kind
	}
	return ".png"
}

// safeName keeps a sender's file name readable, and makes it one harmless path element.
func safeName(name string) string {
	name = name[strings.LastIndexAny(name, `/\`)+1:]
	name = strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsNumber(r) || unicode.IsMark(r) || strings.ContainsRune(" ._-+,=@（）【】", r) {
			return r
		}
		return '_'
	}, name)
	name = strings.TrimRight(strings.TrimLeft(name, " .-"), " .")
	if name == "" {
		return "file"
	}
	ext := filepath.Ext(name)
	return card.Head(strings.TrimSuffix(name, ext), maxStem) + card.Head(ext, maxExt)
}

// PruneAttachments removes the attachments that were saved under dir more than 30 days ago.
func PruneAttachments(dir string, now time.Time) error {
	folders, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, folder := range folders {
		path := filepath.Join(dir, folder.Name())
		if info, statErr := os.Stat(filepath.Join(path, expiryMark)); statErr == nil && now.Sub(info.ModTime()) > keepAttachments {
			err = errors.Join(err, os.RemoveAll(path))
		}
	}
	return err
}

const (
	firstRefetch = 300 * time.Millisecond
	lastRefetch  = 5 * time.Second
	// maxSilence is how long a download may send nothing before it is begun again.
	maxSilence = 30 * time.Second
)

// keepTrying repeats a call through an outage. Once one call has used up the Patience, the others get one try each.
func (b *builder) keepTrying(ctx context.Context, call func() error) error {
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

// watchedWriter restarts its timer with each write.
type watchedWriter struct {
	io.Writer
	timer *time.Timer
	limit time.Duration
}

func (w *watchedWriter) Write(p []byte) (int, error) {
	w.timer.Reset(w.limit)
	return w.Writer.Write(p)
}
