package session

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"

	"botmux/adapters"
	"botmux/assets/texts"
	"botmux/session/sandbox"
	"botmux/session/shellenv"
	"botmux/store"
	processes "botmux/terminal/process"
)

// Fork is the conversation with whose history a session begins. It is forgotten once the session has its own.
type Fork struct {
	Session      string    `json:"session,omitempty"` // whose it is, if it is a session's
	Conversation string    `json:"conversation"`
	Dir          string    `json:"dir"`
	At           time.Time `json:"at"` // what the parent is asked after this is no part of the fork
}

// inherit starts a fork the way in which its parent's CLI was started, so that no wrapper or restriction is lost.
func (s *state) inherit(tx *store.Tx, spec Spec) (err error) {
	s.Taken = spec.Unbriefed
	if s.Cast, err = inheritCasting(tx, spec); err != nil || spec.Fork == nil {
		return err
	}
	parent, _, err := states.Get(tx, spec.Fork.Session)
	s.Used, s.Launcher, s.Carried, s.Taken = true, parent.Launcher, parent.Carried, s.Taken || parent.Taken
	return err
}

// fork has the launch begin with the history of Info.Fork, and reports whether it does. outside is the environment of an unconfined CLI.
func (d *driver) fork(adapter adapters.Adapter, spec *adapters.LaunchSpec, outside shellenv.Env, last launcher) (bool, error) {
	parent := d.Info.Fork
	forker, can := adapter.(adapters.Forker)
	// A confined agent can choose its conversation's id, which must not be a path or a pattern.
	if parent == nil || !can || !isPlainID(parent.Conversation) {
		return false, nil
	}
	from := maps.Clone(outside)
	from["PWD"] = parent.Dir
	if last.Confined {
		owner := cmp.Or(parent.Session, d.Info.ID)
		dir, err := sandbox.WorkDir(parent.Dir, outside["HOME"], d.Sandboxes.Botmux, d.sandboxDir(owner))
		if err != nil {
			return false, err
		}
		from = shellenv.Env{"HOME": sandbox.Home(d.sandboxDir(owner)), "PWD": dir}
	}
	err := forker.Fork(adapters.Parent{ID: parent.Conversation, Env: from, Until: parent.At}, spec)
	if errors.Is(err, adapters.ErrNoConversation) {
		return false, nil
	}
	return err == nil, err
}

// refuseTwin keeps two open sessions from writing to one conversation.
func refuseTwin(tx *store.Tx, spec Spec) error {
	if spec.Conversation == "" {
		return nil
	}
	return Each(tx, func(other Info) error {
		if other.Status != Closed && other.Conversation == spec.Conversation && other.CLI == spec.CLI {
			return texts.ConversationIsOpen.With(other.Title)
		}
		return nil
	})
}

// isPlainID reports whether a conversation's id can be neither a path, a pattern nor a flag.
func isPlainID(id string) bool {
	return id != "" && id[0] != '-' && strings.Trim(strings.ToLower(id), "abcdefghijklmnopqrstuvwxyz0123456789-_") == ""
}

// Search narrows a CLI's stored conversations. Its zero value leaves none out.
type Search struct {
	ID    string
	Terms []Term // each must hold
	Limit int
}

// A Term holds if its Word is in a conversation's title or directory or begins its id, or if it was last active in that time.
type Term struct {
	Word         string // as Folded returns it
	Since, Until time.Time
}

// Folded is text as it is compared: in lower case, with full-width letters made plain.
func Folded(text string) string { return strings.ToLower(norm.NFKC.String(text)) }

// Matches reports whether the search finds c.
func (s Search) Matches(c adapters.Conversation) bool {
	const shortestID = 8 // fewer characters begin some id by chance
	text := Folded(c.Title + " " + c.Dir)
	return (s.ID == "" || c.ID == s.ID) && !slices.ContainsFunc(s.Terms, func(t Term) bool {
		named := strings.Contains(text, t.Word) || len(t.Word) >= shortestID && strings.HasPrefix(strings.ToLower(c.ID), t.Word)
		return !named && (c.Active.Before(t.Since) || !c.Active.Before(t.Until))
	})
}

