package outbox

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"botmux/lark/sim"
	"botmux/store"
)

func TestOnlyTheNewestFrameIsSentAndTheFinalStateStays(t *testing.T) {
	f := newFixture(t)
	f.setCard("start")
	hit, lift := f.hold(sim.Fault{API: sim.Patch, Stall: true})
	f.frame("slow")
	hit()
	for i := range 500 {
		f.frame(fmt.Sprint("frame ", i))
	}
	f.mustSend(f.place, Text("an answer does not wait for an update"))
	f.Inject(sim.Fault{API: sim.Patch, Containing: "final", Code: 230020, Times: 1})
	f.Inject(sim.Fault{API: sim.Patch, Containing: "final", Code: 230099, Msg: "ErrCode: 11310; ErrMsg: card action is lock", Times: 1})
	f.finishCard("final")
	f.frame("too late")
	f.setCard("too late")
	lift()

	if live := f.expect("final", "an answer")[0]; live.Edits != 2 {
		t.Errorf("%d updates, want the slow one and the final one", live.Edits)
	}
	f.frame("much too late")
	f.expect("final", "an answer")
	if len(f.outbox.cards) > 0 {
		t.Error("a finished card is still held in memory")
	}
}

func TestACardThatIsFinishedAgainDuringItsUpdateWaitsForNoCommit(t *testing.T) {
	f := newFixture(t)
	f.outbox.recordLast = time.Hour
	f.setCard("start")
	hit, lift := f.hold(sim.Fault{API: sim.Patch, Stall: true})
	f.waitIdle()
	f.finishCard("first")
	hit()
	f.finishCard("second")
	lift()
	f.Wait(sim.Containing("second"))
}

func TestAnUnchangedCardCostsNothing(t *testing.T) {
	f := newFixture(t)
	f.setCard("same")
	f.setCard("same")
	f.waitIdle()
	f.frame("same")
	f.waitIdle()
	f.frame("other")
	f.expect("other")
	f.frame("other")
	f.waitIdle()
	if used := f.QuotaUsed(); used != 2 {
		t.Errorf("%d calls, want the card and one update", used)
	}
}

func TestAnUpdateWaitsForTheMessagesOfItsTopic(t *testing.T) {
	f := newFixture(t)
	f.setCard("start")
	f.waitIdle()
	f.update(func(tx *store.Tx) error {
		if err := f.outbox.Post(tx, f.place, Text("answer")); err != nil {
			return err
		}
		return f.outbox.FinishCard(tx, "live", f.place, liveCardOf("final"))
	})
	if got := f.expect("final", "answer"); got[0].Revision < got[1].Revision {
		t.Error("the card was updated before the answer was sent")
	}
}

func TestTheSameCardIsCarriedOnAfterARestart(t *testing.T) {
	f := newFixture(t)
	lift := f.Inject(sim.Fault{API: sim.Reply, LoseResponse: true})
	f.setCard("start")
	f.Wait(sim.Containing("start"))
	f.setCard("working")
	f.stop()
	lift()
	f.start()
	f.expect("working")

	f.stop()
	f.finishCard("final")
	f.start()
	f.expect("final")
}

func TestStreamingBeginsLivelyAndStaysWithinItsCalls(t *testing.T) {
	const fixed = 5 // the card, its change from starting to working, the answer, the final card, and the card before
	for length, most := range map[time.Duration]int{time.Minute: 20, 10 * time.Minute: 80} {
		frames := 0
		for age := framePace(0, 0); age < length; age += framePace(age, frames) {
			frames++
		}
		if fixed+frames > most {
			t.Errorf("%v cost %d calls", length, fixed+frames)
		}
	}
	if pace := framePace(time.Minute, 4); pace > time.Second {
		t.Errorf("after a minute of thinking, the fifth frame waits %v", pace)
	}
}

func TestCardsSlowAtHalfOfTheBudgetAndStopAtFourFifthsUntilTheNextMonth(t *testing.T) {
	now := time.Date(2030, time.March, 31, 12, 0, 0, 0, time.Local)
	o := New(Config{Bot: func(app string) (Bot, bool) { return map[string]Bot{"capped": {Budget: 100}}[app], true }})
	o.now = func() time.Time { return now }
	for calls, want := range map[int]Thrift{49: Lively, 50: Slowed, 79: Slowed, 80: AnswersOnly, 500: AnswersOnly} {
		o.NoteCalls("capped", calls)
		o.NoteCalls("free", calls)
		if o.Thrift("capped") != want || o.Thrift("free") != Lively {
			t.Errorf("after %d calls: %d with a budget, and %d without", calls, o.Thrift("capped"), o.Thrift("free"))
		}
	}
	o.NoteCalls("capped", 100)
	if now = now.AddDate(0, 0, 1); o.Thrift("capped") != Lively {
		t.Error("cards are still off in the next month")
	}
}

