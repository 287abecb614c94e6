package bot_test

import (
	"fmt"
	"testing"
	"time"

	"botmux/assets/texts"
	"botmux/lark/bot"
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
	dm := w.DM(w.Ann, w.Claude)
	w.Send(sim.Draft{From: w.Ann, Chat: w.Group, Content: sim.Text("@Claude before the first start"), At: time.Now().Add(-time.Minute), Hold: true})
	w.Start()
	live := w.Say(w.Ann, w.Group, "@Claude /t seen")
	w.Input(w.Claude, live)
	w.Input(w.Claude, w.Say(w.Ann, dm, "seen by DM"))
	w.WaitAcked()
	w.Stop()

	inLive := w.miss(w.Ann, w.Group, live, "@Claude in a live topic")
	opener := w.miss(w.Ann, w.Group, sim.Message{}, "@Claude /t a new topic")
	inNew, direct := w.miss(w.Ann, w.Group, opener, "@Claude in it"), w.miss(w.Ann, dm, sim.Message{}, "by DM")
	w.miss(w.Ann, w.Group, live, "not for the bot")
	w.miss(w.Bob, w.Group, live, "@Claude from a stranger")
	if err := w.Recall(w.miss(w.Ann, w.Group, live, "@Claude recalled").ID); err != nil {
		t.Fatal(err)
	}
	w.Start()
	w.Input(w.Claude, direct)
	if w.Input(w.Claude, inLive).Session.ID != w.Input(w.Claude, live).Session.ID || w.Input(w.Claude, inNew).Session.ID != w.Input(w.Claude, opener).Session.ID {
		t.Error("a missed reply went to another session")
	}
	w.Wait(sim.Under(live), sim.Containing("Bob would like"))
	w.Push(inLive) // Feishu's own redelivery
	w.Redeliver()
	if inputs := w.Inputs(); len(inputs) != 6 {
		t.Errorf("submitted %+v", inputs)
	}
}

func TestWhatWasMissedIsFoundAfterAReconnectEvenIfTheListFailsAtFirst(t *testing.T) {
	w := newWorld(t).Start()
	live := w.Say(w.Ann, w.Topics, "@Claude seen")
	w.Input(w.Claude, live)
	w.miss(w.Ann, w.Topics, live, "@Claude 1")
	w.miss(w.Ann, w.Topics, live, "@Claude 2")
	w.Inject(sim.Fault{API: sim.List, Times: 1, Status: 503})
	w.Disconnect(w.Claude)
	w.Eventually("the redelivery of what the cut left unacknowledged", func() bool {
		w.Redeliver()
		return w.Unacked() == 0
	})
	w.ExpectTexts("seen", "1", "2")
}

func TestWhatWasMissedIsFoundOnceASpentQuotaIsBack(t *testing.T) {
	w := newWorld(t).Start()
	live := w.Say(w.Ann, w.Topics, "@Claude seen")
	w.Input(w.Claude, live)
	w.Stop()
	missed := w.miss(w.Ann, w.Topics, live, "@Claude missed")
	w.Inject(sim.Fault{API: sim.List, Times: 1, Code: 99991403})
	w.Start()
	w.Input(w.Claude, missed)
}

func TestANewMessageDoesNotOvertakeOneThatWasMissed(t *testing.T) {
	w := newWorld(t).Start()
	live := w.Say(w.Ann, w.Topics, "@Claude seen")
	w.Input(w.Claude, live)
	w.WaitAcked()
	w.Stop()
	w.miss(w.Ann, w.Topics, live, "@Claude missed")
	lift := w.Inject(sim.Fault{API: sim.List, Stall: true})
	w.Start()
	w.Reply(w.Ann, live, "@Claude new")
	w.WaitAcked()
	w.Inject(sim.Fault{API: sim.List, Times: 1, OnHit: func() { time.Sleep(100 * time.Millisecond) }}) // a slow service
	lift()
	w.ExpectTexts("seen", "missed", "new")
}