// Stored is a conversation that a CLI has kept.
type Stored struct {
	adapters.Conversation
	CLI    string
	OpenIn int    // the process that has it open, or may have; 0 if none does
	OpenBy string // the session that this process names as its own, if it does
}

// Conversations searches those that a bot's CLI has stored outside any sandbox, newest first. A refusal is a texts.Text.
func (m *Manager) Conversations(ctx context.Context, bot string, search Search) ([]Stored, error) {
	profile, err := m.Profile(bot)
	if err != nil {
		return nil, err
	}
	return m.conversations(ctx, profile, search)
}

func (h *Machine) conversations(ctx context.Context, profile Profile, search Search) (found []Stored, err error) {
	adapter, err := h.Adapters().Find(profile.CLI)
	if err != nil {
		return nil, err
	}
	archive, can := adapter.(adapters.Archivist)
	if !can {
		return nil, texts.CannotList.With(adapter.Traits().Name)
	}
	env := h.environment(Info{}, profile)
	all, err := archive.Conversations(env)
	if errors.Is(err, errors.ErrUnsupported) {
		return nil, texts.CannotList.With(adapter.Traits().Name)
	} else if err != nil {
		return nil, err
	}
	seen := map[string]bool{} // a CLI may have two files of one conversation
	for c := range all {
		if ctx.Err() != nil {
			break
		}
		if c.Title = bareWords(c.Title); seen[c.ID] || !search.Matches(c) || !isPlainID(c.ID) {
			continue
		}
		c.Title, seen[c.ID] = title(c.Title), true
		if found = append(found, Stored{Conversation: c, CLI: adapter.Traits().ID}); len(found) == search.Limit || search.ID != "" {
			break
		}
	}
	markOpen(found, adapter, env)
	return found, ctx.Err()
}

// bareWords takes a prompt out of our envelope.
func bareWords(prompt string) string {
	if rest, ours := strings.CutPrefix(prompt, sharedOpening); ours {
		_, prompt, _ = strings.Cut(rest, "] ")
	} else if _, rest, ours := strings.Cut(prompt, envelopeOpening); ours {
		_, rest, _ = strings.Cut(rest, ">")
		prompt, _, _ = strings.Cut(rest, "</user_message>")
	}
	return prompt
}

// markOpen finds the processes that have the conversations open. One that does not
// tell may have the one that its arguments name, and any that was active in its directory since it started.
func markOpen(stored []Stored, adapter adapters.Adapter, env shellenv.Env) {
	table, _ := processes.List()
	for pid := range table.All() {
		argv := processes.Args(pid)
		wraps := func(child int) bool { return adapter.Recognize(processes.Args(child)) }
		if !adapter.Recognize(argv) || !adapter.Recognize(argv[:1]) && slices.ContainsFunc(table.Children(pid), wraps) {
			continue
		}
		var held []string
		if holder, tells := adapter.(adapters.Holder); tells {
			held = holder.Holds(pid, env)
		}
		id, err := processes.Identify(pid)
		dir, _ := processes.Dir(pid)
		session := shellenv.Parse(processes.Environ(pid))["BOTMUX_SESSION_ID"]
		for i, c := range stored {
			named := slices.ContainsFunc(argv, func(arg string) bool { return arg == c.ID || strings.HasSuffix(arg, "="+c.ID) })
			guessed := named || c.Dir == dir && c.Active.After(time.UnixMilli(id.Started))
			// A session knows its own CLI's conversation, so there is nothing to guess about those.
			open := slices.Contains(held, c.ID) || len(held) == 0 && err == nil && session == "" && guessed
			if open && (c.OpenIn == 0 || session == "") {
				stored[i].OpenIn, stored[i].OpenBy = pid, session
			}
		}
	}
}
