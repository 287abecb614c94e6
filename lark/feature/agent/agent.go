// Package agent does what an agent asks of the chat through the botmux command:
// send, history, quoted, bots list and ask. Each call looks its session's place
// up anew, so it follows a session that has moved.
package agent

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"botmux/lark"
	"botmux/lark/outbox"
	"botmux/lark/topic"
	"botmux/session"
	"botmux/store"
	"botmux/store/config"
)

// Sessions is what the commands need of the session manager.
type Sessions interface {
	Info(id string) (session.Info, error)
	List() ([]session.Info, error)
	Do(ctx context.Context, id string, command session.Command) error
}

// Config is what the commands work with.
type Config struct {
	DB       *store.DB
	Outbox   *outbox.Outbox
	Sessions Sessions
	Bots     *config.Live
	Client   func(app string) (*lark.Client, bool)
	// Stopping is closed when the daemon stops, which tells that from a caller who hangs up.
	Stopping <-chan struct{}
}

// Commands serves the agents of all sessions.
type Commands struct {
	config Config

	mu     sync.Mutex
	askers map[string]chan struct{} // by question: closed when it is settled
}

// New returns the commands.
func New(config Config) *Commands {
	return &Commands{config: config, askers: map[string]chan struct{}{}}
}

// A Refusal is an error that comes from a rule, and not from a failure.
type Refusal struct{ error }

// Caller says which session a command runs in.
type Caller struct {
	SessionID string `json:"sessionId,omitempty"`
	// Ancestors are the command's parent processes, nearest first. They find a CLI that we did not launch.
	Ancestors []int `json:"ancestors,omitempty"`
}

// Find returns the caller's session.
func (c Caller) Find(sessions Sessions) (session.Info, error) {
	if c.SessionID != "" {
		info, err := sessions.Info(c.SessionID)
		if err != nil {
			return info, fmt.Errorf("session %s: %w; `botmux list --json` shows the ids", c.SessionID, err)
		}
		return info, nil
	}
	all, err := sessions.List()
	if err != nil {
		return session.Info{}, err
	}
	for _, pid := range c.Ancestors {
		for _, info := range all {
			running := info.Status != session.Closed && info.Status != session.Asleep
			if running && (info.PID == pid || info.Foreign != nil && info.Foreign.PID == pid) {
				return info, nil
			}
		}
	}
	return session.Info{}, errors.New("this is not inside a botmux session; name one with --session-id")
}

// seat is a session with all that it takes to act in its chat.
type seat struct {
	info   session.Info
	place  outbox.Place
	asked  string // the message that it works on, if that is in place
	bot    config.Bot
	client *lark.Client
}

func (c *Commands) seat(caller Caller) (s seat, err error) {
	if s.info, err = caller.Find(c.config.Sessions); err != nil {
		return s, err
	}
	var found, running bool
	err = c.config.DB.View(func(tx *store.Tx) (err error) {
		if s.place, found, err = topic.PlaceOf(tx, s.info.ID); found {
			s.asked, err = topic.Quotable(tx, s.info)
		}
		return err
	})
	if err != nil {
		return s, err
	}
	if !found {
		return s, Refusal{fmt.Errorf("session %s has no chat: it is a step of a workflow", s.info.ID)}
	}
	s.bot, _ = c.config.Bots.Bot(s.place.App)
	if s.client, running = c.config.Client(s.place.App); !running {
		return s, fmt.Errorf("the bot %s is not running; `botmux status` says why", s.place.App)
	}
	return s, nil
}

// openSeat is seat for a command that posts.
func (c *Commands) openSeat(caller Caller) (seat, error) {
	s, err := c.seat(caller)
	if err == nil && s.info.Status == session.Closed {
		err = fmt.Errorf("session %s is closed; `botmux resume` opens it again", s.info.ID)
	}
	return s, err
}
