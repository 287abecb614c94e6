package alerts

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"strings"
	"time"

	"botmux/assets/texts"
	"botmux/lark/api"
	"botmux/lark/card"
	"botmux/lark/outbox"
	"botmux/lark/topic"
	"botmux/session"
	"botmux/store"
)

const triggerSource = "trigger"

// trigger is the owner's own word, from a shell on this machine: it is no guest's, and no storm holds it back.
func (a *alerts) trigger(ctx context.Context, p Prompt) (d Delivery, err error) {
	p.Prompt, p.Chat = strings.TrimSpace(strings.TrimPrefix(p.Prompt, "\ufeff")), tidyID(p.Chat)
	in := arrival{
		job:  job{Source: triggerSource, Prompt: p.Prompt, Guest: p.Guest, Summary: summary{Title: card.Line(cmp.Or(p.Title, firstLine(p.Prompt)), maxTitle/2)}},
		Keys: map[string]time.Duration{},
	}
	if in.Summary.Title != p.Prompt {
		in.Summary.Text = shorten(p.Prompt, 2*maxText)
	}
	switch {
	case p.Prompt == "":
		return d, needsPrompt
	case len(p.Prompt) > session.MaxText:
		return d, texts.TextTooLong.With(session.MaxText >> 10)
	case p.Session != "":
		err = a.aimAtSession(p, &in.job)
	default:
		err = a.aimAtChat(ctx, p, &in.job)
	}
	if err == nil {
		in.Mention, err = a.people(ctx, in.Place.App, p.Mention)
	}
	if err != nil {
		return d, err
	}
	request := digest(triggerSource, p.Request)
	if key := strings.TrimSpace(p.Key); key != "" {
		in.Keys[digest(triggerSource, in.Place.App, cmp.Or(p.Session, p.Chat), key)] = keepKeys
	}
	if p.Request != "" {
		in.Keys[request] = keepKeys
	}
	err = a.DB.Update(func(tx *store.Tx) error {
		d, err = a.admit(tx, in, time.Now())
		d.Duplicate = d.Duplicate && !seenKeys.Has(tx, request) // the same command, after a restart, is no repeat
		return err
	})
	if err != nil {
		return d, err
	}
	if p.Wait {
		d, err = a.awaitEnd(ctx, d)
	} else {
		d, err = a.awaitTopic(ctx, d)
	}
	select {
	case <-a.Stopping:
		if err != nil {
			err = api.Fail(http.StatusServiceUnavailable, api.CodeStopping, err) // the command calls the next daemon
		}
	default:
	}
	return d, err
}

func (a *alerts) aimAtChat(ctx context.Context, p Prompt, j *job) error {
	bot, err := a.FindBot(strings.TrimSpace(p.Bot))
	if err != nil {
		return err
	}
	if p.Chat == "" {
		return needsChat
	}
	j.Place = outbox.Place{App: bot.AppID, Chat: p.Chat}
	if strings.TrimSpace(p.Dir) != "" {
		if j.Dir, err = a.finder(bot).Assume(ctx, p.Dir); err != nil {
			return err
		}
	}
	return a.checkChat(ctx, bot, p.Chat)
}

func (a *alerts) aimAtSession(p Prompt, j *job) error {
	return a.DB.View(func(tx *store.Tx) error {
		info, err := session.Get(tx, p.Session)
		place, placed, _ := topic.PlaceOf(tx, p.Session)
		bot, _ := a.FindBot(cmp.Or(p.Bot, info.Bot))
		switch {
		case errors.Is(err, session.ErrNotFound), err == nil && !placed:
			return api.NotFound(noSuchSession.With(p.Session))
		case info.Status == session.Closed:
			return sessionClosed.With(p.Session)
		case err == nil && (p.Dir != "" || bot.AppID != info.Bot || p.Chat != "" && p.Chat != place.Chat):
			return sessionHasItsOwn
		}
		j.Place, j.Joins, j.Dir = place, true, info.Where()
		return err
	})
}
