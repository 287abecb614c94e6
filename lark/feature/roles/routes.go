package roles

import (
	"cmp"
	"context"
	"strings"

	"botmux/assets/texts"
	"botmux/lark/api"
	"botmux/lark/contacts"
	"botmux/store"
)

// The routes. In each, id is a bot's app id or name.
const (
	List          = api.Route[api.None, []Bot]("GET /api/roles")
	Set           = api.Route[Change, api.None]("POST /api/roles/{id}/set")
	SetCapability = api.Route[Change, api.None]("POST /api/roles/{id}/cap")
)

// Changed is the subject of this feature's events, whose id is a bot's.
const Changed api.Subject = "role"

// Bot is all that one bot has been given.
type Bot struct {
	AppID      string `json:"larkAppId"`
	Name       string `json:"name"`
	Capability string `json:"capability"`
	Default    string `json:"default"`
	Chats      []Chat `json:"chats"`
}

// Chat is a bot's role for one chat.
type Chat struct {
	ID     string `json:"chatId"`
	Direct bool   `json:"direct,omitempty"`
	Text   string `json:"text"`
}

// Change sets a text, or deletes it if Text is empty. Without a Chat, a role is the bot's default.
type Change struct {
	Bot  string `json:"id"`
	Chat string `json:"chatId,omitempty"`
	Text string `json:"text"`
}

func (r roles) list(context.Context, api.None) ([]Bot, error) {
	return store.Read(r.DB, func(tx *store.Tx) ([]Bot, error) {
		bots := []Bot{}
		for _, entry := range r.Bots.Current().Bots {
			app := entry.AppID
			bot := Bot{
				AppID: app, Name: cmp.Or(r.Apps.Self(app).Name, entry.DisplayName, entry.Name),
				Capability: contacts.Capability(tx, app), Default: contacts.Role(tx, app, ""), Chats: []Chat{},
			}
			for _, chat := range contacts.ChatsWithRoles(tx, app) {
				bot.Chats = append(bot.Chats, Chat{chat, contacts.IsDirect(tx, app, chat), contacts.Role(tx, app, chat)})
			}
			bots = append(bots, bot)
		}
		return bots, nil
	})
}

func (r roles) set(_ context.Context, change Change) (api.None, error) {
	chat := strings.TrimSpace(change.Chat)
	if chat != "" && !IsChatID(chat) {
		return api.None{}, badChat.With(chat)
	}
	return api.None{}, r.apply(change, func(app string) slot { return chatSlot(app, chat) })
}

func (r roles) setCapability(_ context.Context, change Change) (api.None, error) {
	return api.None{}, r.apply(change, capabilitySlot)
}

func (r roles) apply(change Change, slotOf func(app string) slot) error {
	bot, found := r.Bots.Current().Find(change.Bot)
	if !found {
		return api.NotFound(texts.NoSuchBot.With(change.Bot))
	}
	s := slotOf(bot.AppID)
	text, err := s.clean(change.Text)
	if err != nil {
		return err
	}
	return r.DB.Update(func(tx *store.Tx) error {
		r.changed(tx, bot.AppID)
		return s.put(tx, text)
	})
}

// IsChatID reports whether id has the form of a chat's.
func IsChatID(id string) bool {
	rest, is := strings.CutPrefix(id, "oc_")
	return is && rest != "" && len(rest) <= 128 && strings.Trim(strings.ToLower(rest), "abcdefghijklmnopqrstuvwxyz0123456789-_") == ""
}
