package access

import (
	"context"

	"botmux/assets/texts"
	"botmux/lark"
	"botmux/lark/command"
	"botmux/lark/rights"
	"botmux/store"
)

func (a access) oncallStatus(_ context.Context, call *command.Call) (texts.Text, error) {
	if call.Args != "" {
		return texts.Text{}, oncallUsage
	}
	return a.answer(call, func(tx *store.Tx) (texts.Text, error) {
		binding, err := rights.Oncall(tx, call.Bot, call.Place.Chat)
		switch {
		case binding.Dir == "":
			return oncallNotBound, err
		case binding.Owner.ID == "":
			return texts.OncallStatus.With(binding.Dir, texts.TheBotOwner), err
		}
		return texts.OncallStatus.With(binding.Dir, nameOf(binding.Owner)), err
	})
}

func (a access) bind(ctx context.Context, call *command.Call) (texts.Text, error) {
	if call.Args == "" {
		return texts.Text{}, oncallUsage
	}
	dir, err := a.Finder(call.Bot).Find(ctx, call.Args) // not on this topic's host, since it is for the whole group
	if err != nil {
		return texts.Text{}, err
	}
	return a.answer(call, func(tx *store.Tx) (texts.Text, error) {
		reply := texts.Lines.With(oncallBound.With(dir, nameOf(call.Sender)), caution(call.Bot))
		return reply, rights.Bind(tx, call.Bot, call.Place.Chat, dir, call.Sender)
	})
}

func (a access) unbind(_ context.Context, call *command.Call) (texts.Text, error) {
	return a.answer(call, func(tx *store.Tx) (texts.Text, error) {
		binding, err := rights.Oncall(tx, call.Bot, call.Place.Chat)
		if err != nil || binding.Dir == "" {
			return oncallNotBound, err
		}
		reply := oncallUnbound
		if binding.Listed != "" {
			reply = texts.Lines.With(reply, overridesFile)
		}
		return reply, rights.Bind(tx, call.Bot, call.Place.Chat, "", lark.Person{})
	})
}
