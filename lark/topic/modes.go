package topic

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"botmux/assets/texts"
	"botmux/bridge"
	"botmux/lark/contacts"
	"botmux/lark/outbox"
	"botmux/store"
	"botmux/store/config"
)

const (
	chosenModes = store.Bucket[config.ReplyMode]("topic-reply-modes") // by app and chat
	folds       = store.Bucket[Fold]("topic-folds")                   // by app and opener
)

// ChosenMode returns the reply mode that an operator has given a chat, or "". It wins over bots.json.
func ChosenMode(tx *store.Tx, app, chat string) config.ReplyMode {
	mode, _, _ := chosenModes.Get(tx, store.Key(app, chat)) // after damage, bots.json applies
	return mode
}

// ChooseMode sets a chat's reply mode or, with "", leaves it to bots.json again.
func ChooseMode(tx *store.Tx, app, chat string, mode config.ReplyMode) error {
	if mode == "" {
		return chosenModes.Delete(tx, store.Key(app, chat))
	}
	return chosenModes.Put(tx, store.Key(app, chat), mode)
}

// ModeOf returns the reply mode of a DM, or the one that a group has unless it is a topic group.
func ModeOf(tx *store.Tx, bot config.Bot, chat string, direct bool) config.ReplyMode {
	return cmp.Or(ChosenMode(tx, bot.AppID, chat), bot.ReplyModeIn(chat, direct))
}

// ModeAt asks Feishu what kind of chat a place is in, and returns its reply mode. A topic group's is ReplyNewTopic.
func (t *Topics) ModeAt(ctx context.Context, place outbox.Place) (mode config.ReplyMode, direct bool, err error) {
	client, running := t.config.Apps.Client(place.App)
	if !running {
		return "", false, texts.NoSuchBot.With(place.App)
	}
	chat, err := client.Chat(ctx, place.Chat)
	if err != nil || chat.Topics {
		return config.ReplyNewTopic, false, err
	}
	mode, err = store.Read(t.config.DB, func(tx *store.Tx) (config.ReplyMode, error) {
		return ModeOf(tx, t.bot(place.App), place.Chat, chat.Direct), nil
	})
	return mode, chat.Direct, err
}

// Under returns the place of a prompt that a top-level message of chat stands for, in a reply mode.
func Under(chat outbox.Place, mode config.ReplyMode, message outbox.Receipt) outbox.Place {
	place := outbox.Place{App: chat.App, Chat: chat.Chat}
	switch mode {
	case config.ReplyNewTopic:
		place.Root, place.Thread = message.MessageID, message.ThreadID
	case config.ReplyShared:
		place.In = message.MessageID
	case config.ReplyChat, config.ReplyChatTopic:
	}
	return place
}

// keepInReach is for a session that moves into a group where each message would open a topic, and none would get to it.
func (t *Topics) keepInReach(tx *store.Tx, to outbox.Place) error {
	if to.Root != "" || contacts.IsDirect(tx, to.App, to.Chat) || ModeOf(tx, t.bot(to.App), to.Chat, false) != config.ReplyNewTopic {
		return nil
	}
	return ChooseMode(tx, to.App, to.Chat, config.ReplyChatTopic)
}

// A Fold is a topic in which the session of its whole group has been spoken to.
type Fold struct {
	Place outbox.Place `json:"place"`
	Last  time.Time    `json:"last"`
	// Host is false while only bots have called on it there: see isHost.
	Host bool `json:"host,omitempty"`
	// Prompted means that the session has been told what the topic is about.
	Prompted bool `json:"prompted,omitempty"`
}

// FoldAt returns what is known of the topic that place is In. It is zero if the session has not been spoken to there.
func FoldAt(tx *store.Tx, place outbox.Place) Fold {
	f, _, _ := folds.Get(tx, store.Key(place.App, place.In)) // after damage, the topic is new to it
	return f
}

// Folds lists a bot's folded topics.
func Folds(tx *store.Tx, app string) ([]Fold, error) { return folds.Values(tx, store.Key(app, "")) }

// NoteFold adds to the record of the topic that f.Place is In, if it is in one.
func NoteFold(tx *store.Tx, f Fold) error {
	if f.Place.In == "" {
		return nil
	}
	was := FoldAt(tx, f.Place)
	f.Place.Thread = cmp.Or(f.Place.Thread, was.Place.Thread)
	f.Last, f.Host, f.Prompted = time.Now(), f.Host || was.Host, f.Prompted || was.Prompted
	return folds.Put(tx, store.Key(f.Place.App, f.Place.In), f)
}

// Where is the bridge.Origin.Where of a prompt at place. It names the chat too, since the session may move to another.
func Where(place outbox.Place) string {
	if place.In == "" {
		return ""
	}
	return place.Chat + "/" + place.In
}

// placeFor returns where the words about a message go. Those about none go where the session was last spoken to.
func (h home) placeFor(asked bridge.Origin) outbox.Place {
	place := h.Place
	chat, in, _ := strings.Cut(asked.Where, "/")
	if chat != place.Chat {
		in = ""
	}
	if place.Root == "" && asked != (bridge.Origin{}) && in != place.In {
		place.In, place.Thread = in, ""
	}
	return place
}

// PlaceFor is PlaceOf for what concerns one message. The session of a whole group may have been asked that in a topic.
func PlaceFor(tx *store.Tx, id string, asked bridge.Origin) (place outbox.Place, found bool, err error) {
	h, found, err := homes.Get(tx, id)
	if place = h.placeFor(asked); found {
		place.Thread, err = outbox.Thread(tx, place)
	}
	return place, found, err
}

// Face has the session of a whole group say at place whatever concerns no one message. Any other session has only one place.
func Face(tx *store.Tx, id string, place outbox.Place) error {
	h, turns := mustTurn(tx, id, place)
	if !turns {
		return nil
	}
	h.Place = place
	return homes.Put(tx, id, h)
}

// FaceNow is Face outside a transaction. Nearly always there is nothing to write.
func (t *Topics) FaceNow(id string, place outbox.Place) error {
	if id == "" || place.Root != "" {
		return nil
	}
	turns := false
	err := t.config.DB.View(func(tx *store.Tx) error { _, turns = mustTurn(tx, id, place); return nil })
	if !turns {
		return err
	}
	return errors.Join(err, t.config.DB.Update(func(tx *store.Tx) error { return Face(tx, id, place) }))
}

func mustTurn(tx *store.Tx, id string, place outbox.Place) (home, bool) {
	h, found, _ := homes.Get(tx, id) // after damage, notePlace writes it anew
	return h, found && h.Place.Anchor() == place.Anchor() && h.Place.In != place.In
}
