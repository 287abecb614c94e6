package daemon

import (
	"context"
	"time"

	"botmux/adapters"
	"botmux/control"
	"botmux/lark/bot"
	"botmux/lark/command"
	"botmux/lark/feature/access"
	"botmux/lark/feature/schedules"
	"botmux/lark/feature/sessions"
	"botmux/lark/outbox"
	"botmux/lark/topic"
	"botmux/session"
	"botmux/store"
)

// wireBots joins Feishu to the sessions: out through the outbox, in through the bots.
func (d *daemon) wireBots() {
	closeSession := func(ctx context.Context, id string) error { return d.sessions.Do(ctx, id, session.Close{}) }
	d.outbox = outbox.New(outbox.Config{
		DB: d.db, Bot: d.outboxBot, Log: d.log, Gone: topic.CloseWhenGone(d.db, closeSession, d.log),
		Lost: func(tx *store.Tx, place outbox.Place, message outbox.Message) error {
			return schedules.NoteLost(tx, d.outbox, place, message)
		},
	})
	d.topics = topic.New(topic.Config{DB: d.db, Outbox: d.outbox, Settings: d.topicSettings, TerminalURL: d.terminals.ReadLink})
	d.sessions.Listen(topic.Audience, d.topics)

	d.table, d.desk = &command.Table{}, &topic.Desk{Config: d.config, Sessions: d.sessions}
	d.team = &access.Team{Home: d.Home, Outbox: d.outbox}
	d.bots = bot.NewSet(bot.Config{
		DB: d.db, Bots: d.config, Table: d.table, Desk: d.desk, Outbox: d.outbox, Attachments: d.Home.AttachmentsDir(),
		Do:       d.sessions.Do,
		AskOwner: d.team.AskOwner, Changed: func(app string) { d.events.Publish(control.BotChanged, app) }, Log: d.log,
	})
	steering := &sessions.Steering{Table: d.table, Sessions: d.sessions, Desk: d.desk, Topics: d.topics, Outbox: d.outbox, Version: d.cliVersion}
	d.table.Add(steering.Rows())
	d.table.Add(d.team.Rows())
	d.table.Add(d.bots.Rows())
	d.keep("outbox", d.outbox.Run)
	d.keep("bots", d.bots.Run)
}

// versionWait is short because the topic's next message waits behind /status.
const versionWait = 3 * time.Second

func (d *daemon) cliVersion(ctx context.Context, info session.Info) string {
	settings, _ := d.config.Bot(info.Bot)
	argv, environ, err := d.sessions.Check(info.Bot)
	if err != nil || info.CLI != settings.CLI {
		return ""
	}
	ctx, cancel := context.WithTimeout(ctx, versionWait)
	defer cancel()
	if version, err := adapters.Version(ctx, argv, environ); err == nil {
		return version
	}
	return ""
}

func (d *daemon) outboxBot(app string) (outbox.Bot, bool) {
	settings, _ := d.config.Bot(app)
	client, ok := d.bots.Client(app)
	return outbox.Bot{Client: client, Lang: settings.Lang}, ok
}

func (d *daemon) topicSettings(app string) topic.Settings {
	settings, _ := d.config.Bot(app)
	return topic.Settings{
		Lang: settings.Lang, Zone: settings.Zone, Brand: settings.BrandLabel, NoCard: settings.DisableStreamingCard,
		NoCardChats: settings.NoCardChats, NoLocalTurns: settings.DisableTerminalTurns,
	}
}
