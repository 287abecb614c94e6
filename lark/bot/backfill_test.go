package bot_test

import (
	"fmt"
	"testing"
	"time"

	"botmux/assets/texts"
	"botmux/lark/outbox"
	"botmux/lark/sim"
	"botmux/session"
	"botmux/store"
)

func (w *world) miss(from sim.Member, chat *sim.Chat, to sim.Message, text string) sim.Message {
	return w.Send(sim.Draft{From: from, Chat: chat, ReplyTo: to.ID, InThread: to.ID != "", Content: sim.Text(text), Hold: true})
}

func TestWhatWasMissedIsFoundAfterAStart(t *testing.T) {
	w := newWorld(t)
	dm := w.DM(w.ann, w.claude)
	w.Send(sim.Draft{From: w.ann, Chat: w.group, Content: sim.Text("@Claude before the first start"), At: time.Now().Add(-time.Minute), Hold: true})
	w.start()
	live := w.Say(w.ann, w.group, "@Claude /t seen")
	w.input(w.claude, live)
	w.input(w.claude, w.Say(w.ann, dm, "seen by DM"))
	w.WaitAcked()
	w.stop()

	inLive := w.miss(w.ann, w.group, live, "@Claude in a live topic")
	opener := w.miss(w.ann, w.group, sim.Message{}, "@Claude /t a new topic")
	inNew, direct := w.miss(w.ann, w.group, opener, "@Claude in it"), w.miss(w.ann, dm, sim.Message{}, "by DM")
	w.miss(w.ann, w.group, live, "not for the bot")
	w.miss(w.bob, w.group, live, "@Claude from a stranger")
	if err := w.Recall(w.miss(w.ann, w.group, live, "@Claude recalled").ID); err != nil {
		t.Fatal(err)
	}
	w.start()
	w.input(w.claude, direct)
	if w.input(w.claude, inLive).session.ID != w.input(w.claude, live).session.ID || w.input(w.claude, inNew).session.ID != w.input(w.claude, opener).session.ID {
		t.Error("a missed reply went to another session")
	}
	w.Wait(sim.Under(live), sim.Containing("Bob would like"))
	w.Push(inLive) // Feishu's own redelivery
	w.Redeliver()
	if inputs := w.inputs(); len(inputs) != 6 {
		t.Errorf("submitted %+v", inputs)
	}
}

func TestWhatWasMissedIsFoundAfterAReconnectEvenIfTheListFailsAtFirst(t *testing.T) {
	w := newWorld(t).start()
	live := w.Say(w.ann, w.topics, "@Claude seen")
	w.input(w.claude, live)
	w.miss(w.ann, w.topics, live, "@Claude 1")
	w.miss(w.ann, w.topics, live, "@Claude 2")
	w.Inject(sim.Fault{API: sim.List, Times: 1, Status: 503})
	w.Disconnect(w.claude)
	w.eventually("the redelivery of what the cut left unacknowledged", func() bool {
		w.Redeliver()
		return w.Unacked() == 0
	})
	w.expectTexts("seen", "1", "2")
}

func TestWhatWasMissedIsFoundOnceASpentQuotaIsBack(t *testing.T) {
	w := newWorld(t).start()
	live := w.Say(w.ann, w.topics, "@Claude seen")
	w.input(w.claude, live)
	w.stop()
	missed := w.miss(w.ann, w.topics, live, "@Claude missed")
	w.Inject(sim.Fault{API: sim.List, Times: 1, Code: 99991403})
	w.start()
	w.input(w.claude, missed)
}

func TestANewMessageDoesNotOvertakeOneThatWasMissed(t *testing.T) {
	w := newWorld(t).start()
	live := w.Say(w.ann, w.topics, "@Claude seen")
	w.input(w.claude, live)
	w.WaitAcked()
	w.stop()
	w.miss(w.ann, w.topics, live, "@Claude missed")
	lift := w.Inject(sim.Fault{API: sim.List, Stall: true})
	w.start()
	w.Reply(w.ann, live, "@Claude new")
	w.WaitAcked()
	w.Inject(sim.Fault{API: sim.List, Times: 1, OnHit: func() { time.Sleep(100 * time.Millisecond) }}) // a slow service
	lift()
	w.expectTexts("seen", "missed", "new")
}

