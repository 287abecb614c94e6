package bot

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"botmux/lark"
	"botmux/lark/contacts"
	"botmux/store"
)

const (
	nameWait = time.Second
	// nameRetry is the pause after Feishu has withheld a name. A lookup that merely failed is not remembered.
	nameRetry  = 30 * time.Second
	maxNames   = 2000
	rereadWait = 5 * time.Second
)

// names caches people's names, which events leave out.
type names struct {
	mu    sync.Mutex
	known map[string]name
}

type name struct {
	text  string
	asked time.Time
}

// of returns "" if the app may not read the name.
func (n *names) of(ctx context.Context, client *lark.Client, id string) string {
	n.mu.Lock()
	last := n.known[id]
	n.mu.Unlock()
	if last.text != "" || time.Since(last.asked) < nameRetry {
		return last.text
	}
	ctx, cancel := context.WithTimeout(ctx, nameWait)
	defer cancel()
	user, err := client.User(ctx, id)
	if lark.Retryable(err) {
		return ""
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.known == nil || len(n.known) >= maxNames {
		n.known = map[string]name{}
	}
	n.known[id] = name{user.Name, time.Now()}
	return user.Name
}

// recognize corrects the ids of a message's sender and mentions to this app's, and says whether the sender is another of our bots.
func (b *bot) recognize(ctx context.Context, m lark.Message) (known lark.Message, colleague bool, err error) {
	self := b.identity()
	m.Mentions = slices.Clone(m.Mentions)
	// An event sometimes has the ids of another app, so the message is fetched: a call always has ours.
	namesake := slices.ContainsFunc(m.Mentions, func(at lark.Mention) bool { return at.Name == self.Name && at.ID != self.ID })
	if namesake {
		if again, err := b.reread(ctx, m.ID); err == nil {
			m.Mentions = withIDs(m.Mentions, again.Mentions)
		}
	}
	var senderApp string
	err = b.set.DB.View(func(tx *store.Tx) error {
		met, err := contacts.PeersIn(tx, b.app, m.Chat)
		if err != nil {
			return err
		}
		for i, at := range m.Mentions {
			m.Mentions[i].Person = asPeer(at.Person, met)
		}
		if m.Sender.Bot {
			senderApp, err = contacts.AppOf(tx, b.app, m.Sender)
			m.Sender = asPeer(m.Sender, met)
		}
		return err
	})
	if m.Sender.Bot || slices.ContainsFunc(m.Mentions, func(at lark.Mention) bool { return at.Bot && at.ID != self.ID }) {
		b.set.chats.Crowded(m.Chat)
	}
	if err == nil && m.Sender.Bot && senderApp == "" && m.Body("").Names(self.ID, b.app) {
		senderApp, err = b.learnSender(ctx, &m)
	}
	other := b.set.bot(senderApp)
	if other != nil {
		m.Sender.Name = cmp.Or(m.Sender.Name, other.identity().Name)
	}
	return m, other != nil, err
}

func (b *bot) reread(ctx context.Context, id string) (lark.Message, error) {
	ctx, cancel := context.WithTimeout(ctx, rereadWait)
	defer cancel()
	return b.Client.Get(ctx, id)
}

func withIDs(mentions, ours []lark.Mention) []lark.Mention {
	for i, at := range mentions {
		if j := slices.IndexFunc(ours, func(other lark.Mention) bool { return other.Key == at.Key }); j >= 0 {
			mentions[i].ID = ours[j].ID
		}
	}
	return mentions
}

// asPeer fills in what is known of a bot. Listed messages do not say who is a bot, and name one by its app id.
func asPeer(who lark.Person, met []contacts.Peer) lark.Person {
	for _, peer := range met {
		if peer.ID == who.ID || peer.App == who.ID {
			who.ID, who.Name, who.Bot = peer.ID, cmp.Or(who.Name, peer.Name), who.Bot || peer.Bot
		}
	}
	return who
}

// learnSender asks which app is behind a bot's open_id: only a call tells.
func (b *bot) learnSender(ctx context.Context, m *lark.Message) (app string, err error) {
	again, err := b.reread(ctx, m.ID)
	switch {
	case lark.Retryable(err) && time.Since(m.Created) < strangerWait:
		return "", err
	case !strings.HasPrefix(again.Sender.ID, "cli_"):
		return "", nil
	}
	m.Sender.Name = cmp.Or(m.Sender.Name, again.Sender.Name)
	return again.Sender.ID, b.set.DB.Update(func(tx *store.Tx) error { return contacts.LinkPeer(tx, b.app, m.Sender.ID, again.Sender.ID) })
}
