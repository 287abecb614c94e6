package trial

import (
	"testing"

	"botmux/lark/card"
	"botmux/lark/feature/featuretest"
	"botmux/lark/outbox"
	"botmux/lark/sim"
)

func TestAClickIsReportedForItsOwnCardOnly(t *testing.T) {
	w := featuretest.New(t, Feature).Start()
	trial := card.Card{Body: []card.Element{card.Buttons(card.Button{Label: "Try", Action: card.Action{Name: Action}})}}
	_, err := w.Set.Outbox.Send(t.Context(), outbox.Place{App: w.Claude.AppID, Chat: w.Group.ID}, outbox.Card(trial))
	w.Must(err)
	posted := w.Wait(sim.WithButton("Try"))
	result := func(id string) Result {
		got, err := featuretest.Call(w, Get, Ref{Card: id})
		w.Must(err)
		return got
	}
	before := result(posted.ID)
	w.Click(w.Ann, posted, "Try")
	w.Eventually("the click", func() bool { return result(posted.ID) == Result{Clicked: true} })
	if other := result("om_other"); before != (Result{}) || other != (Result{}) {
		t.Errorf("%+v before the click, %+v of another card", before, other)
	}
}
