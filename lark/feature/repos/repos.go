// Package repos lets people choose where a session works: the repository
// picker, for the messages that wait at a topic without a directory, and /repo and /cd.
package repos

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"time"

	"github.com/google/uuid"
	"golang.org/x/sync/singleflight"

	"botmux/assets/texts"
	"botmux/lark/command"
	"botmux/lark/outbox"
	"botmux/lark/route"
	"botmux/lark/topic"
	"botmux/session/supervise"
	"botmux/store"
	"botmux/store/config"
)

// Feature is this package, for the list in main.go.
var Feature = command.Feature{New: newParts}

func newParts(env command.Env) command.Parts {
	r := &repos{Env: env}
	return command.Parts{
		Work:  map[string]supervise.Child{"repository scans": func(ctx context.Context) error { return env.Topics.Undecided.Run(ctx, r.offerTo) }},
		Prune: env.InTransaction(r.prune),
		Commands: []command.Command{
			{Name: "/repo", Usage: repoUsage, Help: repoHelp, Right: route.Operate, Run: r.repo},
			{Name: "/repo wt", Usage: repoWtUsage, Help: repoWtHelp, Right: route.Operate, Run: r.repoInWorktree},
			{Name: "/cd", Usage: cdUsage, Help: cdHelp, Right: route.Operate, Run: r.cd},
		},
		Buttons: []command.Button{
			{Name: actionPick, Right: route.Concerned, Concerns: r.opener, Run: r.pick},
			{Name: actionBrowse, Right: route.Concerned, Concerns: r.opener, Repeatable: true, Run: r.browse},
		},
	}
}

const (
	offers   = store.Bucket[offer]("projects-offers")         // by app and anchor
	listings = store.Bucket[lastListing]("projects-listings") // by app and chat

	scanLimit = 5 * time.Second
	// keepFor is how long Feishu lets a card's buttons work.
	keepFor = 14 * 24 * time.Hour
)

// An offer is a card of repositories on which nobody has picked yet.
type offer struct {
	ID      string       `json:"id"`
	Place   outbox.Place `json:"place"`
	Opener  string       `json:"opener,omitempty"`  // whose message is held first
	Session string       `json:"session,omitempty"` // which a choice would end
	Current string       `json:"current,omitempty"` // that session's directory
	Created time.Time    `json:"created"`
	Guest   bool         `json:"guest,omitempty"` // the opener is one, so only what guests may choose is listed
	InUse   []inUse      `json:"inUse,omitempty"`
}

func (o offer) lists(repo Repo) bool { return repo.ForGuests || !o.Guest }

func (o offer) cardKey() string { return store.Key("projects", o.ID) }

// lastListing is the list that a chat was last shown, to which `/repo 3` refers.
type lastListing struct {
	Listing
	At time.Time `json:"at"`
}

type repos struct {
	command.Env
	scanning singleflight.Group
}

// scan shares one walk among the topics that open together.
func (r *repos) scan(ctx context.Context, bot config.Bot) (Listing, error) {
	listing, err, _ := r.scanning.Do(store.Key(append([]string{bot.AppID}, bot.WorkingDirs...)...), func() (any, error) {
		for _, root := range bot.WorkingDirs {
			if !config.IsDir(root) {
				return Listing{}, projectNoRoot.With(root)
			}
		}
		ctx, cancel := context.WithTimeout(ctx, scanLimit)
		defer cancel()
		listing := Scan(ctx, bot.WorkingDirs)
		r.markForGuests(bot, listing)
		return listing, nil
	})
	return listing.(Listing), cmp.Or(err, ctx.Err())
}

// review runs when a prompt begins or stops waiting at a place. It reports whether a picker has yet to be posted there.
func (r *repos) review(tx *store.Tx, key string, place outbox.Place) (needed bool, err error) {
	o, offered, err := offers.Get(tx, key)
	info, infoErr := topic.SessionAt(tx, place)
	switch open := offered && o.Session == ""; {
	case topic.HasHeld(tx, place) && (!open || !outbox.HasCard(tx, o.cardKey())):
		return true, nil
	case topic.HasHeld(tx, place):
		err = r.Outbox.Say(tx, place, ProjectHeld)
	case open && info.ID != "":
		err = r.retract(tx, place, projectPicked.With(filepath.Base(info.Dir)))
	}
	return false, errors.Join(err, infoErr, r.Topics.Undecided.Bucket.Delete(tx, key))
}

