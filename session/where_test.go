package session

import (
	"testing"

	"botmux/adapters"
	"botmux/bridge"
)

func TestAMessageIsNotTypedIntoATurnWhoseAnswerGoesElsewhere(t *testing.T) {
	for where, want := range map[string]bool{"here": true, "elsewhere": false, "": false} {
		b := newBench(adapters.Look{})
		b.look.State = adapters.Working
		b.Queue.Messages = []bridge.Message{
			{Origin: bridge.Origin{Where: "here"}, Token: "running", Stage: bridge.Running},
			{Origin: bridge.Origin{Where: where}, Token: "next"},
		}
		if got := b.mayPaste(&b.Queue.Messages[1]); got != want {
			t.Errorf("a message from %q may be typed: %v", where, got)
		}
	}
}
