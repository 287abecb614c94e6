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
	"botmux/session"
	"botmux/store/config"
)

func (w *world) await(id string, wanted func(session.Info) bool) (info session.Info) {
	w.t.Helper()
	w.eventually("the session to change", func() bool {
		info, _ = w.rig.Info(id)
		return wanted(info)
	})
	return info
}

func ready(info session.Info) bool { return info.Status == session.Ready }

// refused waits out a toast that only says that the work goes on.
func (w *world) refused(toast sim.Toast, why texts.Text) {
	w.t.Helper()
	if toast.Content == texts.ClickUnderWay.En {
		w.Wait(sim.Containing(why.En))
	} else if toast.Content != why.En {
		w.t.Errorf("the toast says %q, want %q", toast.Content, why.En)
	}
}

func TestCommandsSteerTheSession(t *testing.T) {
	w := newWorld(t).start()
	w.rig.Run()
	opener := w.Say(w.ann, w.topics, "@Claude [[wait never]]")
	id := w.input(w.claude, opener).session.ID
	pid := w.await(id, func(info session.Info) bool { return info.Status == session.Working }).PID
	contains(t, w.follow(w.ann, opener, "@Claude /status", id).Text, "working", "1.2.3", w.rig.Dir, "open sessions: 1")

	w.follow(w.ann, opener, "@Claude /stop", texts.TurnStopped.En)
	w.await(id, ready)
	if passed := w.input(w.claude, w.Reply(w.ann, opener, "@Claude /Clear")); !passed.Command || passed.Text != "/clear" {
		t.Errorf("passed on %+v", passed.Input)
	}
	w.follow(w.ann, opener, "@Claude [[say after]]", "after")
	if said := w.Messages(sim.FromBot, sim.OfType("text"), sim.Containing("Stop")); len(said) != 1 {
		t.Errorf("/stop was answered with %v", said)
	}

	w.follow(w.ann, opener, "@Claude /restart", "Restarting")
	w.await(id, func(info session.Info) bool { return info.PID != 0 && info.PID != pid })
	w.Wait(sim.After(w.Reply(w.ann, opener, "@Claude /card")), sim.WithButton("Close"))

	w.configure(w.claude, func(b *config.Bot) { b.PrivateCard = true })
	w.follow(w.ann, opener, "@Claude /card", "direct messages")
	if snapshot := w.Wait(sim.In(w.DM(w.ann, w.claude)), sim.OfType("interactive")); len(snapshot.Card.Controls) > 0 {
		t.Errorf("the snapshot has controls: %v", snapshot.Card.Controls)
	}

	w.Reply(w.ann, opener, "@Claude /close")
	w.Wait(sim.Under(opener), sim.WithButton("Resume"))
	if w.input(w.claude, w.Reply(w.ann, opener, "@Claude anew")).session.ID == id {
		t.Error("a message went to the closed session")
	}
}

func TestACommandThatMustNotRepeatIsReportedAfterACrash(t *testing.T) {
	w := newWorld(t)
	var runs atomic.Int32
	w.table.Add(command.Parts{Commands: []command.Command{{Name: "/once", Right: route.Talk, AtMostOnce: true, Run: func(ctx context.Context, _ *command.Call) (texts.Text, error) {
		runs.Add(1)
		<-ctx.Done()
		return texts.Text{}, nil
	}}}})
	w.start()
	asked := w.Say(w.ann, w.topics, "@Claude /once")
	w.eventually("the command to run", func() bool { return runs.Load() > 0 })
	w.stop()
	w.start()
	w.Wait(sim.Under(asked), sim.Containing(texts.CommandCutOff.With("/once").En))
	if runs.Load() != 1 {
		t.Errorf("it ran %d times", runs.Load())
	}
}

func TestButtonsActOnlyOnTheirOwnSessionAndForTheRightPeople(t *testing.T) {
	w := newWorld(t).start()
	w.rig.Run()
	carol := w.AddUser("Carol")
	w.Join(w.topics, carol, w.ann)
	w.configure(w.claude, func(b *config.Bot) { b.AllowedChatGroups = []string{w.topics.ID} })
	opener := w.Say(w.bob, w.topics, "@Claude [[wait never]]")
	id := w.input(w.claude, opener).session.ID
	w.await(id, func(info session.Info) bool { return info.Status == session.Working })
	live := w.Wait(sim.Under(opener), sim.WithButton("Stop"))

	w.refused(w.Click(carol, live, "Stop"), texts.NeedsConcern)
	w.refused(w.Click(w.bob, live, "Restart"), texts.NeedsOperator)
	w.refused(w.Click(w.bob, live, "Close"), texts.NeedsOperator)
	if info, _ := w.rig.Info(id); info.Status != session.Working {
		t.Fatalf("refused clicks left the session %s", info.Status)
	}
	w.Click(w.bob, live, "Stop")
	w.await(id, ready)

	w.Click(w.ann, live, "Close")
	closed := w.Wait(sim.Under(opener), sim.WithButton("Resume"))
	newer := w.input(w.claude, w.Reply(w.ann, opener, "@Claude anew")).session.ID
	pid := w.await(newer, ready).PID
	w.refused(w.Click(w.ann, live, "Restart"), texts.CardOutOfDate)
	w.refused(w.Click(w.ann, closed, "Resume"), texts.NewerSessionHere)
	if info, _ := w.rig.Info(newer); info.PID != pid {
		t.Error("an old card restarted the newer session")
	}

	w.Reply(w.ann, opener, "@Claude /close")
	w.await(newer, func(info session.Info) bool { return info.Status == session.Closed })
	w.Click(w.ann, closed, "Resume")
	w.Wait(sim.Under(opener), sim.Containing("open again"))
	if w.input(w.claude, w.Reply(w.ann, opener, "@Claude back")).session.ID != id {
		t.Error("the resumed session did not get the next message")
	}
}

func TestASlowButtonAnswersInTimeActsOnceAndReportsLater(t *testing.T) {
	w := newWorld(t)
	var runs atomic.Int32
	finish := make(chan struct{})
	w.table.Add(command.Parts{Buttons: []command.Button{{Name: "slow", Right: route.Operate, Run: func(ctx context.Context, _ *command.Call) (texts.Text, error) {
		runs.Add(1)
		select {
		case <-finish:
		case <-ctx.Done():
		}
		return texts.Text{}, errors.New("it broke")
	}}}})
	w.start()
	buttons := card.Buttons(card.Button{Label: "Slow", Action: card.Action{Name: "slow"}}, card.Button{Label: "Gone", Action: card.Action{Name: "gone"}})
	if _, err := w.bots.Outbox.Send(t.Context(), outbox.Place{App: w.claude.AppID, Chat: w.topics.ID}, outbox.Card(card.Card{Body: []card.Element{buttons}})); err != nil {
		t.Fatal(err)
	}
	posted := w.Wait(sim.WithButton("Slow"))
	if toast := w.Click(w.ann, posted, "Slow"); toast.Content != texts.ClickUnderWay.En {
		t.Errorf("the toast says %q", toast.Content)
	}
	w.refused(w.Click(w.ann, posted, "Slow"), texts.ClickRepeated)
	w.refused(w.Click(w.ann, posted, "Gone"), texts.CardOutOfDate)
	close(finish)
	w.Wait(sim.Under(posted), sim.Containing("it broke"))
	if runs.Load() != 1 {
		t.Errorf("it ran %d times", runs.Load())
	}
}
