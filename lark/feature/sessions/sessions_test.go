package sessions

import (
	"testing"

	"go.uber.org/goleak"

	"botmux/adapters/scripted"
	"botmux/assets/texts"
	"botmux/lark/command"
	"botmux/lark/feature/featuretest"
	"botmux/lark/sim"
	"botmux/session"
	"botmux/session/sessiontest"
	"botmux/store/config"
)

func TestMain(m *testing.M) {
	sessiontest.Dispatch()
	goleak.VerifyTestMain(m)
}

// versioned has a CLI whose version is 1.2.3.
type versioned struct{ command.Sessions }

func (versioned) Check(string) (argv, env []string, err error) {
	return []string{"/bin/sh", "-c", "echo 1.2.3"}, nil, nil
}

func newWorld(t *testing.T) *featuretest.World {
	w := featuretest.New(t, command.Feature{New: func(env command.Env) command.Parts {
		env.Sessions = versioned{env.Sessions}
		return Feature.New(env)
	}})
	w.Change(w.Claude, func(b *config.Bot) { b.CLI = scripted.ID })
	return w
}

func ready(info session.Info) bool { return info.Status == session.Ready }

func TestCommandsSteerTheSession(t *testing.T) {
	w := newWorld(t).Start()
	w.Rig.Run()
	opener := w.Say(w.Ann, w.Topics, "@Claude [[wait never]]")
	id := w.Input(w.Claude, opener).Session.ID
	pid := w.Await(id, func(info session.Info) bool { return info.Status == session.Working }).PID
	w.Contains(w.Follow(w.Ann, opener, "@Claude /status", id).Text, "working", "1.2.3", w.Rig.Dir, "open sessions: 1")

	w.Follow(w.Ann, opener, "@Claude /stop", texts.TurnStopped.En)
	w.Await(id, ready)
	if passed := w.Input(w.Claude, w.Reply(w.Ann, opener, "@Claude /Clear")); !passed.Command || passed.Text != "/clear" {
		t.Errorf("passed on %+v", passed.Input)
	}
	w.Follow(w.Ann, opener, "@Claude [[say after]]", "after")
	if said := w.Messages(sim.FromBot, sim.OfType("text"), sim.Containing("Stop")); len(said) != 1 {
		t.Errorf("/stop was answered with %v", said)
	}

	w.Follow(w.Ann, opener, "@Claude /restart", "Restarting")
	w.Await(id, func(info session.Info) bool { return info.PID != 0 && info.PID != pid })
	w.Wait(sim.After(w.Reply(w.Ann, opener, "@Claude /card")), sim.WithButton("Close"))

	w.Change(w.Claude, func(b *config.Bot) { b.Further = []any{&Settings{PrivateCard: true}} })
	w.Follow(w.Ann, opener, "@Claude /card", "direct messages")
	if snapshot := w.Wait(sim.In(w.DM(w.Ann, w.Claude)), sim.OfType("interactive")); len(snapshot.Card.Controls) > 0 {
		t.Errorf("the snapshot has controls: %v", snapshot.Card.Controls)
	}

	w.Reply(w.Ann, opener, "@Claude /close")
	w.Wait(sim.Under(opener), sim.WithButton("Resume"))
	if w.Input(w.Claude, w.Reply(w.Ann, opener, "@Claude anew")).Session.ID == id {
		t.Error("a message went to the closed session")
	}
}

func TestButtonsActOnlyOnTheirOwnSessionAndForTheRightPeople(t *testing.T) {
	w := newWorld(t).Start()
	w.Rig.Run()
	carol := w.AddUser("Carol")
	w.Join(w.Topics, carol, w.Ann)
	w.Change(w.Claude, func(b *config.Bot) { b.AllowedChatGroups = []string{w.Topics.ID} })
	opener := w.Say(w.Bob, w.Topics, "@Claude [[wait never]]")
	id := w.Input(w.Claude, opener).Session.ID
	w.Await(id, func(info session.Info) bool { return info.Status == session.Working })
	live := w.Wait(sim.Under(opener), sim.WithButton("Stop"))

	w.Refused(w.Click(carol, live, "Stop"), texts.NeedsConcern)
	w.Refused(w.Click(w.Bob, live, "Restart"), texts.NeedsOperator)
	w.Refused(w.Click(w.Bob, live, "Close"), texts.NeedsOperator)
	if info, _ := w.Rig.Info(id); info.Status != session.Working {
		t.Fatalf("refused clicks left the session %s", info.Status)
	}
	w.Click(w.Bob, live, "Stop")
	w.Await(id, ready)

	w.Click(w.Ann, live, "Close")
	w.Wait(sim.Under(opener), sim.WithButton("Resume"))
	newer := w.Input(w.Claude, w.Reply(w.Ann, opener, "@Claude anew")).Session.ID
	pid := w.Await(newer, ready).PID
	w.Refused(w.Click(w.Ann, live, "Restart"), texts.CardOutOfDate)
	if info, _ := w.Rig.Info(newer); info.PID != pid {
		t.Error("an old card restarted the newer session")
	}
}
