package daemon

import (
	"context"

	"botmux/control"
	"botmux/lark/feature/agent"
	"botmux/lark/feature/sessions"
)

// wireAgent serves what an agent asks of its chat, and the buttons by which people answer it.
func (d *daemon) wireAgent(ctx context.Context) {
	d.agent = agent.New(agent.Config{
		DB: d.db, Outbox: d.outbox, Sessions: d.sessions, Bots: d.config, Client: d.bots.Client, Stopping: ctx.Done(),
	})
	control.ServeAgent(d.api, d.agent)
	d.table.Add(d.agent.Rows())
	d.table.Add(sessions.ApprovalRows(d.db, d.sessions))
}
