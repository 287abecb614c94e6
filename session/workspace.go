package session

import (
	"cmp"
	"time"

	"botmux/adapters"
	"botmux/assets/texts"
	"botmux/bridge"
	"botmux/session/workdir"
)

// Reconfigure changes the session's Workspace, and stops its CLI so that the next message resumes the conversation in the
// new one. Until then the change is Info.Next: it waits for a running turn, and for background work while no message waits.
type Reconfigure func(*Workspace)

func (change Reconfigure) apply(c *core, _ time.Time) (*order, error) {
	if c.info.Adopted() {
		return nil, ErrAdopted
	}
	next := c.info.Coming()
	change(&next)
	if c.confineAll && !next.Confined && c.info.Confined {
		return nil, texts.SandboxIsForced
	}
	if c.info.Next = &next; next == c.info.Workspace {
		c.info.Next = nil
	}
	c.resume()
	c.reviewWorkspace()
	return nil, nil
}

// Where names the directory with its machine, as package workdir does.
func (w Workspace) Where() string { return workdir.Join(w.Host, w.Dir) }

// Coming is the Workspace in which the next message runs.
func (i Info) Coming() Workspace { return *cmp.Or(i.Next, &i.Workspace) }

// betweenTurns reports that ending the CLI now would cut off no turn, and that no launch is under way.
func (c *core) betweenTurns() bool {
	_, preparing := c.running.(beforeLaunchJob)
	return !c.Launching && !preparing && c.Queue.Turn == nil && c.Queue.First(isSubmitted) == nil
}

// busyBehind reports work of the CLI's that goes on between turns.
func (c *core) busyBehind() bool {
	return c.runs() && (c.look.Background || c.look.Jobs)
}

// runs reports a CLI that has started, and that is not being ended.
func (c *core) runs() bool { return c.Process != nil && c.Process.Ending == "" && c.Process.WasReady }

// reviewWorkspace moves to the next Workspace as soon as it may.
func (c *core) reviewWorkspace() {
	if c.info.Next == nil || !c.betweenTurns() || !c.looked() {
		return
	}
	if c.runs() && (c.theirs || c.look.State == adapters.Working && !c.look.Background) {
		return // a person is at its terminal
	}
	if c.busyBehind() {
		if len(c.Queue.Messages) == 0 {
			return
		}
		c.notify(texts.BackgroundWorkEnded)
	}
	c.moveTo(*c.info.Next)
}

// looked reports that the screen has been read since the last turn, if it can have anything to tell.
func (c *core) looked() bool {
	return !c.runs() || !c.lookedAt.IsZero() && !c.lookedAt.Before(c.settledAt)
}

func (c *core) moveTo(next Workspace) {
	if next.Model != c.info.Model || next.Effort != c.info.Effort {
		c.Queue.Gauge = bridge.Gauge{}
	}
	c.info.Workspace, c.info.Next, c.hooked.mayLaunch = next, nil, false
	c.Confining = c.Confining && next.Confined
	if c.Process != nil && c.Process.Ending == "" {
		c.Process.Ending = toRest
	}
}