func TestAStoredStateOvertakesAFrameThatIsHeldBack(t *testing.T) {
	f := newFixture(t)
	ages := make(chan time.Duration, 1000)
	f.outbox.pace = func(age time.Duration, _ int) time.Duration { ages <- age; return time.Hour }
	f.setCard("start")
	f.waitIdle()
	f.frame("held back")
	<-ages
	f.finishCard("a stored state does not wait")
	if live := f.expect("does not wait")[0]; live.Edits != 1 {
		t.Errorf("%d updates", live.Edits)
	}
}

func TestACardIsNotUpdatedWhileAClickOnItIsAnswered(t *testing.T) {
	f := newFixture(t)
	f.setCard("start")
	f.Configure(func(rules *sim.Rules) { rules.ClickSettles = time.Second })
	live := f.expect("start")[0]
	release := f.outbox.Hold(live.ID)
	f.finishCard("final")
	f.mustSend(f.place, Text("one"), Text("two"))
	over, cancel := context.WithCancel(t.Context())
	cancel() // nothing here answers clicks, and all that matters is when this one ends
	_, _ = f.Act(over, sim.Action{By: f.ann, MessageID: live.ID, Control: live.Card.Controls[0]})
	release()
	f.expect("final", "one", "two")
}

func TestARecalledCardIsLeftAlone(t *testing.T) {
	f := newFixture(t)
	f.setCard("start")
	if err := f.Recall(f.expect("start")[0].ID); err != nil {
		t.Fatal(err)
	}
	f.frame("frame")
	f.waitIdle()
	f.frame("another")
	f.finishCard("final")
	f.mustSend(f.place, Text("answer"))
	if f.waitIdle(); len(f.Calls(sim.Patch)) != 1 {
		t.Errorf("it was updated again\n%s", f.Dump())
	}
}

func TestACardTooOldToUpdateIsPostedAnew(t *testing.T) {
	f := newFixture(t)
	f.setCard("waiting")
	f.waitIdle()
	f.pass(15 * 24 * time.Hour)
	f.finishCard("approved")
	f.expect("waiting", "approved")
}

func TestTheFinalStateLandsEvenIfItsContentIsRefused(t *testing.T) {
	for name, c := range map[string]struct {
		fault sim.Fault
		want  string
	}{
		"format": {sim.Fault{Containing: `\"markdown\"`, Code: 230099, Msg: "ErrCode: 200621"}, "final ann@example.com"},
		"audit":  {sim.Fault{Containing: "example.com", Code: 230028}, "final •••"},
		"both":   {sim.Fault{Containing: "final", Code: 230028}, "refused this card's content"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			f.setCard("start")
			f.waitIdle()
			f.Inject(c.fault)
			f.finishCard("final ann@example.com")
			if live := f.expect(c.want)[0]; !strings.Contains(live.Text, "Stop") {
				t.Errorf("it lost its button: %v", live)
			}
		})
	}
}

func TestACardThatAnEarlierReleaseWithdrewIsRecalledEvenBeforeItIsDelivered(t *testing.T) {
	f := newFixture(t)
	f.stop()
	f.setCard("pick one")
	f.update(func(tx *store.Tx) error { return f.outbox.setCard(tx, "live", Place{}, Message{}, true) })
	f.start()
	f.waitIdle()
	if len(f.Calls(sim.Delete)) != 1 {
		t.Errorf("it was not recalled\n%s", f.Dump())
	}
}

func TestPruneForgetsOnlyWhatIsOld(t *testing.T) {
	f := newFixture(t)
	f.setCard("start")
	f.waitIdle()
	for _, days := range []int{29, 31} {
		err := PruneUnused(f.db, time.Now().AddDate(0, 0, days), func(*store.Tx, string, string) (string, bool, error) { return "", false, nil })
		f.update(func(tx *store.Tx) error {
			if thread, _ := Thread(tx, f.place); HasCard(tx, "live") != (days < 30) || (thread == f.opener.ThreadID) != (days < 30) {
				t.Errorf("after %d days: card %v, thread %q", days, HasCard(tx, "live"), thread)
			}
			return err
		})
	}
}
