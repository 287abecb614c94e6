package command

import (
	"cmp"
	"context"

	"botmux/assets/texts"
	"botmux/session"
	"botmux/session/host"
	"botmux/session/workdir"
	"botmux/store/config"
)

var (
	goesOnIn   = texts.Text{Zh: "📁 下一条消息会在 %s 继续。", En: "📁 Your next message goes on in %s."}
	beginsAnew = texts.Text{
		Zh: "🖥 下一条消息会在 %s 开始一段新对话。之前的对话和文件都留在 %s 上，不会跟过去。",
		En: "🖥 Your next message begins a new conversation in %s. The conversation so far stays on %s, as do its files.",
	}
	wayBack   = texts.Text{Zh: "想接着它聊，请发送 /host %s，再发送 /resume。", En: "To return to it, send /host %s and then /resume."}
	turnEnds  = texts.Text{Zh: "已经开始的回合会先在原来的机器上做完。排队的消息都会保留。", En: "A turn that has begun finishes where it is. The messages that wait are kept."}
	oldIsAway = texts.Text{
		Zh: "⚠️ 现在连不上 %s，而那里的 CLI 要先结束，所以消息会等到它恢复。不想等的话，请发送 /close，再把没得到回答的消息重发一次。",
		En: "⚠️ %s cannot be reached, and its CLI must be ended first, so messages wait until it is back. To go on now, send /close, and then what has had no answer.",
	}
)

// Move has a session go on in dir, which may be on another machine, and returns what that means for its conversation.
func (env Env) Move(ctx context.Context, info session.Info, dir string) (said texts.Text, err error) {
	name, path := workdir.Split(dir)
	crosses := name != info.Host
	if crosses && !info.Adopted() && env.Hosts.Fleet(name) == nil { // no conversation is given up for a machine that lacks the CLI
		_, err = workdir.Ask(ctx, name, func(ctx context.Context) ([]string, error) {
			argv, _, err := env.Sessions.CheckOn(ctx, host.Address{Host: name}, info.Bot)
			return argv, err
		})
	}
	if err == nil {
		err = env.Sessions.Do(ctx, info.ID, session.Reconfigure(func(w *session.Workspace) { w.Host, w.Dir = name, path }))
	}
	if err != nil {
		return said, err
	}
	if said = goesOnIn.With(dir); !crosses {
		return said, nil
	}
	old, add := cmp.Or(info.Host, config.LocalHost), func(line texts.Text) { said = texts.Lines.With(said, line) }
	if info.Conversation != "" {
		if said = beginsAnew.With(workdir.Spell(dir), old); !info.Confined && env.Hosts.Fleet(info.Host) == nil {
			add(wayBack.With(old))
		}
	}
	if runs := info.PID != 0; runs && env.Hosts.State(info.At()).Phase == host.Away {
		add(oldIsAway.With(old))
	} else if runs && info.Status.Busy() {
		add(turnEnds)
	}
	return said, nil
}
