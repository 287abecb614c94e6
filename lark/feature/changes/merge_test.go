package changes

import (
	"os"
	"path/filepath"
	"testing"

	"botmux/assets/texts"
	"botmux/lark/outbox"
	"botmux/lark/sim"
	"botmux/lark/topic"
	"botmux/store"
	"botmux/store/config"
)

func (th *thread) place() (place outbox.Place) {
	th.Must(th.Rig.DB.View(func(tx *store.Tx) (err error) { place, _, err = topic.PlaceOf(tx, th.id); return err }))
	return place
}

func (w *world) withRemote() *world {
	remote := w.in(w.T.TempDir())
	remote.git("init", "-q", "--bare", "-b", "main")
	w.git("remote", "add", "origin", remote.dir)
	w.git("push", "-q", "origin", "main")
	return remote
}

func TestMergeTakesExactlyWhatItsCardShowed(t *testing.T) {
	t.Parallel()
	w := newWorld(t).start()
	shared, _ := w.begin("hello")
	shared.ask("/merge", mergeIntoItself.With("main").En)
	th := w.isolated("", "echo agent >>a.txt")
	tree, first := th.checkout(), w.git("rev-parse", "main")
	th.ask("/merge", "Use /commit first")
	w.Change(w.Claude, func(b *config.Bot) { b.GlobalGrants = []string{w.Bob.OpenID(w.Claude)} })
	w.Follow(w.Bob, th.opener, "@Claude /merge", texts.NeedsOperator.En)
	w.same("cards for Bob", len(w.Messages(sim.Titled("Merge"))), 0)
	th.Reply(th.Ann, th.opener, "@Claude /commit Add <at id=all></at> a line")
	shown := th.ask("/merge", "Commits (1)")
	w.Contains(shown.Text, "a line", "+ agent")
	w.same("Bob's click", w.Click(w.Bob, shown, "Merge").Type, "error")

	for _, change := range []func(){
		func() { tree.write("later.txt", "later\n") },
		func() { tree.git("add", "-A"); tree.git("commit", "-qm", "Later") },
		func() {
			w.write("b.txt", "main's\n")
			w.git("commit", "-qam", "On main")
			first = w.git("rev-parse", "main")
		},
	} {
		change()
		th.press(shown, "Merge", mergeMoved.En)
		w.same("main", w.git("rev-parse", "main"), first)
		shown = th.press(w.Wait(sim.Is(shown), sim.WithButton("Look again")), "Look again", "Commits (")
	}

	w.write("a.txt", "the user's\n")
	w.write("notes.txt", "the user's\n")
	th.press(shown, "Merge", "would overwrite uncommitted work")
	w.holds("a.txt", "the user's\n", "later.txt", absent)
	w.git("checkout", "a.txt")
	w.hook("post-merge", "touch merged.log")
	th.close()
	w.Wait(sim.Titled("Worktree kept"))
	th.press(w.Wait(sim.Is(shown), sim.Containing("would overwrite")), "Merge", "Merged wt/1 into main")
	w.holds("a.txt", "one\ntwo\nthree\nagent\n", "b.txt", "main's\n", "later.txt", "later\n", "notes.txt", "the user's\n", "merged.log", "")
	w.same("the user's status", w.git("status", "--porcelain"), "?? notes.txt")
	w.Wait(sim.Is(shown), sim.Containing("Merged"), sim.Not(sim.WithButton("Merge")))
	w.Wait(sim.Containing(wtRemoved.With(tree.where()).En))
}

func TestAConflictChangesNothingAndCanBeHandedToTheAgent(t *testing.T) {
	t.Parallel()
	w := newWorld(t).start()
	th := w.isolated("", "echo agent >a.txt; git commit -qam Agent")
	w.write("a.txt", "user\n")
	w.git("commit", "-qam", "User")
	shown := th.ask("/merge", "Files in conflict (1):\na.txt")
	w.same("a button to merge", sim.WithButton("Merge")(shown), false)
	w.same("what is half merged", w.git("status", "--porcelain")+th.checkout().git("status", "--porcelain"), "")
	w.Click(w.Ann, shown, mergeResolve.En)
	th.finished(shown)
	w.Contains(w.heard(), `Merge the local branch "main" into the current branch "wt/1"`)

	th.turn("git merge -q main; echo both >a.txt; git commit -qam Both")
	th.press(th.press(w.Wait(sim.Is(shown), sim.WithButton("Look again")), "Look again", "+ both"), "Merge", "Merged")
	w.holds("a.txt", "both\n")
}

func TestPRPushesNeverByForceAndPostsTheLink(t *testing.T) {
	t.Parallel()
	w := newWorld(t).start()
	shared, _ := w.begin("hello")
	shared.ask("/pr", "has no remote")
	remote := w.withRemote()
	const link = "https://git.example/shop/pulls/new?head=wt"
	w.Must(os.WriteFile(filepath.Join(remote.dir, "hooks", "post-receive"), []byte("#!/bin/sh\necho '"+link+"'\n"), 0o755))
	shared.ask("/pr", "is the remote's default branch")
	th := w.isolated("", "echo 1 >a.txt")
	tree := th.checkout()
	th.ask("/pr", "Use /commit first")
	th.turn("git commit -qam One; echo 2 >b.txt")
	pushed := th.ask("/pr", link)
	w.Contains(pushed.Text, "b.txt")
	head := tree.git("rev-parse", "HEAD")
	w.same("the remote's branch", remote.git("rev-parse", "wt/1"), head)

	tree.git("commit", "-qa", "--amend", "-m", "Rewritten")
	th.ask("/pr", prRefused.With(texts.Verbatim("")).En)
	w.same("the remote's branch", remote.git("rev-parse", "wt/1"), head)
	tree.git("reset", "-q", "--hard", head)
	th.close()
	w.Wait(sim.Containing(wtRemoved.With(tree.where()).En))
}
