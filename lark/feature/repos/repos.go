// Package repos lets people choose where a session works: the repository
// picker, for the messages that wait at a topic without a directory, and /repo and /cd.
package repos

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"time"

	"github.com/google/uuid"
	"golang.org/x/sync/singleflight"

	"botmux/assets/texts"
	"botmux/lark/command"
	"botmux/lark/outbox"
	"botmux/lark/topic"
	"botmux/store"
	"botmux/store/config"
)

const (
	offers   = store.Bucket[offer]("projects-offers")   // by app and anchor
	listings = store.Bucket[shown]("projects-listings") // by app and chat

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

// shown is the listing to which a chat's numbers refer.
type shown struct {
	Listing
	At time.Time `json:"at"`
}

type repos struct {
	command.Env
	scanning singleflight.Group
}

// scan shares one walk among the topics that open together.
func (p *repos) scan(ctx context.Context, bot config.Bot) (Listing, error) {
	listing, err, _ := p.scanning.Do(store.Key(bot.WorkingDirs...), func() (any, error) {
		for _, root := range bot.WorkingDirs {
			if !config.IsDir(root) {
				return Listing{}, projectNoRoot.With(root)
			}
		}
		ctx, cancel := context.WithTimeout(ctx, scanLimit)
		defer cancel()
		return Scan(ctx, bot.WorkingDirs), nil
	})
	return listing.(Listing), cmp.Or(err, ctx.Err())
}

// review follows a change in what waits at a place. It reports whether a picker has yet to be posted there.
func (p *repos) review(tx *store.Tx, key string, place outbox.Place) (needed bool, err error) {
	o, offered, err := offers.Get(tx, key)
	info, infoErr := topic.SessionAt(tx, place)
	switch open := offered && o.Session == ""; {
	case topic.HasHeld(tx, place) && (!open || !outbox.HasCard(tx, o.cardKey())):
		return true, nil
	case topic.HasHeld(tx, place):
		err = p.Outbox.Say(tx, place, ProjectHeld)
	case open && info.ID != "":
		err = p.retract(tx, place, projectPicked.With(filepath.Base(info.Dir)))
	}
	return false, errors.Join(err, infoErr, p.Topics.Undecided.Bucket.Delete(tx, key))
}

// offerTo shows the picker for held messages, or lets them go if there is nothing to pick.
func (p *repos) offerTo(ctx context.Context, key string, place outbox.Place) error {
	var needed bool
	if err := p.DB.Update(func(tx *store.Tx) (err error) { needed, err = p.review(tx, key, place); return err }); err != nil || !needed {
		return err
	}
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
			if err := p.Topics.Undecided.Bucket.Delete(tx, key); err != nil || !topic.HasHeld(tx, place) {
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
		return errors.Join(p.retract(tx, place, projectPickerOver), offers.Put(tx, key, cardless), p.Outbox.Say(tx, place, projectNotStarted.With(texts.Of(problem))))
	})
}

// offer posts a picker, in place of any other there.
func (p *repos) offer(tx *store.Tx, bot config.Bot, o offer, listing Listing) error {
	inputs, err := topic.Held(tx, o.Place)
	if err != nil {
		return err
	}
	if len(inputs) > 0 && o.Session == "" {
		o.Opener = inputs[0].Sender.ID
	}
	o.ID, o.Created = uuid.NewString(), time.Now()
	return errors.Join(
		p.retract(tx, o.Place, projectPickerOver),
		offers.Put(tx, topic.Key(o.Place), o),
		listings.Put(tx, store.Key(o.Place.App, o.Place.Chat), shown{listing, o.Created}),
		p.Outbox.SetCard(tx, o.cardKey(), o.Place, picker{offer: o, Listing: listing, bot: bot}.card()),
	)
}

func (p *repos) retract(tx *store.Tx, place outbox.Place, why texts.Text) error {
	o, found, err := offers.Get(tx, topic.Key(place))
	if !found {
		return err
	}
	return errors.Join(offers.Delete(tx, topic.Key(place)), p.Outbox.RetireCard(tx, o.cardKey(), why))
}

// settle has the place work in dir, and takes its picker away.
func (p *repos) settle(tx *store.Tx, place outbox.Place, dir string) error {
	return errors.Join(p.retract(tx, place, projectPicked.With(filepath.Base(dir))), p.Topics.Choose(tx, place, dir))
}

// prune gives up on the pickers that can no longer be clicked, and on the messages behind them.
func (p *repos) prune(tx *store.Tx, now time.Time) error {
	var expired []outbox.Place
	err := errors.Join(
		listings.DeleteFunc(tx, "", func(_ string, s shown) bool { return now.Sub(s.At) > keepFor }),
		offers.DeleteFunc(tx, "", func(_ string, o offer) bool {
			old := now.Sub(o.Created) > keepFor
			if old && topic.HasHeld(tx, o.Place) {
				expired = append(expired, o.Place)
			}
			return old
		}),
	)
	for _, place := range expired {
		err = errors.Join(err, topic.DropHeld(tx, place), p.Outbox.Say(tx, place, projectExpired))
	}
	return err
}
