// Package repos lets people choose where a session works: the repository
// picker, for the messages that wait at a topic without a directory, and /repo and /cd.
package repos

import (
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
	"botmux/session/host"
	"botmux/session/supervise"
	"botmux/session/workdir"
	"botmux/store"
	"botmux/store/config"
)

// Feature is this package, for the list in main.go.
var Feature = command.Feature{Ops: []host.Served{surveyOp, inspectOp}, New: newParts}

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
	machine
	Default string `json:"default,omitempty"` // the directory there
	Away    bool   `json:"away,omitempty"`    // it did not answer
}

// machine is where a topic runs.
type machine struct {
	Host string `json:"host,omitempty"`
	Only bool   `json:"only,omitempty"` // a person has chosen it, so no other's repositories are listed
}

// lists leaves the choice of another machine to operators.
func (o offer) lists(repo Repo) bool {
	here := workdir.Host(repo.Path) == o.Host
	if o.Guest {
		return here && repo.ForGuests
	}
	return here || !o.Only
}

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

// newOffer scans for a picker at place.
func (r *repos) newOffer(ctx context.Context, bot config.Bot, place outbox.Place) (o offer, found findings, err error) {
	o.Place = place
	if err := r.DB.View(func(tx *store.Tx) (err error) { o.machine, err = r.machineAt(tx, bot, place); return err }); err != nil {
		return o, found, err
	}
	if found, err = r.scan(ctx, bot, place, o.Host); err == nil {
		o.Default, o.Away, o.InUse = found.Default, found.away, r.checkoutsInUse(bot, place, found)
	}
	return o, found, err
}

func (r *repos) machineAt(tx *store.Tx, bot config.Bot, place outbox.Place) (machine, error) {
	name, err := r.Topics.HostAt(tx, bot, place)
	wanted, chosen := topic.ChosenHost(tx, place)
	return machine{name, chosen && wanted == name}, err
}

// review runs when a prompt begins or stops waiting at a place. It reports whether a picker has yet to be posted there.
func (r *repos) review(tx *store.Tx, key string, place outbox.Place) (needed bool, err error) {
	o, offered, err := offers.Get(tx, key)
	info, infoErr := topic.SessionAt(tx, place)
	bot, _ := r.Bots.Bot(place.App)
	now, _ := r.machineAt(tx, bot, place) // the scan meets the same error, and reports it
	switch open := offered && o.Session == ""; {
	case topic.HasHeld(tx, place) && (!open || o.machine != now || !outbox.HasCard(tx, o.cardKey())):
		return true, nil
	case topic.HasHeld(tx, place):
		err = r.Outbox.Say(tx, place, ProjectHeld)
	case open && info.ID != "":
		err = r.retract(tx, place, projectPicked.With(filepath.Base(info.Dir)))
	}
	return false, errors.Join(err, infoErr, r.Topics.Undecided.Bucket.Delete(tx, key))
}

// offerTo shows the picker for held prompts or, if there is no repository or no machine to look at, starts them in the default directory.
func (r *repos) offerTo(ctx context.Context, key string, place outbox.Place) error {
	var needed bool
	if err := r.DB.Update(func(tx *store.Tx) (err error) { needed, err = r.review(tx, key, place); return err }); err != nil || !needed {
		return err
	}
	bot, configured := r.Bots.Bot(place.App)
	o, found, problem := r.newOffer(ctx, bot, place)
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
		unseen := r.Hosts.Fleet(o.Host) != nil
		problem = finish(func(tx *store.Tx) error {
			inputs, err := topic.Held(tx, place)
			if err != nil {
				return err
			}
			o.Opener, o.Guest = inputs[0].Sender.ID, inputs[0].Guest && !bot.TrustGuests
			switch now, err := r.machineAt(tx, bot, place); {
			case err != nil:
				return err
			case now != o.machine: // it was chosen during the scan
				return r.Topics.Undecided.Add(tx, key, place)
			case unseen || !o.Away && !slices.ContainsFunc(found.Repos, o.lists):
				return r.settle(tx, place, o.Default)
			}
			return r.offer(tx, bot, o, found.Listing)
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
