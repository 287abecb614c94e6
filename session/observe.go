package session

import (
	"strings"
	"time"

	"botmux/adapters"
	"botmux/assets/texts"
	"botmux/bridge"
)

// How long a screen must look idle before it overrules a transcript that has not said so.
const (
	patienceStopped = 700 * time.Millisecond
	patienceCommand = 1500 * time.Millisecond
	patienceEmpty   = 5 * time.Second
	// confirmWithin is how long an idle CLI gets to show that it has received a message.
	confirmWithin = 20 * time.Second
	// unexplainedAfter is how long a CLI may work with no turn in its transcript before another transcript is sought.
	unexplainedAfter = 2 * time.Second
)

// sight is what the core knows of the screen.
type sight struct {
	look     adapters.Look
	lookedAt time.Time
	// current holds once the screen and the whole transcript have been read since the last write.
	upToDate    bool
	attached    bool
	stateSince  time.Time // when look.State began
	quietSince  time.Time // since when the CLI has looked Ready and recorded nothing
	draftSince  time.Time // since when a person's draft has held a message up
	unattended  bool      // it had background work when it last showed no dialog
	dialogSince time.Time // when look.Dialog last changed
	inTheWay    *string   // the draft that kept a paste from beginning during this turn
	theirs      bool      // look.Draft is a person's
	worked      bool      // it has looked Working since the last message went in

	screenDue, filesDue bool
}

func (c *core) blind() bool { return c.Blind || c.traits.NoTranscript }

func (c *core) observe(o observation, now time.Time) {
	if o.Paths != nil {
		c.Process.Env, c.Launcher.Paths = o.Paths, o.Paths
		return
	}
	if o.Cursor != nil {
		c.Cursor = o.Cursor
	}
	if c.Process.Ending != toClose {
		for _, event := range o.Events {
			c.apply(event, now)
		}
	}
	if o.Look != nil {
		c.see(o)
	}
	c.screenDue = c.screenDue || o.Stirred && c.coasting()
	switch {
	case o.End != nil:
		c.processEnded(*o.End, now)
	case o.More:
		c.filesDue, c.upToDate = true, false
	case o.Look != nil && c.Process.Ending == "":
		c.upToDate = true
		c.judgeQuiet(o, now)
		c.reviewHandedBack(now)
		c.reviewApprovals()
		c.reviewDialog(now)
		c.reviewSuspension(now)
	}
}

func (c *core) apply(event bridge.Event, now time.Time) {
	switch event.Kind {
	case bridge.Prompt:
		c.Used, c.Blind, c.info.LastActive = true, false, now
	case bridge.Early:
		if c.Used = true; c.figuresInAnswers {
			return
		}
	case bridge.Rotated:
		if c.info.Conversation != "" {
			c.Used, c.Briefed, c.Taken = false, false, false
			c.Cast.rotate(c.Queue.First(isPrompting) != nil)
		}
		c.info.Conversation = event.ID
	case bridge.Said, bridge.ToolCall:
		c.Legible = true
		c.heardModel(now)
	case bridge.Compacted, bridge.Refused, bridge.Returned: // the prompt that is gone may have had our instructions
		c.Briefed = false
		c.Cast.doubt()
	case bridge.ToolResult:
		c.screenDue = c.screenDue || c.Request != nil
	default:
	}
	c.quietSince = time.Time{}
	for _, settlement := range c.Queue.Apply(event, now) {
		c.settle(settlement, now)
	}
	c.reviewPayer()
	c.noteReport(event)
	c.reviewChanges(now)
}

func (c *core) see(o observation) {
	c.seeTasks(*o.Look, o.At)
	if o.Look.State != c.look.State || c.stateSince.IsZero() {
		c.stateSince = o.At
	}
	if o.Look.Dialog.ID != c.look.Dialog.ID {
		c.dialogSince = o.At
	}
	c.look, c.lookedAt, c.attached, c.theirs = *o.Look, o.At, o.Attached, o.Theirs
	c.worked = c.worked || c.look.State == adapters.Working
	if takesInput(c.look) {
		c.Process.WasReady, c.unattended = true, c.look.Background
	}
	if c.look.State != adapters.Ready {
		c.quietSince = time.Time{}
	} else if c.quietSince.IsZero() {
		c.quietSince, c.inTheWay = o.At, nil
	}
}

// reviewHandedBack finds a message that was typed during a turn and is back in the input box with no record of why.
func (c *core) reviewHandedBack(now time.Time) {
	m := c.Queue.First(atStage(bridge.Entered))
	if m != nil && m.Ahead && now.Sub(m.Since) >= recordWithin && strings.Contains(bridge.Squeeze(c.look.Draft), m.Token) {
		c.pasteAgain(m, errStillHeld, now)
	}
}

// reviewApprovals ends a CLI that is too loose, as soon as that cuts off no turn.
func (c *core) reviewApprovals() {
	between := c.Queue.Turn == nil && c.Queue.First(isSubmitted) == nil && c.look.State == adapters.Ready && !c.theirs
	if !c.tooLoose() || !between || c.Queue.Idle() && !c.idle() {
		return
	}
	if c.Process.Ending = toRest; !c.Queue.Idle() || c.watched || c.attached {
		c.Process.Ending = toRestart
		c.notify(texts.ApprovalsTurnedOn)
	}
}

