package session

import (
	"cmp"
	"slices"
	"time"

	"botmux/adapters"
	"botmux/bridge"
)

// How often the screen is read. An idle session is not polled: files and the pane wake it.
const (
	pollLaunching = 40 * time.Millisecond
	launchRush    = 5 * time.Second
	pollEnding    = 150 * time.Millisecond
	pollBusy      = 400 * time.Millisecond
	pollAnswered  = time.Second
	pollBlocked   = 2 * time.Second
	// pressAgain is how long an interrupt gets to work. A second Esc means something else to an idle CLI.
	pressAgain = 3 * time.Second
)

// next returns the job to start now, if there is one.
func (c *core) next(now time.Time) job {
	if c.running != nil || now.Before(c.retryAt) || c.reach.stalled() {
		return nil
	}
	c.running = c.choose(now)
	return c.running
}

func (c *core) choose(now time.Time) job {
	switch {
	case c.Process == nil && c.wantsProcess() && c.inLine == 0:
		if c.hooked.beforeLaunch && !c.hooked.mayLaunch && !c.Launching {
			return beforeLaunchJob{}
		}
		c.Launching, c.hooked.mayLaunch = true, false
		return launchJob{
			Number: c.Launches + 1, Carried: c.Carried, Switchable: c.Launches > 0 && !c.Used, Last: c.Launcher,
			Role: c.role, Renew: c.Cast.Renewed || c.Cast.Prompted != c.role.Key,
		}
	case c.Process == nil:
		return nil
	case c.Process.Ending != "":
		return killJob{LeaveAlive: c.info.Adopted() && c.Process.Ending != toTakeOver}
	case c.Damaged:
		return nil
	}
	// Nothing is typed until the transcript has said what became of all that was typed before.
	if c.upToDate {
		if write := c.chooseWrite(now); write != nil {
			return write
		}
	}
	poll := c.pollAt()
	screen := c.screenDue || !c.upToDate || !poll.IsZero() && !now.Before(poll)
	if !screen && !c.filesDue {
		return nil
	}
	c.screenDue, c.filesDue = false, false
	return observeJob{Screen: screen, History: screen && c.needsHistory(now), Want: c.want(now), Prompt: c.unproven()}
}

func (c *core) chooseWrite(now time.Time) job {
	mayWrite := !now.Before(c.writeAt)
	next := c.Queue.First(func(m bridge.Message) bool { return m.Stage < bridge.Entered })
	switch {
	case next != nil && next.Stage == bridge.Entering && takesInput(c.look) && mayWrite:
		return enterJob{typing: c.typing(next), Last: c.enters >= maxEnters-1}
	case len(c.orders) > 0:
		c.ordered = true
		return c.orders[0].job
	case !mayWrite:
		return nil
	case c.mustUnqueue(now): // first, because an interrupt starts what is queued
		c.unqueued = true
		return unqueueJob{}
	case c.mustDismiss(now):
		c.dismissals++
		c.Queue.Turn.Dialog = cmp.Or(c.Queue.Turn.Dialog, c.look.Dialog.Detail)
		return pressJob{Dialog: c.look.Dialog.ID, Dismiss: true}
	case c.mayInterrupt(now):
		c.Stop.Pressed = now
		return interruptJob{}
	case c.mustCallOff():
		c.CallOffs--
		return callOffJob{}
	case len(c.look.Auto) > 0 && !c.info.Adopted():
		return pressJob{Dialog: c.look.Dialog.ID, Keys: c.look.Auto}
	case next != nil && next.Stage < bridge.Entering && c.mayPaste(next):
		if !next.Quiet && c.recasts() {
			return c.recast()
		}
		return c.beginPaste(next, now)
	}
	return nil
}

func (c *core) mayInterrupt(now time.Time) bool {
	return c.Stop != nil && c.Stop.Turn == c.turnID() && now.Sub(c.Stop.Pressed) >= pressAgain &&
		(c.look.State == adapters.Working || c.look.State == adapters.Blocked)
}

func (c *core) mayPaste(m *bridge.Message) bool {
	// A CLI that refuses a prompt puts it back in the box, where it would mix with the next.
	unrecorded := func(m bridge.Message) bool { return m.Stage == bridge.Entered && m.Answered == "" }
	if c.tooLoose() || c.exposed(*m) || c.info.Next != nil && !m.Quiet {
		return false // it is for the next CLI
	}
	if c.Stop != nil || c.waitsForLimit(m) || c.draftBlocks(m) || c.Queue.First(unrecorded) != nil || c.Queue.First(isChanged) != nil {
		return false
	}
	if c.typesAhead(m) {
		// What we have left in the box can be cleared only once the turn is over.
		return c.look.State == adapters.Ready || c.look.State == adapters.Working && (c.inTheWay == nil || *c.inTheWay != c.look.Draft)
	}
	return c.look.State == adapters.Ready && c.Queue.Turn == nil && c.Queue.First(isSubmitted) == nil
}

// typesAhead is false for and behind a slash command, which may change the conversation or open a dialog,
// for a message that the CLI has not taken at the first try or that waits for a new role, and behind one whose answer goes elsewhere.
func (c *core) typesAhead(m *bridge.Message) bool {
	if c.recasts() || c.Queue.First(func(other bridge.Message) bool { return isSubmitted(other) && other.Where != m.Where }) != nil {
		return false
	}
	return (c.traits.TypeAhead || c.joins(m)) && !c.blind() && m.Command == "" && !c.Queue.Commanding() && c.failing != m.Token && (!m.Guest || !c.capsGuests)
}

