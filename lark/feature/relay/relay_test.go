package relay

import (
	"testing"

	"go.uber.org/goleak"

	"botmux/lark/feature/featuretest"
	"botmux/lark/sim"
	"botmux/session"
	"botmux/session/sessiontest"
)

func TestMain(m *testing.M) {
	sessiontest.Dispatch()
	goleak.VerifyTestMain(m)
}

func TestASessionMovesWithItsCLI(t *testing.T) {
	w := featuretest.New(t, Feature).Start()
	w.Rig.Run()
	w.Ask(w.Ann, "@Claude /relay", "no session with this bot elsewhere")
	opener := w.Say(w.Ann, w.Topics, "@Claude [[say noted]]")
	w.Wait(sim.Under(opener), sim.Titled("Ready"))
	before := w.Await(w.Input(w.Claude, opener).Session.ID, func(info session.Info) bool { return info.Status == session.Ready && info.Waiting == 0 })
	w.Follow(w.Ann, opener, "@Claude /relay", "already has a session here")

	picker := w.Wait(sim.After(w.Say(w.Ann, w.Group, "@Claude /relay")), sim.WithButton("Select"))
	w.Click(w.Ann, picker, "Select")
	w.Click(w.Ann, w.Wait(sim.Is(picker), sim.WithButton("Move it here")), "Move it here")
	w.Wait(sim.Under(opener), sim.Containing("has moved elsewhere"))
	w.Wait(sim.In(w.Group), sim.Containing("has moved here from Topics"))
	if after := w.Input(w.Claude, w.Say(w.Ann, w.Group, "@Claude go on")).Session; after.ID != before.ID || after.PID != before.PID {
		t.Errorf("the session was %+v, and is %+v", before, after)
	}
}

func TestANewGroupIsWelcomed(t *testing.T) {
	w := featuretest.New(t, Feature).Start()
	w.Ask(w.Ann, "@Claude /g War room", `Created the group "War room"`)
	if welcome := w.Wait(sim.Containing("This group is ready")); welcome.Chat.ID == w.Topics.ID {
		t.Errorf("the welcome is in the old chat: %v", welcome)
	}
}
