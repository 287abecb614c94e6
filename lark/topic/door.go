package topic

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"strings"

	"botmux/assets/texts"
	"botmux/lark/outbox"
	"botmux/session"
	"botmux/session/workdir"
	"botmux/store"
	"botmux/store/audit"
	"botmux/store/config"
	"botmux/terminal/web"
)

// Enter is the one way in: it takes a prompt to the session at place. If there is none, one starts in the directory that a
// person has chosen there, or else in dir; without either, the prompt waits for a choice. After an error, tx must be undone.
// Throughout this package a directory names its host too, as in package workdir.
//
// Here it is decided whose the prompt is. It is a guest's unless an operator sent it or it is Vouched for,
// and the session types a guest's only into a confined CLI.
func (t *Topics) Enter(tx *store.Tx, place outbox.Place, dir string, input session.Input) error {
	input.Where = Where(place)
	info, err := SessionAt(tx, place)
	if err == nil {
		input.Guest, err = t.isGuest(tx, place.App, input)
	}
	for _, hooks := range t.Hooks {
		if err == nil && hooks.Entering != nil {
			err = hooks.Entering(tx, place, info, input)
		}
	}
	if err == nil && !info.Status.Busy() { // or else it turns there when this prompt's turn begins
		err = Face(tx, info.ID, place)
	}
	if err := errors.Join(err, NoteFold(tx, Fold{Place: place, Host: !input.Sender.Bot, Prompted: !input.Command})); err != nil {
		return err
	}
	return t.enter(tx, place, dir, input)
}

func (t *Topics) enter(tx *store.Tx, place outbox.Place, dir string, input session.Input) error {
	id, found, err := Find(tx, place.App, place.Anchor())
	chosenDir := Chosen(tx, place)
	switch {
	case err != nil:
		return err
	case found:
		return errors.Join(notePlace(tx, id, place), t.submit(tx, id, input))
	case input.Command:
		return texts.NoSessionForCommand
	case chosenDir != "":
		dir, err = chosenDir, errors.Join(chosen.Delete(tx, Key(place)), t.Undecided.Add(tx, Key(place), place))
	case dir == "" || HasHeld(tx, place):
		return t.hold(tx, place, input)
	}
	spec := session.Spec{Title: input.Title, ForGuest: input.Guest}
	spec.Host, spec.Dir = workdir.Split(dir)
	if !input.Sender.Bot { // a session that a bot opens has no owner
		spec.Owner = input.Sender
	}
	info, createErr := t.Create(tx, place, spec)
	if err := errors.Join(err, createErr); err != nil {
		return err
	}
	return t.submit(tx, info.ID, input)
}

// EnterApart is Enter for a new session without a topic, such as a workflow's step. spec names its Audience.
func (t *Topics) EnterApart(tx *store.Tx, spec session.Spec, input session.Input) (session.Info, error) {
	guest, err := t.isGuest(tx, spec.Bot, input)
	if err != nil {
		return session.Info{}, err
	}
	// It has no topic in which an operator could be asked, so it runs confined or not at all.
	spec.Confined = spec.Confined || guest && !t.bot(spec.Bot).TrustGuests
	info, err := t.config.Sessions.Create(tx, spec)
	if err != nil {
		return info, err
	}
	return info, t.submit(tx, info.ID, input)
}

// submit is where every prompt passes. Its Sender and Via say who it came from.
func (t *Topics) submit(tx *store.Tx, id string, input session.Input) error {
	info, err := session.Get(tx, id)
	if err == nil {
		input.Guest, err = t.isGuest(tx, info.Bot, input)
	}
	if err != nil {
		return err
	}
	place, _, err := PlaceOf(tx, id)
	entry := audit.Entry{
		Actor: audit.Actor{Way: cmp.Or(audit.Way(input.Via), audit.Chat), ID: input.Sender.ID, Name: input.Sender.Name},
		Deed:  audit.Deed{Action: "turn"}, Bot: place.App, Chat: place.Chat, Topic: place.Root, Session: id,
	}
	if input.Command {
		name, _, _ := strings.Cut(input.Text, " ")
		entry.Deed = audit.Deed{Action: "passthrough", Subject: name}
	}
	return errors.Join(err, t.config.Sessions.Submit(tx, id, input), audit.Record(tx, entry))
}

// Opening is a prompt that comes from no chat message, such as a scheduled task's. An announcement stands in for one.
type Opening struct {
	Place        outbox.Place
	NewTopic     bool           // whatever the reply mode, and also if Place is a topic that still exists
	Announcement outbox.Message // with a UUID, so that Open may be repeated
	Dir          string
	Input        session.Input
}

// Open posts the announcement, and takes the prompt to where that landed. also runs in the same transaction as Enter.
func (t *Topics) Open(ctx context.Context, o Opening, also func(*store.Tx, outbox.Place) error) error {
	place, err := t.announce(ctx, o)
	if err != nil {
		return err
	}
	return t.config.DB.Update(func(tx *store.Tx) error { return errors.Join(also(tx, place), t.Enter(tx, place, o.Dir, o.Input)) })
}

func (t *Topics) announce(ctx context.Context, o Opening) (outbox.Place, error) {
	place, opensTopic := o.Place, o.NewTopic
	if _, running := t.config.Apps.Client(place.App); !running {
		return place, texts.NoSuchBot.With(place.App)
	}
	if place.Root != "" && !opensTopic {
		_, err := t.outbox.Send(ctx, place, o.Announcement)
		if opensTopic = errors.Is(err, outbox.ErrGone); !opensTopic {
			return place, err
		}
		o.Announcement.UUID += "+"
	}
	mode := config.ReplyNewTopic
	if place = (outbox.Place{App: place.App, Chat: place.Chat}); !opensTopic {
		var err error
		if mode, _, err = t.ModeAt(ctx, place); err != nil {
			return place, err
		}
	}
	receipt, err := t.outbox.Send(ctx, place, o.Announcement)
	return Under(place, mode, receipt), err
}

// SpecAt fills in what a session has from its place: its Bot, its Audience and some of its Env.
func SpecAt(place outbox.Place, spec session.Spec) session.Spec {
	// These are for the user's scripts. botmux itself looks the place up each time, since a session can move.
	env := map[string]string{"BOTMUX_LARK_APP_ID": place.App, "BOTMUX_CHAT_ID": place.Chat, "BOTMUX_ROOT_MESSAGE_ID": place.Root}
	maps.Copy(env, spec.Env)
	spec.Bot, spec.Audience, spec.Env = place.App, Audience, env
	return spec
}

// Create makes a session at place, or fails with ErrOccupied.
func (t *Topics) Create(tx *store.Tx, place outbox.Place, spec session.Spec) (session.Info, error) {
	if spec = SpecAt(place, spec); spec.Foreign == nil {
		spec.Workspace = withPreset(tx, place, spec.Workspace)
	}
	info, err := t.config.Sessions.Create(tx, spec)
	if err != nil {
		return info, err
	}
	return info, errors.Join(Bind(tx, info.ID, place), claim(tx, place), presets.Delete(tx, Key(place)))
}

// Reopen puts a closed session back in its place, which it returns. It fails
// with ErrOccupied if a newer session is there.
func (t *Topics) Reopen(tx *store.Tx, id string) (outbox.Place, error) {
	place, found, err := PlaceOf(tx, id)
	if err != nil {
		return place, err
	}
	if !found {
		return place, session.ErrNotFound
	}
	if err := t.config.Sessions.Reopen(tx, id); err != nil {
		return place, err
	}
	return place, errors.Join(Bind(tx, id, place), web.Revoke(tx, id))
}
