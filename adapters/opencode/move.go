package opencode

import (
	"context"
	"strings"

	"botmux/adapters"
)

// bringHere moves the conversation that was resumed to the process's directory. OpenCode runs
// a conversation's tools in the directory that it has stored, wherever it was started.
func (c *apiConn) bringHere(ctx context.Context) error {
	if c.conversation == "" {
		return nil
	}
	var session struct{ Directory string }
	dir := adapters.RealPath(c.instance.Dir)
	err := c.api.get(ctx, sessionPath(c.conversation, ""), &session)
	if err == nil && session.Directory != "" && session.Directory != dir {
		err = c.api.post(ctx, "/experimental/control-plane/move-session", object{
			"sessionID": c.conversation, "destination": object{"directory": dir}, "moveChanges": false,
		})
	}
	// It moves none to another repository. A new conversation is better than one that edits the old directory.
	if err != nil && strings.Contains(err.Error(), "MoveSessionError") {
		return c.enter("")
	}
	return err
}
