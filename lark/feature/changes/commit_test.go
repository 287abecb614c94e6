package changes

import (
	"os"
	"path/filepath"
	"testing"

	"botmux/lark/sim"
	"botmux/session/git"
	"botmux/store"
)

func (w *world) hook(name, script string) {
	w.write(".git/hooks/"+name, "#!/bin/sh\n"+script+"\n")
	w.Must(os.Chmod(filepath.Join(w.dir, ".git/hooks", name), 0o755))
}

func (w *world) expectCommit(subject, files string) {
	w.T.Helper()
	if got := w.git("show", "--format=%s", "--name-only"); got != subject+"\n\n"+files {
		w.T.Errorf("the commit is:\n%s", got)
	}
}

func TestCommitTakesTheTopicsChangesAndNoOthers(t *testing.T) {
	t.Parallel()
	w := newWorld(t).start()
	w.write("b.txt", "staged\n")
	w.git("add", "b.txt")
	w.write("a.txt", "mine\none\ntwo\nthree\n")
	th, _ := w.begin("[[run echo four >>a.txt; echo new >new.txt]]")
	th.turn("echo undone >gone.txt")
	th.ask("/undo", turnUndone.With(2).En)

	w.hook("pre-commit", "echo not today; exit 1")
	w.Contains(th.ask("/commit refused", commitFailed.En).Text, "not today")
	w.hook("pre-commit", "true")
	th.ask("/commit -m “修复 $(touch x) --amend”", "Committed")
	w.expectCommit("修复 $(touch x) --amend", "a.txt\nnew.txt")
	if status, committed := w.git("status", "--short"), w.git("show", "HEAD:a.txt"); status != " M a.txt\nM  b.txt" || committed != "one\ntwo\nthree\nfour" {
		t.Errorf("a.txt was committed as %q, and left is:\n%s", committed, status)
	}
	th.ask("/commit", git.NothingToCommit.En)

	// The mock model takes its words from the prompt, which names this file.
	th.turn(`echo 1 >"$(printf '\133\133say Add a file\135\135')"`)
	th.ask("/commit", "Committed")
	w.expectCommit("Add a file", "[[say Add a file]]")
	th.ask("/undo", "Undo turn 3?")
	th.press(w.Wait(sim.WithButton(undoAnywayLabel.En)), undoAnywayLabel.En, turnUndone.With(3).En)
	th.ask("/commit Take it back", "Committed")
	w.expectCommit("Take it back", "[[say Add a file]]")

	// The daemon died after it had made the commit, and before it had said so.
	w.Stop()
	order := commitOrder{Dir: w.where(), Request: git.Commit{Message: "Take it back", All: true}, Parent: &git.Revision{ID: w.git("rev-parse", "HEAD~")}}
	w.Must(store.Bucket[commitOrder]("changes-commits").Save(w.Rig.DB, th.id, order))
	head := w.git("rev-parse", "HEAD")
	w.Start()
	w.WaitN(2, sim.Titled("Committed "+head[:7]))

	th.turn(`echo 1 >"$(printf '\133\133fail 400\135\135')"`)
	th.ask("/commit", noMessageWritten.En)
	if now := w.git("rev-parse", "HEAD"); now != head {
		t.Errorf("committed %s", w.git("show"))
	}
}

func TestCommitAsksAboutFilesThatAnotherTopicWrote(t *testing.T) {
	t.Parallel()
	w := newWorld(t).start()
	th, _ := w.begin("[[say hello]]")
	prompt := th.stalled("echo agent >a.txt", "g")
	w.begin("[[run echo other >b.txt]]")
	w.Rig.Model.Release("g")
	w.Contains(th.finished(prompt).Text, mayBeOthers.En)
	question := th.ask("/commit Mine", commitQuestion.En)
	w.Contains(question.Text, "b.txt")
	th.press(question, commitWithoutLabel.En, "Committed")
	w.expectCommit("Mine", "a.txt")
	w.holds("b.txt", "other\n")
}

func TestAMessageIsTakenOutOfItsWrapping(t *testing.T) {
	for typed, want := range map[string]string{
		`"Fix it"`: "Fix it", `-m 'Fix it'`: "Fix it", "「修复」": "修复", `"a" and "b"`: `"a" and "b"`, "-more": "-more", `-m ""`: "", `"`: `"`,
	} {
		if got := typedMessage(typed); got != want {
			t.Errorf("%s became %s", typed, got)
		}
	}
	for answer, want := range map[string]string{
		"```text\nFix it\n\nBody\n```": "Fix it\n\nBody", "提交说明：\n\n```\n修复\n```\n": "修复", "Fix it\n\n```\ncode\n```": "Fix it\n\n```\ncode\n```",
	} {
		if got := writtenMessage(answer); got != want {
			t.Errorf("%q became %q", answer, got)
		}
	}
}
