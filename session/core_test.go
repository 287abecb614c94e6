package session

import (
	"errors"
	"testing"
	"time"

	"botmux/adapters"
	"botmux/bridge"
)

// bench is a core with a running CLI, whose screen and failures the test dictates.
type bench struct {
	*core
	now    time.Time
	screen adapters.Look
	broken error // what reading the screen returns
	jobs   []job
}

func newBench(screen adapters.Look) *bench {
	b := &bench{core: &core{traits: adapters.Traits{TypeAhead: true}}, now: time.Unix(1_800_000_000, 0), screen: screen}
	b.Process = &process{WasReady: true}
	return b
}

// pass is the actor's loop for a while. The screen allows no write.
func (b *bench) pass(d time.Duration) {
	for end := b.now.Add(d); b.now.Before(end); {
		b.arrange(b.now)
		work := b.next(b.now)
		b.conclude()
		if work == nil {
			if b.now = b.deadline(b.now); b.now.IsZero() || b.now.After(end) {
				b.now = end
			}
			continue
		}
		b.jobs = append(b.jobs, work)
		r := result{Failure: failureOf(errNotNow)}
		if _, reads := work.(observeJob); reads {
			r = result{Seen: &observation{At: b.now, Look: new(b.screen), Theirs: personsDraft(b.screen, pasted{})}, Failure: failureOf(b.broken)}
		}
		b.finish(r, b.now)
	}
}

func (b *bench) say(token string) {
	b.admit([]bridge.Message{{Token: token, Key: token}}, b.now)
}

func only[T, Any any](all []Any) (found []T) {
	for _, one := range all {
		if typed, ok := any(one).(T); ok {
			found = append(found, typed)
		}
	}
	return found
}

func TestADialogBetweenTurnsIsShownUnlessAPersonOpenedIt(t *testing.T) {
	for name, c := range map[string]struct {
		background bool
		kind       adapters.DialogKind
		want       int
	}{
		"an approval":                     {false, adapters.Permission, 1},
		"anything during background work": {true, adapters.Unknown, 1},
		"a person's own menu":             {false, adapters.Unknown, 0},
	} {
		b := newBench(adapters.Look{State: adapters.Ready, Background: c.background})
		b.pass(time.Second)
		b.screen, b.screenDue = adapters.Look{State: adapters.Blocked, Dialog: adapters.Dialog{ID: "d", Kind: c.kind}}, true
		b.pass(time.Minute)
		requests := only[Request](b.outputs)
		if len(requests) != c.want {
			t.Fatalf("%s: %+v", name, requests)
		}
		for _, request := range requests {
			if _, err := (Press{Turn: request.Turn, Dialog: "d"}).apply(b.core, b.now); err != nil {
				t.Errorf("%s: its keys are refused: %v", name, err)
			}
		}
	}
}

func TestTheLastFrameOfAStoppedTurnsDialogIsNoNewRequest(t *testing.T) {
	b := newBench(adapters.Look{State: adapters.Blocked, Dialog: adapters.Dialog{ID: "d", Kind: adapters.Permission}})
	b.apply(bridge.Event{Kind: bridge.Prompt, Text: "by hand"}, b.now)
	b.pass(time.Minute)
	b.observe(observation{At: b.now, Look: &b.screen, Events: []bridge.Event{{Kind: bridge.Interrupted}}}, b.now)
	if b.Requests != 1 || b.Request != nil {
		t.Fatalf("%+v", only[Request](b.outputs))
	}
}

func TestACLIWithJobsOfItsOwnIsNeitherSuspendedNorPolled(t *testing.T) {
	b := newBench(adapters.Look{State: adapters.Ready, Jobs: true})
	b.command(suspend{}, func(error) {}, b.now)
	b.pass(time.Hour)
	if b.Process.Ending != "" || len(b.jobs) != 1 {
		t.Fatalf("ending %q after %d jobs", b.Process.Ending, len(b.jobs))
	}
}