func TestWithoutTheScopeOnlyDMsAreBackfilledWithAWarning(t *testing.T) {
	w := newWorld(t).start()
	dm := w.DM(w.ann, w.claude)
	w.input(w.claude, w.Say(w.ann, dm, "seen"))
	w.input(w.claude, w.Say(w.ann, w.topics, "@Claude seen"))
	w.stop()
	w.Revoke(w.claude, sim.ScopeGroupAll)
	missed := w.miss(w.ann, dm, sim.Message{}, "missed")
	w.start()
	w.input(w.claude, missed)
	w.status(w.claude, warns("missed messages: groups need the scope im:message.group_msg"))
}

func TestOneGroupThatMayNotBeReadHidesNoOther(t *testing.T) {
	w := newWorld(t).start()
	w.input(w.claude, w.Say(w.ann, w.topics, "@Claude seen"))
	w.input(w.claude, w.Say(w.ann, w.group, "@Claude seen"))
	w.stop()
	w.Inject(sim.Fault{API: sim.List, Times: 1, Code: 230027, Msg: "Lack of necessary permissions, ext=external chat"})
	w.miss(w.ann, w.topics, sim.Message{}, "@Claude missed")
	w.miss(w.ann, w.group, sim.Message{}, "@Claude missed")
	w.start()
	w.expectTexts("seen", "seen", "missed")
}

func TestBackfillIsBoundedInCalls(t *testing.T) {
	t.Parallel()
	w := newWorld(t).start()
	w.input(w.claude, w.Say(w.ann, w.topics, "@Claude seen"))
	w.stop()
	for i := range bot.maxSearchCalls + 20 {
		w.miss(w.bob, w.topics, sim.Message{}, fmt.Sprint("chatter ", i))
	}
	before := len(w.Calls(sim.List))
	w.start()
	w.status(w.claude, warns("stopped at 100 calls"))
	if calls := len(w.Calls(sim.List)) - before; calls > bot.maxSearchCalls+2 { // the stop may have cut off a look at the two chats
		t.Errorf("it made %d calls", calls)
	}
}

func TestAnOldMessageRunsOnlyWhenAskedTo(t *testing.T) {
	w := newWorld(t).start()
	old := func(text string) sim.Message {
		m := w.Send(sim.Draft{From: w.ann, Chat: w.topics, Content: sim.Text(text), At: time.Now().Add(-61 * time.Minute)})
		return w.Wait(sim.Under(m), sim.WithButton("Run it now"))
	}
	wanted, unwanted := old("@Claude deploy"), old("@Claude roll back")
	w.expectTexts()
	w.stop()
	w.start()
	w.refused(w.Click(w.bob, wanted, "Run it now"), texts.NeedsConcern)
	w.Click(w.ann, unwanted, "Skip")
	w.Wait(sim.Is(unwanted), sim.Containing("skipped"), sim.Not(sim.WithButton("")))
	w.refused(w.Click(w.ann, unwanted, "Run it now"), texts.CardOutOfDate)
	w.Click(w.ann, wanted, "Run it now")
	w.Click(w.ann, wanted, "Run it now")
	w.expectTexts("deploy")
}

func TestAnImportedDMIsBackfilledAsADM(t *testing.T) {
	w := newWorld(t)
	dm := w.DM(w.ann, w.claude)
	opener := w.miss(w.ann, dm, sim.Message{}, "long ago")
	w.start().stop()
	err := w.rig.DB.Update(func(tx *store.Tx) error {
		_, err := w.bots.Desk.Open(tx, outbox.Place{App: w.claude.AppID, Chat: dm.ID, Root: opener.ID}, session.Spec{Workspace: session.Workspace{Dir: w.rig.Dir}})
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	w.miss(w.ann, dm, opener, "with no mention")
	w.start()
	w.expectTexts("with no mention")
}
