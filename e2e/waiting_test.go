package e2e

import (
	"slices"
	"strings"
	"testing"

	"botmux/adapters/scripted"
	"botmux/assets/texts"
	"botmux/lark/feature/repos"
	"botmux/lark/sim"
	"botmux/terminal/testtool"
)

func TestAMessageThatIsEditedBehindThePickerRunsAsEdited(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.withProjects("api", "web")
	w.start()
	topic := w.open("first")
	picker := w.repoPicker(topic)
	second := w.reply(topic, "[[say mistaken]]")
	w.Wait(sim.Under(topic), sim.Containing(repos.ProjectHeld.Zh))
	must(t, w.Edit(second.ID, sim.Text("[[say corrected]]")))
	w.Choose(w.ann, picker, "api")
	w.answer(topic, "corrected")
	expectIn(t, w.lastRequest().Prompt, "first\n\n[[say corrected]]")
}

func TestOneOfTheMessagesThatThePickerMergedCanStillBeRecalledOrEdited(t *testing.T) {
	t.Parallel()
	w := newWorld(t, settings{"env": settings{scripted.FaultsVar: "dialog"}}) // so that the prompt waits
	w.withProjects("api", "web")
	w.start()
	topic := w.open("first")
	picker := w.repoPicker(topic)
	recalled := w.reply(topic, "regretted")
	w.Wait(sim.After(recalled), sim.Containing(repos.ProjectHeld.Zh)) // messages that come together share one such notice
	edited := w.reply(topic, "[[say mistaken]]")
	w.Wait(sim.After(edited), sim.Containing(repos.ProjectHeld.Zh))
	w.Choose(w.ann, picker, "api")
	dialog := w.Wait(sim.Under(topic), isRequestCard, sim.WithButton("Enter"))
	must(t, w.Recall(recalled.ID))
	must(t, w.Edit(edited.ID, sim.Text("[[say corrected]]")))
	since := len(w.Calls())
	eventually(t, "the edit to be read, and read again once it has been applied", func() bool {
		other := func(call sim.Call) bool { return call.API != sim.Get || !strings.Contains(call.Path, edited.ID) }
		return len(slices.DeleteFunc(w.Calls()[since:], other)) >= 2
	})
	w.Click(w.ann, dialog, "Enter")
	w.answer(topic, "corrected")
	expectIn(t, w.lastRequest().Prompt, "first\n\n[[say corrected]]")
}

func TestRecallsAndEditsReachWhatWaitsBehindATurnOfTheRealClaudeCode(t *testing.T) {
	testtool.Full(t)
	t.Parallel()
	withRealCLI(t, "claude-code", "claude", func(t *testing.T, w *world) {
		w.start()
		topic := w.open("[[wait gate]] [[say one]]")
		w.reach("gate")
		recalled, edited := w.reply(topic, "regretted"), w.reply(topic, "[[say mistaken]]")
		eventually(t, "both to be typed ahead", func() bool { return strings.Contains(w.screen(w.pane()), "mistaken") })
		must(t, w.Recall(recalled.ID))
		w.answer(topic, texts.Withdrawn.Zh)
		must(t, w.Edit(edited.ID, sim.Text("[[say corrected]]")))
		eventually(t, "the edit to be typed", func() bool { return strings.Contains(w.screen(w.pane()), "corrected") })
		w.model.Release("gate")
		w.answer(topic, "corrected")
		if w.submissions("regretted")+w.submissions("mistaken") > 0 {
			t.Errorf("the model was sent %q", w.lastRequest().Prompt)
		}
	})
}
