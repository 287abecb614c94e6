package conversations

import (
	"cmp"
	"context"
	"slices"

	"botmux/adapters"
	"botmux/assets/texts"
	"botmux/bridge"
	"botmux/lark/command"
	"botmux/lark/outbox"
	"botmux/lark/topic"
	"botmux/session"
	"botmux/session/host"
	"botmux/session/workdir"
	"botmux/store"
)

// maxFound is how many conversations a search returns, and so how far back a list can be paged.
const maxFound = 120

// A row is a conversation that the bot's CLI has stored, or that one of the bot's sessions has had.
type row struct {
	session.Stored
	host string // the machine that has it
	// owner is the open session that has it, or else the bot's closed one that had it last. It has no ID if there is neither.
	owner session.Info
	place outbox.Place // of the owner
}

func (r row) inSession() bool { return r.owner.ID != "" && r.owner.Status != session.Closed }

func (r row) where() string { return workdir.Join(r.host, r.Dir) }

func (r row) isOpen() bool { return r.inSession() || r.OpenIn != 0 }

func (r row) whyOpen() error {
	if r.inSession() {
		return texts.ConversationIsOpen.With(r.owner.Title)
	}
	return openInTerminal.With(r.OpenIn)
}

// stored asks a machine for the conversations that the bot's CLI keeps there.
func (c conversations) stored(ctx context.Context, app, name string, search session.Search) ([]session.Stored, error) {
	const longestTitle = 200
	if name != "" && c.Hosts.Fleet(name) != nil {
		return nil, keptApart.With(name)
	}
	found, err := workdir.Ask(ctx, name, func(ctx context.Context) ([]session.Stored, error) {
		return c.Sessions.ConversationsOn(ctx, host.Address{Host: name}, app, search)
	})
	if name == "" {
		return found, err
	}
	bot, _ := c.Bots.Bot(app)
	found = found[:min(len(found), maxFound)]
	for i := range found { // a worker chooses neither the CLI nor the size of a card
		s := &found[i]
		if s.CLI, s.Title = bot.CLI, bridge.Shorten(s.Title, longestTitle); !workdir.Plausible(s.Dir) {
			s.Dir = ""
		}
	}
	return slices.DeleteFunc(found, func(s session.Stored) bool { return len(s.ID) > longestTitle || search.ID != "" && s.ID != search.ID }), err
}

// find returns the newest matches on one machine. It adds the bot's sessions on all, since a confined one's conversation
// lies in its sandbox, and a renamed one's has another title. unlisted is why only these could be searched, if so.
func (c conversations) find(ctx context.Context, call *command.Call, name string, search session.Search) (rows []row, unlisted, err error) {
	search.Limit = maxFound
	stored, unlisted := c.stored(ctx, call.Bot.AppID, name, search)
	all, err := c.Sessions.List()
	if err != nil {
		return nil, nil, err
	}
	owners, known := ownersOf(all, call.Bot.AppID), map[string]bool{}
	for _, info := range all {
		known[info.ID] = true
	}
	for _, s := range stored {
		if known[s.OpenBy] { // its session says whether it is open: the CLI of a closed one is on its way out
			s.OpenIn = 0
		}
		r := row{Stored: s, host: name, owner: owners[s.ID]}
		if r.owner.ID != "" && r.owner.Host != name {
			continue // one machine has no say in what a session does on another
		}
		if delete(owners, s.ID); r.owner.Bot == call.Bot.AppID {
			r.Title, r.Dir = r.owner.Title, r.owner.Dir
		}
		rows = append(rows, r)
	}
	for id, info := range owners {
		had := adapters.Conversation{ID: id, Title: info.Title, Dir: info.Dir, Active: info.LastActive}
		if info.Bot == call.Bot.AppID && info.Audience == topic.Audience && search.Matches(had) {
			rows = append(rows, row{Stored: session.Stored{Conversation: had, CLI: info.CLI}, host: info.Host, owner: info})
		}
	}
	slices.SortFunc(rows, func(a, b row) int { return cmp.Or(b.Active.Compare(a.Active), cmp.Compare(a.ID, b.ID)) })
	rows = rows[:min(len(rows), maxFound)]
	return rows, unlisted, c.DB.View(func(tx *store.Tx) error {
		for i := range rows {
			rows[i].place, _, _ = topic.PlaceOf(tx, rows[i].owner.ID) // without it, there is only no link
		}
		return nil
	})
}

// ownersOf maps conversations to the sessions that are their row's owner.
func ownersOf(all []session.Info, app string) map[string]session.Info {
	owners := map[string]session.Info{}
	for _, info := range all {
		open := info.Status != session.Closed
		reopens := info.Bot == app && info.Audience == topic.Audience && !info.Adopted()
		rival, taken := owners[info.Conversation]
		if info.Conversation != "" && (open || reopens && (!taken || rival.Status == session.Closed && info.Closed.After(rival.Closed))) {
			owners[info.Conversation] = info
		}
	}
	return owners
}

// lookUp returns a conversation as it is now, which may not be as a card showed it.
func (c conversations) lookUp(ctx context.Context, call *command.Call, name, id string) (row, error) {
	if id == "" {
		return row{}, conversationGone
	}
	rows, unlisted, err := c.find(ctx, call, name, session.Search{ID: id})
	if len(rows) == 0 {
		return row{}, cmp.Or[error](err, unlisted, conversationGone)
	}
	return rows[0], err
}
