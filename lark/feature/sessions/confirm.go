package sessions

import (
	"context"
	"errors"
	"strconv"

	"github.com/google/uuid"

	"botmux/assets/texts"
	"botmux/lark/card"
	"botmux/lark/command"
	"botmux/store"
	"botmux/store/audit"
)

const (
	actionKeep = "keep_running"
	// argSeen is when the newest of the tasks began that the person was told of.
	argSeen = "seen"
)

// askingFirst has a handler that ends the CLI wait for a second click while that would kill background work.
// action is the handler's button, and label that of the second click.
func (s sessions) askingFirst(action string, label texts.Text, handler command.Handler) command.Handler {
	return inSession(func(ctx context.Context, call *command.Call) (texts.Text, error) {
		var newest int64
		for _, task := range call.Session.Background {
			newest = max(newest, task.Since.UnixMilli())
		}
		seen, _ := strconv.ParseInt(call.Action.Args[argSeen], 10, 64)
		if seen < newest && !call.Session.Adopted() { // an adopted CLI is left running
			call.Deed = audit.Deed{}
			return texts.Text{}, call.Commit(func(tx *store.Tx) error { return s.ask(tx, call, action, label, newest) })
		}
		reply, err := handler(ctx, call)
		if err != nil || seen == 0 {
			return reply, err
		}
		return reply, s.DB.Update(func(tx *store.Tx) error { return s.retire(tx, call, confirmedBy.With(label, call.Sender.Name)) })
	})
}

func (s sessions) ask(tx *store.Tx, call *command.Call, action string, label texts.Text, newest int64) error {
	key := uuid.NewString()
	button := func(label texts.Text, name string, style card.Style) card.Button {
		action := card.Action{Name: name, Session: call.Session.ID}.With(argSeen, strconv.FormatInt(newest, 10)).With(argCard, key)
		return card.Button{Label: call.Say(label), Style: style, Action: action}
	}
	c := card.Card{Title: call.Say(confirmTitle), Color: card.Orange}
	c.Add(
		card.Text(card.Tasks(call.Session.Background, call.Bot.Lang)), card.Text(call.Say(confirmWhy)),
		card.Buttons(button(label, action, card.Danger), button(confirmKeep, actionKeep, "")),
	)
	return errors.Join(s.retire(tx, call, texts.CardReplaced), s.Outbox.SetCard(tx, cardKey(key), call.Place, c))
}

func (s sessions) keep(_ context.Context, call *command.Call) (texts.Text, error) {
	call.Deed = audit.Deed{}
	return texts.Text{}, call.Commit(func(tx *store.Tx) error { return s.retire(tx, call, confirmKept) })
}

// argCard names the card that a button is on, if it is one that a click uses up.
const argCard = "card"

func cardKey(name string) string { return store.Key("sessions", name) }

// retire shrinks the card that was clicked.
func (s sessions) retire(tx *store.Tx, call *command.Call, why texts.Text) error {
	return s.Outbox.RetireCard(tx, cardKey(call.Action.Args[argCard]), why)
}
