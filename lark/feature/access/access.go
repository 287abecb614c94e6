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
	"botmux/lark/route"
	"botmux/store"
	"botmux/store/config"
)

// Feature is this package, for the list in main.go.
var Feature = command.Feature{New: newParts}

type access struct{ command.Env }

func newParts(env command.Env) command.Parts {
	a := access{env}
	return command.Parts{
		AskOwner: a.askOwner, Prune: env.InTransaction(prune),
		Commands: []command.Command{
			{Name: "/introduce", Help: helpIntroduce, Right: route.Talk, Quiet: true, Run: a.introduce},
			{Name: "/oncall status", Aliases: []string{"/oncall", "/oncall 状态"}, Help: helpOncallStatus, Right: route.Talk, Run: inGroup(a.oncallStatus)},
			{Name: "/oncall bind", Aliases: []string{"/oncall 绑定"}, Usage: usageOncallBind, Help: helpOncallBind, Right: route.Bind, Run: inGroup(a.bind)},
			{Name: "/oncall unbind", Aliases: []string{"/oncall 解绑"}, Help: helpOncallUnbind, Right: route.Unbind, Run: inGroup(a.unbind)},
			{Name: "/grant", Usage: usageGrantQuota, Help: helpGrant, Right: route.Own, Mentioned: true, Run: inGroup(a.grant)},
			{Name: "/revoke", Usage: usageGrant, Help: helpRevoke, Right: route.Own, Mentioned: true, Run: inGroup(a.revoke)},
		},
		Buttons: []command.Button{{Name: grantButton, Right: route.Own, Run: a.decide}},
	}
}

func inGroup(handler command.Handler) command.Handler {
	return func(ctx context.Context, call *command.Call) (texts.Text, error) {
		if call.Direct {
			return texts.Text{}, onlyInGroups
		}
		return handler(ctx, call)
	}
}

// answer commits a change together with the reply that reports it.
func (a access) answer(call *command.Call, change func(*store.Tx) (texts.Text, error)) (texts.Text, error) {
	return texts.Text{}, call.Commit(func(tx *store.Tx) error {
		reply, err := change(tx)
		if err != nil {
			return err
		}
		return a.Outbox.Say(tx, call.Place, reply)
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

func (a access) introduce(_ context.Context, call *command.Call) (texts.Text, error) {
	met := others(call, call.Body.Mentions)
	if len(met) == 0 {
		return texts.Text{}, nil
	}
	return a.answer(call, func(tx *store.Tx) (reply texts.Text, err error) {
		var lines []string
		for _, who := range met {
			lines = append(lines, who.Name+" ("+who.ID+")")
			err = errors.Join(err, contacts.Introduce(tx, call.Bot.AppID, call.Place.Chat, who, time.Now()))
		}
		return introduced.With(strings.Join(lines, "\n")), err
	})
}

// caution says what it means to let somebody talk to this bot.
func caution(bot config.Bot) texts.Text {
	if bot.Sandbox || !bot.TrustGuests {
		return talkIsConfined
	}
	if bot.DisableCLIBypass {
		return talkWithApprovals
	}
	return talkIsShell
}
