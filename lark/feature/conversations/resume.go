package conversations

import (
	"cmp"
	"context"
	"errors"
	"strconv"
	"time"

	"botmux/assets/texts"
	"botmux/lark/card"
	"botmux/lark/command"
	"botmux/lark/contacts"
	"botmux/lark/outbox"
	"botmux/lark/topic"
	"botmux/session"
	"botmux/session/host"
	"botmux/session/workdir"
	"botmux/store"
	"botmux/store/audit"
)

const (
	actionBrowse = "resume_browse"
	actionPick   = "resume_pick"

	argConversation = "conversation"
	argFork         = "fork"

	pageSize = 6
	// patience is how long the operator waits to hear that the list could not be sent.
	patience = 10 * time.Second
)

// A list is the card of one /resume. It lies in the operator's DM, and acts on the place where the command was sent.
type list struct {
	command string // the message
	place   outbox.Place
}

func clickedList(call *command.Call) list {
	args := call.Action.Args
	return list{args[card.ArgCommand], outbox.Place{
		App: call.Bot.AppID, Chat: args[card.ArgChat], Root: args[card.ArgRoot], Thread: args[card.ArgThread], In: args[card.ArgIn],
	}}
}

func (l list) key() string { return card.ListKey(l.place.App, l.command) }

func (l list) action(name string) card.Action {
	return card.Action{Name: name, Args: map[string]string{
		card.ArgCommand: l.command, card.ArgChat: l.place.Chat, card.ArgRoot: l.place.Root, card.ArgThread: l.place.Thread, card.ArgIn: l.place.In,
	}}
}

