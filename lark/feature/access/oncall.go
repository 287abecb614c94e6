package access

import (
	"context"

	"botmux/assets/texts"
	"botmux/lark"
	"botmux/lark/command"
	"botmux/lark/rights"
	"botmux/store"
)

func (t *Team) oncallStatus(_ context.Context, call *command.Call) (texts.Text, error) {
	if call.Args != "" {
		return texts.Text{}, texts.OncallUsage
	}
	return t.answer(call, func(tx *store.Tx) (texts.Text, error) {
		binding, err := rights.Oncall(tx, call.Bot, call.Place.Chat)
		switch {
		case binding.Dir == "":
			return texts.OncallNotBound, err
		case binding.Owner.ID == "":
			return texts.OncallStatus.With(binding.Dir, texts.TheBotOwner), err
		}
		return texts.OncallStatus.With(binding.Dir, nameOf(binding.Owner)), err
	})
}

func (t *Team) bind(_ context.Context, call *command.Call) (texts.Text, error) {
	if call.Args == "" {
		return texts.Text{}, texts.OncallUsage
	}
	dir, found := t.Home.FindDir(call.Args, call.Bot.WorkingDirs...)
	if !found {
		return texts.Text{}, texts.NoSuchDirectory.With(dir)
	}
	return t.answer(call, func(tx *store.Tx) (texts.Text, error) {
		reply := texts.Lines.With(texts.OncallBound.With(dir, nameOf(call.Sender)), caution(call.Bot))
		return reply, rights.Bind(tx, call.Bot, call.Place.Chat, dir, call.Sender)
	})
}

func (t *Team) unbind(_ context.Context, call *command.Call) (texts.Text, error) {
	return t.answer(call, func(tx *store.Tx) (texts.Text, error) {
		binding, err := rights.Oncall(tx, call.Bot, call.Place.Chat)
		if err != nil || binding.Dir == "" {
			return texts.OncallNotBound, err
		}
		reply := texts.OncallUnbound
		if binding.Listed != "" {
			reply = texts.Lines.With(reply, texts.OverridesFile)
		}
		return reply, rights.Bind(tx, call.Bot, call.Place.Chat, "", lark.Person{})
	})
}