func TestWithoutTheScopeOnlyDMsAreBackfilledWithAWarning(t *testing.T) {
	w := newWorld(t).Start()
	dm := w.DM(w.Ann, w.Claude)
	w.Input(w.Claude, w.Say(w.Ann, dm, "seen"))
	w.Input(w.Claude, w.Say(w.Ann, w.Topics, "@Claude seen"))
	w.Stop()
	w.Revoke(w.Claude, sim.ScopeGroupAll)
	missed := w.miss(w.Ann, dm, sim.Message{}, "missed")
	w.Start()
	w.Input(w.Claude, missed)
	w.Status(w.Claude, warns("missed messages: groups need the scope im:message.group_msg"))
}

func TestOneGroupThatMayNotBeReadHidesNoOther(t *testing.T) {
	w := newWorld(t).Start()
	w.Input(w.Claude, w.Say(w.Ann, w.Topics, "@Claude seen"))
	w.Input(w.Claude, w.Say(w.Ann, w.Group, "@Claude seen"))
	w.Stop()
	w.Inject(sim.Fault{API: sim.List, Times: 1, Code: 230027, Msg: "Lack of necessary permissions, ext=external chat"})
	w.miss(w.Ann, w.Topics, sim.Message{}, "@Claude missed")
	w.miss(w.Ann, w.Group, sim.Message{}, "@Claude missed")
	w.Start()
	w.ExpectTexts("seen", "seen", "missed")
}

func TestBackfillIsBoundedInCalls(t *testing.T) {
	t.Parallel()
	w := newWorld(t).Start()
	w.Input(w.Claude, w.Say(w.Ann, w.Topics, "@Claude seen"))
	w.Stop()
	for i := range bot.MaxSearchCalls + 20 {
		w.miss(w.Bob, w.Topics, sim.Message{}, fmt.Sprint("chatter ", i))
	}
	before := len(w.Calls(sim.List))
	w.Start()
	w.Status(w.Claude, warns("stopped at 100 calls"))
	if calls := len(w.Calls(sim.List)) - before; calls > bot.MaxSearchCalls+2 { // the stop may have cut off a look at the two chats
		t.Errorf("it made %d calls", calls)
	}
}

func TestAnOldMessageRunsOnlyWhenAskedTo(t *testing.T) {
	w := newWorld(t).Start()
	old := func(text string) sim.Message {
		m := w.Send(sim.Draft{From: w.Ann, Chat: w.Topics, Content: sim.Text(text), At: time.Now().Add(-61 * time.Minute)})
		return w.Wait(sim.Under(m), sim.WithButton("Run it now"))
	}
	wanted, unwanted := old("@Claude deploy"), old("@Claude roll back")
	w.ExpectTexts()
	w.Stop()
	w.Start()
	w.Refused(w.Click(w.Bob, wanted, "Run it now"), texts.NeedsConcern)
	w.Click(w.Ann, unwanted, "Skip")
	w.Wait(sim.Is(unwanted), sim.Containing("skipped"), sim.Not(sim.WithButton("")))
	w.Refused(w.Click(w.Ann, unwanted, "Run it now"), texts.CardOutOfDate)
	w.Click(w.Ann, wanted, "Run it now")
	w.Click(w.Ann, wanted, "Run it now")
	w.ExpectTexts("deploy")
}

func TestAnImportedDMIsBackfilledAsADM(t *testing.T) {
	w := newWorld(t)
	dm := w.DM(w.Ann, w.Claude)
	opener := w.miss(w.Ann, dm, sim.Message{}, "long ago")
	w.Start().Stop()
	err := w.Rig.DB.Update(func(tx *store.Tx) error {
		_, err := w.Set.Topics.Create(tx, outbox.Place{App: w.Claude.AppID, Chat: dm.ID, Root: opener.ID}, session.Spec{Workspace: session.Workspace{Dir: w.Rig.Dir}})
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	w.miss(w.Ann, dm, opener, "with no mention")
	w.Start()
	w.ExpectTexts("with no mention")
}
