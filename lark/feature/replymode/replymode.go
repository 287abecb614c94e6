// Package replymode has /reply-mode, which shows and chooses how a chat's messages are shared out among sessions.
// Package route applies the mode to messages, and package topic to prompts that come from elsewhere.
package replymode

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"botmux/assets/texts"
	"botmux/lark/command"
	"botmux/lark/route"
	"botmux/lark/topic"
	"botmux/store"
	"botmux/store/config"
)

// Feature is this package, for the list in main.go.
var Feature = command.Feature{New: newParts}

const name = "/reply-mode"

type modes struct{ command.Env }

func newParts(env command.Env) command.Parts {
	m := modes{env}
	row := func(words []string, run command.Handler) command.Command {
		c := command.Command{Name: name + " " + words[0], Right: route.Operate, Run: run}
		for _, word := range words[1:] {
			c.Aliases = append(c.Aliases, name+" "+word)
		}
		return c
	}
	// "topic" has a row of its own, since it means one thing in a group and another in a DM.
	shared := slices.DeleteFunc(config.ReplyShared.Names(), func(word string) bool { return word == "topic" })
	return command.Parts{Commands: []command.Command{
		{Name: name, Aliases: []string{name + " status", name + " 状态"}, Usage: usage, Help: help, Right: route.Talk, Run: m.show},
		row(config.ReplyChatTopic.Names(), m.choose(config.ReplyChatTopic, "")),
		row(config.ReplyNewTopic.Names(), m.choose(config.ReplyNewTopic, config.ReplyNewTopic)),
		row(config.ReplyChat.Names(), m.choose(config.ReplyChat, config.ReplyChat)),
		row(shared, m.choose(config.ReplyShared, "")),
		row([]string{"topic"}, m.choose(config.ReplyShared, config.ReplyNewTopic)),
		row([]string{"default", "inherit", "reset", "clear", "默认"}, func(_ context.Context, call *command.Call) (texts.Text, error) {
			return texts.Text{}, m.set(call, "")
		}),
	}}
}

func (m modes) show(ctx context.Context, call *command.Call) (texts.Text, error) {
	if call.Args != "" {
		return texts.Text{}, notAMode(call)
	}
	if err := checkChat(ctx, call); err != nil {
		return texts.Text{}, err
	}
	return store.Read(m.DB, func(tx *store.Tx) (texts.Text, error) {
		return texts.Lines.With(describe(tx, call), choices(call)), nil
	})
}

// choose sets one mode in a group, and another in a DM. If that is empty, a DM has no such mode.
func (m modes) choose(inGroup, inDM config.ReplyMode) command.Handler {
	return func(ctx context.Context, call *command.Call) (texts.Text, error) {
		mode := inGroup
		if call.Direct {
			mode = inDM
		}
		if mode == "" {
			return texts.Text{}, texts.Lines.With(onlyInGroups.With(inGroup), choices(call))
		}
		if err := checkChat(ctx, call); err != nil {
			return texts.Text{}, err
		}
		return texts.Text{}, m.set(call, mode)
	}
}

func (m modes) set(call *command.Call, mode config.ReplyMode) error {
	if call.Args != "" {
		return notAMode(call)
	}
	app, chat := call.Bot.AppID, call.Place.Chat
	return call.Commit(func(tx *store.Tx) error {
		if err := topic.ChooseMode(tx, app, chat, mode); err != nil {
			return err
		}
		reply := describe(tx, call)
		_, open, err := topic.Find(tx, app, chat)
		if open && !call.Direct && topic.ModeOf(tx, call.Bot, chat, false) == config.ReplyNewTopic {
			reply = texts.Lines.With(reply, groupSessionStays)
		}
		return errors.Join(err, m.Outbox.Say(tx, call.Place, reply))
	})
}

func checkChat(ctx context.Context, call *command.Call) error {
	if call.Direct {
		return nil
	}
	chat, err := call.Client.Chat(ctx, call.Place.Chat)
	if err == nil && chat.Topics {
		return notInTopicGroups
	}
	return err
}

func describe(tx *store.Tx, call *command.Call) texts.Text {
	chosen, configured := topic.ChosenMode(tx, call.Bot.AppID, call.Place.Chat), call.Bot.ReplyModeIn(call.Place.Chat, call.Direct)
	mode, source := cmp.Or(chosen, configured), byDefault
	if chosen != "" {
		source = byChoice.With(configured)
	}
	return current.With(mode, meaning(mode, call.Direct), source)
}

func notAMode(call *command.Call) texts.Text { return texts.Lines.With(unknownMode, choices(call)) }

func choices(call *command.Call) texts.Text {
	all, list := config.ReplyModes(), howToChange
	if call.Direct {
		all = []config.ReplyMode{config.ReplyNewTopic, config.ReplyChat}
	}
	for _, mode := range all {
		list = texts.Lines.With(list, choice.With(mode, meaning(mode, call.Direct)))
	}
	return list
}

func meaning(mode config.ReplyMode, direct bool) texts.Text {
	if direct && mode == config.ReplyChat {
		return meansOneDM
	}
	return map[config.ReplyMode]texts.Text{
		config.ReplyChatTopic: meansChatTopic, config.ReplyNewTopic: meansNewTopic, config.ReplyChat: meansChat, config.ReplyShared: meansShared,
	}[mode]
}
