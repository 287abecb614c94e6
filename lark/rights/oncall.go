package rights

import (
	"errors"
	"slices"

	"botmux/lark"
	"botmux/session/workdir"
	"botmux/store"
	"botmux/store/config"
)

// Binding ties a group to a directory, and lets all its members talk to one bot.
type Binding struct {
	Dir   string      `json:"dir,omitempty"`  // with its host, as package workdir has it; empty if the chat is not bound
	Owner lark.Person `json:"owner,omitzero"` // without one, it is the bot owner's
	// Listed is the directory that bots.json has for the chat. A stored Binding stops counting once
	// the file names another, so that one whose owner has left can still be replaced.
	Listed string `json:"listed,omitempty"`
}

const bindings = store.Bucket[Binding]("oncall") // by app and chat

func boundInFile(bot config.Bot, chat string) string {
	for _, entry := range bot.OncallChats {
		if entry.ChatID == chat {
			return entry.WorkingDir
		}
	}
	return ""
}

// Oncall returns a bot's binding of a chat.
func Oncall(tx *store.Tx, bot config.Bot, chat string) (Binding, error) {
	listed := boundInFile(bot, chat)
	stored, found, err := bindings.Get(tx, store.Key(bot.AppID, chat))
	if !found || listed != "" && listed != stored.Listed {
		return Binding{Dir: workdir.OfBot(bot, listed), Listed: listed}, err
	}
	stored.Listed = listed
	return stored, nil
}

// OncallChats returns the bindings of a bot that are in force, by chat.
func OncallChats(tx *store.Tx, bot config.Bot) (map[string]Binding, error) {
	var chats []string
	for _, key := range bindings.Keys(tx, store.Key(bot.AppID, "")) {
		chats = append(chats, store.SplitKey(key)[1])
	}
	for _, entry := range bot.OncallChats {
		chats = append(chats, entry.ChatID)
	}
	bound := map[string]Binding{}
	for _, chat := range chats {
		binding, err := Oncall(tx, bot, chat)
		if err != nil {
			return nil, err
		}
		if binding.Dir != "" {
			bound[chat] = binding
		}
	}
	return bound, nil
}

// Bind binds a chat to dir or, if dir is empty, unbinds it. Either way it is never bound by default again.
func Bind(tx *store.Tx, bot config.Bot, chat, dir string, owner lark.Person) error {
	return bindings.Put(tx, store.Key(bot.AppID, chat), Binding{Dir: dir, Owner: owner, Listed: boundInFile(bot, chat)})
}

// Close ends a chat's binding and its grant to every member, and reports whether it had either.
func Close(tx *store.Tx, bot config.Bot, chat string) (wasOpen bool, err error) {
	binding, err := Oncall(tx, bot, chat)
	if binding.Dir != "" {
		err = Bind(tx, bot, chat, "", lark.Person{})
	}
	granted, _, takeErr := Take(tx, bot, Grant{chat, Everyone})
	return granted || binding.Dir != "", errors.Join(err, takeErr)
}

// BindsByDefault reports whether the bot's defaultOncall applies to a group.
func BindsByDefault(tx *store.Tx, bot config.Bot, chat string) bool {
	return bot.DefaultOncall.Enabled && boundInFile(bot, chat) == "" &&
		!slices.Contains(bot.AutoboundChats, chat) && !bindings.Has(tx, store.Key(bot.AppID, chat))
}
