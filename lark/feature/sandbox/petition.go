package sandbox

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"botmux/assets/texts"
	"botmux/bridge"
	"botmux/lark/card"
	"botmux/lark/command"
	"botmux/lark/rights"
	"botmux/lark/topic"
	"botmux/session"
	"botmux/store"
	"botmux/store/audit"
)

const (
	actionRule  = "sandbox_rule"
	argPetition = "petition"
	argObstacle = "obstacle"

	// maxShown is how much of a message fits the card. Only a message that is shown whole can be allowed.
	maxShown = 8 << 10
)

// showPetition keeps a petition's card in step with it.
func (c confinement) showPetition(tx *store.Tx, info session.Info, out session.Output) error {
	p, is := out.(session.Petition)
	if !is {
		return nil
	}
	place, placed, err := topic.PlaceFor(tx, info.ID, p.Message.Origin)
	if !placed {
		return err
	}
	bot, _ := c.Bots.Bot(info.Bot)
	access, accessErr := rights.Access(tx, bot, place.Chat)
	input, _, _ := session.InputOf(tx, p.Message) // it is gone once it has been recalled
	view := petition{Petition: p, session: info.ID, input: input, owner: access.Owner, lang: bot.Lang}
	set := c.Outbox.SetCard
	if p.Outcome != "" {
		set = c.Outbox.FinishCard
	}
	return errors.Join(err, accessErr, set(tx, "sandbox/petition/"+p.ID, place, view.card()))
}

// petition is a session.Petition with what it takes to draw it.
type petition struct {
	session.Petition
	session, owner string
	input          session.Input
	lang           texts.Lang
}

func (p petition) card() card.Card {
	c := card.Card{Title: petitionTitle.In(p.lang), Subtitle: card.Line(p.Message.Title, 50), Color: card.Orange}
	c.Summary = c.Title
	if p.Outcome != "" {
		c.Color = card.Grey
		outcomes := map[session.Verdict]texts.Text{"": petitionOver, session.Allow: ruledAllow, session.Confine: ruledConfine, session.Deny: ruledDeny}
		c.Add(card.Mention(outcomes[p.Verdict].In(p.lang), p.By.ID))
		return c
	}
	words := strings.TrimSpace(p.input.Text + "\n" + p.input.Context)
	why, confine := p.obstacle()
	c.Add(card.Mention(petitionFrom.With(cmp.Or(p.Message.Sender.Name, someGuest.In(p.lang))).In(p.lang), p.owner))
	c.Add(card.Code("", card.Head(words, maxShown)), card.Text(why.In(p.lang)))
	buttons := []card.Button{confine}
	switch {
	case p.Forced:
		c.Add(card.Note(texts.SandboxIsForced.In(p.lang)))
	case len(words) > maxShown:
		c.Add(card.Note(petitionTooLong.In(p.lang)))
	default:
		c.Add(card.Note(allowMeans.In(p.lang)))
		buttons = append(buttons, p.button(allowButton, session.Allow, card.Danger))
	}
	c.Add(card.Buttons(append(buttons, p.button(denyButton, session.Deny, ""))...))
	return c
}

// obstacle says what is in the way, and returns the button that clears it.
func (p petition) obstacle() (texts.Text, card.Button) {
	switch p.Obstacle {
	case session.IsAdopted:
		takeOver := card.Action{Name: card.ActionTakeOver, Session: p.session}
		return whyAdopted, card.Button{Label: takeOverButton.In(p.lang), Style: card.Primary, Action: takeOver}
	case session.HasWork:
		return whyWork, p.button(endWorkButton, session.Confine, card.Primary)
	default:
		return whyNoSandbox.With(p.Cause), p.button(retryButton, session.Confine, card.Primary)
	}
}

func (p petition) button(label texts.Text, verdict session.Verdict, style card.Style) card.Button {
	action := card.Action{Name: actionRule, Session: p.session}.With(argPetition, p.ID).With(argObstacle, string(p.Obstacle))
	return card.Button{Label: label.In(p.lang), Style: style, Action: action.With(argVerdict, string(verdict))}
}

func (c confinement) rule(ctx context.Context, call *command.Call) (texts.Text, error) {
	args := call.Action.Args
	call.Deed = audit.Deed{Action: "guest " + args[argVerdict], Subject: args[argObstacle]}
	return texts.RequestTaken, c.Sessions.Do(ctx, call.Session.ID, session.Rule{
		Petition: args[argPetition], Obstacle: session.Obstacle(args[argObstacle]), Verdict: session.Verdict(args[argVerdict]),
		By: bridge.Sender{ID: call.Sender.ID, Name: call.Sender.Name},
	})
}
