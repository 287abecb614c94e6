// Package sessions has the commands and buttons that act on the session at hand: stop, restart, close and rename,
// its status, screen and waiting messages, the answers to its requests, and the link with which to type into
// its terminal. It also lists a person's sessions.
package sessions

import (
	"context"

	"botmux/assets/texts"
	"botmux/lark/card"
	"botmux/lark/command"
	"botmux/lark/outbox"
	"botmux/lark/route"
	"botmux/lark/topic"
	"botmux/session"
	"botmux/store"
	"botmux/store/config"
)

// Feature is this package, for the list in main.go.
var Feature = command.Feature{Settings: Settings{}, New: newParts}

// Settings are the feature's fields of bots.json.
type Settings struct {
	PrivateCard bool `json:"privateCard"` // /card and /screen answer by DM
}

type sessions struct{ command.Env }

func newParts(env command.Env) command.Parts {
	s := sessions{env}
	asker := func(call *command.Call) string { return call.Session.Asked.Sender.ID }
	owner := func(call *command.Call) string { return call.Session.Owner.ID }
	anybody := func(call *command.Call) string { return call.Sender.ID }
	restart, end := s.askingFirst(card.ActionRestart, restartKill, s.restart), s.askingFirst(card.ActionClose, closeKill, s.close)
	return command.Parts{
		Topic: topic.Hooks{Entering: noteJoiner}, Forget: forgetJoiners,
		Commands: []command.Command{
			{Name: "/help", Help: helpHelp, Right: route.Talk, Run: s.help},
			{Name: "/sessions", Usage: usageList, Help: helpList, Right: route.Talk, Run: s.list},
			{Name: "/rename", Usage: usageRename, Help: helpRename, Right: route.Concerned, Concerns: owner, Run: inSession(s.rename)},
			{Name: "/status", Help: helpStatus, Right: route.Operate, Run: inSession(s.status)},
			{
				Name: "/stop", Help: helpStop, Right: route.Concerned, Concerns: asker, Urgent: true, Halts: true, AtMostOnce: true,
				Run: inSession(s.stop),
			},
			{Name: "/screen", Help: helpScreen, Right: route.Concerned, Concerns: mayWatch, Urgent: true, Run: inSession(s.screen)},
			{Name: "/restart", Help: helpRestart, Right: route.Operate, AtMostOnce: true, Run: restart},
			{Name: "/close", Help: helpClose, Right: route.Operate, Halts: true, Run: end},
			{Name: "/card", Help: helpCard, Right: route.Operate, Run: inSession(s.card)},
		},
		Buttons: []command.Button{
			{Name: card.ActionStop, Right: route.Concerned, Concerns: asker, Run: inSession(s.stop)},
			{Name: card.ActionRestart, Right: route.Operate, Run: restart},
			{Name: card.ActionClose, Right: route.Operate, Run: end},
			{Name: actionKeep, Right: route.Operate, Run: s.keep},
			{Name: card.ActionDrop, Right: route.Concerned, Concerns: anybody, Run: inSession(s.drop)},
			{Name: actionBrowse, Right: route.Talk, Repeatable: true, Run: s.list},
			{Name: card.ActionWriteLink, Right: route.Operate, Run: s.sendWriteLink},
			// Approvals and keys are for operators; a question is also for whoever sent the turn.
			{Name: card.ActionKey, Right: route.Operate, Repeatable: true, Run: s.press},
			{Name: card.ActionDecide, Right: route.Operate, Run: s.decide},
			// Repeatable, so that a form that lacked an answer can be sent again at once.
			{Name: card.ActionAnswer, Right: route.Concerned, Concerns: s.asker, Repeatable: true, Answers: true, Run: s.answer},
		},
	}
}

func inSession(handler command.Handler) command.Handler {
	return func(ctx context.Context, call *command.Call) (texts.Text, error) {
		if call.Session.ID == "" {
			return texts.Text{}, texts.NoSessionHere
		}
		return handler(ctx, call)
	}
}

func (s sessions) restart(ctx context.Context, call *command.Call) (texts.Text, error) {
	return restarting, s.Sessions.Do(ctx, call.Session.ID, session.Restart{})
}

// close says nothing itself: the session posts its closed card.
func (s sessions) close(ctx context.Context, call *command.Call) (texts.Text, error) {
	return texts.Text{}, s.Sessions.Do(ctx, call.Session.ID, call.Closing())
}

func (s sessions) card(ctx context.Context, call *command.Call) (reply texts.Text, err error) {
	view, err := s.Sessions.View(ctx, call.Session.ID)
	if err != nil {
		return reply, err
	}
	if view.Turn == "" { // the session has slept since its last turn
		view = session.View{Turn: call.Message.ID, Title: call.Session.Title, Status: session.Ready}
	}
	if !config.Of[Settings](call.Bot).PrivateCard || call.Direct {
		return reply, call.Commit(func(tx *store.Tx) error { return s.Topics.Repost(tx, call.Session, view) })
	}
	snapshot := outbox.Card(s.Topics.Cards(call.Session).Snapshot(view))
	return cardSentPrivately, call.Commit(func(tx *store.Tx) error {
		return s.Outbox.Post(tx, outbox.Place{App: call.Bot.AppID, User: call.Sender.ID}, snapshot)
	})
}
