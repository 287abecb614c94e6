package session

import (
	"errors"
	"time"

	"botmux/assets/texts"
	"botmux/bridge"
	"botmux/session/stats"
)

const (
	retryPause        = 500 * time.Millisecond
	longestRetryPause = 15 * time.Second
	tellOutageAfter   = 30 * time.Second
	// writePause gives the screen time to change before a write is tried again.
	writePause = 150 * time.Millisecond
	// recordWithin lets the transcript show a text, should a person have pressed Enter on it.
	recordWithin = time.Second
	maxPastes    = 3
	maxFailures  = 8
	maxEnters    = 3
)

// finish takes in the result of the running job.
func (c *core) finish(r result, now time.Time) {
	done := c.running
	c.running = nil
	defer c.reviewChanges(now)
	defer c.stopUnsent(now)
	switch job := done.(type) {
	case launchJob:
		c.launchDone(job, r, now)
	case beforeLaunchJob:
		c.beforeLaunchDone(r, now)
	case beforePromptJob:
		c.beforePromptDone(job, r)
	case observeJob, killJob:
		if r.err() != nil {
			c.lostSight(r.err(), now)
			return
		}
		if c.observe(*r.Seen, now); c.Process != nil && c.Process.WasReady {
			c.outage = outage{}
		}
	case pasteJob:
		c.pasteDone(job.Message.Token, r.err(), now)
	case enterJob:
		c.enterDone(job, r.err(), now)
	case unqueueJob:
		c.unqueued = c.unqueued && !errors.Is(r.err(), errNotNow)
		c.wrote(now, writePause)
	case callOffJob:
		c.wrote(now, pressAgain)
	case interruptJob:
		if errors.Is(r.err(), errNotNow) && c.Stop != nil {
			c.Stop.Pressed = time.Time{}
		}
		c.wrote(now, writePause)
	default:
		c.orderDone(r, now)
		c.wrote(now, writePause)
	}
}

// outage is a stretch of time in which the pane or the transcript could not be read, or the disk was full.
type outage struct {
	since time.Time
	told  bool
}

// lostSight tries again, less and less often. Whether the CLI lives is unknown, so nothing is concluded and nothing is typed.
func (c *core) lostSight(cause error, now time.Time) {
	if lasted := c.sitOut(now); lasted >= tellOutageAfter && !c.outage.told && !c.Queue.Idle() {
		c.outage.told = true
		c.emit(Notice{Text: texts.OutOfSight, Detail: cause.Error()})
	}
}

// sitOut puts off the next job for longer the longer an outage has lasted, which it returns.
func (c *core) sitOut(now time.Time) (lasted time.Duration) {
	if c.outage.since.IsZero() {
		c.outage.since = now
	}
	lasted = now.Sub(c.outage.since)
	c.retryAt, c.upToDate = now.Add(min(max(lasted/4, retryPause), longestRetryPause)), false
	return lasted
}

// wrote notes that the screen is no longer as it was last seen.
func (c *core) wrote(now time.Time, pause time.Duration) {
	c.upToDate, c.quietSince, c.writeAt = false, time.Time{}, now.Add(pause)
}

func (c *core) pasteDone(token string, err error, now time.Time) {
	m := c.Queue.Find(token)
	switch {
	case m == nil: // stopped or recalled meanwhile
		c.wrote(now, 0)
	case err == nil:
		m.Stage, m.Since, c.awaitingEnter = bridge.Entering, now, token
	case errors.Is(err, errNotNow), errors.Is(err, errLeftover), errors.Is(err, errSwept):
		m.Stage = bridge.Waiting
		m.Tries--
		if c.look.Draft != "" || errors.Is(err, errLeftover) {
			c.inTheWay = new(c.look.Draft)
		}
		if c.wrote(now, writePause); errors.Is(err, errSwept) {
			c.wrote(now, recordWithin)
		}
	case errors.Is(err, errInputLost):
		c.giveUp(hasToken(token), Notice{Text: texts.InputDamaged, Failed: true}, now)
	case errors.Is(err, texts.PaneSynchronized): // only a person can mend that
		c.wrote(now, 0)
		c.giveUp(hasToken(token), Notice{Text: texts.PaneSynchronized, Failed: true}, now)
	default:
		c.pasteAgain(m, err, now)
	}
}

// pasteAgain is for a message that we know the CLI has not taken. It gives up sooner on a CLI that loses the text than on a failing terminal.
func (c *core) pasteAgain(m *bridge.Message, cause error, now time.Time) {
	if c.failing != m.Token {
		c.failing, c.failures = m.Token, 0
	}
	m.Stage = bridge.Waiting
	c.wrote(now, recordWithin)
	if c.failures++; c.failures >= maxFailures || c.failures >= maxPastes && errors.Is(cause, errNotHeld) {
		c.giveUp(hasToken(m.Token), Notice{Text: texts.NotTyped.With(m.Title), Failed: true}, now)
	}
}

func (c *core) enterDone(job enterJob, err error, now time.Time) {
	m := c.Queue.Find(job.Message.Token)
	unpressed := c.awaitingEnter == job.Message.Token
	if !errors.Is(err, errNotNow) {
		c.awaitingEnter = ""
	}
	switch {
	case m == nil:
		c.wrote(now, 0)
	case errors.Is(err, errStillHeld):
		c.enters, m.Ahead = c.enters+1, m.Ahead || c.Queue.Turn != nil
		c.wrote(now, 0)
	case errors.Is(err, errNotHeld) && unpressed,
		errors.Is(err, errStuck) && m.Ahead: // a CLI says why it refuses a prompt only when it is idle
		c.pasteAgain(m, err, now)
	case err == nil || errors.Is(err, errNotHeld): // or an earlier try, or an earlier daemon, did it
		c.Cast.enter(job.typing)
		c.entered(m, job.Brief, now)
	case errors.Is(err, errNoKey), errors.Is(err, errStuck):
		c.wrote(now, 0)
		cause := texts.SubmitKeyIgnored
		if errors.Is(err, errNoKey) {
			cause = texts.Of(err)
		} else if m.Command != "" {
			cause = texts.CommandNotTaken
		}
		c.giveUp(hasToken(m.Token), Notice{Text: texts.NotSubmitted.With(m.Title, cause), Failed: true}, now)
	case !errors.Is(err, errNotNow) && now.Sub(m.Since) > confirmWithin:
		c.wrote(now, 0)
		c.giveUp(hasToken(m.Token), Notice{Text: texts.Unconfirmed.With(m.Title), Failed: true}, now)
	default:
		c.wrote(now, retryPause)
	}
}

func (c *core) entered(m *bridge.Message, briefed bool, now time.Time) {
	stats.Typed(*m, now)
	m.Stage, m.Since = bridge.Entered, now
	c.Briefed = (c.Briefed || briefed) && m.Command == "" // some CLIs show a new conversation only with its first prompt
	c.worked, c.dismissals = false, 0
	c.wrote(now, 0)
	if m.Command != "" && c.Queue.Turn != nil {
		// A person has begun a turn meanwhile, whose answer is not the command's.
		c.giveUp(hasToken(m.Token), Notice{Text: texts.CommandDone.With(m.Command)}, now)
	} else if m.Command != "" || c.blind() {
		c.Used = c.Used || m.Command == ""
		c.Queue.Begin(m.Token, now)
	}
}
