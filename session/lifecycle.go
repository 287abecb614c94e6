package session

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"botmux/assets/texts"
	"botmux/bridge"
	"botmux/terminal"
)

// A CLI that ends more than maxExits times, each within exitWindow of the last, is left alone.
const (
	maxExits   = 3
	exitWindow = time.Minute
)

func (c *core) launchDone(job launchJob, r result, now time.Time) {
	c.Launching, c.Launches = false, job.Number
	if r.err() != nil {
		_, hopeless := errors.AsType[texts.Text](r.err())
		if errors.Is(r.err(), errDiskFull) {
			c.awaitRoom(now)
		} else if hopeless && c.Confining {
			c.launchedConfined(r.err())
		} else if hopeless || !c.tryAgain(now) {
			c.halt(Notice{Text: texts.LaunchFailed.With(texts.Of(r.err()))}, now)
		}
		c.woke(r.err())
		return
	}
	started := r.Launched
	if c.Confining && !c.closed() {
		c.launchedConfined(nil)
	}
	if !started.Process.Resumed {
		c.forgetConversation()
	} else if c.Launcher != nil && c.Launcher.Confined != started.Launcher.Confined {
		c.Briefed, c.Taken = false, true // it has the instructions for the sandbox's other side
	}
	c.Cast.launch(started)
	c.Process, c.Revive, c.sight, c.Queue.Gauge = &started.Process, false, sight{}, bridge.Gauge{}
	c.info.CLI, c.info.Conversation = started.CLI, started.Conversation
	c.info.Backend, c.info.PID, c.info.Launched = started.Backend, started.PID, started.Process.Started
	c.info.LastActive, c.info.Approvals, c.Launcher = now, started.Approvals, &started.Launcher
	c.woke(nil)
	if c.closed() {
		c.Process.Ending = toClose
		return
	}
	if !c.Cautioned {
		for _, caveat := range started.Caveats {
			c.notify(caveat)
		}
		c.Cautioned = len(started.Caveats) > 0
	}
	for i, command := range started.Startup {
		token := fmt.Sprintf("%s-start-%d-%d", c.Queue.Name, job.Number, i)
		c.Queue.Messages = slices.Insert(c.Queue.Messages, i, bridge.Message{Token: token, Command: command, Quiet: true})
	}
}

func (c *core) forgetConversation() {
	if c.Used && !c.closed() {
		c.notify(texts.ContextLost)
	}
	c.info.Conversation, c.Cursor = "", nil
	c.Used, c.Briefed, c.Taken = false, false, false
	c.Queue.Tokens = 0
}

func (c *core) endProcess(why ending) {
	if c.Process != nil && c.Process.Ending != toClose {
		c.Process.Ending = why
	}
}

func (c *core) processEnded(end processEnd, now time.Time) {
	ended, adopted := *c.Process, c.info.Adopted()
	cause := endCause(ended.Ending, end.Exit)
	wasBusy := c.cutOff(cause, end.Output, now)
	c.dropOrders()
	c.setTasks(nil, nil)
	c.Process, c.sight, c.awaitingEnter = nil, sight{}, ""
	if adopted && ended.Ending != toTakeOver {
		if !c.closed() {
			c.notify(texts.AdoptedCLIEnded)
			c.close(now)
		}
		return
	}
	c.info.PID, c.info.Foreign, c.info.Approvals, c.Damaged = 0, nil, "", false
	if c.info.Confined || len(c.Petitions) == 0 {
		c.Unconfinable = texts.Text{}
	}
	switch {
	case ended.Ending != "":
		c.Revive = c.Revive || ended.Ending == toRestart || ended.Ending == toTakeOver
	case end.DiskFull:
		c.awaitRoom(now)
	case !ended.WasReady && ended.Resumed && end.Exit != nil && (!c.Used || c.resumeFailed(end.Output)):
		c.forgetConversation()
		c.Revive = true
	case ended.WasReady && (end.Exit == nil || end.Exit.Status == 0 && !wasBusy):
		// A person left it, or the machine went down. The next message resumes it.
	default:
		c.Revive = end.Exit != nil
		if !c.tryAgain(now) {
			c.halt(Notice{Text: texts.CrashLoop.With(c.Exits, cause), Detail: end.Output}, now)
		}
	}
}

