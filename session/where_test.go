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

func TestADirectoryFoundBeforeALaunchDoesNotFollowAMoveToAnotherHost(t *testing.T) {
	for name, want := range map[string]string{"": "/srv/shop-wt", "box": "/srv/shop"} {
		b := newBench(adapters.Look{})
		b.info.Dir, b.info.Next = "/srv/shop", &Workspace{Host: name, Dir: "/srv/shop", Revision: 1}
		b.beforeLaunchDone(result{Dir: "/srv/shop-wt"}, b.now)
		if got := b.info.Next.Dir; got != want {
			t.Errorf("on %q it goes on in %s", name, got)
		}
	}
}
