package sessions

import (
	"context"
	"strings"

	"botmux/adapters"
	"botmux/assets/texts"
	"botmux/bridge"
	"botmux/lark/card"
	"botmux/lark/command"
	"botmux/lark/topic"
	"botmux/session"
	"botmux/store"
	"botmux/store/audit"
)

func (s sessions) press(ctx context.Context, call *command.Call) (texts.Text, error) {
	key, offered := card.ReadKey(call.Action)
	if !offered {
		return texts.Text{}, texts.RequestOver
	}
	press := session.Press{Turn: call.Action.Args[card.ArgTurn], Dialog: call.Action.Args[card.ArgDialog], Key: key}
	return requestKeySent.With(key), s.Sessions.Do(ctx, call.Session.ID, press)
}

func (s sessions) decide(ctx context.Context, call *command.Call) (texts.Text, error) {
	request, err := s.request(call)
	if err != nil {
		return texts.Text{}, err
	}
	decision := adapters.Decision{Allow: call.Action.Args[card.ArgAllow] == "true", Offer: adapters.OfferKind(call.Action.Args[card.ArgOffer])}
	call.Deed = audit.Deed{Action: "approve", Subject: request.Dialog.Tool}
	if offer, taken := request.Dialog.Taken(decision); taken {
		call.Deed.Subject += " (" + string(offer.Kind) + ")"
	}
	if !decision.Allow {
		call.Deed.Action = "deny"
		decision.Comment = strings.TrimSpace(strings.Join(call.Click.Form[card.FieldComment], ""))
	}
	return s.submit(ctx, call, request, decision)
}

func (s sessions) answer(ctx context.Context, call *command.Call) (texts.Text, error) {
	request, err := s.request(call)
	if err != nil {
		return texts.Text{}, err
	}
	// An answer sets Allow. On any other dialog that would approve it, which only operators may do.
	if request.Dialog.Kind != adapters.Questions {
		return texts.Text{}, texts.RequestOver
	}
	answers, err := card.ReadAnswers(request.Dialog.Questions, call.Action, call.Click.Form)
	if err != nil {
		return texts.Text{}, err
	}
	return s.submit(ctx, call, request, adapters.Decision{Allow: true, Answers: answers})
}

func (s sessions) submit(ctx context.Context, call *command.Call, request session.Request, decision adapters.Decision) (texts.Text, error) {
	return texts.RequestTaken, s.Sessions.Do(ctx, call.Session.ID, session.Decide{
		Request: request.ID, Dialog: request.Dialog.ID, Decision: decision,
		By: bridge.Sender{ID: call.Sender.ID, Name: call.Sender.Name},
	})
}

func (s sessions) asker(call *command.Call) string {
	request, _ := s.request(call) // without one, the click is for operators only
	return request.Asked.Sender.ID
}

// request returns the request that was clicked, if it is open and still shows the same dialog.
func (s sessions) request(call *command.Call) (request session.Request, err error) {
	err = s.DB.View(func(tx *store.Tx) error {
		stored, open, err := topic.OpenRequest(tx, call.Action.Session, call.Action.Args[card.ArgRequest])
		if err == nil && (!open || stored.Dialog.ID != call.Action.Args[card.ArgDialog]) {
			return texts.RequestOver
		}
		request = stored
		return err
	})
	return request, err
}
