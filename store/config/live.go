package config

import (
	"context"
	"path/filepath"
	"slices"
	"sync/atomic"
	"time"

	"github.com/fsnotify/fsnotify"
)

// settleTime lets an editor finish saving.
const settleTime = 100 * time.Millisecond

// Live is the configuration of a running daemon. It is safe for concurrent use.
type Live struct {
	current atomic.Pointer[Config]
	changed atomic.Pointer[chan struct{}]
}

// NewLive starts from first.
func NewLive(first *Config) *Live {
	live := &Live{}
	live.Set(first)
	return live
}

// Current returns the configuration in force. It costs next to nothing, so ask each time.
func (l *Live) Current() *Config { return l.current.Load() }

// Bot is Current().Bot.
func (l *Live) Bot(appID string) (Bot, bool) { return l.Current().Bot(appID) }

// Set puts next in force.
func (l *Live) Set(next *Config) {
	l.current.Store(next)
	if last := l.changed.Swap(new(make(chan struct{}))); last != nil {
		close(*last)
	}
}

// Changed is closed by the next Set. Call it before Current, so as to miss none.
func (l *Live) Changed() <-chan struct{} { return *l.changed.Load() }

// Then returns what follows c once the files have been loaded again, so that a
// bad edit stops nothing: a bot whose entry is now refused keeps its settings.
func (c *Config) Then(next *Config, err error) *Config {
	if err != nil {
		stale := *c
		stale.Stale = err
		return &stale
	}
	for _, old := range c.Bots {
		// The secret still tells whose entry it is when the app id is what was damaged.
		refused := slices.ContainsFunc(next.Refused, func(r Refusal) bool {
			return r.Bot.AppID == old.AppID || r.Bot.AppSecret == old.AppSecret
		})
		if _, kept := next.Bot(old.AppID); refused && !kept {
			next.Bots = append(next.Bots, old)
		}
	}
	slices.SortStableFunc(next.Bots, func(a, b Bot) int { return a.Index - b.Index })
	return next
}

// Watch calls changed once it is watching, and then whenever bots.json or config.json has been saved.
func Watch(ctx context.Context, home Home, changed func()) error {
	watcher, err := fsnotify.NewWatcher()
	if err != nil {
		return err
	}
	defer func() { _ = watcher.Close() }()
	files := []string{home.BotsFile(), home.SettingsFile()}
	for _, file := range slices.Clone(files) {
		if target, err := filepath.EvalSymlinks(file); err == nil {
			files = append(files, target)
		}
	}
	for _, file := range files {
		// Editors replace a file, which would end a watch on the file itself.
		if err := watcher.Add(filepath.Dir(file)); err != nil {
			return err
		}
	}
	settled := time.NewTimer(0)
	defer settled.Stop()
	for {
		select {
		case <-ctx.Done():
			return nil
		case err := <-watcher.Errors:
			return err
		case event := <-watcher.Events:
			if slices.Contains(files, event.Name) {
				settled.Reset(settleTime)
			}
		case <-settled.C:
			changed()
		}
	}
}
