package doctor

import (
	"context"
	"encoding/json"
	"errors"
	"sync"
	"time"

	"botmux/assets/texts"
	"botmux/control"
	"botmux/control/setup"
	"botmux/lark"
	"botmux/lark/card"
	"botmux/lark/feature/trial"
	"botmux/session/backoff"
	"botmux/store/config"
)

const (
	lookEvery = 250 * time.Millisecond
	// toastTime lets the answer to the last click get out before its card and its connection go.
	toastTime = time.Second
)

// Clicks posts a card in chat, calls ask, and waits for a person to click its button and to submit its form.
func (d *Doctor) Clicks(ctx context.Context, bot config.Bot, chat string, wait time.Duration, ask func()) {
	subject, client := "botmux-"+bot.Name+": live", setup.Client(bot)
	look, stop, err := d.hearClicks(ctx, bot, client)
	defer stop()
	var posted lark.Message
	if err == nil {
		posted, err = client.Send(ctx, chat, lark.Outgoing{Type: "interactive", Content: trialCard(bot.Lang).JSON()})
	}
	if err != nil {
		d.report(Warning, subject, "a click and a form were not tried: %v", err)
		return
	}
	ask()
	waiting, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	var got trial.Result
	for (!got.Clicked || !got.Submitted) && backoff.Sleep(waiting, lookEvery) {
		if now, err := look(waiting, trial.Ref{Card: posted.ID}); err == nil {
			got = now
		}
	}
	backoff.Sleep(waiting, toastTime)

	const unheard = "%s did not arrive within %s; if an operator did make one, %s"
	if got.Clicked {
		d.report(OK, subject, "receive a click")
	} else {
		d.report(Warning, subject, unheard, "a click", wait, setup.Subscriptions(bot))
	}
	switch {
	case got.Filled:
		d.report(OK, subject, "receive a form with its values")
	case got.Submitted:
		d.report(Warning, subject, "a form arrived empty; if its field was filled in, please report this line")
	case got.Clicked:
		d.report(Warning, subject, unheard, "a form's submit", wait, "please report this line, and what the card showed")
	default:
		d.report(Warning, subject, unheard, "a form's submit", wait, "mend the click first")
	}
	if err := client.Delete(context.WithoutCancel(ctx), posted.ID); err != nil {
		d.report(Warning, subject, "the card could not be recalled (%v); it does no harm", err)
	}
}

func trialCard(lang texts.Lang) card.Card {
	action := card.Action{Name: trial.Action}
	return card.Card{Title: "botmux doctor", Color: card.Blue, Body: []card.Element{
		card.Text(texts.TrialAsk.In(lang)),
		card.Buttons(card.Button{Label: texts.TrialClick.In(lang), Action: action}),
		card.Form("form", []card.Element{card.Input("text", texts.TrialField.In(lang), "botmux")}, card.Button{Label: texts.TrialSubmit.In(lang), Action: action}),
	}}
}

type lookup func(context.Context, trial.Ref) (trial.Result, error)

// hearClicks asks the daemon if there is one, since an app must have only one connection. Otherwise it connects.
func (d *Doctor) hearClicks(ctx context.Context, bot config.Bot, client *lark.Client) (look lookup, stop func(), err error) {
	if d.Status.Running {
		look = func(ctx context.Context, ref trial.Ref) (trial.Result, error) {
			return trial.Get.Call(ctx, control.NewClient(d.Home, 0), ref)
		}
		_, err = look(ctx, trial.Ref{Card: "none"}) // a daemon from before an upgrade does not know the route
		return look, func() {}, err
	}
	l := &clickListener{deafListener: deafListener{link: make(chan error, 1), stop: func() {}}, ctx: ctx, client: client, lang: bot.Lang}
	listening, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	running.Go(func() { _ = client.Listen(listening, l) }) // it ends with its context
	select {
	case err = <-l.link:
	case <-ctx.Done():
		err = errors.New("doctor was interrupted")
	}
	return l.trials.Get, func() { cancel(); running.Wait() }, err
}

// clickListener takes the clicks on the trial's card, and leaves all else to the daemon.
type clickListener struct {
	deafListener
	ctx    context.Context
	client *lark.Client
	lang   texts.Lang
	trials trial.Record
}

func (l *clickListener) Click(click lark.Click) lark.Toast {
	if click.Name != "" && len(click.Value) <= len("null") {
		click.Value, _ = l.client.ButtonValue(l.ctx, click.Card, click.Name) // without it the click is refused
	}
	var action card.Action
	if json.Unmarshal(click.Value, &action) != nil || action.Name != trial.Action {
		return lark.Toast{Text: texts.TrialOnly.In(l.lang), Failed: true}
	}
	l.trials.Note(click.Card, click.Name, click.Form)
	return lark.Toast{Text: texts.TrialHeard.In(l.lang)}
}
