// Package sandbox has what people see of confinement in a chat: /sandbox, the card on which an
// operator rules on a guest's message, and the one that asks whether a host may be reached.
package sandbox

import (
	"context"
	"strings"

	"botmux/assets/texts"
	"botmux/lark/command"
	"botmux/lark/route"
	"botmux/lark/topic"
	"botmux/session"
	"botmux/store"
	"botmux/store/config"
)

// Feature is /sandbox and the guests' petitions, for the list in main.go.
var Feature = command.Feature{New: newParts}

type confinement struct{ command.Env }

func newParts(env command.Env) command.Parts {
	c := confinement{env}
	return command.Parts{
		Commands: []command.Command{
			{Name: "/sandbox", Usage: sandboxUsage, Help: sandboxHelp, Right: route.Talk, Run: c.show},
			{Name: "/sandbox on", Aliases: []string{"/sandbox 开", "/sandbox 开启"}, Right: route.Operate, Run: c.turnOn},
			{Name: "/sandbox off", Aliases: []string{"/sandbox 关", "/sandbox 关闭"}, Right: route.Operate, Run: c.turnOff},
		},
		Buttons: []command.Button{{Name: actionRule, Right: route.Operate, Run: c.rule}},
		Session: session.Hooks{Hear: c.showPetition},
	}
}

func (c confinement) show(_ context.Context, call *command.Call) (state texts.Text, err error) {
	if call.Args != "" {
		return state, sandboxBadArgument.With(call.Args)
	}
	var next session.Workspace
	if err := c.DB.View(func(tx *store.Tx) (err error) { next, err = topic.WorkspaceAt(tx, call.Place); return err }); err != nil {
		return state, err
	}
	bot, info := call.Bot, call.Session
	switch {
	case info.Confined:
		state = texts.Lines.With(isConfined, networkOf(bot))
	case info.ID == "" && (next.Confined || bot.Sandbox):
		state = texts.Lines.With(willBeConfined, networkOf(bot))
	case bot.TrustGuests && !bot.Sandbox:
		state = texts.Lines.With(notConfined, guestsTrusted)
	default:
		state = texts.Lines.With(notConfined, guestsConfine)
	}
	if info.ID != "" && next.Confined != info.Confined {
		state = texts.Lines.With(state, changesSoon)
	}
	if bot.Sandbox {
		state = texts.Lines.With(state, texts.SandboxIsForced)
	}
	return state, nil
}

func networkOf(bot config.Bot) texts.Text {
	switch {
	case bot.SandboxNetwork == nil && len(bot.SandboxHosts) > 0:
		return networkNamed.With(strings.Join(bot.SandboxHosts, ", "))
	case bot.SandboxNetwork == nil:
		return networkAsks
	case *bot.SandboxNetwork:
		return networkOpen
	}
	return networkModelOnly
}

func (c confinement) turnOn(ctx context.Context, call *command.Call) (texts.Text, error) {
	finder, err := c.FinderAt(call.Bot, call.Place)
	if err != nil {
		return texts.Text{}, err
	}
	if err := c.Sessions.CheckConfinedOn(ctx, finder.At, call.Bot.AppID); err != nil {
		return texts.Text{}, err
	}
	return c.change(ctx, call, true, turnedOn)
}

func (c confinement) turnOff(ctx context.Context, call *command.Call) (texts.Text, error) {
	if call.Bot.Sandbox {
		return texts.Text{}, texts.SandboxIsForced
	}
	if call.Bot.TrustGuests {
		return c.change(ctx, call, false, turnedOff)
	}
	return c.change(ctx, call, false, texts.Lines.With(turnedOff, guestsConfine))
}

func (c confinement) change(ctx context.Context, call *command.Call, confined bool, done texts.Text) (texts.Text, error) {
	set := func(w *session.Workspace) { w.Confined = confined }
	switch info := call.Session; {
	case call.Args != "":
		return texts.Text{}, sandboxBadArgument.With(call.Args)
	case info.ID == "":
		return done, call.Commit(func(tx *store.Tx) error { return topic.Preset(tx, call.Place, set) })
	case info.Confined != confined && info.Status.Busy():
		done = texts.Lines.With(done, changesSoon)
	}
	return done, c.Sessions.Do(ctx, call.Session.ID, session.Reconfigure(set))
}
