package changes

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"botmux/bridge"
	"botmux/lark/sim"
	"botmux/session"
	"botmux/store"
	"botmux/store/config"
)

// heard returns what the model was last asked.
func (w *world) heard() string {
	all := w.Rig.Model.Requests()
	parts := all[len(all)-1].Parts
	var text string
	for _, part := range parts {
		if strings.Contains(part.Text, "bmx-") {
			text = part.Text
		}
	}
	return text
}

func TestUndoGoesBackTurnByTurnAndRedoReturns(t *testing.T) {
	t.Parallel()
	w := newWorld(t).start()
	th, _ := w.begin("[[run echo 1 >a.txt; echo new >new.txt]]")
	second := th.turn("echo 2 >a.txt; rm b.txt; echo kept >c.txt")
	th.ask("/redo", nothingToRedo.En)
	w.write("c.txt", "the user's\n")

	undone := th.press(second, "Undo", turnUndone.With(2).En)
	w.Contains(undone.Text, changedSince.En, "c.txt")
	w.holds("a.txt", "1\n", "b.txt", "b\n", "c.txt", "the user's\n", "new.txt", "new\n")
	th.ask("/undo 2", alreadyUndone.With(2).En)
	w.lacks(th.ask("/diff", wholeTitle.En).Text, "b.txt")
	th.ask("/undo", turnUndone.With(1).En)
	w.holds("a.txt", "one\ntwo\nthree\n", "new.txt", absent)
	th.ask("/undo", nothingToUndo.En)

	th.turn("true")
	w.Contains(w.heard(), "undid the file changes of turn 2", "turn 1", "new.txt", "left as they are")
	th.turn("true")
	w.lacks(w.heard(), "undid")

	th.ask("/redo", turnRedone.With(1).En)
	th.press(undone, "Redo", turnRedone.With(2).En)
	w.holds("a.txt", "2\n", "b.txt", absent, "c.txt", "the user's\n", "new.txt", "new\n")

	// The daemon died once it had stored an undo.
	w.Stop()
	all, err := store.Read(w.Rig.DB, func(tx *store.Tx) ([]turn, error) { return turns.Values(tx, "") })
	w.Must(err)
	for _, t := range all {
		if t.Number == 2 {
			w.Must(store.Bucket[[]chore]("changes-chores").Save(w.Rig.DB, th.id, []chore{{Restore: &restore{Turn: t.ID}}}))
		}
	}
	w.write("b.txt", "b\n")
	w.Start()
	w.WaitN(2, sim.Titled(turnUndone.With(2).En))
	w.holds("a.txt", "1\n", "b.txt", "b\n")
}

func TestUndoAsksFirstWhereOthersMayHaveWritten(t *testing.T) {
	t.Parallel()
	w := newWorld(t).start()
	th, _ := w.begin("[[say hello]]")
	prompt := th.stalled("echo agent >a.txt", "person")
	w.write("b.txt", "the user's\n")
	w.Rig.Model.Release("person")
	th.finished(prompt)
	question := th.ask("/undo", undoQuestion.With(2).En)
	w.Contains(question.Text, "a.txt", "b.txt", personMayHaveWritten.En)
	w.Click(w.Ann, question, "Cancel")
	w.Wait(sim.Is(question), sim.Containing(undoCancelled.En))
	w.holds("a.txt", "agent\n", "b.txt", "the user's\n")

	prompt = th.stalled("echo again >a.txt", "topic")
	other, _ := w.begin("[[run echo other >other.txt]]")
	w.Rig.Model.Release("topic")
	th.finished(prompt)
	other.ask("/undo", "worked in the same checkout")
	question = th.ask("/undo", "worked in the same checkout")
	w.holds("a.txt", "again\n", "other.txt", "other\n")
	th.press(question, undoAnywayLabel.En, turnUndone.With(3).En)
	w.holds("a.txt", "agent\n", "other.txt", absent)
}

func TestUndoNamesNoTopicOfAnotherChat(t *testing.T) {
	t.Parallel()
	w := newWorld(t).start()
	th, _ := w.begin("[[say hello]]")
	prompt := th.stalled("echo agent >a.txt", "private")
	dm := w.DM(w.Ann, w.Claude)
	w.Wait(sim.In(dm), sim.After(w.Say(w.Ann, dm, "salaries [[say noted]]")), sim.Containing("⏱"), sim.Not(sim.WithButton("Stop")))
	w.Rig.Model.Release("private")
	th.finished(prompt)
	w.lacks(th.ask("/undo", otherChatMayHaveWritten.En).Text, "salaries")
}

func TestOnlyOperatorsAndTheSenderUndoATurn(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Rig.SetProfile(func(p *session.Profile) { p.TrustGuests = true })
	w.Change(w.Claude, func(b *config.Bot) { b.TrustGuests, b.GlobalGrants = true, []string{w.Bob.OpenID(w.Claude)} })
	th, first := w.start().begin("[[run echo ann >a.txt]]")
	w.Follow(w.Bob, th.opener, "@Claude /undo", notYourTurn.With(1).En)
	w.Refused(w.Click(w.Bob, first, "Undo"), notYourTurn.With(1))
	th.finished(w.Reply(w.Bob, th.opener, "@Claude [[run echo bob >b.txt]]"))
	w.Follow(w.Bob, th.opener, "@Claude /commit x", "operator")
	w.Follow(w.Bob, th.opener, "@Claude /undo", turnUndone.With(2).En)
	w.holds("a.txt", "ann\n", "b.txt", "b\n")
	th.ask("/redo", turnRedone.With(2).En)

	w.Change(w.Claude, func(b *config.Bot) { b.SandboxPaths.Deny = []string{filepath.Join(w.dir, "a.txt")} })
	w.lacks(w.Follow(w.Bob, th.opener, "@Claude /diff", "b.txt").Text, "a.txt")
	th.ask("/diff", "a.txt")
	w.Change(w.Claude, func(b *config.Bot) { b.SandboxPaths.Deny = []string{w.dir} })
	w.Follow(w.Bob, th.opener, "@Claude /diff", noChanges.En)
}

func TestAFileIsHeldAgainstTheStepsOfItsTurn(t *testing.T) {
	at := func(seconds int) time.Time { return time.Unix(int64(1000+seconds), 0) }
	steps := []bridge.Step{
		{Detail: "/work/src/main.go", Began: at(0), Ended: at(2)},
		{Detail: `make >"my notes.txt" data.txt`, Began: at(10), Ended: at(20)},
	}
	for _, c := range []struct {
		name                       string
		written                    time.Time
		named, explained, possible bool
	}{
		{"src/main.go", at(1), true, true, true},
		{"src/main.go", at(5), true, false, false},
		{"src/main.go", at(15), true, false, true},
		{"my notes.txt", at(15), true, true, true},
		{"a.txt", at(15), false, false, true},
		{"a.txt", at(25), false, false, false},
		{"data.txt", time.Time{}, true, true, true},
	} {
		if named, explained, possible := account(c.name, c.written, ending{Steps: steps}); named != c.named || explained != c.explained || possible != c.possible {
			t.Errorf("%+v: got %v %v %v", c, named, explained, possible)
		}
	}
}
