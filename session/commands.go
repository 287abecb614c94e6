package session

import (
	"errors"
	"slices"
	"time"

	"botmux/adapters"
	"botmux/assets/texts"
	"botmux/bridge"
	"botmux/terminal"
)

// A Command acts on a session at once, ahead of its waiting messages. See [Manager.Do].
type Command interface {
	// apply refuses with an error, or acts. It returns an order if the answer must wait for a job.
	apply(c *core, now time.Time) (*order, error)
}

// Stop interrupts a turn, or withdraws its message if that has not been submitted yet.
type Stop struct {
	Turn string // "" for whichever runs
}

// Restart relaunches the CLI on its conversation.
type Restart struct{}

// Close ends the CLI and the session. An adopted CLI is left running.
type Close struct {
	By texts.Text // says who closed it, if anybody did
}

// Wake returns once a CLI has been started, if none was running.
type Wake struct{}

// TakeOver replaces an adopted CLI with one of ours on the same conversation.
type TakeOver struct{}

// Sent notes that the agent has sent Text itself, so that the same final text is not posted again.
type Sent struct{ Text string }

// Decide answers an open Request.
type Decide struct {
	Request  string
	Dialog   string // the Dialog.ID that the person saw
	Decision adapters.Decision
	By       bridge.Sender
}

// Press presses a key, if the turn and the dialog are still those that the person saw.
type Press struct {
	Turn   string
	Dialog string // "" if none was up
	Key    terminal.Key
}

// suspend stops the CLI if a fresh look finds it idle.
type suspend struct{}

// inspect runs a function on the core, and changes nothing.
type inspect func(c *core) error

// An order is a command that is waiting for its job.
type order struct {
	job  job // nil if it waits for a launch
	then func(c *core, r result, now time.Time) error
	done func(error)
}

// command applies cmd, and has done called with the outcome once that is checkpointed.
func (c *core) command(cmd Command, done func(error), now time.Time) {
	var pending *order
	var err error
	_, harmless := cmd.(inspect)
	switch {
	case c.closed() && !harmless:
		err = ErrClosed
	case c.Damaged && !harmless && !isClose(cmd):
		err = ErrDamaged
	default:
		pending, err = cmd.apply(c, now)
	}
	switch {
	case pending == nil:
		c.reply(done, err)
	case pending.job == nil:
		c.waking = append(c.waking, done)
	default:
		pending.done = done
		c.orders = append(c.orders, *pending)
	}
}

func isClose(cmd Command) bool {
	_, is := cmd.(Close)
	return is
}

func (c *core) reply(done func(error), err error) {
	c.replies = append(c.replies, func() { done(err) })
}

// orderDone takes in the result of a job that an order, or a start-up dialog, asked for.
func (c *core) orderDone(r result, now time.Time) {
	if !c.ordered {
		return
	}
	first := c.orders[0]
	c.orders, c.ordered = c.orders[1:], false
	err := r.err()
	if err == nil && first.then != nil {
		err = first.then(c, r, now)
	}
	if errors.Is(err, errNotNow) {
		err = texts.MovedOn
	}
	c.reply(first.done, err)
}

// dropOrders refuses the orders that were meant for a process that has ended.
func (c *core) dropOrders() {
	for _, pending := range c.orders {
		c.reply(pending.done, ErrAsleep)
	}
	c.orders = nil
}

// woke answers those who wait for a launch.
func (c *core) woke(err error) {
	for _, done := range c.waking {
		c.reply(done, err)
	}
	c.waking = nil
}

func (s Stop) apply(c *core, now time.Time) (*order, error) {
	view, live := c.liveView()
	switch {
	case !live && s.Turn == "":
		return nil, texts.NothingRunning
	case !live || s.Turn != "" && s.Turn != view.Turn:
		return nil, texts.MovedOn
	}
	if c.Stop == nil || c.Stop.Turn != view.Turn {
		c.Stop, c.screenDue = &stopOrder{Turn: view.Turn}, true
	}
	c.stopUnsent(now)
	return nil, nil
}

