package lark

import (
	"cmp"
	"context"
	"encoding/json"
	"log/slog"
	"os"

	larkevent "github.com/larksuite/oapi-sdk-go/v3/event"
	"github.com/larksuite/oapi-sdk-go/v3/event/dispatcher"
	"github.com/larksuite/oapi-sdk-go/v3/event/dispatcher/callback"
)

// ClickEvent is the callback through which cards are clicked.
const ClickEvent = "card.action.trigger"

const (
	messageEvent = "im.message.receive_v1"
	recallEvent  = "im.message.recalled_v1"
	// editEvent is in neither the SDK nor the documentation, but other clients report it. Nothing depends on it.
	editEvent   = "im.message.updated_v1"
	joinedEvent = "im.chat.member.bot.added_v1"
	leftEvent   = "im.chat.member.bot.deleted_v1"
)

// A Handler hears an app's events: concurrently, in any order, and perhaps more
// than once. Each method has 3 seconds. An event is acknowledged when its method
// returns nil; after an error Feishu delivers it again later.
type Handler interface {
	Message(m Message) error
	Recalled(message string) error
	// Edited is only a hint: most apps never hear it.
	Edited(message string) error
	// Membership says that the bot was added to a group, or removed from it.
	Membership(chat string, member bool) error
	// Click is never delivered again. The card is locked until it returns.
	Click(click Click) Toast
	// Link reports each change of the connection: nil once it is up, otherwise why it is down.
	Link(down error)
}

// Click is the use of a button, a menu or a form on a card.
type Click struct {
	Event    string // unique to this click
	Operator Person // with no ID if Feishu did not say who
	Chat     string
	Card     string              // the card's message id
	Name     string              // the button's name, in a form
	Value    json.RawMessage     // the button's value
	Option   string              // what was chosen in a menu or typed in an input, outside a form
	Form     map[string][]string // a form's controls by name
}

// Toast is the brief answer to a Click. The zero Toast shows nothing.
type Toast struct {
	Text   string
	Failed bool
}

// listener carries one connection's Handler to the dispatcher, in the connection's context.
type listener struct {
	Handler
	log *slog.Logger
}

type listenerKey struct{}

func listenerOf(ctx context.Context) listener {
	l, _ := ctx.Value(listenerKey{}).(listener)
	return l
}

// events is constant, and serves every connection. The SDK greets on standard
// output whenever a dispatcher is made, and only before main can that be muted without a race.
var events = newDispatcher()

func newDispatcher() *dispatcher.EventDispatcher {
	stdout := os.Stdout
	os.Stdout = nil
	d := dispatcher.NewEventDispatcher("", "")
	os.Stdout = stdout

	on := func(event string, handle func(listener, []byte) error) {
		d.OnCustomizedEvent(event, func(ctx context.Context, req *larkevent.EventReq) error {
			return handle(listenerOf(ctx), req.Body)
		})
	}
	on(messageEvent, listener.message)
	on(recallEvent, func(l listener, payload []byte) error { return l.Recalled(subject(payload).ID) })
	on(editEvent, func(l listener, payload []byte) error { return l.Edited(subject(payload).ID) })
	for event, member := range map[string]bool{joinedEvent: true, leftEvent: false, "im.chat.disbanded_v1": false} {
		on(event, func(l listener, payload []byte) error { return l.Membership(subject(payload).Chat, member) })
	}
	return d.OnP2CardActionTrigger(answerClick)
}

func (l listener) message(payload []byte) error {
	m, err := parseMessageEvent(payload)
	if err != nil {
		l.log.Warn("skipped an unreadable message event", "error", err)
		return nil
	}
	return l.Message(m)
}

// subject returns what a small event is about. Whatever is unreadable is empty, and so matches nothing.
func subject(payload []byte) wireMessage {
	var wire struct {
		Event struct {
			wireMessage
			Message wireMessage `json:"message"`
		} `json:"event"`
	}
	_ = json.Unmarshal(payload, &wire)
	return cmp.Or(wire.Event.Message, wire.Event.wireMessage)
}

func answerClick(ctx context.Context, event *callback.CardActionTriggerEvent) (*callback.CardActionTriggerResponse, error) {
	answer := &callback.CardActionTriggerResponse{}
	if toast := listenerOf(ctx).Click(parseClick(event.Body)); toast.Text != "" {
		answer.Toast = &callback.Toast{Type: "info", Content: toast.Text}
		if toast.Failed {
			answer.Toast.Type = "error"
		}
	}
	return answer, nil
}

func parseClick(payload []byte) Click {
	var wire struct {
		Header struct {
			ID string `json:"event_id"`
		} `json:"header"`
		Event struct {
			Operator eventID `json:"operator"`
			Action   struct {
				Name   string                     `json:"name"`
				Value  json.RawMessage            `json:"value"`
				Option string                     `json:"option"`
				Input  string                     `json:"input_value"`
				Form   map[string]json.RawMessage `json:"form_value"`
			} `json:"action"`
			Context struct {
				Card string `json:"open_message_id"`
				Chat string `json:"open_chat_id"`
			} `json:"context"`
		} `json:"event"`
	}
	_ = json.Unmarshal(payload, &wire) // a click that lacks a part is refused for that
	event := wire.Event
	click := Click{
		Event: wire.Header.ID, Operator: Person{ID: event.Operator.Open, UnionID: event.Operator.Union},
		Chat: event.Context.Chat, Card: event.Context.Card, Name: event.Action.Name,
		Value: event.Action.Value, Option: cmp.Or(event.Action.Option, event.Action.Input), Form: map[string][]string{},
	}
	for name, raw := range event.Action.Form {
		var one string
		var many []string
		switch {
		case json.Unmarshal(raw, &many) == nil:
			click.Form[name] = many
		case json.Unmarshal(raw, &one) == nil:
			click.Form[name] = []string{one}
		default:
			click.Form[name] = []string{string(raw)}
		}
	}
	return click
}