// offerTo shows the picker for held prompts or, if there is no repository, starts them in the default directory.
func (r *repos) offerTo(ctx context.Context, key string, place outbox.Place) error {
	var needed bool
	if err := r.DB.Update(func(tx *store.Tx) (err error) { needed, err = r.review(tx, key, place); return err }); err != nil || !needed {
		return err
	}
	bot, configured := r.Bots.Bot(place.App)
	listing, problem := r.scan(ctx, bot)
	if !configured {
		problem = texts.NoSuchBot.With(place.App)
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	finish := func(step func(*store.Tx) error) error {
		return r.DB.Update(func(tx *store.Tx) error {
			if err := r.Topics.Undecided.Bucket.Delete(tx, key); err != nil || !topic.HasHeld(tx, place) {
				return err
			}
			return step(tx)
		})
	}
	if problem == nil {
		o := offer{Place: place, InUse: r.checkoutsInUse(bot, place, listing)}
		problem = finish(func(tx *store.Tx) error {
			inputs, err := topic.Held(tx, place)
			if err != nil {
				return err
			}
			o.Opener, o.Guest = inputs[0].Sender.ID, inputs[0].Guest && !bot.TrustGuests
			if !slices.ContainsFunc(listing.Repos, o.lists) {
				return r.settle(tx, place, bot.WorkingDir)
			}
			return r.offer(tx, bot, o, listing)
		})
	}
	if problem == nil {
		return nil
	}
	return finish(func(tx *store.Tx) error {
		cardless := offer{ID: uuid.NewString(), Place: place, Created: time.Now()} // so that the messages expire like any others
		return errors.Join(r.retract(tx, place, projectPickerOver), offers.Put(tx, key, cardless), r.Outbox.Say(tx, place, projectNotStarted.With(texts.Of(problem))))
	})
}

// offer posts a picker, in place of any other there.
func (r *repos) offer(tx *store.Tx, bot config.Bot, o offer, listing Listing) error {
	o.ID, o.Created = uuid.NewString(), time.Now()
	return errors.Join(
		r.retract(tx, o.Place, projectPickerOver),
		offers.Put(tx, topic.Key(o.Place), o),
		listings.Put(tx, store.Key(o.Place.App, o.Place.Chat), lastListing{listing, o.Created}),
		r.Outbox.SetCard(tx, o.cardKey(), o.Place, picker{offer: o, Listing: listing, bot: bot}.card()),
	)
}

func (r *repos) retract(tx *store.Tx, place outbox.Place, why texts.Text) error {
	o, found, err := offers.Get(tx, topic.Key(place))
	if !found {
		return err
	}
	return errors.Join(offers.Delete(tx, topic.Key(place)), r.Outbox.RetireCard(tx, o.cardKey(), why))
}

// settle has the place work in dir, and takes its picker away.
func (r *repos) settle(tx *store.Tx, place outbox.Place, dir string) error {
	return errors.Join(r.retract(tx, place, projectPicked.With(filepath.Base(dir))), r.Topics.Choose(tx, place, dir))
}

// prune gives up on the pickers that can no longer be clicked, and on the messages behind them.
func (r *repos) prune(tx *store.Tx, now time.Time) error {
	var expired []outbox.Place
	err := errors.Join(
		listings.DeleteFunc(tx, "", func(_ string, s lastListing) bool { return now.Sub(s.At) > keepFor }),
		offers.DeleteFunc(tx, "", func(_ string, o offer) bool {
			old := now.Sub(o.Created) > keepFor
			if old && topic.HasHeld(tx, o.Place) {
				expired = append(expired, o.Place)
			}
			return old
		}),
	)
	for _, place := range expired {
		err = errors.Join(err, topic.DropHeld(tx, place), r.Outbox.Say(tx, place, projectExpired))
	}
	return err
}
