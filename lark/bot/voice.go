package bot

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"time"

	"botmux/assets/texts"
	"botmux/lark"
	"botmux/lark/outbox"
	"botmux/store"
)

// longestOnCard is the most that was heard for which the card of the wait is reused, in bytes.
const longestOnCard = 3 << 10

// isVoice reports whether m is a voice message that a feature answers for. Any other is a file.
func (d *delivery) isVoice(m lark.Message) bool {
	return m.Type == "audio" && !m.Deleted && d.Table.Transcriber != nil
}

// lengthOf is how long a voice message says that it is, or 0.
func lengthOf(m lark.Message) time.Duration {
	var content struct{ Duration json.Number }
	_ = json.Unmarshal([]byte(m.Content), &content)
	ms, _ := content.Duration.Float64()
	return time.Duration(min(max(ms, 0), float64(24*time.Hour/time.Millisecond))) * time.Millisecond
}

// nameVoice tells one voice message from another, since a reply in a topic shows no quote.
func (d *delivery) nameVoice(m lark.Message) texts.Text {
	sent := m.Created.In(cmp.Or(d.Bot.Zone, time.UTC)).Format(time.TimeOnly)
	return texts.VoiceMessage.With(sent, int(lengthOf(m).Round(time.Second).Seconds()))
}

// hear returns the words of m, which is the delivery's own message or one that it refers to.
// They are empty if m is no voice message, that of someone who may not talk, or an opener that has had its turn.
func (d *delivery) hear(ctx context.Context, b *builder, m lark.Message) (string, error) {
	own := m.ID == d.Message.ID
	if !d.isVoice(m) || !d.mayBeHeard(m) || !own && m.ID != d.Message.Quoted() && d.bot.inbox.Prompted(m.ID) {
		return "", nil
	}
	words, err := d.transcribe(ctx, b, m)
	switch {
	case err == nil && own:
		d.heard, d.decision.Text = append(d.heard, words), words
	case err == nil:
		d.heard = append(d.heard, words)
	case !own:
		err = texts.WordsLost.With(d.nameVoice(m), texts.Of(err))
	case ctx.Err() != nil:
		err = texts.BecauseHalted
	default:
		err = texts.Of(err)
	}
	return words, err
}

func (d *delivery) mayBeHeard(m lark.Message) bool {
	if m.Sender.ID == d.Sender.ID {
		return true
	}
	m.Chat, m.Direct = d.Message.Chat, d.Message.Direct
	may, _ := store.Read(d.bot.set.DB, func(tx *store.Tx) (bool, error) {
		facts, err := factsAbout(tx, d.Bot, m, false)
		return err == nil && facts.MayTalk(m), err
	})
	return may
}

// transcribe keeps the audio only for as long as it needs it.
func (d *delivery) transcribe(ctx context.Context, b *builder, m lark.Message) (string, error) {
	transcribe, err := d.Table.Transcriber(d.Bot, lengthOf(m))
	if err != nil {
		return "", err
	}
	resources := m.Body(b.Lang).Resources
	if len(resources) == 0 {
		return "", texts.VoiceLost.With(texts.BodyUnreadable.With(m.Type))
	}
	// It is Opus in Ogg. Services tell a format by the name, and more of them know .ogg than .opus.
	path, err := b.save(ctx, m.ID, resources[0], filepath.Join(b.Dir, safeName(m.ID), "voice-"+rand.Text()+".ogg"))
	if err != nil {
		return "", texts.VoiceLost.With(whyLost(err))
	}
	defer os.Remove(path)
	return transcribe(ctx, path)
}

// refuseVoice ends a voice message that has no words. It counts as a prompt, so that
// the first text in the topic that it has opened does not have it transcribed again.
func (d *delivery) refuseVoice(why texts.Text) error {
	return d.commit(func(tx *store.Tx) error {
		return errors.Join(d.item.Went(tx, d.Place.Anchor()), d.say(tx, texts.MessageNotRun.With(d.nameVoice(d.Message), why)))
	})
}

// endFetch ends the card of the wait, and shows what was heard: on that card if there is one, and it fits.
func (d *delivery) endFetch(tx *store.Tx) (err error) {
	key, outcome := fetchKey(d.bot.app, d.Message.ID), texts.FetchOver
	for _, words := range d.heard {
		if len(d.heard) == 1 && len(words) <= longestOnCard && outbox.HasCard(tx, key) {
			outcome = texts.VoiceHeard.With(words)
		} else {
			err = errors.Join(err, d.say(tx, texts.VoiceHeard.With(words)))
		}
	}
	return errors.Join(err, d.bot.endCard(tx, key, outcome))
}
