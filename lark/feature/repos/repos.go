// Package repos lets people choose where a session works: the repository
// picker, which holds a topic's messages until the choice, and /repo and /cd.
package repos

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"path/filepath"
	"time"

	"github.com/google/uuid"
	"golang.org/x/sync/singleflight"

	"botmux/assets/texts"
	"botmux/lark/outbox"
	"botmux/lark/topic"
	"botmux/session"
	"botmux/session/supervise"
	"botmux/store"
	"botmux/store/config"
)

const (
	offers   = store.Bucket[offer]("projects-offers")       // by app and anchor
	held     = store.Bucket[session.Input]("projects-held") // by app, anchor and sequence
	scans    = store.Bucket[outbox.Place]("projects-scans") // by app and anchor
	chosen   = store.Bucket[choice]("projects-chosen")      // by app and anchor
	listings = store.Bucket[shown]("projects-listings")     // by app and chat

	scanLimit = 5 * time.Second
	// keepFor is how long Feishu lets a card's buttons work.
	keepFor = 14 * 24 * time.Hour
)

// An offer is a picker that has not been answered.
type offer struct {
	ID      string       `json:"id"`
	Place   outbox.Place `json:"place"`
	Opener  string       `json:"opener,omitempty"`  // whose message is held first
	Session string       `json:"session,omitempty"` // which a choice would end
	Current string       `json:"current,omitempty"` // that session's directory
	Created time.Time    `json:"created"`
}

func (o offer) cardKey() string { return store.Key("projects", o.ID) }

// A choice is a directory that waits for its place's next message.
type choice struct {
	Dir string    `json:"dir"`
	At  time.Time `json:"at"`
}

// shown is the listing to which a chat's numbers refer.
type shown struct {
	Listing
	At time.Time `json:"at"`
}

func keyOf(place outbox.Place) string { return store.Key(place.App, place.Anchor()) }

// heldAt is the prefix of the messages that are held at place.
func heldAt(place outbox.Place) string { return store.Key(keyOf(place), "") }

func holdsMessages(tx *store.Tx, place outbox.Place) bool {
	return len(held.Keys(tx, heldAt(place))) > 0
}

// Config is what Projects works with.
type Config struct {
	DB     *store.DB
	Home   config.Home
	Bots   *config.Live
	Desk   *topic.Desk
	Outbox *outbox.Outbox
	Do     func(ctx context.Context, id string, command session.Command) error
	Log    *slog.Logger
}

// Projects implements [topic.Picker].
type Projects struct {
	Config
	scans    supervise.Queue[outbox.Place]
	scanning singleflight.Group
}

// New returns Projects. Held messages get their picker while Run runs.
func New(config Config) *Projects {
	p := &Projects{Config: config}
	p.scans = supervise.Queue[outbox.Place]{DB: config.DB, Bucket: scans, Do: p.offerTo, Log: config.Log}
	return p
}

// Run scans for the places that wait for a picker, until ctx ends.
func (p *Projects) Run(ctx context.Context) error { return p.scans.Run(ctx) }

// StartDir is [topic.Desk.DirAt].
func (p *Projects) StartDir(bot config.Bot, place outbox.Place) (string, error) {
	return p.Desk.DirAt(p.DB, bot, place)
}

// Chosen implements [topic.Picker].
func (p *Projects) Chosen(tx *store.Tx, place outbox.Place) string {
	c, _, _ := chosen.Get(tx, keyOf(place)) // Hold reports a record that cannot be read
	return c.Dir
}

// Holds implements [topic.Picker].
func (p *Projects) Holds(tx *store.Tx, place outbox.Place) bool {
	return chosen.Has(tx, keyOf(place)) || holdsMessages(tx, place)
}

// Hold implements [topic.Picker].
func (p *Projects) Hold(tx *store.Tx, place outbox.Place, input session.Input) error {
	switch {
	case len(input.Text) > session.MaxText:
		return texts.TextTooLong.With(session.MaxText >> 10)
	case len(held.Keys(tx, heldAt(place))) >= session.MaxWaiting:
		return texts.TooManyWaiting.With(session.MaxWaiting)
	}
	sequence, err := held.Sequence(tx)
	if err != nil {
		return err
	}
	if err := held.Put(tx, heldAt(place)+sequence, input); err != nil {
		return err
	}
	if c, found, err := chosen.Get(tx, keyOf(place)); found || err != nil {
		return cmp.Or(err, p.settle(tx, place, c.Dir))
	}
	switch o, waiting, err := offers.Get(tx, keyOf(place)); {
	case err != nil:
		return err
	case waiting && o.Session == "" && outbox.HasCard(tx, o.cardKey()):
		return p.Outbox.Say(tx, place, texts.ProjectHeld)
	}
	return p.scans.Add(tx, keyOf(place), place)
}

// Withdraw implements [topic.Picker].
func (p *Projects) Withdraw(tx *store.Tx, app, anchor, ref string) error {
	return held.DeleteFunc(tx, store.Key(app, anchor, ""), func(_ string, input session.Input) bool { return input.Ref == ref })
}

// Replace implements [topic.Picker].
func (p *Projects) Replace(tx *store.Tx, app, anchor string, input session.Input) error {
	for _, key := range held.Keys(tx, store.Key(app, anchor, "")) {
		if kept, _, err := held.Get(tx, key); err != nil || kept.Ref == input.Ref {
			return cmp.Or(err, held.Put(tx, key, input))
		}
	}
	return nil
}

