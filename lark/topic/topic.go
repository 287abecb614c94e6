// Package topic knows where in Feishu each session lives. It has the one door through which
// a prompt enters a session, and turns what a session says into messages and cards.
package topic

import (
	"cmp"
	"context"
	"errors"
	"log/slog"

	"botmux/lark/card"
	"botmux/lark/contacts"
	"botmux/lark/outbox"
	"botmux/session"
	"botmux/session/supervise"
	"botmux/store"
	"botmux/store/config"
)

// Sessions is what Topics needs of the session manager. Nothing else in botmux creates a session or submits to one.
type Sessions interface {
	Create(tx *store.Tx, spec session.Spec) (session.Info, error)
	Submit(tx *store.Tx, id string, input session.Input) error
	Reopen(tx *store.Tx, id string) error
	Do(ctx context.Context, id string, command session.Command) error
}

// Config is what Topics works with.
type Config struct {
	DB       *store.DB
	Bots     *config.Live
	Apps     *contacts.Apps
	Sessions Sessions
	Outbox   *outbox.Outbox
	// TerminalURL, if set, returns a session's read-only link. It may be called inside a transaction.
	TerminalURL func(sessionID string) string
	Log         *slog.Logger
}

// Hooks let a feature take part in every topic. Each is optional.
type Hooks struct {
	// Entering sees each prompt at the door, and may refuse it with a texts.Text. info is zero if place has no open session.
	Entering func(tx *store.Tx, place outbox.Place, info session.Info, input session.Input) error
	// Ending adds to the card of a turn that is over. While it says pending, that card is not sent: the feature must call Redraw soon.
	Ending func(tx *store.Tx, info session.Info, turn string) (more []card.Element, pending bool)
}

// Topics is the [session.Audience] of the sessions that live in Feishu.
type Topics struct {
	// Undecided lists, by app and anchor, the places where prompts have begun or stopped waiting for a directory.
	// The feature that asks people for one runs this queue, and calls Choose.
	Undecided supervise.Queue[outbox.Place]
	// Wishes lists, by anchor, the topics that wait for a worktree. The feature that makes those runs this queue.
	Wishes supervise.Queue[WorktreeWish]

	// Hooks are the features', and are all set before anything runs.
	Hooks []Hooks

	config Config
	outbox *outbox.Outbox
}

// New returns Topics.
func New(config Config) *Topics {
	return &Topics{
		config: config, outbox: config.Outbox,
		Undecided: supervise.Queue[outbox.Place]{DB: config.DB, Bucket: "projects-scans", Log: config.Log},
		Wishes:    supervise.Queue[WorktreeWish]{DB: config.DB, Bucket: worktreeWishes, Log: config.Log},
	}
}

func (t *Topics) bot(app string) config.Bot {
	bot, _ := t.config.Bots.Bot(app)
	return bot
}

// Run closes the session of each topic that no longer exists, until ctx ends.
func (t *Topics) Run(ctx context.Context) error {
	return t.outbox.Gone.Run(ctx, func(ctx context.Context, key string, place outbox.Place) error {
		if id, found, _ := occupants.Load(t.config.DB, anchorKey(place)); found {
			t.config.Log.Info("closing a session whose topic is gone", "session", id)
			if err := t.config.Sessions.Do(ctx, id, session.Close{}); err != nil && !errors.Is(err, session.ErrClosed) {
				return err
			}
		}
		return t.config.DB.Update(func(tx *store.Tx) error { return t.outbox.Gone.Bucket.Delete(tx, key) })
	})
}

// Approvals returns the mode of a session's running CLI, or else the one that its next launch gets.
// It is empty where botmux has no say: the CLI is the user's own, or the session is closed.
func Approvals(bot config.Bot, info session.Info) session.Approvals {
	switch {
	case info.Adopted() || info.Status == session.Closed || info.Status == session.Failed:
		return ""
	case info.Approvals != "" || info.PID != 0:
		return info.Approvals
	case bot.DisableCLIBypass || info.KeepApprovals || info.Mode != "":
		return session.ApprovalsOn
	}
	return session.ApprovalsOff
}

// ModelOf returns the model and the effort of a session's next message: the topic's own, or its bot's, or else what its CLI has told.
func ModelOf(bot config.Bot, info session.Info) (model, effort string) {
	if info.Adopted() || cmp.Or(info.CLI, bot.CLI) != bot.CLI {
		bot = config.Bot{}
	}
	chosen := info.Coming()
	return cmp.Or(chosen.Model, bot.Model, info.Gauge.Model), cmp.Or(chosen.Effort, bot.Effort, info.Gauge.Effort)
}
