package agent

import (
	"cmp"
	"context"
	"slices"

	"botmux/lark"
	"botmux/lark/api"
	"botmux/lark/contacts"
	"botmux/store"
)

// Roster is what `botmux bots list` prints.
type Roster struct {
	SessionID string `json:"sessionId"`
	ChatID    string `json:"chatId,omitempty"` // left out if Feishu could not be asked who is there
	Bots      []Bot  `json:"bots"`
	Total     int    `json:"total"`
	Note      string `json:"note,omitempty"`
}

// Bot is a bot as the caller's bot sees it.
type Bot struct {
	Name          string  `json:"name"`
	OpenID        string  `json:"openId"`
	IsSelf        bool    `json:"isSelf"`
	Source        string  `json:"source"`    // configured or introduce
	AppID         string  `json:"larkAppId"` // empty for an outside bot
	WorkflowBot   *string `json:"workflowBot"`
	Capability    *string `json:"capability"`  // set by /role cap
	HasTeamRole   bool    `json:"hasTeamRole"` // it has a default role
	Mentionable   bool    `json:"mentionable"`
	MentionSource string  `json:"mentionSource"` // self, cross-ref, observed or fallback
}

// bots lists the bots in the caller's chat.
func (c *commands) bots(ctx context.Context, caller api.Caller) (Roster, error) {
	s, err := c.find(ctx, caller)
	if err != nil {
		return Roster{}, err
	}
	return c.roster(ctx, s, s.place.Chat)
}

func (c *commands) roster(ctx context.Context, s chatSession, chat string) (Roster, error) {
	roster := Roster{SessionID: s.info.ID, ChatID: chat}
	ours, err := c.configured(s.place.App)
	if err != nil {
		return roster, err
	}
	members, unasked := s.client.Bots(ctx, chat)
	if unasked != nil {
		roster.ChatID, roster.Note = "", "Feishu did not say which bots are in the chat, so these may not be: "+unasked.Error()
	}
	seen, err := c.seen(s.place.App, chat, members, unasked == nil)
	if err != nil {
		return roster, err
	}

	for _, bot := range ours {
		i := slices.IndexFunc(seen, func(p contacts.Peer) bool { return p.App == bot.AppID || bot.IsSelf && p.ID == bot.OpenID })
		if i < 0 && !bot.IsSelf && unasked == nil {
			i = c.deduce(ctx, chat, bot, members, seen)
		}
		if i >= 0 {
			if !bot.IsSelf {
				bot.OpenID, bot.Mentionable, bot.MentionSource = seen[i].ID, true, "cross-ref"
			}
			seen = slices.Delete(seen, i, i+1)
		}
		if i >= 0 || bot.IsSelf || unasked != nil {
			roster.Bots = append(roster.Bots, bot)
		}
	}
	for _, peer := range seen {
		roster.Bots = append(roster.Bots, Bot{Name: peer.Name, OpenID: peer.ID, Source: "introduce", Mentionable: true, MentionSource: "observed"})
	}
	roster.Total = len(roster.Bots)
	return roster, nil
}

// configured lists this installation's bots. Only app itself gets an open_id, since the others' own ids mean nothing to it.
func (c *commands) configured(app string) (bots []Bot, err error) {
	err = c.DB.View(func(tx *store.Tx) error {
		for _, entry := range c.Bots.Current().Bots {
			self, err := contacts.Self(tx, entry.AppID)
			if err != nil {
				return err
			}
			bot := Bot{
				Name: cmp.Or(self.Name, entry.DisplayName, entry.Name), Source: "configured",
				AppID: entry.AppID, WorkflowBot: new(entry.AppID), MentionSource: "fallback",
			}
			bot.HasTeamRole = contacts.Role(tx, entry.AppID, "") != ""
			if line := contacts.Capability(tx, entry.AppID); line != "" {
				bot.Capability = &line
			}
			if entry.AppID == app {
				bot.IsSelf, bot.OpenID, bot.Mentionable, bot.MentionSource = true, self.ID, self.ID != "", "self"
			}
			bots = append(bots, bot)
		}
		return nil
	})
	return bots, err
}

// seen lists the bots whose ids app knows in chat: its members if Feishu named them, or else those that app has met there.
func (c *commands) seen(app, chat string, members []lark.Person, listed bool) (seen []contacts.Peer, err error) {
	err = c.DB.View(func(tx *store.Tx) error {
		met, err := contacts.PeersIn(tx, app, chat)
		if err != nil || !listed {
			seen = met
			return err
		}
		for _, member := range members {
			peer := contacts.Peer{Person: member}
			if i := slices.IndexFunc(met, func(p contacts.Peer) bool { return p.ID == member.ID }); i >= 0 {
				peer.UnionID = met[i].UnionID
			}
			if peer.App, err = contacts.AppOf(tx, app, peer.Person); err != nil {
				return err
			}
			seen = append(seen, peer)
		}
		return nil
	})
	return seen, err
}

// deduce finds one of our bots in seen without guessing: it is in the chat, and only one member has its name.
func (c *commands) deduce(ctx context.Context, chat string, bot Bot, members []lark.Person, seen []contacts.Peer) int {
	namesakes := slices.DeleteFunc(slices.Clone(members), func(p lark.Person) bool { return p.Name != bot.Name })
	client, running := c.Apps.Client(bot.AppID)
	if len(namesakes) != 1 || !running {
		return -1
	}
	itsView, err := client.Bots(ctx, chat)
	if err != nil || len(itsView) == 0 {
		return -1
	}
	return slices.IndexFunc(seen, func(p contacts.Peer) bool { return p.ID == namesakes[0].ID && p.App == "" })
}
