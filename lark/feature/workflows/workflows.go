// Package workflows is what people see of workflows: the /workflow commands, the API's routes,
// a run's cards and their buttons, and the effects of its executors.
package workflows

import (
	"time"

	"botmux/adapters"
	"botmux/lark/command"
	"botmux/lark/contacts"
	"botmux/lark/route"
	"botmux/session"
	"botmux/session/supervise"
	"botmux/store"
	"botmux/store/config"
	"botmux/workflow"
	"botmux/workflow/agents"
	"botmux/workflow/run"
)

// Feature is this package, for the list in main.go.
var Feature = command.Feature{New: newParts}

// workflows implements run.Effects.
type workflows struct {
	command.Env
	engine  *run.Engine
	library run.Library
}

func newParts(env command.Env) command.Parts {
	w := &workflows{Env: env, library: run.NewLibrary(".", env.Home)}
	steps := agents.New(agents.Config{
		DB: env.DB, Sessions: env.Sessions, Enter: env.Topics.EnterApart, Hosts: env.Hosts, Bot: w.botCalled,
		Adapter: func(cli string) (adapters.Adapter, error) { return env.CLIs().Find(cli) },
		Ask: func(tx *store.Tx, chat workflow.Chat, info session.Info, request session.Request) error {
			return env.Topics.Request(tx, info, placeOf(chat), request)
		},
	})
	w.engine = env.Workflows
	w.engine.Agents, w.engine.Effects, w.engine.Show = steps, w, w.show
	return command.Parts{
		Routes: w.routes(), Work: map[string]supervise.Child{"workflows": w.engine.Run}, Audiences: map[string]session.Audience{agents.Audience: steps},
		Prune: func(now time.Time) error { return w.engine.Archive.Prune(now.Add(-session.KeepClosed)) },
		Commands: []command.Command{
			{Name: "/workflow run", Usage: workflowRunUsage, Help: workflowRunHelp, Right: route.Operate, Multiline: true, Run: w.start},
			{Name: "/workflow cancel", Usage: workflowCancelUsage, Help: workflowCancelHelp, Right: route.Operate, Run: w.cancel},
			{Name: "/workflow list", Aliases: []string{"/workflow ls", "/workflow"}, Help: workflowListHelp, Right: route.Operate, Run: w.list},
		},
		Buttons: []command.Button{
			{Name: actionApprove, Right: route.Operate, Run: w.decide},
			{Name: actionReject, Right: route.Operate, Run: w.decide},
			{Name: actionCancel, Right: route.Operate, Run: w.cancel},
		},
	}
}

// botCalled finds a bot by what bots.json calls it, or else by its name in Feishu.
func (w *workflows) botCalled(name string) (bot config.Bot, found bool) {
	current := w.Bots.Current()
	if bot, found = current.Find(name); found || name == "" {
		return bot, found
	}
	matches := 0
	_ = w.DB.View(func(tx *store.Tx) error {
		for _, candidate := range current.Bots {
			if self, _ := contacts.Self(tx, candidate.AppID); self.Name == name {
				bot, matches = candidate, matches+1
			}
		}
		return nil
	})
	return bot, matches == 1
}
