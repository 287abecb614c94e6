package session

import (
	"context"
	"errors"
	"strings"
	"time"

	"botmux/assets/texts"
	"botmux/bridge"
	"botmux/session/host"
	"botmux/store"
)

// Hooks let a feature take part in every session, whatever its Audience. Each is optional.
type Hooks struct {
	// Hear gets each Output in the transaction that records it, ahead of the Audience.
	Hear func(tx *store.Tx, info Info, out Output) error
	// BeforeLaunch may take long, and ctx ends if the launch is no longer wanted. A dir that it
	// returns becomes the session's. After an error, messages are kept until a person asks again.
	BeforeLaunch func(ctx context.Context, info Info) (dir string, err error)
	// BeforePrompt holds up the typing of m, and may be repeated. Its note is plain text, which the agent gets with m.
	BeforePrompt func(ctx context.Context, info Info, m bridge.Message) (note string)
	// CapsGuests has a guest's message typed only between turns, so that BeforePrompt knows what the last one has used.
	CapsGuests func(info Info) bool
	// Role returns the persona that the agent is to have from its next turn on, or "". Only one feature may have it.
	Role func(tx *store.Tx, info Info) string
	// Forecast says for which bots to keep spare CLIs. It is asked often, outside any transaction.
	Forecast func() []Forecast
}

// The jobs that run the Hooks. They stay in the daemon, and never reach a driver.
type (
	beforeLaunchJob struct{}
	beforePromptJob struct{ Message bridge.Message }
)

func (beforeLaunchJob) isJob() {}
func (beforePromptJob) isJob() {}

// hooked is how far the Hooks have got.
type hooked struct {
	beforeLaunch, beforePrompt bool   // there are any of that kind
	mayLaunch                  bool   // they have run for the coming launch
	mayType                    string // the token of the message that they have run for

	role func(*store.Tx, Info) string
}

func (h *hooked) learn(all []Hooks) {
	for _, hooks := range all {
		h.beforeLaunch = h.beforeLaunch || hooks.BeforeLaunch != nil
		h.beforePrompt = h.beforePrompt || hooks.BeforePrompt != nil
		if hooks.Role != nil {
			h.role = hooks.Role
		}
	}
}

func isHook(work job) bool {
	switch work.(type) {
	case beforeLaunchJob, beforePromptJob:
		return true
	}
	return false
}

func (m *Manager) runHooks(ctx context.Context, work job, info Info) (r result) {
	for _, hooks := range m.hooks {
		if prompt, is := work.(beforePromptJob); is && hooks.BeforePrompt != nil {
			r.Note = strings.TrimSpace(r.Note + "\n" + hooks.BeforePrompt(ctx, info, prompt.Message))
		} else if !is && hooks.BeforeLaunch != nil {
			dir, err := hooks.BeforeLaunch(ctx, info)
			if err != nil {
				return result{Failure: failureOf(texts.Of(err)), Cancelled: ctx.Err() != nil, lost: errors.Is(err, host.ErrAway)}
			}
			if dir != "" {
				r.Dir, info.Dir = dir, dir
			}
		}
	}
	return r
}

func (m *Manager) hear(tx *store.Tx, info Info, out Output) error {
	for _, hooks := range m.hooks {
		if hooks.Hear != nil {
			if err := hooks.Hear(tx, info, out); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *core) beforeLaunchDone(r result, now time.Time) {
	if r.Dir != "" {
		if next := c.info.Next; next != nil && next.Where() == c.info.Where() {
			c.info.Next = new(*next)
			c.info.Next.Dir = r.Dir
		}
		c.info.Dir = r.Dir
	}
	if c.hooked.mayLaunch = r.err() == nil && c.wantsProcess(); r.err() != nil && c.wantsProcess() && !r.Cancelled {
		c.halt(Notice{Text: texts.LaunchFailed.With(texts.Of(r.err()))}, now)
		c.woke(r.err())
	}
}

func (c *core) beforePromptDone(job beforePromptJob, r result) {
	if m := c.Queue.Find(job.Message.Token); m != nil {
		m.Note, c.hooked.mayType = r.Note, m.Token
	}
}
