package session

import (
	"errors"
	"time"

	"botmux/assets/texts"
	"botmux/session/host"
	"botmux/terminal"
)

// errLost ends an actor whose job was cut off from it. As after a crash, the next one goes on from the checkpoint.
var errLost = errors.New("the link to the session's host was lost")

var (
	hostIsAway = texts.Text{
		Zh: "⚠️ 暂时连不上主机 %s。消息会保留，连上后自动继续；那里正在运行的 CLI 不会被中断。\n原因：%s",
		En: "⚠️ The host %s cannot be reached just now. Messages are kept, and go on once it is back; a CLI that runs there is not interrupted.\nCause: %s",
	}
	hostIsBack = texts.Text{Zh: "主机 %s 已恢复连接。", En: "The host %s is back."}
	awaitsHost = texts.Text{Zh: "正在等待主机 %s：%s", En: "Waiting for the host %s: %s"}
	notOnAHost = texts.Text{Zh: "只能接管本机上的 CLI。", En: "Only a CLI on this machine can be adopted."}
)

// At is the machine on which the session's CLI runs.
func (i Info) At() host.Address { return addressOf(i.Host, i.ID) }

func addressOf(name, session string) host.Address {
	if name == "" {
		return host.Address{}
	}
	return host.Address{Host: name, Session: session}
}

// machine is where a job is done. A CLI is ended where it runs, though the session may have moved on.
func (t target) machine() host.Address {
	if !t.Process.Started.IsZero() {
		return addressOf(t.Process.Host, t.Info.ID)
	}
	return t.Info.At()
}

// machine is where the next job would be done, or this one if the session needs none.
func (c *core) machine() host.Address {
	switch {
	case c.Process != nil:
		return target{Info: c.info, Process: *c.Process}.machine()
	case c.running != nil || c.wantsProcess() && c.inLine == 0:
		return c.info.At()
	}
	return host.Address{}
}

// reach is what the core knows of the machine that it needs.
type reach struct {
	host  string
	phase host.Phase // empty for this machine
	why   texts.Text
}

// stalled means that no job can be done. Nothing is concluded from that, however long it lasts.
func (r reach) stalled() bool { return r.phase != "" && r.phase != host.Up }

// lease is a session's Hold on a machine. It outlives the actor's restarts, so that a Fleet does not end a CLI meanwhile.
type lease struct {
	at   host.Address
	hold *host.Hold
}

func (l *lease) release() {
	if l.hold != nil {
		l.hold.Release()
	}
	*l = lease{}
}

// takePlace tells the core what it shares with others: its viewers, its place in line and its machine.
func (a *actor) takePlace() {
	c := &a.core
	wasAway := c.reach.phase == host.Away
	c.watched, c.inLine = a.manager.watched(a.id), a.manager.placeInLine(c)
	if a.followHost(); wasAway && c.reach.phase != host.Away { // while away, it has had no place
		c.inLine = a.manager.placeInLine(c)
		a.followHost()
	}
}

// followHost holds the machine that the session needs, and tells the core how it is.
func (a *actor) followHost() {
	c, hosts, in := &a.core, a.manager.Hosts, a.inbox
	at := c.machine()
	if c.running == nil && a.far != nil && (a.far.at != at || a.far.over()) {
		a.releaseFar()
	}
	if at != in.lease.at {
		if in.lease.release(); at.Host != "" {
			in.lease = lease{at, hosts.Hold(at, func() { terminal.Nudge(in.files) })}
			hosts.Retry(at)
		}
	}
	c.reach = reach{}
	if at.Host != "" {
		state := hosts.State(at)
		c.reach = reach{at.Host, state.Phase, state.Why}
	}
	c.reviewReach()
}

func (c *core) reviewReach() {
	r := c.reach
	if r.stalled() {
		c.upToDate, c.quietSince = false, time.Time{}
	}
	if r.phase == host.Away && c.running == nil {
		refusal := host.Unreachable(r.host, r.why)
		for _, pending := range c.orders {
			c.reply(pending.done, refusal) // a key must not be pressed long after it was asked for
		}
		c.orders = nil
		c.woke(refusal)
	}
	switch waits := !c.Queue.Idle() || len(c.Held) > 0; {
	case r.phase == host.Away && waits && c.ToldAway != r.host && !c.closed():
		c.ToldAway = r.host
		c.notify(hostIsAway.With(r.host, r.why))
	case c.ToldAway == "" || r.stalled():
	case c.ToldAway == r.host && !c.closed():
		c.notify(hostIsBack.With(r.host))
		fallthrough
	default:
		c.ToldAway = ""
	}
}

// awaited says on a turn's card why its machine is not there.
func (r reach) awaited() texts.Text {
	if !r.stalled() || r.why == (texts.Text{}) {
		return texts.Text{}
	}
	return awaitsHost.With(r.host, r.why)
}

// leaveBehind drops from a launch all that another machine has said. None of it holds here, and a worker may have made it up.
func leaveBehind(job launchJob, at *target) launchJob {
	if job.Last != nil && job.Last.Host != at.Info.Host {
		job.Last, job.Carried, job.Switchable = &launcher{}, nil, true
		at.Info.Conversation, at.Info.Fork, at.Cursor = "", nil, nil
	}
	return job
}