func endCause(why ending, exit *terminal.Exit) texts.Text {
	switch {
	case why != "":
		return texts.CauseRestarted
	case exit == nil:
		return texts.CauseGone
	case exit.Signal != "":
		return texts.CauseExited.With(texts.ExitSignal.With(exit.Signal))
	}
	return texts.CauseExited.With(texts.ExitStatus.With(exit.Status))
}

func (c *core) resumeFailed(output string) bool {
	return slices.ContainsFunc(c.traits.ResumeFailures, func(words string) bool { return strings.Contains(output, words) })
}

// cutOff settles all that the CLI may have begun, which must not run a second
// time, and keeps the rest for the next process. It reports whether there was any.
func (c *core) cutOff(cause texts.Text, output string, now time.Time) bool {
	c.retireRequest()
	for i := range c.Queue.Messages {
		if m := &c.Queue.Messages[i]; c.untouched(*m) {
			if isSubmitted(*m) { // it may have had our instructions
				c.Briefed = false
				c.Cast.doubt()
			}
			m.Requeue()
		}
	}
	notice := Notice{Text: texts.TurnCutOff.With(cause), Detail: output, Failed: true}
	wasBusy := c.Queue.Turn != nil || c.Queue.First(isSubmitted) != nil
	c.giveUpWithTurn(func(m bridge.Message) bool { return isSubmitted(m) || m.Quiet }, notice, now)
	return wasBusy
}

// untouched reports a message that an ended CLI had not taken up. Its own queue has ended with it.
func (c *core) untouched(m bridge.Message) bool {
	switch {
	case isTaken(m):
		return false
	case m.Stage == bridge.Queued, !isSubmitted(m), m.Stage == bridge.Entering && m.Token == c.awaitingEnter:
		return true
	}
	return m.Ahead && c.Queue.Turn != nil // it was on its way to that queue
}

// tryAgain counts a launch that failed or a CLI that ended, and reports whether another launch is worth it.
func (c *core) tryAgain(now time.Time) bool {
	if now.Sub(c.LastExit) > exitWindow {
		c.Exits = 0
	}
	c.Exits, c.LastExit = c.Exits+1, now
	if c.Exits > maxExits {
		return false
	}
	c.retryAt = now.Add(time.Duration(c.Exits-1) * retryPause)
	return true
}

// awaitRoom keeps the messages, and launches again until the disk has room.
func (c *core) awaitRoom(now time.Time) {
	c.sitOut(now)
	if c.Revive = false; !c.outage.told && len(c.Queue.Messages) > 0 {
		c.outage.told = true
		c.notify(texts.DiskFull)
	}
}

// halt stops launching, and keeps the waiting messages for when a person asks again.
func (c *core) halt(notice Notice, now time.Time) {
	c.stopUnsent(now)
	c.Halted, c.Revive = true, false
	if c.closed() {
		return
	}
	notice.Failed, notice.Kept = true, true
	c.emit(notice)
	for i := range c.Queue.Messages {
		m := &c.Queue.Messages[i]
		c.endCard(c.pendingView(*m), Failed, now)
		m.Round++ // its card is finished, so it needs a new one
	}
}

func (c *core) close(now time.Time) {
	c.info.Closed, c.info.LastActive = now, now
	c.Revive, c.Halted, c.Releasing = false, false, true
	c.retireRequest()
	c.abandon(now)
	c.endProcess(toClose)
	c.woke(ErrClosed)
	c.emit(Ended{})
}

func (c *core) abandon(now time.Time) {
	c.unhold()
	unanswered := 0
	for _, m := range c.Queue.Messages {
		if owed(m) {
			unanswered++
		}
	}
	c.giveUpWithTurn(isAny, Notice{Text: texts.ClosedUnheard.With(unanswered)}, now)
}
