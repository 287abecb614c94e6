package session

import (
	"testing"
	"time"

	"botmux/adapters"
	"botmux/bridge"
)

func TestAMessageThatCannotBeTakenBackJoinsOnlyATurnThatCallsTools(t *testing.T) {
	for name, c := range map[string]struct{ joins, calls, guest, typed bool }{
		"a turn that calls tools":   {joins: true, calls: true, typed: true},
		"a turn that only writes":   {joins: true},
		"a guest's message":         {joins: true, calls: true, guest: true},
		"a CLI that would be upset": {calls: true},
	} {
		b := newBench(adapters.Look{State: adapters.Working, Joins: c.joins})
		b.traits.TypeAhead = false
		b.apply(bridge.Event{Kind: bridge.Prompt, Text: "by hand"}, b.now)
		if c.calls {
			b.apply(bridge.Event{Kind: bridge.ToolCall, ID: "1", Tool: "Shell"}, b.now)
		}
		b.admit([]bridge.Message{{Token: "bmx-a", Key: "a", Origin: bridge.Origin{Guest: c.guest}, Allowed: true}}, b.now)
		b.pass(2 * time.Second)
		if typed := len(only[pasteJob](b.jobs)) > 0; typed != c.typed {
			t.Errorf("%s: typed is %t", name, typed)
		}
	}
}
