package sessions

import (
	"context"
	"strings"

	"botmux/adapters"
	"botmux/assets/texts"
	"botmux/bridge"
	"botmux/lark/card"
	"botmux/lark/command"
	"botmux/lark/route"
	"botmux/lark/topic"
	"botmux/session"
	"botmux/store"
)

// approvalSessions is what the buttons need of the session manager.
type approvalSessions interface {
	Do(ctx context.Context, id string, command session.Command) error
}

type buttons struct {
	db       *store.DB
	sessions approvalSessions
}

// approvalRows returns the buttons. Approvals and keys are for operators; a question is also for whoever sent the turn.
func ApprovalRows(db *store.DB, sessions approvalSessions) command.Rows {
	b := buttons{db, sessions}
	return command.Rows{Buttons: []command.Button{
		{Name: card.ActionKey, Right: route.Operate, Repeatable: true, Run: b.press},
		{Name: card.ActionDecide, Right: route.Operate, Run: b.decide},
		// Repeatable, so that a form that lacked an answer can be sent again at once.
		{Name: card.ActionAnswer, Right: route.Concerned, Concerns: b.asker, Repeatable: true, Run: b.answer},
	}}
}

func (b buttons) press(ctx context.Context, call *command.Call) (texts.Text, error) {
	key, offered := card.ReadKey(call.Action)
	if !offered {
		return texts.Text{}, texts.RequestOver
	}
	press := session.Press{Turn: call.Action.Args[card.ArgTurn], Dialog: call.Action.Args[card.ArgDialog], Key: key}
	return texts.RequestKeySent.With(key), b.sessions.Do(ctx, call.Session.ID, press)
}

func (b buttons) decide(ctx context.Context, call *command.Call) (texts.Text, error) {
	request, err := b.request(call)
	if err != nil {
		return texts.Text{}, err
	}
	decision := adapters.Decision{Allow: call.Action.Args[card.ArgAllow] == "true"}
	if !decision.Allow {
		decision.Comment = strings.TrimSpace(strings.Join(call.Click.Form[card.FieldComment], ""))
	}
	return b.submit(ctx, call, request, decision)
}

func (b buttons) answer(ctx context.Context, call *command.Call) (texts.Text, error) {
	request, err := b.request(call)
	if err != nil {
		return texts.Text{}, err
	}
	// An answer allows, so for any other kind it would be an approval by someone who may not give one.
	if request.Dialog.Kind != adapters.Questions {
		return texts.Text{}, texts.RequestOver
	}
	answers, err := card.ReadAnswers(request.Dialog.Questions, call.Action, call.Click.Form)
	if err != nil {
		return texts.Text{}, err
	}
	return b.submit(ctx, call, request, adapters.Decision{Allow: true, Answers: answers})
}

func (b buttons) submit(ctx context.Context, call *command.Call, request session.Request, decision adapters.Decision) (texts.Text, error) {
	return texts.RequestTaken, b.sessions.Do(ctx, call.Session.ID, session.Decide{
		Request: request.ID, Dialog: request.Dialog.ID, Decision: decision,
		By: bridge.Sender{ID: call.Sender.ID, Name: call.Sender.Name},
	})
}

func (b buttons) asker(call *command.Call) string {
	request, _ := b.request(call) // without one, the click is for operators only
	return request.Asked.Sender.ID
}

// request returns the request that was clicked, if it is open and still shows the same dialog.
func (b buttons) request(call *command.Call) (request session.Request, err error) {
	err = b.db.View(func(tx *store.Tx) error {
		stored, open, err := topic.OpenRequest(tx, call.Action.Session, call.Action.Args[card.ArgRequest])
		if err == nil && (!open || stored.Dialog.ID != call.Action.Args[card.ArgDialog]) {
			return texts.RequestOver
		}
		request = stored
		return err
	})
	return request, err
}
