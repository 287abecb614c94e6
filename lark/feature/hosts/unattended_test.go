package hosts

import (
	"context"
	"os"
	"slices"
	"strings"
	"testing"

	"botmux/lark/api"
	"botmux/lark/command"
	"botmux/lark/feature/alerts"
	"botmux/lark/feature/featuretest"
	"botmux/lark/feature/schedules"
	"botmux/lark/feature/workflows"
	"botmux/lark/sim"
	"botmux/session"
	"botmux/store/config"
)

// submitted waits for the session that gets a prompt which no message stands for.
func (w world) submitted(text string) (info session.Info) {
	w.T.Helper()
	w.Eventually("the prompt "+text, func() bool {
		for _, input := range w.Inputs() {
			if strings.HasPrefix(input.Text, text) {
				info = input.Session
			}
		}
		return info.ID != ""
	})
	return info
}

func (w world) refused(err error, why string) {
	w.T.Helper()
	if err == nil || !strings.Contains(err.Error(), why) {
		w.T.Errorf("got %v, want %q", err, why)
	}
}

func TestATaskRemembersItsHostAndWaitsForIt(t *testing.T) {
	w := newWorld(t, schedules.Feature)
	add := func(prompt, dir string) (schedules.Schedule, error) {
		return featuretest.Call(w.World, schedules.Add, schedules.Draft{When: "in 2 hours", Prompt: prompt, Chat: w.Topics.ID, Dir: dir})
	}
	run := func(task schedules.Schedule, err error) {
		w.Must(err)
		_, err = featuretest.Call(w.World, schedules.RunNow, schedules.Ref{ID: task.ID})
		w.Must(err)
	}
	_, err := add("nowhere", "box:~/src/api")
	w.refused(err, "There is no directory box:"+w.there+"/api")
	opener := w.Say(w.Ann, w.Topics, "@Claude /host box")
	w.Follow(w.Ann, opener, "@Claude /schedule in 2 hours look", "box:"+w.there+"/shop")

	gone, err := add("too late", "box:web")
	w.Must(os.RemoveAll(w.there + "/web"))
	run(gone, err)
	w.Wait(sim.Containing("There is no directory box:" + w.there + "/web"))

	task, err := add("patiently", "box:shop")
	w.cut()
	run(task, err)
	if got := w.submitted("patiently").Where(); got != "box:"+w.there+"/shop" {
		t.Errorf("the task runs in %s", got)
	}
}

// fromHost is featuretest.Call, as a worker passes it on for a session.
func fromHost[In, Out any](w world, id string, route api.Route[In, Out], in In) (out Out, err error) {
	for _, parts := range w.Set.Parts {
		if i := slices.IndexFunc(parts.Routes, func(h api.Handler) bool { return h.Route == string(route) }); i >= 0 && slices.Contains(parts.FromHosts, string(route)) {
			answer, err := parts.Routes[i].Answer(api.FromHost(context.Background(), id), func(into any) error { *into.(*In) = in; return nil })
			out, _ = answer.(Out)
			return out, err
		}
	}
	w.T.Fatalf("%s is not served to hosts", route)
	return out, nil
}