func TestAPaneThatCannotBeReadIsTriedLessAndLessAndTheTopicIsToldOnce(t *testing.T) {
	b := newBench(adapters.Look{State: adapters.Ready})
	b.broken = errors.New("tmux timed out")
	b.say("bmx-aaaaaaaaaa")
	b.pass(time.Hour)
	notices := only[Notice](b.outputs)
	if len(b.jobs) > 400 || len(notices) != 1 || notices[0].Detail != "tmux timed out" || len(notices[0].To) > 0 {
		t.Fatalf("%d tries, and the notices %+v", len(b.jobs), notices)
	}
	b.broken = nil
	if b.pass(time.Minute); len(only[pasteJob](b.jobs)) == 0 {
		t.Fatal("the message was not kept")
	}
}

func TestOurLeftoverInTheBoxOfAWorkingCLIIsWaitedOut(t *testing.T) {
	b := newBench(adapters.Look{State: adapters.Working, Draft: "bmx-bbbbbbbbbb"})
	b.say("bmx-aaaaaaaaaa")
	b.pass(time.Minute)
	if tries := len(only[pasteJob](b.jobs)); tries != 1 {
		t.Fatalf("%d pastes were begun, each with a write to disk", tries)
	}
	b.screen.State = adapters.Ready
	if b.pass(time.Second); len(only[pasteJob](b.jobs)) == 1 {
		t.Fatal("it was not tried again once the box could be cleared")
	}
}

func TestAStopThatMissedItsTurnDoesNotSwallowTheNext(t *testing.T) {
	b := newBench(adapters.Look{State: adapters.Working})
	b.Queue.Messages = []bridge.Message{{Token: "bmx-aaaaaaaaaa", Stage: bridge.Entered, Tries: 1}}
	b.command(Stop{}, func(error) {}, b.now)
	b.apply(bridge.Event{Kind: bridge.Woke}, b.now) // the CLI begins a turn of its own first
	b.command(Stop{}, func(error) {}, b.now)
	if b.pass(time.Second); len(only[interruptJob](b.jobs)) == 0 {
		t.Fatal("nothing was stopped")
	}
}

func TestAnAnswerIsNotRepeatedWhenItsSessionIsClosedAndReopenedAtOnce(t *testing.T) {
	const token = "bmx-aaaaaaaaaa"
	c, now := &core{state: state{Process: &process{WasReady: true}}}, time.Now()
	c.Queue.Messages = []bridge.Message{{Token: token, Stage: bridge.Entered, Tries: 1}}
	c.observe(observation{Events: []bridge.Event{{Kind: bridge.Early, ID: token, Text: "done"}}}, now)
	c.command(Close{}, func(error) {}, now)
	c.info.Closed = time.Time{} // reopened before the CLI has ended
	late := []bridge.Event{{Kind: bridge.Prompt, Text: token}, {Kind: bridge.Said, Text: "done"}, {Kind: bridge.End}}
	c.observe(observation{Events: late, End: &processEnd{}}, now)
	if answers := only[Answer](c.outputs); len(answers) != 1 || c.wantsProcess() {
		t.Fatalf("answers: %+v; relaunching: %v", answers, c.wantsProcess())
	}
}

func TestACancelledWaitDoesNotCallOffTheNextOne(t *testing.T) {
	b := newBench(adapters.Look{State: adapters.Ready, Continues: true})
	meetLimit := func(token string) {
		b.Queue.Messages = []bridge.Message{{Token: token, Stage: bridge.Entered, Tries: 1}}
		b.apply(bridge.Event{Kind: bridge.Prompt, Text: token}, b.now)
		b.apply(bridge.Event{Kind: bridge.Failure, Limit: &bridge.Limit{Resets: b.now.Add(time.Hour)}}, b.now)
		b.pass(time.Second)
	}
	meetLimit("bmx-aaaaaaaaaa")
	b.command(CancelPause{Pause: b.Pause.ID}, func(error) {}, b.now)
	b.pass(time.Second)
	meetLimit("bmx-bbbbbbbbbb")
	if b.pass(time.Minute); len(only[callOffJob](b.jobs)) != 1 {
		t.Fatalf("the key was pressed %d times", len(only[callOffJob](b.jobs)))
	}
}
