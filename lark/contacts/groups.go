package contacts

import (
	"cmp"
	"context"
	"os"
	"time"

	"botmux/assets/texts"
	"botmux/lark"
	"botmux/lark/card"
	"botmux/store/config"
)

const (
	maxName   = 50
	maxGuests = 5 // Feishu's limit for one call
)

// NewGroup is a group to create.
type NewGroup struct {
	Name   string   // by default a label with the time
	Owner  string   // an open_id in the creator's app; without one, the creator owns the group
	Guests []string // the app ids of other bots
	Key    string   // a repeat within 10 hours returns the same group
}

// Group is a group that was created.
type Group struct {
	ID   string `json:"chatId"`
	Name string `json:"name"`
	Link string `json:"link"`
}

// CreateGroup makes an ordinary group, with creator in it.
func CreateGroup(ctx context.Context, creator config.Bot, client *lark.Client, group NewGroup, now time.Time) (Group, error) {
	if len(group.Guests) > maxGuests {
		return Group{}, texts.GroupTooManyBots.With(maxGuests + 1)
	}
	chat := lark.NewChat{Owner: group.Owner, Bots: group.Guests, UUID: group.Key}
	chat.Name = cmp.Or(card.Line(group.Name, maxName), texts.GroupDefaultName.With(now.Format("01-02 15:04")).In(creator.Lang))
	if group.Owner != "" {
		chat.Users = []string{group.Owner}
	}
	id, err := client.CreateChat(ctx, chat)
	if err != nil {
		return Group{}, lark.Explain(err)
	}
	return Group{ID: id, Name: chat.Name, Link: ChatLink(creator, id)}, nil
}

// DemoPageVar holds, for the demo's daemon, the origin of the page that stands in for Feishu's client.
const DemoPageVar = "BOTMUX_DEMO_PAGE"

// ChatLink returns the address that opens a chat in the bot's brand of client.
func ChatLink(bot config.Bot, chat string) string { return TopicLink(bot, chat, "") }

// TopicLink opens the topic that root began. Feishu's own client can only be led to its chat.
func TopicLink(bot config.Bot, chat, root string) string {
	if page := os.Getenv(DemoPageVar); page != "" {
		return page + "/#/" + chat + "/" + root
	}
	host := "applink.feishu.cn"
	if bot.Brand == config.BrandLark {
		host = "applink.larksuite.com"
	}
	return "https://" + host + "/client/chat/open?openChatId=" + chat
}
