package bot_test

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"

	"botmux/assets/texts"
	"botmux/lark/card"
	"botmux/lark/command"
	"botmux/lark/outbox"
	"botmux/lark/route"
	"botmux/lark/sim"
)

func TestACommandThatMustNotRepeatIsReportedAfterACrash(t *testing.T) {
	var runs atomic.Int32
	w := newWorld(t, command.Parts{Commands: []command.Command{{Name: "/once", Right: route.Talk, AtMostOnce: true, Run: func(ctx context.Context, _ *command.Call) (texts.Text, error) {
		runs.Add(1)
		<-ctx.Done()
		return texts.Text{}, nil
	}}}})
	w.Start()
	asked := w.Say(w.Ann, w.Topics, "@Claude /once")
	w.Eventually("the command to run", func() bool { return runs.Load() > 0 })
	w.Stop()
	w.Start()
	w.Wait(sim.Under(asked), sim.Containing(texts.CommandCutOff.With("/once").En))
	if runs.Load() != 1 {
		t.Errorf("it ran %d times", runs.Load())
	}
}

func TestASlowButtonAnswersInTimeActsOnceAndReportsLater(t *testing.T) {
	var runs atomic.Int32
	finish := make(chan struct{})
	w := newWorld(t, command.Parts{Buttons: []command.Button{{Name: "slow", Right: route.Operate, Run: func(ctx context.Context, _ *command.Call) (texts.Text, error) {
		runs.Add(1)
		select {
		case <-finish:
		case <-ctx.Done():
		}
		return texts.Text{}, errors.New("it broke")
	}}}})
	w.Start()
	buttons := card.Buttons(card.Button{Label: "Slow", Action: card.Action{Name: "slow"}}, card.Button{Label: "Gone", Action: card.Action{Name: "gone"}})
	if _, err := w.Set.Outbox.Send(t.Context(), outbox.Place{App: w.Claude.AppID, Chat: w.Topics.ID}, outbox.Card(card.Card{Body: []card.Element{buttons}})); err != nil {
		t.Fatal(err)
	}
	posted := w.Wait(sim.WithButton("Slow"))
	if toast := w.Click(w.Ann, posted, "Slow"); toast.Content != texts.ClickUnderWay.En {
		t.Errorf("the toast says %q", toast.Content)
	}
	w.Refused(w.Click(w.Ann, posted, "Slow"), texts.ClickRepeated)
	w.Refused(w.Click(w.Ann, posted, "Gone"), texts.CardOutOfDate)
	close(finish)
	w.Wait(sim.Under(posted), sim.Containing("it broke"))
	if runs.Load() != 1 {
		t.Errorf("it ran %d times", runs.Load())
	}
}
