// Package compose turns a chat message into a session's input: it fetches what
// the event left out, saves the attachments, and describes them to the agent.
package compose

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"html"
	"strings"

	"botmux/assets/texts"
	"botmux/bridge"
	"botmux/lark"
	"botmux/lark/card"
	"botmux/session"
)

const (
	titleLength = 50
	maxQuoted   = 16 << 10
)

// Request is a message that is to become a prompt.
type Request struct {
	Client  *lark.Client
	Lang    texts.Lang
	Dir     string // holds a folder of attachments per message
	Message lark.Message
	Body    lark.Body     // as the event has it
	Text    string        // Body's text without what addresses the bot
	Self    string        // the bot's open_id
	Bots    []lark.Person // to name as available, in a session's first turn
	Bare    bool          // for an adopted CLI, which gets no tags
}

// Title is what cards call a turn, or a session, that begins with text.
func Title(text string) string { return card.Line(text, titleLength) }

// Origin is how a session will refer to a message that says text.
func Origin(m lark.Message, text string) bridge.Origin {
	return bridge.Origin{
		Ref: m.ID, Title: Title(text),
		Sender: bridge.Sender{ID: m.Sender.ID, Name: m.Sender.Name, Bot: m.Sender.Bot},
	}
}

// Build returns the input, and what the sender should be told did not get through.
// It fails only with a [texts.Text] that names a limit.
func Build(ctx context.Context, r Request) (input session.Input, lost []texts.Text, err error) {
	b := &builder{Request: r}
	body, err := b.read(ctx, r.Message)
	if err != nil {
		return input, nil, err
	}
	text := r.Text
	if body.Text != r.Body.Text {
		text = body.Text
	}
	input.Origin = Origin(r.Message, text)
	files := b.download(ctx, r.Message.ID, body.Resources)
	if sender := r.Message.Sender; sender.Bot {
		text = texts.PromptFromBot.With(cmp.Or(sender.Name, sender.ID)).In(r.Lang) + "\n" + text
	}
	quoted, quotedFiles := b.quoted(ctx)
	if r.Bare {
		input.Text = bare(text, quoted, append(files, quotedFiles...))
		return input, b.lost, nil
	}
	b.attachments(files)
	if quoted.ID != "" {
		text = texts.PromptQuotes.With(quoted.ID).In(r.Lang) + "\n" + text
		fmt.Fprintf(&b.tags, "<quoted message_id=%s sender=%s>\n%s\n", attribute(quoted.ID), attribute(quoted.sender), escape(quoted.text))
		b.attachments(quotedFiles)
		b.tags.WriteString("</quoted>\n")
	}
	b.people("mentions", "mention", "", r.Body.Mentions)
	b.people("available_bots", "bot", texts.PromptBotsHint.In(r.Lang), r.Bots)
	input.Text, input.Context = text, strings.TrimSuffix(b.tags.String(), "\n")
	return input, b.lost, nil
}

type builder struct {
	Request
	tags strings.Builder
	lost []texts.Text
}

func (b *builder) read(ctx context.Context, m lark.Message) (body lark.Body, err error) {
	err = lark.Persist(ctx, func() error {
		body, err = b.Client.Read(ctx, m, b.Lang)
		return err
	})
	if _, limit := errors.AsType[texts.Text](err); err != nil && !limit {
		b.lost, err = append(b.lost, texts.ContentLost.With(explain(err))), nil
	}
	return body, err
}

type quote struct{ ID, sender, text string }

// quoted fetches the quoted message at once, which saves the agent a tool call.
func (b *builder) quoted(ctx context.Context) (quote, []saved) {
	id := b.Message.Quoted()
	if id == "" {
		return quote{}, nil
	}
	var m lark.Message
	err := lark.Persist(ctx, func() (err error) {
		m, err = b.Client.Get(ctx, id)
		return err
	})
	if err != nil {
		b.lost = append(b.lost, texts.QuoteLost.With(explain(err)))
		return quote{ID: id, text: "[" + texts.BodyUnreadable.With(id).In(b.Lang) + "]"}, nil
	}
	body, _ := b.read(ctx, m) // past a limit it is a placeholder
	text := card.Head(body.Text, maxQuoted)
	if len(text) < len(body.Text) {
		text += "…"
	}
	return quote{ID: id, sender: cmp.Or(m.Sender.Name, m.Sender.ID), text: text}, b.download(ctx, id, body.Resources)
}

func bare(text string, quoted quote, files []saved) string {
	if quoted.ID != "" {
		text = "> " + strings.ReplaceAll(quoted.text, "\n", "\n> ") + "\n\n" + text
	}
	lines := []string{text}
	for _, file := range files {
		if file.err == nil {
			lines = append(lines, file.path)
		}
	}
	return strings.Join(lines, "\n")
}

func (b *builder) attachments(files []saved) {
	if len(files) == 0 {
		return
	}
	fmt.Fprintf(&b.tags, "<attachments hint=%s>", attribute(texts.PromptAttachmentsHint.In(b.Lang)))
	for _, file := range files {
		if file.err != nil {
			fmt.Fprintf(&b.tags, `<%s n="%d" error=%s />`, file.Type, file.n, attribute(explain(file.err).In(b.Lang)))
		} else {
			fmt.Fprintf(&b.tags, `<%s n="%d" path=%s />`, file.Type, file.n, attribute(file.path))
		}
	}
	b.tags.WriteString("</attachments>\n")
}

func (b *builder) people(list, item, hint string, people []lark.Person) {
	var items strings.Builder
	for _, who := range people {
		if who.ID != b.Self {
			fmt.Fprintf(&items, "<%s name=%s open_id=%s />", item, attribute(who.Name), attribute(who.ID))
		}
	}
	if hint != "" {
		hint = " hint=" + attribute(hint)
	}
	if items.Len() > 0 {
		fmt.Fprintf(&b.tags, "<%s%s>%s</%s>\n", list, hint, items.String(), list)
	}
}

func attribute(value string) string { return `"` + html.EscapeString(value) + `"` }

func escape(text string) string { return strings.NewReplacer("&", "&amp;", "<", "&lt;").Replace(text) }

// explain words a failure for the sender.
func explain(err error) texts.Text {
	switch lark.KindOf(err) { //nolint:exhaustive // the others have no better words than their own
	case lark.TooLarge:
		return texts.AttachmentTooLarge.With(lark.MaxDownload >> 20)
	case lark.NoPermission:
		return texts.AppLacksScope.With(err)
	default:
		return texts.Of(err)
	}
}
