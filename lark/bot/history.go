package bot

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"botmux/assets/texts"
	"botmux/lark"
	"botmux/lark/card"
)

// The bounds on what a first prompt repeats of the replies before it. The opener is bounded as a quote is.
const (
	maxReplies      = 30
	maxReply        = 2 << 10
	maxRepliesFiles = 10
)

// shownMessage is another message that goes with a prompt: a quote, the topic's opener or an earlier reply.
type shownMessage struct {
	ID, sender, text string
	files            []saved
}

func shorten(m lark.Message, body lark.Body, limit int) shownMessage {
	text := card.Head(body.Text, limit)
	if len(text) < len(body.Text) {
		text += "…"
	}
	return shownMessage{ID: m.ID, sender: cmp.Or(m.Sender.Name, m.Sender.ID), text: text}
}

// whole reads a message with its attachments. A forward that is too large becomes a placeholder.
func (b *builder) whole(ctx context.Context, m lark.Message) shownMessage {
	body, _ := b.read(ctx, m)
	if words, err := b.hear(ctx, m); err != nil {
		b.lost = append(b.lost, texts.Of(err))
	} else if words != "" {
		body = b.spoken(words)
	}
	r := shorten(m, body, maxQuoted)
	r.files = b.download(ctx, m.ID, body.Resources)
	return r
}

// fetch gets a message by its id. If that fails, the sender is told with lost.
func (b *builder) fetch(ctx context.Context, id string, lost texts.Text) shownMessage {
	var m lark.Message
	err := b.keepTrying(ctx, func() (err error) {
		m, err = b.Client.Get(ctx, id)
		return err
	})
	if err != nil {
		b.lost = append(b.lost, lost.With(whyLost(err)))
		return shownMessage{ID: id, text: "[" + texts.BodyUnreadable.With(id).In(b.Lang) + "]"}
	}
	return b.whole(ctx, m)
}

func (b *builder) writeMessage(tag string, r shownMessage) {
	fmt.Fprintf(&b.tags, "<%s message_id=%s sender=%s>\n%s\n", tag, attribute(r.ID), attribute(r.sender), escape(r.text))
	b.attachments(r.files)
	fmt.Fprintf(&b.tags, "</%s>\n", tag)
}

// conversation describes the topic that the prompt joins: its opener, and the latest replies before the prompt.
func (b *builder) conversation(ctx context.Context) {
	earlier, complete := b.earlier(ctx)
	at := slices.IndexFunc(earlier, func(m lark.Message) bool { return m.ID == b.Opener })
	// The bot's own messages are mostly about a session that is over, and its commands are not for the agent.
	replies := slices.DeleteFunc(withoutSessionCards(slices.Clone(earlier)), func(m lark.Message) bool {
		return m.ID == b.Opener || m.Deleted || m.Type == "system" || m.Sender.ID == b.Client.AppID() || b.IsCommand(m)
	})
	if at >= 0 && b.IsCommand(earlier[at]) && len(replies) == 0 {
		return
	}
	fmt.Fprintf(&b.tags, "<conversation hint=%s>\n", attribute(texts.PromptConversationHint.In(b.Lang)))
	if at >= 0 {
		b.writeMessage("opener", b.whole(ctx, earlier[at]))
	} else {
		b.writeMessage("opener", b.fetch(ctx, b.Opener, texts.OpenerLost))
	}
	if !complete || len(replies) > maxReplies {
		fmt.Fprintf(&b.tags, "<omitted hint=%s />\n", attribute(texts.PromptOmittedHint.In(b.Lang)))
	}
	var remarks []shownMessage
	files := maxRepliesFiles
	for _, m := range replies[:min(len(replies), maxReplies)] {
		body := m.Body(b.Lang)
		r := shorten(m, body, maxReply)
		r.files = b.download(ctx, m.ID, body.Resources[:min(len(body.Resources), files)])
		remarks, files = append(remarks, r), files-len(r.files)
	}
	for _, r := range slices.Backward(remarks) {
		b.writeMessage("reply", r)
	}
	b.tags.WriteString("</conversation>\n")
}

// withoutSessionCards drops the live cards and requests of other botmux bots, which only repeat their prompts.
// Their answers have no subtitle, and stay. So does every card of any other app, such as an alert.
func withoutSessionCards(said []lark.Message) []lark.Message {
	hasSession := map[string]bool{}
	for _, m := range said {
		if m.Type == "interactive" && strings.Contains(m.Content, card.ActionWriteLink) {
			hasSession[m.Sender.ID] = true
		}
	}
	return slices.DeleteFunc(said, func(m lark.Message) bool {
		var c card.Card
		return hasSession[m.Sender.ID] && json.Unmarshal([]byte(m.Content), &c) == nil && c.Subtitle != ""
	})
}

// earlier lists what was said in the prompt's thread before it, newest first, as far as one call goes.
func (b *builder) earlier(ctx context.Context) (said []lark.Message, complete bool) {
	var next string
	err := b.keepTrying(ctx, func() (err error) {
		said, next, err = b.Client.List(ctx, lark.Query{In: b.Message.Thread, NewestFirst: true, WholeCards: true})
		return err
	})
	if err != nil {
		b.lost = append(b.lost, texts.RepliesLost.With(whyLost(err)))
	}
	said = said[slices.IndexFunc(said, func(m lark.Message) bool { return m.ID == b.Message.ID })+1:]
	return slices.DeleteFunc(said, func(m lark.Message) bool { return m.Created.After(b.Message.Created) }), err == nil && next == ""
}

// quotation is how an adopted CLI, which gets no tags, is shown a quoted message.
func (r shownMessage) quotation() string {
	return "> " + strings.ReplaceAll(r.text, "\n", "\n> ") + "\n\n"
}
