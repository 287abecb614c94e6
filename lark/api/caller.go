package api

import (
	"errors"
	"fmt"

	"botmux/session"
)

// Caller says which session a command runs in.
type Caller struct {
	SessionID string `json:"sessionId,omitempty"`
	// Ancestors are the command's parent processes, nearest first. They find a CLI that we did not launch.
	Ancestors []int `json:"ancestors,omitempty"`
}

// Find returns the caller's session.
func (c Caller) Find(sessions interface {
	Info(id string) (session.Info, error)
	List() ([]session.Info, error)
}) (session.Info, error) {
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
			if running && info.Host == "" && (info.PID == pid || info.Foreign != nil && info.Foreign.PID == pid) {
				return info, nil
			}
		}
	}
	return session.Info{}, errors.New("this is not inside a botmux session; name one with --session-id")
}
