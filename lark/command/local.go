package command

import (
	"context"

	"botmux/assets/texts"
	"botmux/bridge"
	"botmux/session"
	"botmux/store"
)

var onlyLocal = texts.Text{
	Zh: "这个话题在主机 %s 上运行，而这个功能目前只支持 botmux 所在的机器。",
	En: "This topic runs on the host %s, and so far this works only on botmux's own machine.",
}

// OnlyLocal keeps a feature that takes a session's directory for a path on this machine away from the sessions on others.
func OnlyLocal(feature Feature) Feature {
	newParts := feature.New
	feature.New = func(env Env) Parts {
		parts := newParts(env)
		for i, c := range parts.Commands {
			parts.Commands[i].Run = runLocally(c.Run)
		}
		for i, b := range parts.Buttons {
			parts.Buttons[i].Run = runLocally(b.Run)
		}
		parts.Session = hookLocally(parts.Session)
		return parts
	}
	return feature
}

func runLocally(run Handler) Handler {
	return func(ctx context.Context, call *Call) (texts.Text, error) {
		host := call.Session.Host
		if call.Session.ID == "" {
			host = call.Bot.Host
		}
		if host != "" {
			return texts.Text{}, onlyLocal.With(host)
		}
		return run(ctx, call)
	}
}

func hookLocally(hooks session.Hooks) session.Hooks {
	local := hooks
	if hooks.Hear != nil {
		local.Hear = func(tx *store.Tx, info session.Info, out session.Output) error {
			if info.Host != "" {
				return nil
			}
			return hooks.Hear(tx, info, out)
		}
	}
	if hooks.BeforeLaunch != nil {
		local.BeforeLaunch = func(ctx context.Context, info session.Info) (string, error) {
			if info.Host != "" {
				return "", nil
			}
			return hooks.BeforeLaunch(ctx, info)
		}
	}
	if hooks.BeforePrompt != nil {
		local.BeforePrompt = func(ctx context.Context, info session.Info, m bridge.Message) string {
			if info.Host != "" {
				return ""
			}
			return hooks.BeforePrompt(ctx, info, m)
		}
	}
	return local
}
