package bot

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"html"
	"strings"
	"time"

	"botmux/assets/texts"
	"botmux/bridge"
	"botmux/lark"
	"botmux/lark/topic"
	"botmux/session"
)

const maxQuoted = 16 << 10

// promptRequest is a message that is to become a prompt.
type promptRequest struct {
	Client  *lark.Client
	Lang    texts.Lang
	Dir     string // holds a folder of attachments per message
	Message lark.Message
	Body    lark.Body     // as the event has it
	Text    string        // Body's text without what addresses the bot
	Self    string        // the bot's open_id
	Bots    []lark.Person // to name as available, in a session's first turn
	Bare    bool          // for an adopted CLI, which gets no tags
	In      string        // the topic that it comes from, if its session serves several
	// Opener is set for the first prompt of a session that joins a topic, which is then described too.
	Opener    string
	IsCommand func(lark.Message) bool // of botmux's own, among that topic's messages
	// Hear, if set, returns the words of a voice message, and "" for a message that is to be read as usual.
	Hear func(context.Context, *builder, lark.Message) (words string, err error)
	// Patience is how long a failing call is repeated. Trouble, if set, hears of each failure meanwhile.
	Patience time.Duration
	Trouble  func(cause texts.Text)
}

// originOf is how a session will refer to a message that says text.
func originOf(m lark.Message, text string) bridge.Origin {
	return bridge.Origin{
		Ref: m.ID, Title: topic.Title(text),
		Sender: bridge.Sender{ID: m.Sender.ID, Name: m.Sender.Name, Bot: m.Sender.Bot},
	}
}

// buildPrompt returns the input, and what the sender should be told did not get through.
// It fails only with a [texts.Text] that names a limit, or says why a voice message has no words.
func buildPrompt(ctx context.Context, r promptRequest) (input session.Input, lost []texts.Text, err error) {
	b := &builder{promptRequest: r}
	body, err := b.read(ctx, r.Message)
	if err != nil {
		return input, nil, err
	}
	text := r.Text
	if body.Text != r.Body.Text {
		text = body.Text
	}
	words, err := b.hear(ctx, r.Message)
	if err != nil {
		return input, nil, err
	}
	if words != "" {
		body = b.spoken(words)
		text = body.Text
	}
	if len(text) > session.MaxText {
		return input, nil, texts.TextTooLong.With(session.MaxText >> 10)
	}
	input.Origin = originOf(r.Message, cmp.Or(words, text))
	files := b.download(ctx, r.Message.ID, body.Resources)
	if sender := r.Message.Sender; sender.Bot {
		text = texts.PromptFromBot.With(cmp.Or(sender.Name, sender.ID)).In(r.Lang) + "\n" + text
	}
	var quoted shownMessage
	if id := r.Message.Quoted(); id != "" { // fetching it at once saves the agent a tool call
		quoted = b.fetch(ctx, id, texts.QuoteLost)
	}
	if r.Bare {
		if quoted.ID != "" {
			text = quoted.quotation() + text
		}
		input.Text, input.Files = strings.Join(append([]string{text}, b.paths...), "\n"), b.paths
		return input, b.lost, nil
	}
	if r.In != "" {
		fmt.Fprintf(&b.tags, "<topic root_message_id=%s />\n", attribute(r.In))
	}
	b.attachments(files)
	if quoted.ID != "" {
		text = texts.PromptQuotes.With(quoted.ID).In(r.Lang) + "\n" + text
		b.writeMessage("quoted", quoted)
	}
	if r.Opener != "" {
		b.conversation(ctx)
	}
	b.people("mentions", "mention", "", r.Body.Mentions)
	b.people("available_bots", "bot", texts.PromptBotsHint.In(r.Lang), r.Bots)
	input.Text, input.Context, input.Files = text, strings.TrimSuffix(b.tags.String(), "\n"), b.paths
	return input, b.lost, nil
}

// builder gathers what goes with a prompt, and what of that could not be fetched.
type builder struct {
	promptRequest
	tags      strings.Builder
	lost      []texts.Text
	paths     []string // of all that was saved
	impatient bool
}

func (b *builder) read(ctx context.Context, m lark.Message) (body lark.Body, err error) {
	err = b.keepTrying(ctx, func() error {
		body, err = b.Client.Read(ctx, m, b.Lang)
		return err
	})
	if _, limit := errors.AsType[texts.Text](err); err != nil && !limit {
		b.lost, err = append(b.lost, texts.ContentLost.With(whyLost(err))), nil
	}
	return body, err
}

func (b *builder) hear(ctx context.Context, m lark.Message) (words string, err error) {
	if b.Hear == nil {
		return "", nil
	}
	return b.Hear(ctx, b, m)
}

// spoken is the body of a voice message that says words.
func (b *builder) spoken(words string) lark.Body {
	return lark.Body{Text: texts.PromptSpoken.In(b.Lang) + "\n" + words}
}

func (b *builder) attachments(files []saved) {
	if len(files) == 0 {
		return
	}
	fmt.Fprintf(&b.tags, "<attachments hint=%s>", attribute(texts.PromptAttachmentsHint.In(b.Lang)))
	for _, file := range files {
		if file.err != nil {
			fmt.Fprintf(&b.tags, `<%s n="%d" error=%s />`, file.Type, file.n, attribute(whyLost(file.err).In(b.Lang)))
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

// whyLost tells the sender why a part of their message could not be fetched.
func whyLost(err error) texts.Text {
	if _, worded := errors.AsType[texts.Text](err); !worded && lark.KindOf(err) == lark.TooLarge {
		return texts.AttachmentTooLarge.With(lark.MaxDownload >> 20)
	}
	return lark.Explain(err)
}
