package changes

import (
	"context"
	"errors"
	"time"

	"botmux/assets/texts"
	"botmux/session"
	"botmux/session/backoff"
	"botmux/session/git"
	"botmux/session/host"
	"botmux/session/workdir"
	"botmux/terminal"
)

// A checkout is a git.Repo on some machine. Its paths are that machine's word, and mean nothing on this one.
type checkout struct {
	At host.Address `json:"at,omitzero"`
	facts
	Session string `json:"-"` // whose snapshots are meant, if any
}

// facts is a git.Repo without its methods, so that git cannot be run on the wrong machine by mistake.
type facts git.Repo

// where is the checkout's directory as the other features write it.
func (c checkout) where() string { return workdir.Join(c.At.Host, c.Dir) }

// site is the same for two checkouts only if they are one. It is empty for one that was not found.
func (c checkout) site() string {
	if c.Dir == "" {
		return ""
	}
	return siteOf(c.At, c.Dir)
}

// siteOf also tells apart the machines of a host that gives one to each session.
func siteOf(at host.Address, path string) string {
	if at.Session != "" {
		return at.Session + "@" + workdir.Join(at.Host, path)
	}
	return workdir.Join(at.Host, path)
}

// machine returns the one address of the machine that a session has on a host.
func (c *changes) machine(name, session string) host.Address {
	if name == "" {
		return host.Address{}
	}
	return c.Hosts.Machine(host.Address{Host: name, Session: session})
}

// runsOn reports whether at is the session's machine.
func runsOn(at host.Address, info session.Info) bool {
	return at.Host == info.Host && (at.Session == "" || at.Session == info.ID)
}

// coming is the session as it will be for its next message.
func coming(info session.Info) session.Info {
	info.Workspace = info.Coming()
	return info
}

// An op is a host.Op whose answer from another machine is looked at before it is believed.
type op[In, Out any] struct {
	host.Op[In, Out]
	sound func(Out) bool // nil takes any
}

func newOp[In, Out any](name string, sound func(Out) bool, run func(context.Context, host.Here, In) (Out, error)) op[In, Out] {
	limited := func(ctx context.Context, here host.Here, in In) (Out, error) {
		// The limit is kept where git runs, since only that side can say how far it got.
		ctx, cancel := context.WithTimeoutCause(ctx, gitLimit, gitTookTooLong)
		defer cancel()
		return run(ctx, here, in)
	}
	return op[In, Out]{host.Op[In, Out]{Name: "changes." + name, Run: limited}, sound}
}

func (o op[In, Out]) on(ctx context.Context, hosts *host.Hosts, at host.Address, in In) (Out, error) {
	out, err := o.Call(ctx, hosts, at, in)
	if at.Host == "" {
		return out, err
	}
	if o.sound != nil && !o.sound(out) {
		if out = *new(Out); err == nil {
			err = hostTalksNonsense.With(at.Host)
		}
	}
	if err != nil && ctx.Err() != nil {
		return out, context.Cause(ctx)
	}
	return out, lostAt(at, err)
}

// A request is the input of an op on a checkout.
type request[In any] struct {
	Repo    git.Repo
	Session string
	In      In
}

// repo has its Store on the machine that has been asked.
func (r request[In]) repo(here host.Here) git.Repo {
	if r.Repo.Store = here.Home.Path("data", "worktrees"); r.Session != "" {
		r.Repo.Store = storeOf(here, r.Session)
	}
	return r.Repo
}

// storeOf is the folder of a session's snapshots.
func storeOf(here host.Here, id string) string { return here.Home.Path("data", "snapshots", id) }

// A gitOp is an op on a checkout.
type gitOp[In, Out any] struct{ op[request[In], Out] }

// newGitOp takes run in the form of one of git.Repo's methods.
func newGitOp[In, Out any](name string, sound func(Out) bool, run func(git.Repo, context.Context, In) (Out, error)) gitOp[In, Out] {
	return gitOp[In, Out]{newOp(name, sound, func(ctx context.Context, here host.Here, r request[In]) (Out, error) {
		return run(r.repo(here), ctx, r.In)
	})}
}

func (o gitOp[In, Out]) in(ctx context.Context, hosts *host.Hosts, repo checkout, in In) (Out, error) {
	return o.on(ctx, hosts, repo.At, request[In]{git.Repo(repo.facts), repo.Session, in})
}

// away is a host.ErrAway that knows its machine. What was asked of that may have been done in any part.
type away struct {
	at    host.Address
	cause error
}

func (a away) Error() string { return a.cause.Error() }
func (a away) Unwrap() error { return a.cause }

func lostAt(at host.Address, err error) error {
	if isAway(err) {
		return away{at, err}
	}
	return err
}

func isAway(err error) bool { return errors.Is(err, host.ErrAway) }

// reach refuses a command before it stores work, which would otherwise be done whenever the machine is back.
func (c *changes) reach(ctx context.Context, repo checkout) error {
	_, err := isDirOp.on(ctx, c.Hosts, repo.At, repo.Dir)
	return err
}

// later is a command's answer once it has stored its work, and has tried to do it.
func later(err error) (texts.Text, error) {
	if lost, is := errors.AsType[away](err); is {
		return finishesLater.With(lost.at.Host), nil
	}
	return texts.Text{}, err
}

// patiently repeats stored work for as long as its machine is away. No lock is held between the tries.
func (c *changes) patiently(ctx context.Context, work func() error) error {
	for {
		err := work()
		lost, is := errors.AsType[away](err)
		if !is || ctx.Err() != nil {
			return err
		}
		c.await(ctx, lost.at)
	}
}

// await returns when a machine is back, or after a while, since the work may no longer need it.
func (c *changes) await(ctx context.Context, at host.Address) {
	ctx, cancel := context.WithTimeout(ctx, 15*time.Second)
	defer cancel()
	changed := make(chan struct{}, 1)
	defer c.Hosts.Hold(at, func() { terminal.Nudge(changed) }).Release()
	for backoff.Sleep(ctx, 50*time.Millisecond) && c.Hosts.State(at).Phase != host.Up {
		select {
		case <-changed:
		case <-ctx.Done():
		}
	}
}
