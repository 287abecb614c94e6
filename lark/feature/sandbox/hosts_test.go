package sandbox

import (
	"context"
	"fmt"
	"slices"
	"testing"
	"time"

	"botmux/assets/texts"
	"botmux/lark/feature/featuretest"
	"botmux/lark/sim"
	"botmux/session"
	"botmux/store"
	"botmux/store/audit"
)

type hostWorld struct{ *featuretest.World }

func newHostWorld(t *testing.T) hostWorld { return hostWorld{featuretest.New(t, Hosts).Start()} }

func (w hostWorld) open() (sim.Message, session.Info) {
	opener := w.Say(w.Ann, w.Topics, "@Claude fix it")
	return opener, w.Input(w.Claude, opener).Session
}

func (w hostWorld) ask(ctx context.Context, info session.Info, target string) <-chan bool {
	allowed := make(chan bool, 1)
	go func() { allowed <- w.Set.Parts[0].Gatekeeper.AllowHost(ctx, info, target) }()
	return allowed
}

func (w hostWorld) expect(allowed <-chan bool, want bool) {
	w.T.Helper()
	w.Eventually("a verdict", func() bool { return len(allowed) > 0 })
	if got := <-allowed; got != want {
		w.T.Fatalf("allowed: %t", got)
	}
}

func (w hostWorld) card(opener sim.Message, host string) sim.Message {
	return w.Wait(sim.Under(opener), sim.Containing(host), sim.WithButton("Deny"))
}

func TestAHostRaisesOneCardWhichOnlyAnOperatorDecides(t *testing.T) {
	w := newHostWorld(t)
	opener, info := w.open()
	ctx, restart := context.WithCancel(t.Context())
	first := w.ask(ctx, info, "a.test:443")
	question := w.card(opener, "a.test:443")
	restart()
	w.expect(first, false)
	again, otherPort := w.ask(t.Context(), info, "a.test:443"), w.ask(t.Context(), info, "a.test:80")
	if toast := w.Click(w.Bob, question, "Always"); toast.Content == hostIsAlways.En || len(again) > 0 {
		t.Fatalf("a guest decided: %+v", toast)
	}
	w.Click(w.Ann, question, "This session")
	w.expect(again, true)
	w.expect(otherPort, true)
	w.Wait(sim.Is(question), sim.Containing("Allowed for this session"))
	w.expect(w.ask(t.Context(), info, "a.test:443"), true)
	w.Refused(w.Click(w.Ann, question, "Deny"), texts.RequestOver)
	if cards := w.Messages(sim.Titled(hostTitle.En)); len(cards) != 1 {
		t.Errorf("%d cards", len(cards))
	}
	w.Must(w.Rig.DB.View(func(tx *store.Tx) error {
		entries, err := audit.Latest(tx, 0)
		entries = slices.DeleteFunc(entries, func(e audit.Entry) bool { return e.Action == "turn" })
		if len(entries) != 1 || entries[0].Deed != (audit.Deed{Action: "allow host", Subject: "a.test"}) ||
			entries[0].Name != "Ann" || entries[0].Way != audit.Card || entries[0].Session != info.ID || entries[0].Topic != opener.ID {
			t.Errorf("the record holds %+v", entries)
		}
		return err
	}))

	// Another session has to ask for itself. A denial holds, until the operator thinks again.
	opener, info = w.open()
	refused := w.ask(t.Context(), info, "a.test:443")
	question = w.card(opener, "a.test")
	w.Click(w.Ann, question, "Deny")
	w.expect(refused, false)
	w.expect(w.ask(t.Context(), info, "a.test:443"), false)
	w.Click(w.Ann, w.Wait(sim.Is(question), sim.Containing("Denied")), "This session")
	w.Wait(sim.Is(question), sim.Containing("Allowed for this session"))
	w.expect(w.ask(t.Context(), info, "a.test:443"), true)
}

func TestAlwaysHoldsForEverySessionUntilItIsForgotten(t *testing.T) {
	w := newHostWorld(t)
	opener, info := w.open()
	otherOpener, other := w.open()
	one, two := w.ask(t.Context(), info, "a.test:443"), w.ask(t.Context(), other, "a.test:443")
	waiting := w.card(otherOpener, "a.test")
	w.Click(w.Ann, w.card(opener, "a.test"), "Always")
	w.expect(one, true)
	w.expect(two, true)
	w.Wait(sim.Is(waiting), sim.Containing("Always allowed"))
	_, later := w.open()
	w.expect(w.ask(t.Context(), later, "a.test:8443"), true)

	w.Follow(w.Ann, opener, "@Claude /sandbox hosts", "Always allowed: a.test")
	w.Follow(w.Ann, opener, "@Claude /sandbox forget b.test", "Nothing was decided about b.test")
	w.Follow(w.Ann, opener, "@Claude /sandbox forget “HTTPS://Ａ.test:443/x”", "about a.test are undone")
	asked := w.ask(t.Context(), info, "a.test:443")
	w.Click(w.Ann, w.Wait(sim.Under(opener), sim.WithButton("Deny"), sim.After(w.Wait(sim.Containing("Nothing was decided")))), "Deny")
	w.expect(asked, false)
}

func TestAnAgentCannotFloodTheChatWithHosts(t *testing.T) {
	w := newHostWorld(t)
	opener, info := w.open()
	ctx, stop := context.WithCancel(t.Context())
	stop()
	for i := range 3 * mostOpenHosts {
		w.expect(w.ask(ctx, info, fmt.Sprintf("h%d.test:443", i)), false)
	}
	w.Follow(w.Ann, opener, "@Claude /sandbox hosts", "Waiting for a decision") // it follows every card
	cards := w.Messages(sim.Titled(hostTitle.En))
	if len(cards) != mostOpenHosts {
		t.Fatalf("%d cards", len(cards))
	}
	w.Must(w.Set.Parts[0].Prune(time.Now().Add(hostCardLife + time.Hour)))
	w.Wait(sim.Is(cards[0]), sim.Containing(texts.CardOutOfDate.En))
}

func TestASessionWithoutATopicAsksTheOwnerDirectly(t *testing.T) {
	w := newHostWorld(t)
	var step session.Info
	w.Must(w.Rig.DB.Update(func(tx *store.Tx) (err error) {
		step, err = w.Rig.Create(tx, session.Spec{Bot: w.Claude.AppID, Audience: "workflow", Title: "review", Workspace: session.Workspace{Dir: w.Rig.Dir}})
		return err
	}))
	allowed := w.ask(t.Context(), step, "a.test:443")
	w.Click(w.Ann, w.Wait(sim.WithButton("Deny"), sim.Not(sim.In(w.Topics))), "This session")
	w.expect(allowed, true)
}
