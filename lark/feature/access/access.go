// Package access has the commands with which a group arranges who works with a
// bot: /grant and /revoke with the owner's card, /oncall and /introduce.
package access

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"botmux/assets/texts"
	"botmux/lark"
	"botmux/lark/command"
	"botmux/lark/contacts"
	"botmux/lark/outbox"
	"botmux/lark/route"
	"botmux/store"
	"botmux/store/config"
)

// Team holds what its rows need.
type Team struct {
	Home   config.Home
	Outbox *outbox.Outbox
}

// Rows returns the commands and buttons.
func (t *Team) Rows() command.Rows {
	return command.Rows{
		Commands: []command.Command{
			{Name: "/introduce", Help: texts.HelpIntroduce, Right: route.Talk, Quiet: true, Run: t.introduce},
			{Name: "/oncall status", Aliases: []string{"/oncall", "/oncall 状态"}, Help: texts.HelpOncallStatus, Right: route.Talk, Run: inGroup(t.oncallStatus)},
			{Name: "/oncall bind", Aliases: []string{"/oncall 绑定"}, Usage: texts.UsageOncallBind, Help: texts.HelpOncallBind, Right: route.Bind, Run: inGroup(t.bind)},
			{Name: "/oncall unbind", Aliases: []string{"/oncall 解绑"}, Help: texts.HelpOncallUnbind, Right: route.Unbind, Run: inGroup(t.unbind)},
			{Name: "/grant", Usage: texts.UsageGrant, Help: texts.HelpGrant, Right: route.Own, Mentioned: true, Run: inGroup(t.grant)},
			{Name: "/revoke", Usage: texts.UsageGrant, Help: texts.HelpRevoke, Right: route.Own, Mentioned: true, Run: inGroup(t.revoke)},
		},
		Buttons: []command.Button{{Name: grantButton, Right: route.Own, Run: t.decide}},
	}
}

func inGroup(handler command.Handler) command.Handler {
	return func(ctx context.Context, call *command.Call) (texts.Text, error) {
		if call.Direct {
			return texts.Text{}, texts.OnlyInGroups
		}
		return handler(ctx, call)
	}
}

// answer commits a change together with the reply that reports it.
func (t *Team) answer(call *command.Call, change func(*store.Tx) (texts.Text, error)) (texts.Text, error) {
	return texts.Text{}, call.Commit(func(tx *store.Tx) error {
		reply, err := change(tx)
		if err != nil {
			return err
		}
		return t.Outbox.Say(tx, call.Place, reply)
	})
}

func nameOf(who lark.Person) string { return cmp.Or(who.Name, who.ID) }

// others returns those of people who are not the bot itself.
func others(call *command.Call, people []lark.Person) []lark.Person {
	var rest []lark.Person
	for _, who := range people {
		if who.ID != call.Self.ID && who.ID != call.Bot.AppID {
			rest = append(rest, who)
		}
	}
	return rest
}

func (t *Team) introduce(_ context.Context, call *command.Call) (texts.Text, error) {
	met := others(call, call.Body.Mentions)
	if len(met) == 0 {
		return texts.Text{}, nil
	}
	return t.answer(call, func(tx *store.Tx) (reply texts.Text, err error) {
		var lines []string
		for _, who := range met {
			lines = append(lines, who.Name+" ("+who.ID+")")
			err = errors.Join(err, contacts.Introduce(tx, call.Bot.AppID, call.Place.Chat, who, time.Now()))
		}
		return texts.Introduced.With(strings.Join(lines, "\n")), err
	})
}

// caution says what it means to let somebody talk to this bot.
func caution(bot config.Bot) texts.Text {
	if bot.DisableCLIBypass {
		return texts.TalkWithApprovals
	}
	return texts.TalkIsShell
}