// judgeQuiet is the last level of evidence: it settles what an idle screen has left open.
func (c *core) judgeQuiet(o observation, now time.Time) {
	if c.quietSince.IsZero() {
		return
	}
	quiet := o.At.Sub(c.quietSince)
	stopped := c.Stop != nil && !c.Stop.Pressed.IsZero() && c.Stop.Turn == c.turnID()
	turn := c.Queue.Turn
	switch {
	case stopped && quiet >= patienceStopped:
		if turn == nil {
			c.Queue.Begin(c.Queue.Messages[0].Token, now)
		}
		c.settleAll(c.Queue.Close(bridge.Stopped, ""), now)
	case turn == nil && quiet >= confirmWithin:
		c.reportUnconfirmed(o, now)
	case turn == nil || c.look.Background || quiet < c.patience():
	case c.blind() && !c.Queue.Commanding() && !c.proves(o):
		c.settleAll(c.Queue.Finish(""), now)
	case c.blind() && !c.Queue.Commanding():
		c.finishFromScreen(now)
	case c.unread() && c.look.Output != "":
		if !c.Legible { // or else the screen has a refusal or an error, which the transcript leaves out
			c.fallBack()
		}
		c.finishFromScreen(now)
	default:
		c.settleAll(c.Queue.Finish(""), now)
	}
}

func (c *core) patience() time.Duration {
	switch {
	case c.Queue.Turn.Answer() != "" || c.blind() && c.worked:
		return c.traits.Settle
	case c.Queue.Commanding():
		return patienceCommand
	}
	return patienceEmpty
}

// unread reports a turn whose answer may stand in the transcript in a form that we do not know.
func (c *core) unread() bool {
	turn := c.Queue.Turn
	return c.traits.Unproven && turn != nil && turn.Answer() == "" && len(turn.Sent) == 0 && !c.Queue.Commanding()
}

// fallBack says, once in a session, that answers now come from the screen.
func (c *core) fallBack() {
	if !c.FellBack {
		c.FellBack = true
		c.notify(texts.ScreenFallback.With(c.traits.Name))
	}
}

func (c *core) finishFromScreen(now time.Time) {
	if turn := c.Queue.Turn; c.traits.NoTranscript && len(turn.Sent) > 0 {
		turn.Narration = c.look.Output // the agent answered through `botmux send`, as it was told to
		c.settleAll(c.Queue.Finish(""), now)
		return
	}
	c.settleAll(c.Queue.Finish(c.look.Output), now)
}

// reportUnconfirmed settles a message that left the input box and never reached the transcript.
func (c *core) reportUnconfirmed(o observation, now time.Time) {
	m := c.Queue.First(func(m bridge.Message) bool { return m.Stage >= bridge.Entered })
	switch {
	case m == nil:
	case m.Answered != "":
		c.Queue.Begin(m.Token, now)
		c.settleAll(c.Queue.Finish(""), now)
	case m.Stage == bridge.Entered && !m.Ahead && c.proves(o) && c.look.Output != "":
		c.Blind, c.Used = true, true
		c.fallBack()
		c.Queue.Begin(m.Token, now)
		c.finishFromScreen(now)
	default:
		c.giveUp(hasToken(m.Token), Notice{Text: texts.Unconfirmed.With(m.Title), Failed: true}, now)
	}
}

// unproven returns the token of the message, if any, whose turn the transcript has not shown.
func (c *core) unproven() string {
	if m := c.Queue.First(isSubmitted); m != nil && (c.blind() || c.Queue.Turn == nil) {
		return m.Token
	}
	return ""
}

// proves reports whether the screen's Output is that message's, and not an earlier prompt's.
func (c *core) proves(o observation) bool {
	return o.Echo == echoAnswered || o.Echo == echoUnknown && c.worked
}

// needsHistory reports whether the next screen may have to supply a whole answer.
func (c *core) needsHistory(now time.Time) bool {
	if c.quietSince.IsZero() || c.Queue.Idle() {
		return false
	}
	return c.blind() || c.unread() || c.Queue.Turn == nil && now.Sub(c.quietSince) > confirmWithin-pollBlocked
}

func (c *core) want(now time.Time) (want adapters.Want) {
	turn := c.Queue.Turn
	for _, m := range c.Queue.Messages {
		// A message that waits behind a turn is not expected yet; one whose turn we began ourselves still is.
		unseen := turn == nil && m.Tries > 0 || c.Blind && m.Stage == bridge.Running
		if unseen && m.Command == "" {
			if want.Tokens == nil {
				want.Since = m.Since
			}
			want.Tokens = append(want.Tokens, m.Token)
		}
	}
	want.Unexplained = turn == nil && c.look.State == adapters.Working && now.Sub(c.stateSince) > unexplainedAfter
	return want
}

func (c *core) reviewSuspension(now time.Time) {
	overdue := c.suspendAfter > 0 && now.Sub(c.info.LastActive) >= c.suspendAfter
	if (c.suspend || overdue) && c.suspendable() {
		c.Process.Ending = toRest
	}
	c.suspend = false
}