// search never shows the list in a group: it has the titles of all that was ever asked on this machine.
func (c conversations) search(ctx context.Context, call *command.Call) (reply texts.Text, err error) {
	l, to := list{call.Message.ID, call.Place}, call.Place
	if !call.Direct {
		to = outbox.Place{App: call.Bot.AppID, User: call.Sender.ID}
	}
	if err := c.show(ctx, call, l, card.Browsing{Query: card.Line(call.Args, card.MaxQuery)}, to); err != nil || call.Direct {
		return reply, err
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if _, err := c.Outbox.AwaitCard(ctx, l.key()); err != nil && ctx.Err() == nil {
		return reply, listUnsent
	}
	return listSent, nil
}

func (c conversations) browse(ctx context.Context, call *command.Call) (texts.Text, error) {
	if call.Deed = (audit.Deed{}); !call.Direct {
		return texts.Text{}, texts.CardOutOfDate
	}
	return texts.Text{}, c.show(ctx, call, clickedList(call), card.ReadBrowsing(call.Action, call.Click.Form), call.Place)
}

func (c conversations) show(ctx context.Context, call *command.Call, l list, browsing card.Browsing, to outbox.Place) error {
	finder, err := c.FinderAt(call.Bot, l.place)
	if err != nil {
		return err
	}
	home, lang := workdir.Home(c.Hosts, finder.At), call.Bot.Lang
	rows, unlisted, err := c.find(ctx, call, finder.At.Host, session.Search{Terms: terms(browsing.Query, home, time.Now().In(cmp.Or(call.Bot.Zone, time.UTC)))})
	if err != nil {
		return err
	}
	picker := card.Card{Title: call.Say(listTitle), Color: card.Blue}
	picker.Add(browsing.SearchBox(l.action(actionBrowse), call.Say(listHint), lang))
	if unlisted != nil {
		picker.Add(card.Note(call.Say(listOnlyOurs.With(texts.Of(unlisted)))))
	}
	if len(rows) == 0 && browsing.Query == "" {
		picker.Add(card.Text(call.Say(listEmpty)))
	} else if len(rows) == 0 {
		picker.Add(card.Text(call.Say(texts.NothingMatches.With(browsing.Query))))
	}
	from, until := browsing.Window(len(rows), pageSize)
	for _, r := range rows[from:until] {
		picker.Add(c.drawRow(call, l, r)...)
	}
	picker.Add(browsing.Pager(l.action(actionBrowse), len(rows), pageSize, lang)...)
	if len(rows) == maxFound {
		picker.Add(card.Note(call.Say(listCut.With(maxFound))))
	}
	picker.Add(card.Note(call.Say(listHow)))
	return call.Commit(func(tx *store.Tx) error { return c.Outbox.SetCard(tx, l.key(), to, picker) })
}

func (c conversations) drawRow(call *command.Call, l list, r row) []card.Element {
	dir := workdir.Join(r.host, card.Path(r.Dir, workdir.Home(c.Hosts, host.Address{Host: r.host})))
	entry := func(state texts.Text) card.Element {
		return card.Entry(cmp.Or(r.Title, r.ID), call.Say(state), card.When(r.Active, call.Bot.Zone), dir)
	}
	pick := l.action(actionPick).With(argConversation, r.ID)
	var buttons []card.Button
	state := rowInTerminal
	switch {
	case !r.isOpen():
		return []card.Element{card.Row(entry(texts.Text{}), card.Button{Label: call.Say(rowCarryOn), Style: card.Primary, Action: pick})}
	case !r.inSession() && r.host != "": // only a CLI on this machine can be adopted
	case !r.inSession():
		buttons = append(buttons, card.Button{Label: call.Say(rowAdopt), Action: l.action(card.ActionAdopt).With(card.ArgPID, strconv.Itoa(r.OpenIn))})
	case r.place.Chat != "":
		buttons = append(buttons, card.Button{Label: call.Say(openTopic), URL: link(call, r.place)})
		fallthrough
	default:
		state = rowInSession
	}
	if c.refuseFork(r.CLI) == nil && c.Hosts.Fleet(r.host) == nil {
		buttons = append(buttons, card.Button{Label: call.Say(rowFork), Action: pick.With(argFork, "true")})
	}
	return []card.Element{entry(state), card.Buttons(buttons...)}
}

// pick carries a conversation on at the list's place, or forks it there.
func (c conversations) pick(ctx context.Context, call *command.Call) (reply texts.Text, err error) {
	l, forks := clickedList(call), call.Action.Args[argFork] != ""
	finder, err := c.FinderAt(call.Bot, l.place)
	if err != nil {
		return reply, err
	}
	r, err := c.lookUp(ctx, call, finder.At.Host, call.Action.Args[argConversation])
	switch {
	case err != nil:
		return reply, err
	case r.isOpen() && !forks: // since the list was drawn
		return reply, errors.Join(r.whyOpen(), c.show(ctx, call, l, card.Browsing{Query: r.ID}, call.Place))
	case r.inSession() && topic.Key(r.place) == topic.Key(l.place):
		return reply, forkItself
	}
	if err := contacts.ConfirmReachable(ctx, c.DB, call.Client, l.place.Chat); err != nil {
		return reply, err
	}
	if r.Dir, err = c.directory(ctx, call, r, l.place); err != nil {
		return reply, err
	}
	if asked, err := c.makeRoom(ctx, call, l.place, ""); asked || err != nil {
		return reply, err
	}
	call.Deed.Subject = r.ID
	return reply, call.Commit(func(tx *store.Tx) (err error) {
		said := carriedOn.With(r.Title, r.where())
		switch {
		case forks:
			err = c.plant(tx, call, l.place, r.asParent(), r.Title)
			said, err = forkedHere.With(r.Title), c.settleIn(tx, l.place, r.where(), err)
		case r.owner.ID != "":
			err = c.reinstate(tx, r.owner, l.place)
		default:
			_, err = c.Topics.Create(tx, l.place, session.Spec{
				Title: r.Title, Workspace: session.Workspace{Host: r.host, Dir: r.Dir}, Owner: senderOf(call), CLI: r.CLI, Conversation: r.ID, Unbriefed: true,
			})
			err = c.settleIn(tx, l.place, r.where(), err)
		}
		if err != nil {
			return err
		}
		done := card.Card{Summary: call.Say(said)}
		done.Add(card.Row(card.Text("✅ "+r.Title), card.Button{Label: call.Say(openTopic), URL: link(call, l.place)}))
		return errors.Join(c.Outbox.Say(tx, l.place, said), c.Outbox.FinishCard(tx, l.key(), call.Place, done))
	})
}

// asParent describes the conversation as a session, which it may not have.
func (r row) asParent() session.Info {
	parent := r.owner
	if parent.ID == "" {
		parent.Spec = session.Spec{CLI: r.CLI, Conversation: r.ID, Unbriefed: true}
	}
	parent.Host, parent.Dir = r.host, r.Dir
	return parent
}

// directory is where on its machine a conversation goes on: in its own, or in the place's if its CLI records none.
func (c conversations) directory(ctx context.Context, call *command.Call, r row, place outbox.Place) (path string, err error) {
	dir := cmp.Or(r.owner.Where(), r.where())
	if dir == "" {
		if dir, err = c.Topics.DirAt(call.Bot, place); dir == "" || workdir.Host(dir) != r.host {
			return "", cmp.Or[error](err, directoryUnknown)
		}
	}
	ours := false // a worktree of ours is made again before the launch
	err = c.DB.View(func(tx *store.Tx) error { _, ours = topic.WorktreeOf(tx, dir); return nil })
	if err == nil && !ours && workdir.Gone(ctx, c.Hosts, dir) {
		err = directoryGone.With(dir)
	}
	_, path = workdir.Split(dir)
	return path, err
}
