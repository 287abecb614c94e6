// Package bot runs the bots of an installation. Each holds its app's connection, stores what
// arrives in its inbox, asks package route what to do about it, and hands it to package topic
// or to a feature's handler. Start with message.go for messages, and click.go for clicks.
package bot

import (
	"context"
	"errors"
	"maps"
	"sync"
	"time"

	"botmux/lark/command"
	"botmux/lark/contacts"
	"botmux/lark/inbox"
	"botmux/lark/outbox"
	"botmux/lark/topic"
	"botmux/session"
	"botmux/session/supervise"
	"botmux/store"
	"botmux/terminal"
)

// Set is all the bots. One that fails does so alone, and says why in its Status.
type Set struct {
	command.Env
	// Parts are those of every feature, and the bots' own.
	Parts []command.Parts
	Table *command.Table

	chats      contacts.ChatCache
	changed    chan struct{}
	held       supervise.Queue[held]
	amendments supervise.Queue[[]amendment]

	mu   sync.Mutex
	bots map[string]*bot
}

// NewSet returns the configured bots with the given features. They can make calls at once, and hear events while Run runs.
func NewSet(env command.Env, features []command.Feature) (s *Set, err error) {
	s = &Set{
		Env: env, changed: make(chan struct{}, 1),
		held:       supervise.Queue[held]{DB: env.DB, Bucket: holds, Log: env.Log},
		amendments: supervise.Queue[[]amendment]{DB: env.DB, Bucket: amendments, Log: env.Log},
	}
	for _, feature := range features {
		parts := feature.New(env)
		s.Parts, env.Topics.Hooks = append(s.Parts, parts), append(env.Topics.Hooks, parts.Topic)
	}
	s.Parts = append(s.Parts, command.Parts{
		Buttons: []command.Button{s.lateButton()}, Prune: s.prune, Audiences: map[string]session.Audience{topic.Audience: env.Topics},
		Work: map[string]supervise.Child{
			"bots": s.connect, "outbox": env.Outbox.Run, "topics": env.Topics.Run,
			"held attachments":  func(ctx context.Context) error { return s.held.Run(ctx, s.sendHeld) },
			"recalls and edits": func(ctx context.Context) error { return s.amendments.Run(ctx, s.sendAmendment) },
		},
	})
	s.Table, err = command.NewTable(s.Parts)
	s.Reload()
	return s, err
}

// Run runs the Work of all Parts until ctx ends.
func (s *Set) Run(ctx context.Context) error {
	group := supervise.NewGroup(ctx, s.Log)
	for _, parts := range s.Parts {
		for name, work := range parts.Work {
			group.Go(name, work)
		}
	}
	group.Wait()
	return nil
}

// Audiences returns, by name, all who receive the output of sessions.
func (s *Set) Audiences() map[string]session.Audience {
	all := map[string]session.Audience{}
	for _, parts := range s.Parts {
		maps.Copy(all, parts.Audiences)
	}
	return all
}

// Hooks returns what the features do in every session.
func (s *Set) Hooks() (all []session.Hooks) {
	for _, parts := range s.Parts {
		all = append(all, parts.Session)
	}
	return all
}

// Reload follows a change of the configuration. Only new credentials or a new address cost a bot its connection.
func (s *Set) Reload() {
	s.mu.Lock()
	defer s.mu.Unlock()
	next, apps := map[string]*bot{}, map[string]*contacts.App{}
	for _, settings := range s.Bots.Current().Bots {
		b := s.bots[settings.AppID]
		if b == nil || b.login != loginOf(settings) {
			b = newBot(s, settings)
		}
		b.operators.follow(settings)
		b.watcher.wake()
		next[settings.AppID], apps[settings.AppID] = b, &b.App
	}
	s.bots = next
	s.Apps.Set(apps)
	terminal.Nudge(s.changed)
}

// connect keeps every bot connected until ctx ends.
func (s *Set) connect(ctx context.Context) error {
	running := map[*bot]func(){}
	defer func() {
		for _, stop := range running {
			stop()
		}
	}()
	for {
		s.mu.Lock()
		wanted := s.bots
		s.mu.Unlock()
		for b, stop := range running { // first, so that no app ever has two connections
			if wanted[b.app] != b {
				stop()
				delete(running, b)
			}
		}
		for _, b := range wanted {
			if running[b] == nil {
				running[b] = b.start(ctx)
			}
		}
		select {
		case <-ctx.Done():
			return nil
		case <-s.changed:
		}
	}
}

func (s *Set) bot(app string) *bot {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.bots[app]
}

// prune drops what is long past of messages, chats, topics and attachments.
func (s *Set) prune(now time.Time) error {
	return errors.Join(
		inbox.Prune(s.DB, now), outbox.PruneUnused(s.DB, now, topic.Find), PruneAttachments(s.Home.AttachmentsDir(), now),
		s.DB.Update(func(tx *store.Tx) error {
			return errors.Join(contacts.PruneChats(tx, now), contacts.PrunePeers(tx, now), topic.Prune(tx, now),
				dmTopics.DeleteFunc(tx, "", func(_ string, s dmTopic) bool { return now.Sub(s.Until) > inbox.Memory }))
		}))
}
