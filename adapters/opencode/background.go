package opencode

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"botmux/adapters"
	"botmux/bridge"
)

// background returns the conversation's subagents that are still at work between its turns.
// OpenCode has these only with OPENCODE_EXPERIMENTAL_BACKGROUND_SUBAGENTS, and has no shells in the background.
func (c *apiConn) background(ctx context.Context) (tasks []adapters.Task) {
	var busy map[string]json.RawMessage
	_ = c.api.get(ctx, "/session/status", &busy) // a process that does not answer has none
	for _, id := range slices.Sorted(maps.Keys(busy)) {
		var session struct{ ParentID, Title string }
		if id != c.conversation && c.api.get(ctx, sessionPath(id, ""), &session) == nil && session.ParentID == c.conversation {
			title, _, _ := strings.Cut(session.Title, " (@")
			tasks = append(tasks, adapters.Task{ID: id, Kind: adapters.AgentTask, Title: title, Reports: true})
		}
	}
	return tasks
}

// report returns the event for a message in which OpenCode itself tells the agent that a subagent has ended.
func (m message) report() (events []bridge.Event) {
	for _, p := range m.Parts {
		if rest, is := strings.CutPrefix(p.Text, `<task id="`); is && p.Synthetic {
			id, rest, _ := strings.Cut(rest, `"`)
			_, rest, _ = strings.Cut(rest, "<summary>")
			summary, _, _ := strings.Cut(rest, "</summary>")
			events = append(events, bridge.Event{Kind: bridge.Woke, ID: id, Text: summary})
		}
	}
	return events
}
