package claude

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"botmux/bridge"
	"botmux/bridge/tail"
)

// subagent is how far one subagent's own transcript has been counted.
type subagent struct {
	Offset  int64        `json:"offset"`
	Call    string       `json:"call,omitempty"`
	Counted bridge.Spend `json:"counted,omitzero"`
}

// withSubagents puts what subagents have used ahead of a turn's end. The conversation's transcript does not have it.
func (c *conn) withSubagents(events []bridge.Event) []bridge.Event {
	end := slices.IndexFunc(events, func(e bridge.Event) bool {
		return e.Kind == bridge.End || e.Kind == bridge.Failure || e.Kind == bridge.Interrupted
	})
	if end < 0 || c.reader.Path == "" {
		return events
	}
	dir := filepath.Join(strings.TrimSuffix(c.reader.Path, ".jsonl"), "subagents")
	entries, _ := os.ReadDir(dir) // most conversations have none
	var spent bridge.Spend
	counted := map[string]subagent{}
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && strings.HasSuffix(entry.Name(), ".jsonl") && !info.ModTime().Before(c.instance.Started) {
			agent := c.subagents[entry.Name()]
			spent = spent.Plus(c.count(filepath.Join(dir, entry.Name()), &agent))
			counted[entry.Name()] = agent
		}
	}
	if c.subagents = counted; spent == (bridge.Spend{}) {
		return events
	}
	return slices.Insert(events, end, bridge.Event{Kind: bridge.Usage, Spent: spent})
}

func (c *conn) count(path string, agent *subagent) bridge.Spend {
	meter := bridge.Meter{Call: agent.Call, Counted: agent.Counted}
	for more := true; more; {
		agent.Offset, more, _ = tail.Read(path, agent.Offset, func(line []byte) { // what cannot be read now is tried at the next end
			var r record
			_ = json.Unmarshal(line, &r)
			if r.Type == "assistant" && !r.Timestamp.Before(c.instance.Started) {
				meter.Read(r.usage())
			}
		})
	}
	agent.Call, agent.Counted = meter.Call, meter.Counted
	return meter.Unbilled
}
