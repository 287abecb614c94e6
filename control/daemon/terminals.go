package daemon

import (
	"context"
	"errors"

	"botmux/assets/texts"
	"botmux/lark/rights"
	"botmux/session"
	"botmux/terminal"
	"botmux/terminal/web"
)

// viewedSessions implements web.Sessions.
type viewedSessions struct{ *daemon }

func (v viewedSessions) State(id string) (web.State, error) {
	info, err := v.sessions.Info(id)
	if errors.Is(err, session.ErrNotFound) || info.Status == session.Closed {
		return web.State{}, texts.LinkClosed
	}
	bot, _ := v.config.Bot(info.Bot)
	return web.State{Title: info.Title, CLI: info.CLIName, Status: string(info.Status), Lang: bot.Lang}, err
}

func (v viewedSessions) MayOperate(id, operator string) bool {
	info, err := v.sessions.Info(id)
	bot, listed := v.config.Bot(info.Bot)
	return err == nil && listed && rights.Operates(v.db, bot, operator)
}

func (v viewedSessions) Watch(ctx context.Context, id string) (terminal.Pane, func(), error) {
	return v.sessions.Watch(ctx, id)
}

func (v viewedSessions) Wake(ctx context.Context, id string) error {
	return v.sessions.Do(ctx, id, session.Wake{})
}
