package changes

import (
	"os"
	"testing"

	"botmux/lark/sim"
	"botmux/lark/topic"
	"botmux/session"
	"botmux/terminal/testtool"
)

func TestAConfinedTopicWorksInAWorktreeAndLandsWithItsHooksConfined(t *testing.T) {
	t.Parallel()
	testtool.Need(t, "bwrap")
	w := newWorld(t)
	outside := t.TempDir()
	// The owner's hooks and setup all run a script of the project, as "npm test" would.
	w.write("script", "touch $1.log "+outside+"/$1 2>/dev/null; true\n")
	w.write("check.sh", "true\n")
	w.git("add", "-A")
	w.git("commit", "-qm", "Scripts")
	remote := w.withRemote()
	for _, name := range []string{"post-checkout", "post-merge", "pre-push"} {
		w.hook(name, "sh check.sh "+name)
	}
	w.set(w.Claude, topic.WorktreeSettings{Worktree: true, WorktreeSetup: "sh check.sh setup"})
	w.write(".git/info/exclude", ".env\n.worktreeinclude\n")
	w.write(".worktreeinclude", ".env\n")
	w.write(".env", "secret\n")
	w.Rig.SetProfile(func(p *session.Profile) { p.ConfineAll, p.Sandbox.Deny = true, []string{w.dir + "/.env"} })

	th, _ := w.start().begin("[[run cat .env >read.log; cp script check.sh; git commit -qam Script; git push -q --no-verify origin HEAD:own; echo no >" + w.dir + "/a.txt]]")
	tree := th.checkout()
	tree.holds(".env", "secret\n", "read.log", "")
	w.same("its commit", tree.git("log", "-1", "--format=%s"), "Script")
	w.same("what it pushed itself", remote.git("branch", "--list", "own"), "")
	w.holds("a.txt", "one\ntwo\nthree\n")

	shown := th.ask("/merge", "Script")
	prompt := th.stalled("true", "g")
	th.ask("/pr", landWhileBusy.En)
	w.Rig.Model.Release("g")
	th.finished(prompt)
	th.ask("/pr", "Pushed")
	w.same("what was pushed", remote.git("log", "-1", "--format=%s", tree.git("branch", "--show-current")), "Script")
	th.press(shown, "Merge", "Merged")
	tree.holds("pre-push.log", "")
	w.holds("post-merge.log", "")

	w.git("push", "-q", "--no-verify", "origin", "main")
	next, _ := w.begin("Next")
	w.Wait(sim.Under(next.opener), sim.Containing(wtSetUp.En))
	next.checkout().holds("post-checkout.log", "", "setup.log", "")
	if escaped, _ := os.ReadDir(outside); len(escaped) > 0 {
		t.Errorf("%v ran outside the sandbox", escaped)
	}
	th.close()
	w.Wait(sim.Under(th.opener), sim.Containing("was removed"))
}
