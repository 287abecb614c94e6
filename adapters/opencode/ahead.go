package opencode

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"botmux/bridge"
)

// A message that is sent during a turn is stored at once, and reaches the model with its next call. If the turn or
// the process ends first, it stays in the conversation unanswered. So such a message is marked, is not reported
// until a reply has begun after it, and is otherwise deleted, to be sent again.

// sentAhead reports a message of ours that was sent during a turn.
func (m message) sentAhead() bool {
	return slices.ContainsFunc(m.Parts, func(p part) bool { return p.Type == "text" && p.Metadata.Ahead })
}

// untaken returns the messages that were sent ahead, and that no reply follows.
func untaken(messages []message) (found []message) {
	for _, m := range messages {
		if m.Info.Role == "assistant" {
			found = nil
		} else if m.sentAhead() {
			found = append(found, m)
		}
	}
	return found
}

// takeBack deletes the untaken messages of a conversation that is idle.
func (c *apiConn) takeBack(ctx context.Context, messages []message) (events []bridge.Event, err error) {
	for _, m := range untaken(messages) {
		if err := c.api.call(ctx, http.MethodDelete, sessionPath(c.conversation, "/message/"+url.PathEscape(m.Info.ID)), nil, nil); err != nil {
			return events, err
		}
		events = append(events, bridge.Event{Kind: bridge.Returned, Text: m.typed()})
		_ = os.Remove(filepath.Join(c.instance.RunDir, claimFile)) // a stale claim costs only a wait
	}
	c.history.Waiting = false
	return events, nil
}

// clearUp takes back what an earlier process left untaken. It reports whether that process
// did take up the message with this token, of which we had not heard when it ended.
func (c *apiConn) clearUp(ctx context.Context, token string) (taken bool, err error) {
	if c.history.Cut == 0 || c.history.Conversation != c.conversation || c.history.Open {
		return false, nil
	}
	messages, err := c.since(ctx, history{Since: c.history.Cut})
	if err == nil {
		_, err = c.takeBack(ctx, messages)
	}
	if err != nil && !errors.Is(err, errNotFound) {
		return false, err
	}
	holds := func(m message) bool { return m.sentAhead() && strings.Contains(m.typed(), token) }
	c.history.Cut = 0
	return slices.ContainsFunc(messages, holds) && !slices.ContainsFunc(untaken(messages), holds), nil
}
