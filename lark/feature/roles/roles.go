// Package roles gives a bot a persona, for one chat or by default, and a line that tells other bots what it is good for.
// The records are in package contacts, where `botmux bots list` finds them too. Package session takes a role to the CLI.
package roles

import (
	"cmp"
	"strings"
	"unicode"
	"unicode/utf8"

	"botmux/lark/api"
	"botmux/lark/card"
	"botmux/lark/command"
	"botmux/lark/contacts"
	"botmux/lark/route"
	"botmux/lark/topic"
	"botmux/session"
	"botmux/store"
	"botmux/store/config"
)

// Feature is this package, for the list in main.go.
var Feature = command.Feature{New: newParts}

// The limits, which are those of botmux for Node.
const (
	MaxRole       = 32 << 10 // bytes
	MaxCapability = 120      // characters
)

type roles struct{ command.Env }

func newParts(env command.Env) command.Parts {
	r := roles{env}
	return command.Parts{
		// Even to read a role is the operators', since it may say what guests are not to be told.
		Commands: []command.Command{{Name: "/role", Usage: usage, Help: help, Right: route.Operate, Multiline: true, Run: r.command}},
		Routes:   []api.Handler{List.Handler(r.list), Set.Handler(r.set), SetCapability.Handler(r.setCapability)},
		Session:  session.Hooks{Role: roleOf},
	}
}

// roleOf follows a session that is relayed to another chat. One without a chat, such as a workflow's step, has no role.
func roleOf(tx *store.Tx, info session.Info) string {
	place, found, _ := topic.PlaceOf(tx, info.ID)
	if !found {
		return ""
	}
	return cmp.Or(contacts.Role(tx, place.App, place.Chat), contacts.Role(tx, place.App, ""))
}

// CleanRole returns a role as it is stored, or refuses it.
func CleanRole(text string) (string, error) {
	if text = clean(text); len(text) > MaxRole {
		return "", roleTooLong.With(len(text), MaxRole)
	}
	return text, nil
}

// CleanCapability returns a capability as it is stored, or refuses it.
func CleanCapability(text string) (string, error) {
	text = strings.Join(strings.Fields(clean(text)), " ")
	if length := utf8.RuneCountInString(text); length > MaxCapability {
		return "", capabilityTooLong.With(length, MaxCapability)
	}
	return text, nil
}

func clean(text string) string {
	text = card.Printable(strings.ToValidUTF8(text, "\uFFFD"))
	return strings.TrimSpace(strings.TrimLeftFunc(text, func(r rune) bool { return unicode.IsSpace(r) || config.Invisible(r) }))
}

func (r roles) changed(tx *store.Tx, app string) {
	tx.OnCommit(func() { r.Events.Publish(Changed, app) })
}
