package conversations

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"botmux/adapters"
	"botmux/assets/texts"
	"botmux/bridge"
	"botmux/lark/card"
	"botmux/lark/command"
	"botmux/lark/outbox"
	"botmux/lark/topic"
	"botmux/session"
	"botmux/store"
)

// newForks holds, by session, each fork whose agent has yet to be told that it is one.
const newForks = store.Bucket[newFork]("conversations-forks")

type newFork struct {
	ParentDir string `json:"parentDir"`
	// Bearer is the token of the message that has the note, so that one typed ahead does not have it too.
	Bearer string `json:"bearer,omitempty"`
}

func (c conversations) refuseFork(cli string) error {
	adapter, err := c.CLIs().Find(cli)
	if err != nil {
		return err
	}
	if forker, is := adapter.(adapters.Forker); !is || !forker.CanFork() {
		return cannotFork.With(adapter.Traits().Name)
	}
	return nil
}

func (c conversations) fork(ctx context.Context, call *command.Call) (reply texts.Text, err error) {
	parent, prompt := call.Session, call.Args
	switch {
	case parent.ID == "":
		return reply, texts.NoSessionHere
	case parent.CLI != "" && c.refuseFork(parent.CLI) != nil:
		return reply, c.refuseFork(parent.CLI)
	case c.Hosts.Fleet(parent.Host) != nil:
		return reply, cannotForkApart.With(parent.Host)
	case parent.Conversation == "":
		return reply, nothingToFork
	case len(prompt) > session.MaxText:
		return reply, texts.TextTooLong.With(session.MaxText >> 10)
	}
	title := cmp.Or(topic.Title(prompt), call.Say(forkTitle.With(parent.Title)))
	opener := card.Card{Title: "🔀 " + title, Color: card.Blue}
	opener.Add(card.Text(card.Head(prompt, maxShownPrompt)),
		card.Row(card.Note(call.Say(forkOf.With(parent.Title, call.Sender.Name))), card.Button{Label: call.Say(forkParent), URL: link(call, call.Place)}))
	announcement := outbox.Card(opener)
	announcement.UUID = "fork-" + call.Message.ID // so that a crash opens no second topic
	place := outbox.Place{App: call.Bot.AppID, Chat: call.Place.Chat}
	receipt, err := c.Outbox.Send(ctx, place, announcement)
	if err != nil {
		return reply, err
	}
	place.Root, place.Thread = receipt.MessageID, receipt.ThreadID
	pointer := card.Card{Summary: call.Say(forkedThere)}
	pointer.Add(card.Row(card.Text(call.Say(forkedThere)), card.Button{Label: call.Say(openTopic), URL: link(call, place)}))
	return reply, call.Commit(func(tx *store.Tx) error {
		err := errors.Join(c.plant(tx, call, place, parent, title), c.Outbox.Post(tx, call.Place, outbox.Card(pointer)))
		switch {
		case err != nil:
			return err
		case prompt == "": // in an ordinary group, this is also what makes a topic of the opener
			return c.Outbox.Say(tx, place, forkedHere.With(parent.Title))
		}
		return c.Topics.Enter(tx, place, parent.Where(), session.Input{Origin: bridge.Origin{Ref: place.Root, Sender: senderOf(call)}, Text: prompt})
	})
}

const maxShownPrompt = 2 << 10

// plant makes a session at place that begins with the parent's history, and is no freer than the parent.
func (c conversations) plant(tx *store.Tx, call *command.Call, place outbox.Place, parent session.Info, title string) error {
	workspace := parent.Coming()
	workspace.Host, workspace.Dir, workspace.Confined = parent.Host, parent.Dir, workspace.Confined || parent.Confined
	fork, err := c.Topics.Create(tx, place, session.Spec{
		Title: title, Workspace: workspace, Owner: senderOf(call), CLI: parent.CLI,
		Tools: parent.Tools, KeepApprovals: parent.KeepApprovals || parent.Adopted(), Unbriefed: parent.Unbriefed || parent.Adopted(),
		Fork: &session.Fork{Session: parent.ID, Conversation: parent.Conversation, Dir: parent.Dir, At: time.Now()},
	})
	if err != nil {
		return err
	}
	return errors.Join(newForks.Put(tx, fork.ID, newFork{ParentDir: parent.Dir}), c.Topics.WantWorktree(tx, place, topic.WorktreeWish{Dir: parent.Where(), Title: title, AsItIs: true}))
}

// forkNote keeps the agent from going on with the parent's paths, of which its history is full.
func (c conversations) forkNote(_ context.Context, info session.Info, m bridge.Message) string {
	fork, isNew, _ := newForks.Load(c.DB, info.ID) // after damage, the CLI still tells its agent the directory
	if !isNew || m.Command != "" || cmp.Or(fork.Bearer, m.Token) != m.Token {
		return ""
	}
	_ = newForks.Save(c.DB, info.ID, newFork{fork.ParentDir, m.Token}) // at worst the agent is told twice
	const forked = "This conversation was forked just before this message. The original goes on separately."
	if fork.ParentDir == info.Dir {
		return forked + " Both work in the same directory."
	}
	return forked + " You now work in " + info.Dir + ", a copy of " + fork.ParentDir + ". Use the paths in the copy, and change nothing in the original."
}

// noteTold forgets a fork once the model has had its note. If the bearer came to nothing, the next message takes over.
func noteTold(tx *store.Tx, info session.Info, settled session.Settled) error {
	fork, _, _ := newForks.Get(tx, info.ID)
	bears := func(m bridge.Message) bool { return m.Token == fork.Bearer }
	switch {
	case fork.Bearer == "":
		return nil
	case settled.Status == session.Limited: // its messages are typed again, with new tokens
	case !slices.ContainsFunc(settled.Messages, bears):
		return nil
	case settled.Turn != nil && settled.Status == session.Ready:
		return newForks.Delete(tx, info.ID)
	}
	return newForks.Put(tx, info.ID, newFork{ParentDir: fork.ParentDir})
}
