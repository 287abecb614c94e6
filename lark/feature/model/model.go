// Package model lets a topic choose its own model, effort and permission mode. The choice is part of the session's
// Workspace and reaches the CLI as flags at a launch, because the CLIs' own commands would save it for every topic and terminal.
package model

import (
	"cmp"
	"context"
	"errors"

	"botmux/adapters"
	"botmux/assets/texts"
	"botmux/lark/command"
	"botmux/lark/route"
	"botmux/lark/topic"
	"botmux/session"
	"botmux/store"
	"botmux/store/audit"
)

// Feature is this package, for the list in main.go.
var Feature = command.Feature{Settings: Settings{}, New: newParts}

// Settings are the feature's fields of bots.json.
type Settings struct {
	// Models are what /model offers, and all that a guest may choose.
	Models []string `json:"models"`
}

type choices struct{ command.Env }

func newParts(env command.Env) command.Parts {
	c := choices{env}
	parts := command.Parts{Session: session.Hooks{Hear: outliveSession}}
	for _, d := range []dial{modelDial(), effortDial(), modeDial()} {
		parts.Commands = append(parts.Commands, command.Command{Name: "/" + d.name, Usage: d.usage, Help: d.help, Right: route.Talk, Run: c.command(d)})
		parts.Buttons = append(parts.Buttons, command.Button{Name: d.action(), Right: route.Talk, Repeatable: true, Run: c.click(d)})
	}
	// Other features' cards lead here by this name.
	parts.Buttons = append(parts.Buttons, command.Button{Name: "model_card", Right: route.Talk, Run: c.command(modelDial())})
	return parts
}

func (c choices) command(d dial) command.Handler {
	return func(ctx context.Context, call *command.Call) (texts.Text, error) {
		s, err := c.situation(call, d)
		if err != nil {
			return texts.Text{}, err
		}
		if call.Args == "" {
			key := "model/" + call.Bot.AppID + "/" + cmp.Or(call.Message.ID, call.Click.Event)
			return texts.Text{}, call.Commit(func(tx *store.Tx) error {
				if call.Session.ID == "" { // the topic is the bot's from now on, as after any first message
					err = topic.Preset(tx, call.Place, func(*session.Workspace) {})
				}
				return errors.Join(err, c.Outbox.SetCard(tx, key, call.Place, s.card(d, key)))
			})
		}
		return c.choose(ctx, s, d, call.Args, func(tx *store.Tx, _ situation, done texts.Text) error { return c.Outbox.Say(tx, call.Place, done) })
	}
}

func (c choices) click(d dial) command.Handler {
	return func(ctx context.Context, call *command.Call) (reply texts.Text, err error) {
		args := call.Action.Args
		if call.Action.Session == "" { // the card was posted before the topic had one
			if args[argChat] != call.Click.Chat {
				return reply, texts.CardOutOfDate
			}
			call.Place.Root, call.Place.Thread = args[argRoot], args[argThread]
			if call.Session, err = store.Read(c.DB, func(tx *store.Tx) (session.Info, error) { return topic.SessionAt(tx, call.Place) }); err != nil {
				return reply, err
			}
		}
		s, err := c.situation(call, d)
		if err != nil {
			return reply, err
		}
		_, err = c.choose(ctx, s, d, cmp.Or(args[argValue], call.Click.Option), func(tx *store.Tx, after situation, done texts.Text) error {
			reply = done
			return c.Outbox.SetCard(tx, args[argCard], call.Place, after.chosenCard(d, args[argCard], done))
		})
		return reply, err
	}
}

// situation fails if the dial cannot be turned here at all.
func (c choices) situation(call *command.Call, d dial) (s situation, err error) {
	if call.Session.Adopted() {
		return s, adoptedKeepsItsOwn
	}
	adapter, err := c.CLIs().Find(cmp.Or(call.Session.CLI, call.Bot.CLI))
	if err != nil {
		return s, err
	}
	s = situation{Call: call, cli: adapter.Traits()}
	if !d.exists(s.cli) {
		return s, cannot.With(s.cli.Name, d.noun)
	}
	s.now, err = store.Read(c.DB, func(tx *store.Tx) (session.Workspace, error) { return topic.WorkspaceAt(tx, call.Place) })
	return s, err
}

var errStarted = errors.New("the topic has a session by now")

// choose makes the choice, and has tell say so in the transaction that ends the call. After a crash it is simply made again.
func (c choices) choose(ctx context.Context, s situation, d dial, typed string, tell func(*store.Tx, situation, texts.Text) error) (none texts.Text, err error) {
	value, err := d.read(s, clean(typed))
	if err != nil {
		return none, err
	}
	s.Deed = audit.Deed{Action: d.name, Subject: cmp.Or(value, byDefault)}
	var refusal error
	change := func(w *session.Workspace) { // it judges a guest's wish here, by what holds at this very moment
		if s.now = *w; s.Guest {
			refusal = d.guestMay(s, value)
		}
		if refusal == nil {
			w.Reset = w.Reset || value == "" && d.chosen(*w) != ""
			d.set(w, value)
			s.now = *w
		}
	}
	if s.Session.ID == "" {
		err := s.Commit(func(tx *store.Tx) (err error) {
			if s.Session, err = topic.SessionAt(tx, s.Place); err != nil || s.Session.ID != "" {
				return cmp.Or(err, errStarted)
			}
			if err := topic.Preset(tx, s.Place, change); err != nil || refusal != nil {
				return cmp.Or(err, refusal)
			}
			return tell(tx, s, s.confirmation(d))
		})
		if !errors.Is(err, errStarted) {
			return none, err
		}
	}
	if err := c.Sessions.Do(ctx, s.Session.ID, session.Reconfigure(change)); err != nil || refusal != nil {
		return none, cmp.Or(err, refusal)
	}
	return none, s.Commit(func(tx *store.Tx) error { return tell(tx, s, s.confirmation(d)) })
}

func (s situation) confirmation(d dial) texts.Text {
	done := changed.With(d.noun, d.describe(s))
	if s.now.Mode == adapters.ModePlan && d.name == "mode" {
		done = texts.Lines.With(done, leavingPlan)
	}
	if s.Session.Status.Busy() {
		done = texts.Lines.With(done, turnGoesOn)
	}
	if len(s.Session.Background) > 0 {
		done = texts.Lines.With(done, backgroundEnds)
	}
	return done
}

// outliveSession hands a topic's choices on to its next session. Edits were allowed for the one that has ended.
func outliveSession(tx *store.Tx, info session.Info, out session.Output) error {
	last := info.Coming()
	if _, ended := out.(session.Ended); !ended || last.Model+last.Effort == "" && last.Mode == "" && !last.Reset {
		return nil
	}
	place, found, err := topic.PlaceOf(tx, info.ID)
	if !found {
		return err
	}
	if last.Mode == adapters.ModeEdits {
		last.Mode = adapters.ModeAsk
	}
	return topic.Preset(tx, place, func(w *session.Workspace) { w.Model, w.Effort, w.Mode = last.Model, last.Effort, last.Mode })
}
