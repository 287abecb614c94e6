package daemon

import (
	"context"
	"net/http"

	"botmux/control"
	"botmux/lark/bot"
	"botmux/lark/command"
	"botmux/lark/feature/access"
	"botmux/lark/feature/agent"
	"botmux/lark/feature/repos"
	"botmux/lark/outbox"
	"botmux/lark/topic"
	"botmux/session"
	"botmux/terminal/tmux"
	"botmux/terminal/web"
	"botmux/workflow/schedule"
)

// parts are what more than one feature needs.
type parts struct {
	port      *web.Port
	web       *http.ServeMux // what the port serves
	terminals *web.Terminals
	foreign   tmux.Foreign
	sessions  *session.Manager
	outbox    *outbox.Outbox
	topics    *topic.Topics
	desk      *topic.Desk
	table     *command.Table
	team      *access.Team
	bots      *bot.Set
	agent     *agent.Commands
	projects  *repos.Projects
	schedules *schedule.Scheduler
}

// wire builds the parts. A feature adds its routes to d.api and its long-lived work with d.keep.
func (d *daemon) wire(ctx context.Context) error {
	if err := d.wireWeb(ctx); err != nil {
		return err
	}
	d.wireSessions()
	d.wireBots()
	d.wireTrials()
	d.wireProjects()
	d.wireSchedules()
	d.wireWorkflows()
	d.wireTerminals()
	d.wireSessionRoutes()
	d.wireAgent(ctx)
	control.GetStatus.Serve(d.api, d.status)
	d.api.Handle(control.WatchEvents, d.events.Stream)
	d.keep("config", d.followConfig)
	d.keep("pruning", d.keepPruning)
	d.keep("watchdog", d.reassure)
	return d.wireDashboard()
}