// joins reports whether m goes into the running turn of a CLI that cannot give it back. So that it can be withdrawn
// for as long as it loses nothing by waiting, that takes a turn which calls tools. A guest's may yet be revoked.
func (c *core) joins(m *bridge.Message) bool {
	return c.look.Joins && !m.Guest && c.Queue.Turn != nil && len(c.Queue.Turn.Steps) > 0
}

// draftBlocks reports whether a person's text is in the way of m.
func (c *core) draftBlocks(m *bridge.Message) bool { return c.theirs && !c.typing(m).Direct }

func (c *core) beginPaste(m *bridge.Message, now time.Time) job {
	unanswered := func(other bridge.Message) bool { return isSubmitted(other) && other.Answered == "" }
	m.Ahead = c.Queue.First(unanswered) != nil || c.Queue.Turn != nil && len(c.Queue.InTurn()) == 0
	if c.hooked.beforePrompt && c.hooked.mayType != m.Token && m.Stage == bridge.Waiting && !m.Quiet {
		return beforePromptJob{*m}
	}
	if !m.Ahead && !m.Quiet {
		c.info.Asked, c.Queue.Sent = m.Origin, nil
	}
	m.Stage, m.Since, c.enters = bridge.Pasting, now, 0
	m.Tries++
	c.Cast.paste(c.roleFor(m))
	return pasteJob{c.typing(m)}
}

func (c *core) typing(m *bridge.Message) typing {
	injected := c.traits.InjectsContext && (!c.Taken || !c.traits.KeepsContext)
	brief := !c.Briefed && !injected && !c.info.Adopted() && m.Command == ""
	return typing{
		Message: *m, Brief: brief, Role: c.roleFor(m),
		Ahead: c.typesAhead(m), Fresh: c.awaitingEnter == m.Token, Direct: c.traits.Direct && m.Command == "",
	}
}

func isSubmitted(m bridge.Message) bool { return m.Stage >= bridge.Entering }

// pollAt is when the screen is next due by the clock alone, or zero for never.
func (c *core) pollAt() time.Time {
	busy := !c.Queue.Idle() || c.info.Next != nil && !c.busyBehind() || slices.ContainsFunc(c.Held, c.awaitsConfining)
	due, atLimit := c.pollAtLimit()
	switch {
	case !c.Process.WasReady && c.lookedAt.Sub(c.Process.Started) < launchRush:
		return c.lookedAt.Add(pollLaunching)
	case c.Request != nil && c.Stop == nil:
		return nextBeat(c.lookedAt, pollBlocked)
	case atLimit:
		return due
	case c.Stop != nil || c.Queue.Turn != nil && c.look.State == adapters.Ready && !c.look.Background && !c.answered():
		return c.lookedAt.Add(pollEnding)
	case c.coasting():
		return nextBeat(c.lookedAt, pollBlocked)
	case c.Queue.Turn != nil && c.answered() && c.look.State == adapters.Working:
		return c.lookedAt.Add(pollAnswered)
	case busy || c.look.State == adapters.Working:
		return nextBeat(c.lookedAt, pollBusy)
	case !c.Process.WasReady || c.look.Background || c.agentAsks():
		return nextBeat(c.lookedAt, pollBlocked)
	case c.suspendAfter > 0 && !c.info.Adopted():
		return later(c.info.LastActive.Add(c.suspendAfter), c.lookedAt.Add(min(c.suspendAfter, time.Minute)))
	}
	return time.Time{}
}

// coasting reports a turn in full swing, in a CLI that announces what needs a look, with nothing waiting to be typed.
func (c *core) coasting() bool {
	return c.look.State == adapters.Working && c.look.Announces && c.Queue.Turn != nil && c.Stop == nil && c.look.Retry == (bridge.Retry{}) &&
		c.lookedAt.Sub(c.stateSince) >= pollBlocked && c.Queue.First(func(m bridge.Message) bool { return m.Stage < bridge.Queued }) == nil
}

// answered reports that the running turn's answer has gone out ahead of its end, for which nobody then waits.
func (c *core) answered() bool {
	return len(c.Queue.Messages) > 0 && !slices.ContainsFunc(c.Queue.Messages, owed) && !c.Queue.Commanding()
}

// nextBeat is the same moment for all sessions, so that a back end can read their screens together.
func nextBeat(after time.Time, period time.Duration) time.Time {
	return after.Add(period - time.Duration(after.UnixNano())%period)
}

// deadline is when next may have a job though nothing has happened, or zero for never.
func (c *core) deadline(now time.Time) time.Time {
	switch {
	case c.running != nil || c.reach.stalled():
		return time.Time{}
	case now.Before(c.retryAt):
		return c.retryAt
	case c.Process == nil && c.Pause != nil:
		return c.Pause.Limit.end()
	case c.Process == nil || c.Damaged:
		return time.Time{}
	}
	if now.Before(c.writeAt) {
		return sooner(c.pollAt(), c.writeAt)
	}
	return c.pollAt()
}

// sooner takes zero for never.
func sooner(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
