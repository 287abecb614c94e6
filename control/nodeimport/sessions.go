package nodeimport

import (
	"cmp"
	"context"
	"encoding/json"
	"path/filepath"
	"slices"
	"time"

	"github.com/google/uuid"

	"botmux/adapters"
	"botmux/bridge"
	"botmux/lark/outbox"
	"botmux/lark/topic"
	"botmux/session"
	"botmux/store"
	"botmux/store/config"
	"botmux/terminal/process"
	"botmux/terminal/tmux"
)

// nodeSession is what we take from a session's record. Its pid is stale, and is left out on purpose.
type nodeSession struct {
	LarkAppID, ChatID, RootMessageID, Scope string
	Title, Status, WorkingDir               string
	CLIID, CLISessionID, LastCLIInput       string
	OwnerOpenID, LastCallerOpenID           string
	CreatedAt, LastMessageAt, ClosedAt      time.Time
	AdoptedFrom                             *struct {
		TmuxTarget, SessionID, CLIID, Cwd string
		OriginalCLIPid                    int
	}
}

func (im *importer) sessions(ctx context.Context) error {
	im.manager = session.NewManager(session.Config{
		DB: im.db, Machine: session.Machine{Adapters: func() adapters.Set { return im.CLIs }},
		Profile: func(string) (session.Profile, error) { return session.Profile{}, nil }, // each record names its CLI
	})
	panes, err := new(tmux.Foreign).List(ctx, im.TmuxSocket)
	if err != nil {
		im.notef("CLIs that still run in tmux cannot be picked up, and will be resumed instead: %v", err)
	}
	type found struct {
		record
		app  string
		seen nodeSession
	}
	var all []found
	taken := map[string]bool{}
	// The files of single bots come first, and win over the older one for all.
	for _, app := range append(im.matching("sessions-"), "") {
		name := "sessions.json"
		if app != "" {
			name = "sessions-" + app + ".json"
		}
		for _, r := range im.records(filepath.Join(im.data, name)) {
			if f := (found{record: r, app: app}); !taken[r.id] {
				_ = json.Unmarshal(r.raw, &f.seen) // bring reports a bad one
				taken[r.id], all = true, append(all, f)
				im.chatScoped[f.seen.RootMessageID] = f.seen.Scope == "chat"
			}
		}
	}
	// Of two open sessions in one place, the one that was used last keeps it.
	slices.SortStableFunc(all, func(a, b found) int { return b.seen.lastActive().Compare(a.seen.lastActive()) })
	for _, f := range all {
		err := bring(im, &im.Sessions, store.Key("session", f.id), f.record, func(s nodeSession) error {
			s.LarkAppID = cmp.Or(s.LarkAppID, f.app)
			return im.session(f.id, s, panes)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (s nodeSession) lastActive() time.Time { return cmp.Or(s.LastMessageAt, s.CreatedAt) }

func (s nodeSession) check(id string) error {
	switch {
	case uuid.Validate(id) != nil || len(id) != len(uuid.Nil.String()):
		return badf("its id is not a UUID")
	case s.ChatID == "" || s.RootMessageID == "" && s.Scope != "chat":
		return badf("it names no chat or no topic")
	case s.Status != "active" && s.Status != "closed":
		return badf("its status is %q", s.Status)
	case s.CLIID == "" && s.LastCLIInput == "" && s.CLISessionID == "" && s.AdoptedFrom == nil:
		return badf("no CLI ever ran in it")
	}
	return nil
}

func (im *importer) session(id string, s nodeSession, panes []tmux.Listed) error {
	bot, err := im.bot(s.LarkAppID)
	if err = cmp.Or(s.check(id), err); err != nil {
		return err
	}
	info := im.describe(id, s, bot)
	place := outbox.Place{App: bot.AppID, Chat: s.ChatID, Root: s.RootMessageID}
	if s.Scope == "chat" {
		place.Root = ""
	}
	if s.Status == "active" {
		_, occupied, err := topic.Find(im.tx, place.App, place.Anchor())
		if err != nil {
			return err
		}
		if info.Foreign = im.survivor(info, s, bot, panes); occupied {
			im.notef("session %.8s is imported as closed, because a newer one has its topic", id)
		} else if s.AdoptedFrom != nil && info.Foreign == nil {
			im.notef("session %.8s is imported as closed, because the CLI that it adopted has gone", id)
		} else {
			info.Closed = time.Time{}
		}
	}
	if _, err := im.manager.Import(im.tx, info); err != nil {
		return err
	}
	if info.Closed.IsZero() {
		return topic.Bind(im.tx, id, place)
	}
	return topic.Remember(im.tx, id, place)
}

// describe returns the session as a closed one.
func (im *importer) describe(id string, s nodeSession, bot config.Bot) session.Info {
	spec := session.Spec{
		Bot: bot.AppID, Audience: topic.Audience, Title: s.Title, Owner: bridge.Sender{ID: s.OwnerOpenID},
		Workspace: session.Workspace{Dir: im.Home.Expand(cmp.Or(s.WorkingDir, bot.WorkingDir))},
		CLI:       cmp.Or(s.CLIID, bot.CLI), Conversation: s.CLISessionID,
	}
	if from := s.AdoptedFrom; from != nil {
		spec.Dir, spec.CLI, spec.Conversation = cmp.Or(from.Cwd, spec.Dir), cmp.Or(from.CLIID, spec.CLI), cmp.Or(spec.Conversation, from.SessionID)
	} else if spec.Conversation == "" && spec.CLI == im.CLIs[0].Traits().ID {
		spec.Conversation = id // Node gave its default CLI the session's own id
	}
	return session.Info{
		ID: id, Spec: spec, Asked: bridge.Origin{Sender: bridge.Sender{ID: s.LastCallerOpenID}},
		Created: s.CreatedAt, LastActive: s.lastActive(), Closed: cmp.Or(s.ClosedAt, s.lastActive(), time.Now()),
	}
}

// survivor finds the session's CLI if it still runs in the user's tmux server.
func (im *importer) survivor(info session.Info, s nodeSession, bot config.Bot, panes []tmux.Listed) *session.Foreign {
	at := slices.IndexFunc(panes, func(p tmux.Listed) bool {
		if s.AdoptedFrom != nil {
			return p.Address == s.AdoptedFrom.TmuxTarget
		}
		return p.Session == tmux.SessionPrefix+info.ID[:8]
	})
	if at < 0 {
		return nil
	}
	pane := panes[at]
	adapter, err := im.CLIs.Find(info.CLI)
	if err != nil || info.CLI != bot.CLI {
		im.notef("session %.8s ran %s, and its bot now runs %s; that CLI is left running in tmux as %s", info.ID, info.CLI, bot.CLI, pane.Address)
		return nil
	}
	cli, found := findCLI(adapter, pane.PID)
	if !found || s.AdoptedFrom != nil && !cli.Under(s.AdoptedFrom.OriginalCLIPid) {
		return nil
	}
	im.notef("session %.8s goes on with the CLI that is running in tmux as %s", info.ID, pane.Address)
	return &session.Foreign{Socket: im.TmuxSocket, Pane: pane.ID, Address: pane.Address, PID: cli.PID, Started: cli.Started, Adopted: s.AdoptedFrom != nil}
}

// findCLI looks through a pane's shell and wrappers.
func findCLI(adapter adapters.Adapter, first int) (process.ID, bool) {
	table, _ := process.List()
	for queue := []int{first}; len(queue) > 0; queue = append(queue[1:], table.Children(queue[0])...) {
		if id, err := process.Identify(queue[0]); err == nil && adapter.Recognize(process.Args(id.PID)) {
			return id, true
		}
	}
	return process.ID{}, false
}
