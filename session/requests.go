package session

import (
	"fmt"
	"strings"
	"time"

	"botmux/adapters"
	"botmux/bridge"
)

// How long something must be in the way before the topic hears of it.
const (
	// askAfterDialog lets a passing dialog pass, and a known one get its details from a hook.
	askAfterDialog = time.Second
	askAfterDraft  = 2 * time.Second
	// askAfterUnrecognized leaves room for a slow start.
	askAfterUnrecognized = 30 * time.Second
	// lingering is how long a dialog may stay on screen once it has been answered.
	lingering = 3 * time.Second
	// restlessFor is how long a command's dialog may go on changing before it is posted as it is.
	restlessFor = 5 * time.Second
	// confirmFor is how long a command's question stays up for an answer.
	confirmFor    = time.Minute
	maxDismissals = 3
)

// decided is the dialog that was answered last.
type decided struct {
	dialog string
	at     time.Time
}

// reviewDialog keeps the open Request in step with the screen.
func (c *core) reviewDialog(now time.Time) {
	dialog, due := c.obstacle(now)
	if dialog.ID != c.decided.dialog || now.Sub(c.decided.at) > lingering {
		c.decided.dialog = ""
	}
	open := c.Request
	switch {
	case dialog.ID == "":
		c.retireRequest()
	case open != nil && open.Dialog.ID == dialog.ID:
	case open != nil && open.Dialog.Kind == dialog.Kind && (dialog.Kind == adapters.Unknown || dialog.Kind == adapters.Draft):
		open.Dialog = dialog // a key has moved the cursor, or the person has typed on
		c.emit(*open)
	case due && c.decided.dialog == "" && (!c.Queue.Idle() || c.asksBetweenTurns(now)):
		c.retireRequest()
		c.openRequest(dialog)
	default:
		c.retireRequest()
	}
}

// agentAsks tells a dialog of the agent's, or of its background work, from a menu that a person has opened.
func (c *core) agentAsks() bool {
	return c.look.State == adapters.Blocked && (c.unattended || c.look.Dialog.Kind != adapters.Unknown)
}

// asksBetweenTurns passes over the last frame of a turn's own dialog. Some CLIs show a plan only once the turn is over.
func (c *core) asksBetweenTurns(now time.Time) bool {
	return c.agentAsks() && (c.look.Dialog.Kind == adapters.Plan || now.Sub(c.info.LastActive) >= askAfterDialog)
}

// obstacle returns what a person has to deal with, and whether it has been there long enough to say so.
func (c *core) obstacle(now time.Time) (dialog adapters.Dialog, due bool) {
	lasted := now.Sub(c.stateSince)
	next := c.Queue.First(func(m bridge.Message) bool { return m.Stage < bridge.Entered })
	if next == nil || next.Stage == bridge.Entering || c.waitsForLimit(next) || !c.draftBlocks(next) {
		c.draftSince = time.Time{}
	} else if c.draftSince.IsZero() {
		c.draftSince = now
	}
	switch {
	case c.commandDialog() && !c.commandConfirms():
		return c.look.Dialog, false // it is about to be closed
	case c.look.State == adapters.Unrecognized && c.Queue.Commanding():
		return c.look.Dialog, lasted >= askAfterDialog // the command has opened a screen of its own
	case c.look.State == adapters.Unrecognized, len(c.look.Auto) > 0 && !c.info.Adopted():
		return c.look.Dialog, lasted >= askAfterUnrecognized
	case c.look.State == adapters.Blocked:
		// Without its hook, a dialog that has just been answered looks like an unknown one.
		settled := lasted >= askAfterDialog && now.Sub(c.decided.at) > lingering
		return c.look.Dialog, c.look.Dialog.Kind != adapters.Unknown || settled
	case !c.draftSince.IsZero():
		return draftDialog(c.look), now.Sub(c.draftSince) >= askAfterDraft
	}
	return adapters.Dialog{}, false
}

// commandDialog reports a screen that a slash command from the chat has opened, and that we have not given up closing.
func (c *core) commandDialog() bool {
	return c.Queue.Commanding() && c.Queue.First(isQuiet) == nil && len(c.Queue.Turn.Steps) == 0 && c.dismissals < maxDismissals &&
		!takesInput(c.look) && c.look.Dialog.Kind == adapters.Unknown && len(c.look.Auto) == 0
}

// commandConfirms reports a command with an argument, whose dialog may ask whether it is meant, and holds nobody up.
func (c *core) commandConfirms() bool {
	return strings.Contains(c.Queue.InTurn()[0].Command, " ") && c.waiting() == 0 && c.dismissals == 0
}

func (c *core) mustDismiss(now time.Time) bool {
	if !c.commandDialog() {
		return false
	}
	if c.commandConfirms() {
		return now.Sub(c.dialogSince) >= confirmFor
	}
	return c.lookedAt.Sub(c.dialogSince) >= askAfterDialog || c.lookedAt.Sub(c.stateSince) >= restlessFor
}

func draftDialog(look adapters.Look) adapters.Dialog {
	return adapters.Dialog{ID: adapters.DialogID("draft", look.Draft), Kind: adapters.Draft, Detail: look.Draft}
}

func (c *core) openRequest(dialog adapters.Dialog) {
	c.Requests++
	view, _ := c.liveView()
	c.Request = &Request{
		ID: fmt.Sprintf("%s-ask-%d", c.Queue.Name, c.Requests), Turn: c.turnID(), Asked: view.Asked, Dialog: dialog,
	}
	c.emit(*c.Request)
}

func (c *core) retireRequest() { c.endRequest(Retired) }

func (c *core) endRequest(outcome Outcome) {
	if c.Request != nil {
		if c.Request.Outcome = outcome; outcome == Decided {
			c.followMode(c.Request.Dialog, c.Request.Decision)
		}
		c.emit(*c.Request)
		c.Request = nil
	}
}

// followMode notes the mode that an answer has put the CLI in, so that a relaunch does not take it back.
func (c *core) followMode(dialog adapters.Dialog, decision adapters.Decision) {
	was := c.info.Mode
	if offer, _ := dialog.Taken(decision); offer.Kind == adapters.OfferEdits {
		c.info.Mode = adapters.ModeEdits
	} else if dialog.Kind == adapters.Plan && decision.Allow && was == adapters.ModePlan {
		c.info.Mode = adapters.ModeAsk
	}
	if c.info.Next != nil && c.info.Next.Mode == was {
		next := *c.info.Next // copies of the Info share it
		next.Mode = c.info.Mode
		c.info.Next = &next
	}
}
