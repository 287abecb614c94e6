package session

import (
	"time"

	"botmux/adapters"
	"botmux/assets/texts"
	"botmux/bridge"
)

// core makes all of a session's decisions, and does no I/O. The actor feeds it
// messages, commands and the results of jobs, asks it for the next job, and
// commits its state and effects before that job begins.
type core struct {
	state
	info Info

	// What follows is not checkpointed: a restart learns it again.
	traits           adapters.Traits
	suspendAfter     time.Duration
	maxLive          int
	mustAsk          bool // the bot has approvals on
	confineAll       bool
	trustGuests      bool
	giveUpWork       bool // an operator would rather have the CLI confined
	hooked           hooked
	role             role
	resumable        bool      // the conversation would outlive the CLI
	settledAt        time.Time // of the last turn
	figuresInAnswers bool
	watched          bool
	inLine           int // see View.InLine
	reach            reach
	accounting
	sight
	running job       // at most one, so the pane has one writer
	retryAt time.Time // of any job, after one has failed
	writeAt time.Time // of typing, after the screen did not allow it
	// unpressed is the message in the input box for which we know that Enter was not pressed.
	awaitingEnter string
	failing       string  // the token of the last message that had to be pasted again
	failures      int     // how often
	enters        int     // pressed in vain for the text in the input box
	unqueued      bool    // the CLI has been asked for its queue since the last change
	dismissals    int     // of the running command's dialog
	orders        []order // commands that wait for a job
	ordered       bool    // the running job is the first order's
	waking        []func(error)
	suspend       bool
	decided       decided
	outage        outage
	shown         View

	effects
}

// effects is what has piled up since the actor last took them.
type effects struct {
	outputs []Output
	settled []string               // keys of inputs that are no longer needed
	edits   map[string]storedInput // by key
	replies []func()               // to run once the checkpoint is on disk
	frame   *View
	// limitChanged: the account's other sessions have yet to hear of it.
	limitChanged bool
}

func (c *core) emit(out Output) { c.outputs = append(c.outputs, out) }

func (c *core) notify(text texts.Text) { c.emit(Notice{Text: text}) }

func (c *core) closed() bool { return !c.info.Closed.IsZero() }

// admit takes submitted messages into the queue.
func (c *core) admit(messages []bridge.Message, now time.Time) {
	if len(messages) == 0 {
		return
	}
	for _, m := range messages {
		m.Since, m.Accepted = now, now
		c.Queue.Messages = append(c.Queue.Messages, m)
		c.Admitted = m.Key
	}
	if c.closed() {
		c.abandon(now) // they were submitted just before the close was committed
		return
	}
	c.info.LastActive, c.suspend = now, false
	if len(c.Queue.Messages) == len(messages) && c.Queue.Turn == nil && !c.exposed(messages[0]) {
		c.info.Asked = messages[0].Origin
	}
	c.resume()
}

// resume lifts a halt, and has a screen that was in the way read again.
func (c *core) resume() {
	if c.Halted {
		c.Halted, c.Exits = false, 0
	}
	if c.look.State != adapters.Ready || c.look.Draft != "" {
		c.screenDue = true
	}
}

// conclude brings the cards and the Info up to date with whatever has just happened.
func (c *core) conclude() {
	if c.Releasing && c.closed() && c.Process == nil && c.running == nil {
		c.Releasing = false
		c.emit(Released{})
	}
	if c.info.Conversation != "" {
		c.info.Fork = nil
	}
	c.showTurn()
	c.info.Status = c.status()
	c.info.Waiting = c.waiting()
	c.info.Gauge = c.Queue.Gauge
	if in := c.Queue.InTurn(); len(in) > 0 && !in[0].Quiet {
		c.info.Asked = in[len(in)-1].Origin
	}
}

func (c *core) status() Status {
	switch {
	case c.closed():
		return Closed
	case c.Damaged:
		return Failed
	case c.Pause != nil && c.Queue.Turn == nil && c.Request == nil:
		return Limited
	case c.Process == nil && !c.wantsProcess():
		return Asleep
	case c.Request != nil:
		return NeedsInput
	case c.Process == nil || !c.Process.WasReady || c.Queue.First(isQuiet) != nil:
		return Starting
	case !c.Queue.Idle():
		return Working
	}
	return Ready
}

func (c *core) waiting() (count int) {
	for _, m := range c.Queue.Messages {
		if m.Stage != bridge.Running && !m.Quiet {
			count++
		}
	}
	return count + len(c.Held)
}

func (c *core) wantsProcess() bool {
	return c.Launching || !c.closed() && !c.Halted && (c.Revive || len(c.Queue.Messages) > 0 && !c.resting())
}

// dormant reports that the session needs no actor until somebody addresses it.
func (c *core) dormant() bool {
	if c.Damaged {
		return c.Process.Ending == ""
	}
	return c.Process == nil && !c.wantsProcess() && c.running == nil && len(c.orders) == 0 && c.Pause == nil
}

// idle reports that stopping the CLI now would lose nothing.
func (c *core) idle() bool {
	return c.Process != nil && c.Process.Ending == "" && c.Queue.Idle() && c.Request == nil &&
		c.look.State == adapters.Ready && !c.look.Background && !c.look.Jobs && !c.theirs
}

func (c *core) suspendable() bool {
	return c.idle() && !c.watched && !c.attached && !c.info.Adopted()
}

// tooLoose reports a CLI that may have been launched without the approvals that its bot now asks for.
func (c *core) tooLoose() bool {
	return c.mustAsk && c.Process != nil && c.info.Approvals != ApprovalsOn && !c.info.Adopted()
}

func isQuiet(m bridge.Message) bool { return m.Quiet }

func isAny(bridge.Message) bool { return true }

func atStage(stage bridge.Stage) func(bridge.Message) bool {
	return func(m bridge.Message) bool { return m.Stage == stage }
}

func hasToken(token string) func(bridge.Message) bool {
	return func(m bridge.Message) bool { return m.Token == token }
}
