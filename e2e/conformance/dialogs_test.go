package conformance

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"botmux/adapters"
	"botmux/adapters/adaptertest"
	"botmux/session"
	"botmux/session/sessiontest"
)

// asked waits for a request that is open and has not been handled before.
func asked(chat *sessiontest.Chat, kind adapters.DialogKind, handled ...session.Request) session.Request {
	return sessiontest.Await(chat, func(r session.Request) bool {
		return r.Dialog.Kind == kind && !slices.ContainsFunc(handled, func(old session.Request) bool { return old.ID == r.ID })
	})
}

func decide(chat *sessiontest.Chat, r session.Request, decision adapters.Decision) {
	chat.Do(session.Decide{Request: r.ID, Dialog: r.Dialog.ID, Decision: decision})
}

func TestApprovals(t *testing.T) {
	each(t, func(t *testing.T, tr trial) {
		tr.SetProfile(func(p *session.Profile) { p.KeepApprovals = true })
		tr.Run()
		chat := tr.Open()
		exists := func(name string) bool {
			_, err := os.Stat(filepath.Join(tr.Dir, name))
			return err == nil
		}

		ref := chat.Say("[[run touch allowed]][[say done]]")
		first := asked(chat, adapters.Permission)
		behind := chat.Say("1 yes [[say later]]")
		tr.Stop()
		tr.Run()
		if !strings.Contains(first.Dialog.Detail, "touch allowed") || exists("allowed") {
			t.Fatalf("ran already (%t), or does not show the command: %+v", exists("allowed"), first)
		}
		decide(chat, first, adapters.Decision{Allow: true})
		chat.Settled(ref)
		chat.Settled(behind)
		if !exists("allowed") {
			t.Error("the allowed command did not run")
		}

		ref = chat.Say("[[run touch denied]][[say done]]")
		decide(chat, asked(chat, adapters.Permission, first), adapters.Decision{Comment: "not now"})
		chat.Settled(ref)
		tr.exchange(t, chat, "after")
		if exists("denied") {
			t.Error("the denied command ran")
		}
		settledOnce(t, chat)
	}, approvals)
}

func TestQuestions(t *testing.T) {
	each(t, func(t *testing.T, tr trial) {
		tr.Run()
		chat := tr.Open()
		if tr.asking != "" {
			chat.Settled(chat.Say(tr.asking))
		}
		var handled []session.Request
		for _, answer := range []string{"Blue", "淡紫色 please"} {
			ref := chat.Say("[[ask Which colour? | Red | Blue]]")
			r := asked(chat, adapters.Questions, handled...)
			if q := r.Dialog.Questions; len(q) != 1 || q[0].Text != "Which colour?" || len(q[0].Options) != 2 {
				t.Fatalf("%+v", r)
			}
			decide(chat, r, adapters.Decision{Allow: true, Answers: [][]string{{answer}}})
			if got := chat.Answer(ref); !strings.Contains(got, answer) {
				t.Errorf("the model did not get %q: %s", answer, got)
			}
			handled = append(handled, r)
		}
		settledOnce(t, chat)
	}, questions)
}

func TestSeveralQuestionsAtOnce(t *testing.T) {
	each(t, func(t *testing.T, tr trial) {
		tr.Run()
		chat := tr.Open()
		if tr.asking != "" {
			chat.Settled(chat.Say(tr.asking))
		}
		option := func(label string) string { return `{"label":"` + label + `","description":"that"}` }
		question := func(id, text, more string, labels ...string) string {
			return `{"header":"` + id + `","question":"` + text + `",` + more + `"options":[` + option(labels[0]) + "," + option(labels[1]) + "] }"
		}
		tool, one, many := tr.askTool[0], tr.askTool[1], tr.askTool[2]
		ref := chat.Say("[[tool " + tool + ` {"questions":[` + question("A", "Which colours?", many, "Red", "Blue") + "," +
			question("B", "Which size?", one, "Small", "Large") + "] } ]]")
		r := asked(chat, adapters.Questions)
		if len(r.Dialog.Questions) != 2 {
			t.Fatalf("%+v", r)
		}
		decide(chat, r, adapters.Decision{Allow: true, Answers: [][]string{{"Red", "Blue"}, {"Large"}}})
		if got := chat.Answer(ref); !strings.Contains(got, "Red, Blue") || !strings.Contains(got, "Large") {
			t.Error(got)
		}
	}, surveys)
}

func TestPlanApproval(t *testing.T) {
	each(t, func(t *testing.T, tr trial) {
		tr.SetProfile(func(p *session.Profile) { p.KeepApprovals = true })
		tr.Run()
		chat := tr.Open()
		chat.Settled(chat.Say("/plan"))
		const plan = "# Paint it"
		if id := chat.Info().Conversation; id != "" { // for a CLI that keeps its plans in files
			adaptertest.Write(t, filepath.Join(filepath.Dir(tr.Dir), "home/.gemini/tmp/work", id, "plans/plan.md"), plan)
		}
		chat.Say(strings.ReplaceAll(tr.proposal, "{plan}", plan))
		r := asked(chat, adapters.Plan)
		if !strings.Contains(r.Dialog.Detail, plan) {
			t.Fatalf("%+v", r)
		}
		before := len(tr.model.Requests())
		decide(chat, r, adapters.Decision{Allow: true})
		sessiontest.Await(chat, func(a session.Answer) bool {
			return len(tr.model.Requests()) > before && !a.Local && !strings.HasPrefix(a.Text, plan)
		})
	}, plans)
}
