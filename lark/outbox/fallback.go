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

// A fallback is how a message is made plainer after Feishu has refused it. The zero value sends it as written.
type fallback struct {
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

// forms lists the forms that a message may take, best first.
func (e entry) forms() []form {
	switch m := e.Message; {
	case m.File != "", m.Rest:
		return []form{asWritten, asNotice}
	case m.Card == nil:
		return []form{asWritten, asFile, asNotice}
	case e.CardKey != "" || m.Card.Interactive():
		return append(cardForms(), asText, asNotice)
	}
	return []form{asWritten, asText, asFile, asNotice}
}

func cardForms() []form { return []form{asWritten, asUnformatted, asBare} }

// after returns what to try now that m was refused with err, if anything.
func (f fallback) after(err error, m Message, forms []form) (fallback, bool) {
	rest := forms[slices.Index(forms, f.Form)+1:]
	kind := lark.KindOf(err)
	switch {
	case kind == lark.Audited:
		if words := m.plain(); !f.Masked && len(rest) > 0 && card.Mask(words) != words {
			f.Masked = true
			return f, true
		}
		// The audit is the tenant's rule, so only forms without the content are left.
		f.Audited = true
		rest = slices.DeleteFunc(slices.Clone(rest), func(next form) bool { return next != asBare && next != asNotice })
	case isBadMention(err) && !f.NoMentions:
		f.NoMentions = true
		return f, true
	case errors.Is(err, supervise.ErrPanic):
		f.Panicked = true
	case kind == lark.NoPermission && f.uploads(m): // the app may not upload
	case kind != lark.BadContent && kind != lark.TooLarge && kind != lark.Refused:
		return f, false
	}
	if f.Audited && kind != lark.Audited {
		rest = slices.DeleteFunc(slices.Clone(rest), func(next form) bool { return next != asNotice })
	}
	if len(rest) == 0 {
		return f, false
	}
	f.Form = rest[0]
	return f, true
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
func (f fallback) uploads(m Message) bool { return f.Form == asFile || f.Form == asWritten && m.Rest }

func (f fallback) isCard() bool { return slices.Contains(cardForms(), f.Form) }

func (f fallback) card(c card.Card, lang texts.Lang) card.Card {
	if f.Form == asBare {
		return c.Bare(texts.OutboxBareCard.In(lang))
	}
	if f.NoMentions {
		c = c.WithoutMentions()
	}
	if f.Form == asUnformatted {
		c = c.Unformatted()
	}
	if f.Masked {
		c = c.Masked()
		c.Add(card.Note(texts.OutboxMasked.In(lang)))
	}
	return c
}

func (f fallback) text(m Message, lang texts.Lang) string {
	switch {
	case f.Form == asNotice && f.Audited:
		return texts.OutboxAudited.In(lang)
	case f.Form == asNotice && f.Panicked:
		return texts.OutboxBroken.In(lang)
	case f.Form == asNotice:
		return texts.OutboxRefused.In(lang)
	case f.Masked:
		return card.Mask(m.plain()) + "\n" + texts.OutboxMasked.In(lang)
	}
	return m.plain()
}

// uuid differs for each fallback of m, since Feishu would answer a repeated one with the first message.
func (f fallback) uuid(m Message) string {
	if f == (fallback{}) {
		return m.UUID
	}
	return uuid.NewSHA1(uuid.NameSpaceOID, fmt.Appendf(nil, "%s %s %t %t", m.UUID, f.Form, f.Masked, f.NoMentions)).String()
}

func (f fallback) outgoing(ctx context.Context, bot Bot, m Message) (out lark.Outgoing, err error) {
	switch {
	case m.Card != nil && f.isCard():
		out.Type, out.Content = "interactive", f.card(*m.Card, bot.Lang).JSON()
	case f.uploads(m):
		name := "message.md"
		if m.Rest {
			name = texts.OutboxRestFile.In(bot.Lang)
		}
		m.File, err = uploadText(ctx, bot.Client, name, f.text(m, bot.Lang))
		fallthrough
	case m.File != "" && f.Form == asWritten:
		out.Type, out.Content = "file", content("file_key", m.File)
	default:
		text := card.Disarm(f.text(m, bot.Lang))
		if !f.NoMentions && f.Form != asNotice {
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
