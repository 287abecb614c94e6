package roles

import (
	"context"
	"errors"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"botmux/assets/texts"
	"botmux/lark/command"
	"botmux/lark/contacts"
	"botmux/store"
	"botmux/store/audit"
	"botmux/store/config"
)

// A slot is one of the three texts that /role shows, sets and deletes.
type slot struct {
	name  string // as the command and the audit record call it
	clean func(string) (string, error)
	get   func(*store.Tx) string
	put   func(*store.Tx, string) error
	show  func(*store.Tx) texts.Text

	saved, deleted, absent texts.Text
}

func chatSlot(app, chat string) slot {
	s := defaultSlot(app)
	s.name, s.saved, s.deleted, s.absent = "role", chatSaved, chatDeleted, chatAbsent
	s.get = func(tx *store.Tx) string { return contacts.Role(tx, app, chat) }
	s.put = func(tx *store.Tx, text string) error { return contacts.SetRole(tx, app, chat, text) }
	s.show = func(tx *store.Tx) texts.Text {
		if own := contacts.Role(tx, app, chat); own != "" {
			return chatRoleIs.With(own)
		}
		return describe(contacts.Role(tx, app, ""), defaultHolds, texts.Lines.With(noRole, forms))
	}
	return s
}

func defaultSlot(app string) slot {
	get := func(tx *store.Tx) string { return contacts.Role(tx, app, "") }
	return slot{
		name: "role team", clean: CleanRole, get: get, saved: defaultSaved, deleted: defaultDeleted, absent: defaultAbsent,
		put:  func(tx *store.Tx, text string) error { return contacts.SetRole(tx, app, "", text) },
		show: func(tx *store.Tx) texts.Text { return describe(get(tx), defaultRoleIs, defaultAbsent) },
	}
}

func capabilitySlot(app string) slot {
	get := func(tx *store.Tx) string { return contacts.Capability(tx, app) }
	return slot{
		name: "role cap", clean: CleanCapability, get: get, saved: capabilitySaved, deleted: capabilityDeleted, absent: capabilityAbsent,
		put:  func(tx *store.Tx, text string) error { return contacts.SetCapability(tx, app, text) },
		show: func(tx *store.Tx) texts.Text { return describe(get(tx), capabilityIs, capabilityAbsent) },
	}
}

func describe(text string, is, absent texts.Text) texts.Text {
	if text == "" {
		return absent
	}
	return is.With(text)
}

func (r roles) command(_ context.Context, call *command.Call) (texts.Text, error) {
	app := call.Bot.AppID
	s := chatSlot(app, call.Place.Chat)
	verb, text := firstWord(call.Args)
	switch verb {
	case "team", "默认":
		s = defaultSlot(app)
		verb, text = firstWord(text)
	case "cap", "能力":
		s = capabilitySlot(app)
		verb, text = firstWord(text)
	}
	switch {
	case verb == "set" || verb == "设置":
		return texts.Text{}, r.save(call, s, text)
	case text == "" && slices.Contains([]string{"delete", "del", "remove", "clear", "删除", "清除"}, verb):
		return texts.Text{}, r.remove(call, s)
	case text == "" && slices.Contains([]string{"", "show", "查看"}, verb):
		call.Deed = audit.Deed{}
		return store.Read(r.DB, func(tx *store.Tx) (texts.Text, error) { return s.show(tx), nil })
	}
	return texts.Text{}, texts.Lines.With(notUnderstood, forms)
}

func (r roles) save(call *command.Call, s slot, typed string) error {
	text, err := s.clean(typed)
	if err != nil {
		return err
	}
	if text == "" || isPlaceholder(text) {
		return needsText.With(s.name)
	}
	call.Deed = audit.Deed{Action: s.name + " set"}
	return call.Commit(func(tx *store.Tx) error {
		done := s.saved
		if done == defaultSaved && contacts.Role(tx, call.Bot.AppID, call.Place.Chat) != "" {
			done = texts.Lines.With(done, chatOverrules)
		}
		r.changed(tx, call.Bot.AppID)
		return errors.Join(s.put(tx, text), r.Outbox.Say(tx, call.Place, done))
	})
}

func (r roles) remove(call *command.Call, s slot) error {
	call.Deed = audit.Deed{Action: s.name + " delete"}
	return call.Commit(func(tx *store.Tx) error {
		if s.get(tx) == "" {
			return s.absent
		}
		done := s.deleted
		if done == chatDeleted && contacts.Role(tx, call.Bot.AppID, "") != "" {
			done = backToDefault
		}
		r.changed(tx, call.Bot.AppID)
		return errors.Join(s.put(tx, ""), r.Outbox.Say(tx, call.Place, done))
	})
}

// isPlaceholder is true of "<text>" as it stands in the help, and not of a role that is written in tags.
func isPlaceholder(text string) bool {
	return strings.HasPrefix(text, "<") && strings.Index(text, ">") == len(text)-1
}

// firstWord spells that word as commands are spelt. A colon ends it as a space does.
func firstWord(text string) (word, rest string) {
	text = strings.TrimSpace(text)
	end := strings.IndexFunc(text+" ", func(r rune) bool { return unicode.IsSpace(r) || r == ':' || r == '：' })
	word = strings.Map(func(r rune) rune {
		if config.Invisible(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFKC.String(text[:end]))
	return word, strings.TrimSpace(strings.TrimLeft(text[end:], ":："))
}
