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
	uuidLifetime  = 55 * time.Minute // Feishu's hour, less a margin
	wordsCompared = 8
	clockSkew     = 5 * time.Minute
)

// lookBack searches d's place for it, since Feishu has forgotten its uuid and would take a repeat as new.
// If it is not found, it may be sent for another hour: in doubt, a second copy is better than none.
func (o *Outbox) lookBack(ctx context.Context, d *delivery) error {
	// A queue is served in order, so only what follows our last known message can be d.
	var suspects []lark.Message
	err := d.eachRecent(ctx, func(m lark.Message) bool {
		if m.ID == d.known.Last || m.Created.Before(d.Since.Add(-clockSkew)) {
			return false
		}
		if m.Sender.ID == d.Place.App && !m.Deleted && (d.Place.Root != "" || m.Topic() == "") {
			suspects = append(suspects, m)
		}
		return true
	})
	if temporary(err) {
		return err
	}
	if err != nil {
		o.log.Warn("cannot check whether an old message was delivered, so it is sent again", "to", d.Place.Anchor(), "error", err)
	}
	for _, m := range suspects {
		body, err := d.bot.Client.Read(ctx, m, d.bot.Lang)
		if temporary(err) {
			return err
		}
		if err == nil && d.resembles(m, body.Text) {
			return o.settle(ctx, d, m, nil)
		}
	}
	d.Since = o.now()
	return queue.Save(o.config.DB, d.key, d.entry)
}

// resembles reports whether m, which reads as text, is certainly d. Feishu
// rewrites markup and mentions, so it compares only the longest words.
func (d *delivery) resembles(m lark.Message, text string) bool {
	if d.Fallback.uploads(d.Message) || d.Fallback.Form == asWritten && d.Message.File != "" {
		return m.Type == "file"
	}
	ours := d.Fallback.text(d.Message, d.bot.Lang)
	if c := d.Message.Card; c != nil && d.Fallback.isCard() && (d.Message.Text == "" || d.Fallback.Form == asBare) {
		ours = d.Fallback.card(*c, d.bot.Lang).Title
	}
	for _, person := range d.Message.Mentions {
		ours = strings.ReplaceAll(ours, "@"+person.Name, " ")
	}
	words := strings.FieldsFunc(ours, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	slices.SortStableFunc(words, func(a, b string) int { return len(b) - len(a) })
	absent := func(word string) bool { return !strings.Contains(text, word) }
	return len(words) > 0 && !slices.ContainsFunc(words[:min(len(words), wordsCompared)], absent)
}
