package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"botmux/lark"
	"botmux/lark/api"
	"botmux/lark/card"
	"botmux/lark/outbox"
	"botmux/lark/topic"
	"botmux/session"
	"botmux/store"
)

const (
	sendPatience = 30 * time.Second // for Feishu, before the message is reported as pending
	notePatience = 5 * time.Second  // for the session, to note what it need not post again
)

// The forms of a message that SendRequest can force.
const (
	FormCard = "card"
	FormText = "text"
)

// SendRequest is `botmux send`.
type SendRequest struct {
	api.Caller
	// ID makes a repeat of the same request harmless.
	ID          string        `json:"id,omitempty"`
	Text        string        `json:"text,omitempty"`
	Images      []string      `json:"images,omitempty"` // absolute paths
	Files       []string      `json:"files,omitempty"`
	Mentions    []card.Person `json:"mentions,omitempty"`
	MentionBack bool          `json:"mentionBack,omitempty"`
	NoMention   bool          `json:"noMention,omitempty"`
	Form        string        `json:"form,omitempty"`
	Quote       string        `json:"quote,omitempty"`
	NoQuote     bool          `json:"noQuote,omitempty"`
	TopLevel    bool          `json:"topLevel,omitempty"`
	Chat        string        `json:"chatId,omitempty"`
	// Sizes, from a sandbox, are those of the Images and Files, whose bytes follow the request.
	Sizes []int64 `json:"sizes,omitempty"`

	bytes io.Reader
}

// SendResult is what `botmux send` prints.
type SendResult struct {
	Success   bool          `json:"success"`
	MessageID string        `json:"messageId"`
	SessionID string        `json:"sessionId"`
	Quoted    *string       `json:"quotedMessageId"`
	Mentioned []card.Person `json:"mentioned"`
	Pending   bool          `json:"pending,omitempty"` // stored, but not all delivered yet
}

// send posts for the agent, and waits until Feishu has it.
func (c *commands) send(ctx context.Context, r SendRequest) (SendResult, error) {
	if strings.TrimSpace(r.Text) == "" && len(r.Images)+len(r.Files) == 0 {
		return SendResult{}, errors.New("there is nothing to send: give text, --image or --file")
	}
	s, err := c.findOpen(ctx, r.Caller)
	if err == nil && s.confined {
		err = s.checkConfined(ctx, r)
	} else if err == nil && s.apart {
		err = s.checkAfar(ctx, r)
	}
	if err != nil {
		return SendResult{}, err
	}
	if s.apart {
		done, err := c.spool(ctx, s.info.ID, &r)
		defer done()
		if err != nil {
			return SendResult{}, err
		}
	}
	place := s.place
	if r.TopLevel || r.Chat != "" && r.Chat != place.Chat {
		place = outbox.Place{App: place.App, Chat: cmp.Or(r.Chat, place.Chat)}
	}
	at := recipients{own: place == s.place}
	if err := c.chooseMentions(ctx, s, place, r, &at); err != nil {
		return SendResult{}, err
	}
	messages, err := compose(ctx, s, r, at)
	if err != nil {
		return SendResult{}, err
	}
	id := requestID(ctx, r.ID)
	for i := range messages {
		messages[i].UUID, messages[i].MustMention = fmt.Sprintf("%s-%d", id, i), len(at.named) > 0
	}
	if place.Root == "" && !r.NoQuote {
		if messages[0].Quote = r.Quote; r.Quote == "" && at.own && !r.TopLevel {
			messages[0].Quote = s.asked
		}
	}
	if s.confined {
		if err := c.DB.Update(func(tx *store.Tx) error { return topic.NoteConfinedPost(tx, s.home) }); err != nil {
			return SendResult{}, err
		}
	}
	return c.deliver(ctx, s, place, messages, r.Text, at)
}

func (c *commands) deliver(ctx context.Context, s chatSession, place outbox.Place, messages []outbox.Message, text string, at recipients) (SendResult, error) {
	patience, cancel := context.WithTimeout(ctx, sendPatience)
	defer cancel()
	receipt, err := c.Outbox.Send(patience, place, messages...)
	pending := errors.Is(err, outbox.ErrPending)
	switch {
	case errors.Is(err, outbox.ErrMention):
		return SendResult{}, fmt.Errorf("%w; an open_id works for one bot only, so take it from `botmux bots list`, or have a person send /introduce", err)
	case err != nil && !pending && receipt.MessageID != "":
		return SendResult{}, fmt.Errorf("only a part was delivered (%s): %w", receipt.MessageID, err)
	case err != nil && !pending:
		return SendResult{}, err
	}
	if at.own {
		// It is on its way even if the caller has gone. Should the daemon be stopping, the caller repeats the request.
		noting, cancel := context.WithTimeout(context.WithoutCancel(ctx), notePatience)
		defer cancel()
		if err := c.Sessions.Do(noting, s.info.ID, session.Sent{Text: text}); err != nil && ctx.Err() != nil {
			return SendResult{}, ctx.Err()
		}
	}
	result := SendResult{Success: true, MessageID: receipt.MessageID, SessionID: s.info.ID, Pending: pending, Mentioned: append([]card.Person{}, at.named...)}
	if receipt.Quoted != "" {
		result.Quoted = &receipt.Quoted
	}
	return result, nil
}

// compose uploads what the request names and returns its messages, at least one.
func compose(ctx context.Context, s chatSession, r SendRequest, at recipients) ([]outbox.Message, error) {
	embeds := card.Embeds{People: slices.Concat(at.named, at.asker)}
	text, files := r.Text, r.Files
	for i, path := range r.Images {
		key, err := upload(ctx, path, lark.MaxImage, func(image io.Reader) (string, error) { return s.client.UploadImage(ctx, image) })
		if kind := lark.KindOf(err); errors.Is(err, errTooLarge) || kind == lark.TooLarge || kind == lark.BadContent {
			files, err = append(files, path), nil // too large, or in a format that Feishu does not show
		}
		if err != nil {
			return nil, fmt.Errorf("image %d: %w", i, err)
		}
		embeds.Images = append(embeds.Images, key)
	}

	var messages []outbox.Message
	hasText, hasImages := strings.TrimSpace(text) != "", slices.ContainsFunc(embeds.Images, func(key string) bool { return key != "" })
	// Only a text message is sure to wake a bot.
	asText := r.Form == FormText || r.Form == "" && (at.bot || card.IsPlain(text) && !hasImages)
	if asText && (hasText || len(at.named) > 0) {
		messages = append(messages, outbox.Message{Text: text, Mentions: embeds.People})
		text, hasText, embeds.People = "", false, nil
	}
	if hasText || hasImages || len(messages) == 0 && len(at.named) > 0 {
		brand := topic.Brand(s.bot)
		messages = append(messages, outbox.Markdown(card.Reply{Markdown: text, Embeds: embeds, Brand: brand})...)
	}
	for _, path := range files {
		key, err := upload(ctx, path, lark.MaxFile, func(file io.Reader) (string, error) { return s.client.UploadFile(ctx, filepath.Base(path), file) })
		if err != nil {
			return nil, err
		}
		messages = append(messages, outbox.Message{File: key})
	}
	return messages, nil
}
