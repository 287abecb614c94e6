package session

import (
	"cmp"
	"time"

	"botmux/adapters"
	"botmux/assets/texts"
	"botmux/bridge"
)

// Withdraw keeps a recalled message from running. If a turn has taken it up, the topic is told so.
type Withdraw struct{ Ref string }

// WithdrawFrom keeps all that a sender has left waiting from running.
type WithdrawFrom struct{ Sender string }

// Edit has a waiting message run as Input says. If it no longer waits, the topic is told so.
type Edit struct {
	Ref   string
	Input Input
}

func (w Withdraw) apply(c *core, now time.Time) (*order, error) {
	c.change(func(m bridge.Message) bool { return m.Ref == w.Ref }, bridge.Recalled, now)
	return nil, nil
}

func (w WithdrawFrom) apply(c *core, now time.Time) (*order, error) {
	c.change(func(m bridge.Message) bool { return m.Sender.ID == w.Sender }, bridge.Revoked, now)
	return nil, nil
}

func (e Edit) apply(c *core, now time.Time) (*order, error) {
	if len(e.Input.Text) > MaxText {
		return nil, texts.TextTooLong.With(MaxText >> 10)
	}
	input := storedInput{Input: e.Input}
	input.Title, input.Command = title(cmp.Or(input.Title, input.Text)), false
	c.unhold()
	m := c.Queue.First(func(m bridge.Message) bool { return m.Ref == e.Ref && !m.Quiet })
	if m == nil || isTaken(*m) || m.Command != "" {
		c.notify(texts.EditedTooLate.With(input.Title))
		return nil, nil
	}
	m.Title, m.Cut, m.Allowed = input.Title, false, false // an operator has not seen these words
	if _, open := c.Petitions[m.TurnID()]; open {
		c.endPetition(m.TurnID(), Petition{Outcome: Retired})
	}
	input.Origin, input.Token = m.Origin, m.Token
	if c.edits == nil {
		c.edits = map[string]storedInput{}
	}
	c.edits[m.Key] = input
	c.change(hasToken(m.Token), bridge.Edited, now)
	return nil, nil
}

func isTaken(m bridge.Message) bool { return m.Stage == bridge.Running || m.Answered != "" }

func isChanged(m bridge.Message) bool { return m.Change != "" }

func (c *core) change(match func(bridge.Message) bool, change bridge.Change, now time.Time) {
	c.unhold()
	for i := range c.Queue.Messages {
		// An edit does not bring back what has been withdrawn.
		if m := &c.Queue.Messages[i]; match(*m) && !m.Quiet && (m.Change == "" || m.Change == bridge.Edited) {
			m.Change, c.unqueued = change, false
		}
	}
	c.reviewChanges(now)
}

// reviewChanges acts on each change whose outcome is certain. One to a message that the
// CLI has received stays open until the CLI gives the message back, or takes it up.
func (c *core) reviewChanges(now time.Time) {
	c.stopDropped()
	typing := typedBy(c.running)
	unsent := func(m bridge.Message) bool {
		return m.Token != typing.Token && (!isSubmitted(m) || m.Stage == bridge.Entering && m.Token == c.awaitingEnter)
	}
	for i := range c.Queue.Messages {
		switch m := &c.Queue.Messages[i]; {
		case m.Change == "":
		case isTaken(*m):
			if text, told := tooLate[m.Change]; told {
				c.notify(text.With(m.Title))
			}
			m.Change = ""
		case m.Change == bridge.Edited && unsent(*m):
			m.Requeue()
			m.Change = ""
		}
	}
	c.giveUp(func(m bridge.Message) bool { return m.Change == bridge.Recalled && unsent(m) }, Notice{Text: texts.Withdrawn}, now)
	c.giveUp(func(m bridge.Message) bool { return m.Change == bridge.Dropped && unsent(m) }, Notice{Text: texts.MessageDropped}, now)
	c.giveUp(func(m bridge.Message) bool { return m.Change == bridge.Revoked && unsent(m) }, Notice{Text: texts.SenderRevoked}, now)
}

var tooLate = map[bridge.Change]texts.Text{
	bridge.Recalled: texts.RecalledTooLate, bridge.Edited: texts.EditedTooLate, bridge.Dropped: texts.DroppedTooLate,
}

// mustUnqueue reports whether the CLI's own queue has something that must not run, and can be emptied now.
// That gives back every prompt in it, so a person's own would be lost.
func (c *core) mustUnqueue(now time.Time) bool {
	unwanted := func(m bridge.Message) bool { return m.Stage == bridge.Queued && (isChanged(m) || c.tooLoose()) }
	arriving := func(m bridge.Message) bool { return m.Stage == bridge.Entered && now.Sub(m.Since) < recordWithin }
	return c.Queue.First(unwanted) != nil && c.Queue.First(arriving) == nil &&
		!c.unqueued && !c.Queue.Shared && c.look.State == adapters.Working && c.look.Draft == ""
}
