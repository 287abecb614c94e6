package outbox

import (
	"context"
	"slices"
	"strings"
	"time"
	"unicode"

	"botmux/lark"
)

const (
	uuidLifetime = 55 * time.Minute // Feishu's hour, less a margin
	clockSkew    = 5 * time.Minute
)

// lookBack settles d if it is in its place already, which its uuid can no longer
// tell. Otherwise a new hour begins. Where the place cannot be read, a second copy is better than none.
func (o *Outbox) lookBack(ctx context.Context, d *delivery) error {
	// A queue is served in order, so only what follows our last known message can be d.
	var suspects []lark.Message
	err := d.eachRecent(ctx, func(m lark.Message) bool {
		if m.ID == d.trail.Last || m.Created.Before(d.Since.Add(-clockSkew)) {
			return false
		}
		if m.Sender.ID == d.Place.App && (d.Place.Root != "" || m.Topic() == "") {
			suspects = append(suspects, m)
		}
		return true
	})
	if mayPass(err) {
		return err
	}
	if err != nil {
		o.log.Warn("cannot check whether an old message was delivered, so it is sent again", "to", d.Place.Anchor(), "error", err)
	}
	for _, m := range suspects {
		body, err := d.bot.Client.Read(ctx, m, d.bot.Lang)
		if mayPass(err) {
			return err
		}
		if m.Deleted || err != nil || strings.Contains(body.Text, d.landmark()) {
			return o.settle(d, m, nil)
		}
	}
	d.Since = o.now()
	return queue.Save(o.config.DB, d.key, d.entry)
}

// landmark is a word that d shows however Feishu flattens it, or "" if none is certain.
func (d *delivery) landmark() string {
	text := d.Message.Text
	if text == "" && d.Message.Card != nil {
		text = d.Message.Card.Title
	}
	if d.Treatment != (treatment{}) || len(d.Message.Mentions) > 0 && strings.Contains(text, "@") {
		return ""
	}
	words := strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) })
	return slices.MaxFunc(append(words, ""), func(a, b string) int { return len(a) - len(b) })
}
