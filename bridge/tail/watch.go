package tail

import (
	"context"
	"errors"
	"path/filepath"
	"strings"
	"sync"

	"github.com/fsnotify/fsnotify"
)

// Watcher tells many followers about changes to their files through one kernel
// instance, since a user may have few of those. A notice is a hint: it may be
// spurious or lost, so a follower that is waiting for something also polls.
type Watcher struct {
	events *fsnotify.Watcher

	mu    sync.Mutex
	armed map[string]map[*watch]bool // by the path that the kernel watches for them
}

type watch struct {
	target  string
	at      string // target, or its nearest ancestor that exists
	changed func()
}

// NewWatcher returns a Watcher, which reports nothing until it is Run.
func NewWatcher() (*Watcher, error) {
	events, err := fsnotify.NewWatcher()
	if err != nil {
		return nil, err
	}
	return &Watcher{events: events, armed: map[string]map[*watch]bool{}}, nil
}

// Run delivers notices until ctx ends, and then releases the kernel instance.
func (w *Watcher) Run(ctx context.Context) error {
	for {
		select {
		case <-ctx.Done():
			return w.events.Close()
		case event := <-w.events.Events:
			w.dispatch(event)
		case err := <-w.events.Errors:
			if errors.Is(err, fsnotify.ErrEventOverflow) {
				w.wakeAll()
			}
		}
	}
}

// Close releases the kernel instance of a Watcher that may never have been Run.
func (w *Watcher) Close() error { return w.events.Close() }

// Watch calls changed, which must not block, when the file or directory at path
// changes. It need not exist yet. A nil Watcher reports nothing.
func (w *Watcher) Watch(path string, changed func()) (stop func()) {
	if w == nil {
		return func() {}
	}
	entry := &watch{target: filepath.Clean(path), changed: changed}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.arm(entry)
	return func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.disarm(entry)
	}
}

func (w *Watcher) dispatch(event fsnotify.Event) {
	w.mu.Lock()
	defer w.mu.Unlock()
	var concerned []*watch
	for _, at := range []string{event.Name, filepath.Dir(event.Name)} {
		for entry := range w.armed[at] {
			if within(entry.target, event.Name) || within(event.Name, entry.target) {
				concerned = append(concerned, entry)
			}
		}
	}
	for _, entry := range concerned {
		if !event.Has(fsnotify.Write) {
			w.disarm(entry)
			w.arm(entry)
		}
		entry.changed()
	}
}

func (w *Watcher) wakeAll() {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, entries := range w.armed {
		for entry := range entries {
			entry.changed()
		}
	}
}

// arm watches the target itself where it can: on macOS a watched directory costs a descriptor per file in it.
func (w *Watcher) arm(entry *watch) {
	entry.at = entry.target
	below := ""
	for w.events.Add(entry.at) != nil && entry.at != filepath.Dir(entry.at) {
		below, entry.at = entry.at, filepath.Dir(entry.at)
	}
	if w.armed[entry.at] == nil {
		w.armed[entry.at] = map[*watch]bool{}
	}
	w.armed[entry.at][entry] = true
	// The next level may have appeared just before its parent was being watched.
	if below != "" && w.events.Add(below) == nil {
		w.disarm(entry)
		w.release(below)
		w.arm(entry)
		entry.changed()
	}
}

func (w *Watcher) disarm(entry *watch) {
	delete(w.armed[entry.at], entry)
	w.release(entry.at)
}

func (w *Watcher) release(path string) {
	if len(w.armed[path]) == 0 {
		delete(w.armed, path)
		_ = w.events.Remove(path) // already gone if the file is
	}
}

func within(path, dir string) bool {
	return path == dir || strings.HasPrefix(path, dir+string(filepath.Separator))
}