// scan shares one walk among the topics that open together.
func (p *Projects) scan(ctx context.Context, bot config.Bot) (Listing, error) {
	listing, err, _ := p.scanning.Do(store.Key(bot.WorkingDirs...), func() (any, error) {
		for _, root := range bot.WorkingDirs {
			if !config.IsDir(root) {
				return Listing{}, texts.ProjectNoRoot.With(root)
			}
		}
		ctx, cancel := context.WithTimeout(ctx, scanLimit)
		defer cancel()
		return Scan(ctx, bot.WorkingDirs), nil
	})
	return listing.(Listing), cmp.Or(err, ctx.Err())
}

// offerTo shows the picker for held messages, or lets them go if there is nothing to pick.
func (p *Projects) offerTo(ctx context.Context, key string, place outbox.Place) error {
	bot, configured := p.Bots.Bot(place.App)
	listing, problem := p.scan(ctx, bot)
	if !configured {
		problem = texts.NoSuchBot.With(place.App)
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	finish := func(step func(*store.Tx) error) error {
		return p.DB.Update(func(tx *store.Tx) error {
			if err := scans.Delete(tx, key); err != nil || !holdsMessages(tx, place) {
				return err
			}
			return step(tx)
		})
	}
	if problem == nil {
		problem = finish(func(tx *store.Tx) error {
			if len(listing.Repos) == 0 {
				return p.settle(tx, place, bot.WorkingDir)
			}
			return p.offer(tx, bot, offer{Place: place}, listing)
		})
	}
	if problem == nil {
		return nil
	}
	return finish(func(tx *store.Tx) error {
		cardless := offer{ID: uuid.NewString(), Place: place, Created: time.Now()} // so that the messages expire like any others
		return errors.Join(p.retract(tx, place, texts.ProjectPickerOver), offers.Put(tx, key, cardless), p.Outbox.Say(tx, place, texts.ProjectNotStarted.With(texts.Of(problem))))
	})
}

// offer posts a picker, in place of any other there.
func (p *Projects) offer(tx *store.Tx, bot config.Bot, o offer, listing Listing) error {
	inputs, err := heldInputs(tx, o.Place)
	if err != nil {
		return err
	}
	if len(inputs) > 0 && o.Session == "" {
		o.Opener = inputs[0].Sender.ID
	}
	o.ID, o.Created = uuid.NewString(), time.Now()
	return errors.Join(
		p.retract(tx, o.Place, texts.ProjectPickerOver),
		offers.Put(tx, keyOf(o.Place), o),
		listings.Put(tx, store.Key(o.Place.App, o.Place.Chat), shown{listing, o.Created}),
		p.Outbox.SetCard(tx, o.cardKey(), o.Place, picker{offer: o, Listing: listing, bot: bot}.card()),
	)
}

func (p *Projects) retract(tx *store.Tx, place outbox.Place, why texts.Text) error {
	o, found, err := offers.Get(tx, keyOf(place))
	if !found {
		return err
	}
	return errors.Join(offers.Delete(tx, keyOf(place)), p.Outbox.RetireCard(tx, o.cardKey(), why))
}

// settle starts a session in dir for the held messages. If there are none, dir waits for the first.
func (p *Projects) settle(tx *store.Tx, place outbox.Place, dir string) error {
	inputs, err := heldInputs(tx, place)
	if err := errors.Join(err, p.retract(tx, place, texts.ProjectPicked.With(filepath.Base(dir)))); err != nil {
		return err
	}
	if len(inputs) == 0 {
		return chosen.Put(tx, keyOf(place), choice{dir, time.Now()})
	}
	// A scheduled task, /adopt or /relay may have put a session here meanwhile.
	info, err := topic.SessionAt(tx, place)
	if err == nil && info.ID == "" {
		info, err = p.Desk.Open(tx, place, topic.SpecFor(inputs[0], dir))
	}
	if err == nil {
		inputs, err = topic.Merge(tx, place, inputs)
	}
	for _, input := range inputs {
		if err == nil {
			err = p.Desk.Sessions.Submit(tx, info.ID, input)
		}
	}
	return errors.Join(err, chosen.Delete(tx, keyOf(place)), dropHeld(tx, place))
}

func heldInputs(tx *store.Tx, place outbox.Place) (inputs []session.Input, err error) {
	err = held.Each(tx, heldAt(place), func(_ string, input session.Input) error {
		inputs = append(inputs, input)
		return nil
	})
	return inputs, err
}

func dropHeld(tx *store.Tx, place outbox.Place) error {
	return held.DeleteFunc(tx, heldAt(place), func(string, session.Input) bool { return true })
}

// Prune gives up on the pickers that can no longer be clicked, and on the messages behind them.
func (p *Projects) Prune(tx *store.Tx, now time.Time) error {
	var expired []outbox.Place
	err := errors.Join(
		chosen.DeleteFunc(tx, "", func(_ string, c choice) bool { return now.Sub(c.At) > keepFor }),
		listings.DeleteFunc(tx, "", func(_ string, s shown) bool { return now.Sub(s.At) > keepFor }),
		offers.DeleteFunc(tx, "", func(_ string, o offer) bool {
			old := now.Sub(o.Created) > keepFor
			if old && holdsMessages(tx, o.Place) {
				expired = append(expired, o.Place)
			}
			return old
		}),
	)
	for _, place := range expired {
		err = errors.Join(err, dropHeld(tx, place), p.Outbox.Say(tx, place, texts.ProjectExpired))
	}
	return err
}
