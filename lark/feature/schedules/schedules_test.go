package schedules

import (
	"testing"

	"go.uber.org/goleak"

	"botmux/lark/feature/featuretest"
	"botmux/lark/sim"
	"botmux/workflow/schedule"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func TestATaskRunsInItsTopicAndIsUnknownToOtherChats(t *testing.T) {
	w := featuretest.New(t, Feature).Start()
	added := w.Ask(w.Ann, "@Claude /schedule in 2 hours check the alerts", "check the alerts")
	list := func() []Schedule {
		tasks, err := featuretest.Call(w, List, Filter{})
		w.Must(err)
		return tasks
	}
	id := list()[0].ID
	w.Wait(sim.After(w.Say(w.Ann, w.Group, "@Claude /schedule remove "+id)), sim.In(w.Group), sim.FromBot)
	w.Follow(w.Ann, added, "@Claude /schedule pause "+id, "Paused the task")
	if tasks := list(); len(tasks) != 1 || tasks[0].State != schedule.Paused {
		t.Errorf("got %+v", tasks)
	}

	w.Follow(w.Ann, added, "@Claude /schedule run "+id, "Running the scheduled task")
	w.Eventually("the prompt", func() bool { return len(w.Inputs()) > 0 })
	w.Contains(w.Inputs()[0].Text, "check the alerts")
	if talk := w.Input(w.Claude, w.Reply(w.Ann, added, "@Claude and?")); talk.Session.ID != w.Inputs()[0].Session.ID {
		t.Error("the task ran outside its topic's session")
	}
	w.Follow(w.Ann, added, "@Claude /schedule remove "+id, "Removed the task")
	if tasks := list(); len(tasks) > 0 {
		t.Errorf("left %+v", tasks)
	}
}