func TestAnAgentOnAHostSchedulesOnlyForItself(t *testing.T) {
	w := newWorld(t, schedules.Feature)
	local := w.runsIn(w.Say(w.Ann, w.Topics, "@Claude here"), w.here+"/shop")
	opener := w.Say(w.Ann, w.Topics, "@Claude /host box")
	own := w.runsIn(w.Reply(w.Ann, opener, "@Claude there"), "box:"+w.there+"/shop").ID
	others, err := featuretest.Call(w.World, schedules.Add, schedules.Draft{Caller: api.Caller{SessionID: local.ID}, When: "in 2 hours private"})
	w.Must(err)

	task, err := fromHost(w, own, schedules.Add, schedules.Draft{When: "in 2 hours mine", Dir: w.there + "/web"})
	if w.Must(err); task.Target.Dir != "box:"+w.there+"/web" || task.Target.Root != opener.ID {
		t.Errorf("the task runs at %+v", task.Target)
	}
	for _, draft := range []schedules.Draft{
		{Caller: api.Caller{SessionID: local.ID}}, {Chat: w.Group.ID}, {Root: others.Target.Root}, {Bot: "cli_other"},
		{Dir: "local:" + w.here}, {Dir: "local:/no/such", NewTopic: true}, {Dir: "nobody:/"},
	} {
		draft.When = "in 2 hours elsewhere"
		_, err := fromHost(w, own, schedules.Add, draft)
		w.refused(err, "not available on this host")
	}
	_, err = fromHost(w, own, schedules.Edit, schedules.Change{ID: task.ID, Dir: "local:" + w.here})
	w.refused(err, "not available on this host")
	_, err = fromHost(w, own, schedules.Edit, schedules.Change{ID: others.ID, Prompt: "changed"})
	w.refused(err, others.ID)
	_, err = fromHost(w, own, schedules.RunNow, schedules.Ref{ID: others.ID})
	w.refused(err, others.ID)
	if listed, err := fromHost(w, own, schedules.List, schedules.Filter{}); err != nil || len(listed) != 1 || listed[0].ID != task.ID {
		t.Errorf("it sees %+v, %v", listed, err)
	}
	_, err = fromHost(w, own, schedules.Remove, schedules.Ref{ID: task.ID})
	w.Must(err)
}

func TestAWebhookKeepsItsMachineAndATriggerWaitsForIt(t *testing.T) {
	feature := alerts.Feature
	feature.New = func(env command.Env) command.Parts {
		env.WebhookURL = func() string { return "" }
		return alerts.Feature.New(env)
	}
	w := newWorld(t, feature)
	spec := alerts.Spec{Name: "ci", Chat: w.Topics.ID, Prompt: "look", Dir: "box:api"}
	_, err := featuretest.Call(w.World, alerts.Add, spec)
	w.refused(err, "There is no directory box:")
	spec.Dir = "api"
	hook, err := featuretest.Call(w.World, alerts.Add, spec)
	w.Must(err)

	w.Change(w.Claude, func(b *config.Bot) { b.Host, b.WorkingDirs = "box", []string{"~/src"} })
	spec.Dir, spec.Prompt = w.here+"/api", "look again"
	if edited, err := featuretest.Call(w.World, alerts.Edit, alerts.Change{ID: hook.ID, Spec: spec}); err != nil || edited.Dir != w.here+"/api" {
		t.Errorf("after an edit it works in %s, %v", edited.Dir, err)
	}
	w.cut()
	_, err = featuretest.Call(w.World, alerts.Trigger, alerts.Prompt{Chat: w.Topics.ID, Prompt: "patiently", Dir: "web"})
	if w.Must(err); w.submitted("patiently").Where() != "box:~/src/web" {
		t.Errorf("it runs in %s", w.submitted("patiently").Where())
	}
}

func TestAWorkflowsStepsRunOnItsTopicsHost(t *testing.T) {
	w := newWorld(t, workflows.Feature)
	w.Rig.Run()
	for name, dir := range map[string]string{"good": "../web", "bad": "../api"} {
		w.Must(config.WriteFile(w.Set.Home.WorkflowsDir()+"/"+name+".workflow.json", []byte(`{"workflowId": "`+name+`", "version": 1, "nodes": {
			"step": {"type": "subagent", "bot": "@self", "workingDir": "`+dir+`", "prompt": "[[run touch stepped]] [[say <WORKFLOW_OUTPUT>{}</WORKFLOW_OUTPUT>]]"}}}`), 0o600))
	}
	opener := w.Say(w.Ann, w.Topics, "@Claude /host box")
	w.Follow(w.Ann, opener, "@Claude /workflow run bad", "box:"+w.there+"/api does not exist")
	w.Reply(w.Ann, opener, "@Claude /workflow run good")
	step := w.submitted("[[run touch stepped]]")
	w.Wait(sim.Under(opener), sim.Containing("1/1"))
	w.Await(step.ID, func(info session.Info) bool { return info.Status == session.Closed })
	if _, err := os.Stat(w.there + "/web/stepped"); err != nil || step.Host != "box" {
		t.Errorf("the step ran in %s: %v", step.Where(), err)
	}
}
