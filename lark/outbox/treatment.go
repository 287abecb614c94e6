package outbox

import (
	"archive/zip"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/google/uuid"

	"botmux/assets/texts"
	"botmux/lark"
	"botmux/lark/card"
	"botmux/session/supervise"
)

// A treatment is what Feishu's refusals have made of a message so far.
type treatment struct {
	Form       form `json:"form,omitempty"`
	Masked     bool `json:"masked,omitempty"`
	NoMentions bool `json:"noMentions,omitempty"`
	// For a notice: why.
	Audited  bool `json:"audited,omitempty"`
	Panicked bool `json:"panicked,omitempty"`
}

type form string

const (
	asWritten     form = ""
	asUnformatted form = "unformatted" // the card, with its Markdown as plain text
	asBare        form = "bare"        // the card's title and controls
	asText        form = "text"
	asFile        form = "file"
	asNotice      form = "notice" // says that it could not be sent
)

// ladder lists the forms that a message may take, best first.
func (e entry) ladder() []form {
	switch m := e.Message; {
	case m.File != "", m.Rest:
		return []form{asWritten, asNotice}
	case m.Card == nil:
		return []form{asWritten, asFile, asNotice}
	case e.CardKey != "" || m.Card.Interactive():
		return append(cardLadder(), asText, asNotice)
	}
	return []form{asWritten, asText, asFile, asNotice}
}

func cardLadder() []form { return []form{asWritten, asUnformatted, asBare} }

// after returns what to try now that m was refused with err, if anything.
func (t treatment) after(err error, m Message, ladder []form) (treatment, bool) {
	rest := ladder[slices.Index(ladder, t.Form)+1:]
	kind := lark.KindOf(err)
	switch {
	case kind == lark.Audited:
		if words := m.plain(); !t.Masked && len(rest) > 0 && card.Mask(words) != words {
			t.Masked = true
			return t, true
		}
		// The audit is the tenant's rule, so only forms without the content are left.
		t.Audited = true
		rest = slices.DeleteFunc(slices.Clone(rest), func(f form) bool { return f != asBare && f != asNotice })
	case isBadMention(err) && !t.NoMentions:
		t.NoMentions = true
		return t, true
	case errors.Is(err, supervise.ErrPanic):
		t.Panicked = true
	case kind == lark.NoPermission && t.uploads(m): // the app may not upload
	case kind != lark.BadContent && kind != lark.TooLarge && kind != lark.Refused:
		return t, false
	}
	if t.Audited && kind != lark.Audited {
		rest = slices.DeleteFunc(slices.Clone(rest), func(f form) bool { return f != asNotice })
	}
	if len(rest) == 0 {
		return t, false
	}
	t.Form = rest[0]
	return t, true
}

func isBadMention(err error) bool {
	const foreignOpenID, cardEnvelope = 99992361, 230099
	return lark.CodeOf(err) == foreignOpenID || lark.CodeOf(err) == cardEnvelope && strings.Contains(err.Error(), "ErrCode: 100290")
}

func (m Message) plain() string {
	if m.Card != nil && m.Text == "" {
		return m.Card.Plain()
	}
	return m.Text
}

// uploads reports whether m's text goes as a file.
func (t treatment) uploads(m Message) bool { return t.Form == asFile || t.Form == asWritten && m.Rest }

func (t treatment) isCard() bool { return slices.Contains(cardLadder(), t.Form) }

func (t treatment) card(c card.Card, lang texts.Lang) card.Card {
	if t.Form == asBare {
		return c.Bare(texts.OutboxBareCard.In(lang))
	}
	if t.NoMentions {
		c = c.WithoutMentions()
	}
	if t.Form == asUnformatted {
		c = c.Unformatted()
	}
	if t.Masked {
		c = c.Masked()
		c.Add(card.Note(texts.OutboxMasked.In(lang)))
	}
	return c
}

func (t treatment) text(m Message, lang texts.Lang) string {
	switch {
	case t.Form == asNotice && t.Audited:
		return texts.OutboxAudited.In(lang)
	case t.Form == asNotice && t.Panicked:
		return texts.OutboxBroken.In(lang)
	case t.Form == asNotice:
		return texts.OutboxRefused.In(lang)
	case t.Masked:
		return card.Mask(m.plain()) + "\n" + texts.OutboxMasked.In(lang)
	}
	return m.plain()
}

// uuid differs for each treatment of m, since a repeated one would return the first message.
func (t treatment) uuid(m Message) string {
	if t == (treatment{}) {
		return m.UUID
	}
	return uuid.NewSHA1(uuid.NameSpaceOID, fmt.Appendf(nil, "%s %s %t %t", m.UUID, t.Form, t.Masked, t.NoMentions)).String()
}

func (t treatment) outgoing(ctx context.Context, bot Bot, m Message) (out lark.Outgoing, err error) {
	switch {
	case m.Card != nil && t.isCard():
		out.Type, out.Content = "interactive", t.card(*m.Card, bot.Lang).JSON()
	case t.uploads(m):
		name := "message.md"
		if m.Rest {
			name = texts.OutboxRestFile.In(bot.Lang)
		}
		m.File, err = uploadText(ctx, bot.Client, name, t.text(m, bot.Lang))
		fallthrough
	case m.File != "" && t.Form == asWritten:
		out.Type, out.Content = "file", content("file_key", m.File)
	default:
		text := card.Disarm(t.text(m, bot.Lang))
		if !t.NoMentions && t.Form != asNotice {
			text = mention(text, m.Mentions)
		}
		out.Type, out.Content = "text", content("text", cmp.Or(text, " "))
	}
	return out, err
}

// uploadText packs a text that is larger than Feishu takes.
func uploadText(ctx context.Context, client *lark.Client, name, text string) (key string, err error) {
	if len(text) <= lark.MaxFile {
		return client.UploadFile(ctx, name, strings.NewReader(text))
	}
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	file, err := archive.Create(name)
	if err == nil {
		_, err = io.WriteString(file, text)
	}
	if err := errors.Join(err, archive.Close()); err != nil {
		return "", err
	}
	return client.UploadFile(ctx, name+".zip", &packed)
}

func mention(text string, people []card.Person) string {
	longestFirst := func(a, b card.Person) int { return len(b.Name) - len(a.Name) }
	for _, person := range slices.SortedStableFunc(slices.Values(people), longestFirst) {
		if !card.IsOpenID(person.OpenID) {
			continue
		}
		tag := `<at user_id="` + person.OpenID + `"></at>`
		if before, after, named := strings.Cut(text, "@"+person.Name); named && person.Name != "" {
			text = before + tag + after
		} else {
			text += " " + tag
		}
	}
	return text
}

func content(key, value string) string {
	encoded, _ := json.Marshal(map[string]string{key: value}) // strings always encode
	return string(encoded)
}