// stopUnsent withdraws the stopped turn's message if it has not been submitted, or turns out not to have been.
func (c *core) stopUnsent(now time.Time) {
	if c.Stop != nil {
		turn := c.Stop.Turn
		c.giveUp(func(m bridge.Message) bool { return m.TurnID() == turn && !isSubmitted(m) }, Notice{Text: texts.TurnStopped}, now)
	}
}

func (Restart) apply(c *core, _ time.Time) (*order, error) {
	if c.info.Adopted() {
		return nil, ErrAdopted
	}
	c.resume()
	c.Revive, c.Exits = true, 0
	c.endProcess(toRestart)
	return nil, nil
}

func (cmd Close) apply(c *core, now time.Time) (*order, error) {
	c.info.ClosedBy = cmd.By
	c.close(now)
	return nil, nil
}

func (Wake) apply(c *core, now time.Time) (*order, error) {
	c.info.LastActive, c.suspend = now, false
	if c.Process != nil && c.Process.Ending == "" {
		return nil, nil
	}
	c.resume()
	c.Revive = true
	return &order{}, nil
}

func (TakeOver) apply(c *core, _ time.Time) (*order, error) {
	switch {
	case !c.info.Adopted():
		return nil, texts.NotAdopted
	case c.info.Conversation == "":
		return nil, texts.NoConversationID
	case !c.Queue.Idle() || len(c.orders) > 0:
		return nil, texts.SessionIsBusy
	}
	return &order{job: handoverJob{}, then: func(c *core, r result, _ time.Time) error {
		if !c.Queue.Idle() || c.closed() {
			return texts.SessionIsBusy
		}
		c.info.KeepApprovals, c.Carried = !r.Handover.Bypass, r.Handover.Carried
		c.Process.Ending, c.Used, c.Taken = toTakeOver, true, true
		return nil
	}}, nil
}

func (s Sent) apply(c *core, _ time.Time) (*order, error) {
	c.Queue.NoteSent(s.Text)
	return nil, nil
}

func (d Decide) apply(c *core, _ time.Time) (*order, error) {
	open := c.Request
	deciding := slices.ContainsFunc(c.orders, func(o order) bool { return o.then != nil })
	if open == nil || open.ID != d.Request || open.Dialog.ID != d.Dialog || open.Dialog.Kind == adapters.Unknown || deciding {
		return nil, texts.MovedOn
	}
	return &order{job: decideJob{Dialog: d.Dialog, Decision: d.Decision}, then: func(c *core, _ result, now time.Time) error {
		c.decided = decided{d.Dialog, now}
		if c.Request != nil && c.Request.ID == d.Request {
			c.Request.By, c.Request.Decision = d.By, d.Decision
			c.endRequest(Decided)
		}
		return nil
	}}, nil
}

func (p Press) apply(c *core, _ time.Time) (*order, error) {
	// A request's card names the turn that it was opened in, which a start-up dialog outlasts.
	current := p.Turn != "" && p.Turn == c.turnID()
	if c.Request != nil && p.Dialog != "" {
		current = p.Turn == c.Request.Turn
	}
	// A key must not come between a text and its Enter.
	typing := p.Dialog == "" && c.Queue.First(func(m bridge.Message) bool { return m.Stage == bridge.Pasting || m.Stage == bridge.Entering }) != nil
	if c.Process == nil || !current || typing {
		return nil, texts.MovedOn
	}
	return &order{job: pressJob{Dialog: p.Dialog, Keys: []terminal.Key{p.Key}}}, nil
}

func (suspend) apply(c *core, _ time.Time) (*order, error) {
	c.suspend, c.screenDue = true, true
	return nil, nil
}

func (fn inspect) apply(c *core, _ time.Time) (*order, error) { return nil, fn(c) }
