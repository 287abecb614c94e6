package bot_test

import (
	"testing"

	"botmux/lark/sim"
	"botmux/session"
	"botmux/store"
)

func TestASessionWhosePlaceIsDamagedCanBeTalkedToAndClosed(t *testing.T) {
	w := newWorld(t).Start()
	w.Rig.Run()
	opener := w.Say(w.Ann, w.Topics, "@Claude [[say one]]")
	id := w.Input(w.Claude, opener).Session.ID
	damage := func() {
		w.Await(id, func(info session.Info) bool { return ready(info) && info.Waiting == 0 })
		w.Must(w.Rig.DB.Update(func(tx *store.Tx) error { return store.Bucket[int]("topic-places").Put(tx, id, 7) }))
	}
	damage()
	again := w.Reply(w.Ann, opener, "@Claude [[say two]]")
	w.Wait(sim.Under(opener), sim.After(again), sim.Containing("two"), sim.Mentioning(w.Ann))
	if got := w.Input(w.Claude, again).Session.ID; got != id {
		t.Errorf("the message went to session %s", got)
	}

	damage()
	w.Reply(w.Ann, opener, "@Claude /close")
	w.Await(id, func(info session.Info) bool { return info.Status == session.Closed })
	if w.Input(w.Claude, w.Reply(w.Ann, opener, "@Claude anew")).Session.ID == id {
		t.Error("the closed session still holds its topic")
	}
}
