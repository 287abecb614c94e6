package changes

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"botmux/lark/api"
	"botmux/lark/feature/conversations"
	"botmux/lark/feature/featuretest"
	"botmux/lark/feature/repos"
	"botmux/lark/feature/sessions"
	"botmux/lark/sim"
	"botmux/lark/topic"
	"botmux/session"
	"botmux/store"
	"botmux/store/config"
)

func (w *world) set(app *sim.App, settings topic.WorktreeSettings) {
	w.Change(app, func(b *config.Bot) { b.Further = []any{&settings} })
}

// in is the same world, whose git, write and holds act on another checkout.
func (w *world) in(dir string) *world { return &world{World: w.World, dir: dir, far: w.far} }

func (th *thread) info() session.Info {
	info, err := th.Rig.Info(th.id)
	th.Must(err)
	return info
}

// checkout is where the topic's next message runs.
func (th *thread) checkout() *world { return th.in(th.info().Coming().Dir) }

// isolated opens a topic in a worktree of its own, and waits for its first turn.
func (w *world) isolated(branch, shell string) *thread {
	w.T.Helper()
	opener := w.Say(w.Ann, w.Topics, "@Claude /worktree "+branch)
	prompt := w.Reply(w.Ann, opener, "@Claude [[run "+shell+"]]")
	th := &thread{w, opener, w.Input(w.Claude, prompt).Session.ID}
	th.finished(prompt)
	return th
}

func (w *world) same(what string, got, want any) {
	w.T.Helper()
	if got != want {
		w.T.Errorf("%s: %v, want %v", what, got, want)
	}
}

func (w *world) listed() []Worktree {
	all, err := featuretest.Call(w.World, ListWorktrees, api.None{})
	w.Must(err)
	return all
}

func TestWorktreeMovesATopicAndItsSecondBotWithTheirConversations(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.write(".worktreeinclude", "env.log\n")
	w.write("env.log", "included\n")
	w.write("other.log", "not\n")
	w.set(w.Claude, topic.WorktreeSettings{WorktreeSetup: `printf '1%%\rbuilt %s with %s\n' "$BOTMUX_BRANCH" "$(cat env.log)" | tee built.log; echo a-long-secret`})
	w.Change(w.Claude, func(b *config.Bot) { b.Env = map[string]string{"TOKEN": "a-long-secret"} })
	second := w.AddBot("Codex")
	w.Change(second, func(b *config.Bot) { b.Host = w.host() })
	w.Start(second).Rig.Run()
	th, _ := w.begin("the walrus [[run echo shared >a.txt]]")
	th.ask("/worktree a..b", "cannot be the name of a branch")

	prompt := th.stalled("true", "g")
	made := th.ask("/worktree “ｆｉｘ／登录”", wtSetUp.En)
	next := th.Reply(th.Ann, th.opener, "@Claude [[run cp built.log a.txt]]")
	w.Rig.Model.Release("g")
	w.Contains(th.finished(prompt).Card.Title, "Ready") // the move cut no turn off
	th.Wait(sim.After(next), sim.Containing("1 file"))
	tree := th.checkout()
	w.Contains(made.Text, "fix/登录", tree.dir, "built fix/登录 with included", "stays in "+w.dir)
	w.lacks(made.Text, "a-long-secret", "1%")
	w.same("its directory", tree.dir, w.dir+"-wt-fix")
	tree.holds("a.txt", "1%\rbuilt fix/登录 with included\n", "other.log", absent)
	w.holds("a.txt", "shared\n")
	w.same("the user's branch", w.git("branch", "--show-current"), "main")
	requests := w.Rig.Model.Requests()
	w.same("it remembers", requests[len(requests)-1].Contains("the walrus"), true)
	w.Contains(w.heard(), "You work in "+tree.dir)
	th.turn("true")
	w.lacks(w.heard(), "You work in")
	th.ask("/worktree", "already in the worktree")
	w.same("worktrees", len(w.listed()), 1)

	// This bot would start in the shared checkout.
	w.Change(second, func(b *config.Bot) { b.OncallChats = []config.OncallChat{{ChatID: w.Topics.ID, WorkingDir: w.dir}} })
	w.Follow(w.Ann, th.opener, "@Codex [[run echo pwd=$PWD.]]", "pwd="+tree.dir+".")
	th.close()
	w.Follow(w.Ann, th.opener, "@Codex [[run echo pwd=$PWD.]]", "pwd="+tree.dir+".")
	w.same("cards about keeping it", len(w.Messages(sim.Titled("Worktree kept"))), 0)
}

func TestClosingKeepsWorkAndResumingReturnsToTheSamePath(t *testing.T) {
	t.Parallel()
	w := newWorld(t, sessions.Feature, conversations.Feature).start()
	th := w.isolated("", "echo mine >new.txt")
	tree := th.checkout()
	w.same("its branch", tree.git("branch", "--show-current"), "wt/1")
	resume := func() {
		closed := w.Messages(sim.WithButton("Resume"))
		th.press(closed[len(closed)-1], "Resume", "")
	}

	w.Contains(th.ask("/close", "nowhere else").Text, tree.dir, "new.txt")
	kept := w.listed()
	w.same("what is listed", len(kept) == 1 && kept[0].Kept && kept[0].Dir == tree.dir && kept[0].Bytes > 20, true)
	resume()
	th.turn("git add -A; git commit -qm Unmerged")
	w.Contains(th.ask("/close", "neither merged nor pushed").Text, "Unmerged")
	tree.holds("new.txt", "mine\n")

	w.git("merge", "--squash", "wt/1")
	w.git("commit", "-qm", "Squashed")
	resume()
	th.ask("/close", "was removed")
	tree.holds("a.txt", absent)
	w.same("what is listed", len(w.listed()), 0)
	w.same("the next topic's directory", w.isolated("", "true").checkout().dir, w.dir+"-wt-2")

	resume()
	th.turn("echo again >>new.txt")
	tree.holds("new.txt", "mine\nagain\n")
	stale := th.ask("/discard", "new.txt")
	tree.write("later.txt", "the user's\n")
	w.Refused(w.Click(w.Ann, stale, "Discard"), discardMoved)
	question := th.ask("/discard", "later.txt")
	w.same("Bob's click", w.Click(w.Bob, question, "Discard").Type, "error")
	tree.holds("later.txt", "the user's\n")
	th.press(question, "Discard", wtDiscarded.With(tree.where()).En)
	tree.holds("later.txt", absent)
	w.same("its branch and session", w.git("branch", "--list", "wt/1")+string(th.info().Status), "closed")
	w.Ask(w.Ann, "@Claude /discard", discardNothing.En)
}

func TestEachNewTopicGetsAWorktreeAndAFailureAsks(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.set(w.Claude, topic.WorktreeSettings{Worktree: true, WorktreeSetup: "echo no compiler; exit 3"})
	w.write("sub/x", "x\n")
	w.git("add", "-A")
	w.git("commit", "-qm", "second")
	w.Change(w.Claude, func(b *config.Bot) { b.DefaultWorkingDir = filepath.Join(w.dir, "sub") })
	th, _ := w.start().begin("Fix login")
	w.same("its directory", th.info().Dir, w.dir+"-wt-fix-login/sub")
	w.Contains(w.Wait(sim.Containing("worktreeSetup failed")).Text, "no compiler", "exit status 3")

	w.git("branch", "-m", "wt/fix-login", "moved")
	w.git("branch", "wt") // no branch can now be called wt/…
	for _, answer := range []struct{ label, dir string }{{wtShare.En, w.dir + "/sub"}, {wtAgain.En, w.dir + "-wt-run-echo-pwd-pwd/sub"}} {
		before := len(w.Rig.Model.Requests())
		opener := w.Say(w.Ann, w.Topics, "@Claude [[run echo pwd=$PWD.]]")
		question := w.Wait(sim.Under(opener), sim.Titled(wtFailedTitle.En))
		w.Wait(sim.Under(opener), sim.Containing(wtUndecided.En))
		w.same("prompts that ran meanwhile", len(w.Rig.Model.Requests()), before)
		if answer.label == wtAgain.En {
			w.git("branch", "-D", "wt")
		}
		w.Click(w.Ann, question, answer.label)
		w.Wait(sim.Under(opener), sim.Containing("pwd="+answer.dir+"."))
	}

	// Node's setting covers only the defaultWorkingDir, and neither does anything outside a repository.
	w.set(w.Claude, topic.WorktreeSettings{AutoWorktree: true})
	auto, _ := w.begin("修复")
	w.same("with Node's setting", auto.info().Dir, w.dir+"-wt-1/sub")
	plain := t.TempDir()
	w.Change(w.Claude, func(b *config.Bot) { b.DefaultWorkingDir = plain })
	outside, _ := w.begin("hello")
	w.same("outside a repository", outside.info().Dir, plain)
	outside.ask("/worktree", "is not in a git repository")
	w.Change(w.Claude, func(b *config.Bot) { b.OncallChats = []config.OncallChat{{ChatID: w.Topics.ID, WorkingDir: w.dir}} })
	bound, _ := w.begin("hello")
	w.same("in another directory", bound.info().Dir, w.dir)
}

func TestThePickerPutsAWorktreeFirstWhereAnotherTopicWorks(t *testing.T) {
	t.Parallel()
	w := newWorld(t, repos.Feature)
	name := filepath.Base(w.dir)
	w.Change(w.Claude, func(b *config.Bot) { b.DefaultWorkingDir, b.WorkingDirs = "", []string{w.dir} })
	w.start()
	open := func(title string) (opener, picker sim.Message) {
		opener = w.Say(w.Ann, w.Topics, "@Claude "+title+" [[run echo pwd=$PWD.]]")
		return opener, w.Wait(sim.Under(opener), sim.Titled("Choose a project"))
	}
	opener, picker := open("Apart")
	w.Click(w.Ann, picker, "New worktree")
	w.Choose(w.Ann, w.Wait(sim.Is(picker), sim.WithButton("repository itself")), name)
	w.Wait(sim.Under(opener), sim.Containing("pwd="+w.dir+"-wt-apart"))

	opener, picker = open("Shared")
	w.lacks(picker.Text, "in use")
	w.Choose(w.Ann, picker, name+" (main)")
	w.Wait(sim.Under(opener), sim.Containing("pwd="+w.dir+"."))

	opener, picker = open("Third")
	w.Contains(picker.Text, "in use by the topic “Shared")
	w.Contains(picker.Card.Controls[0].Label, "New worktree of "+name)
	w.Click(w.Ann, picker, "New worktree of")
	w.Wait(sim.Under(opener), sim.Containing("pwd="+w.dir+"-wt-third"))

	w.Follow(w.Ann, opener, "@Claude /repo wt 1 -x", "cannot be the name of a branch")
	w.Follow(w.Ann, opener, "@Claude /repo wt "+t.TempDir(), "is not in a git repository")
	w.Follow(w.Ann, opener, "@Claude /repo wt "+w.dir+" feat/x", "Worktree feat/x")
	w.Follow(w.Ann, opener, "@Claude [[run git branch --show-current; echo pwd=$PWD.]]", "pwd="+w.dir+"-wt-feat-x.")
}

func TestCdLeavesAWorktreeThatWasNeverUsed(t *testing.T) {
	t.Parallel()
	w := newWorld(t, repos.Feature).start()
	th, _ := w.begin("Hello")
	th.ask("/worktree", "wt/hello")
	th.ask("/cd "+w.dir, "goes on in")
	th.ask("[[run echo pwd=$PWD.]]", "pwd="+w.dir+".")
	th.close()
	w.Wait(sim.Containing(wtRemoved.With(w.dir + "-wt-hello").En))
}

func TestAWorktreeCanStartFromAnotherAsItIs(t *testing.T) {
	t.Parallel()
	w := newWorld(t).start()
	parent := w.isolated("", "echo 1 >c.txt; git add c.txt; git commit -qm c; echo 2 >a.txt; rm b.txt; mkdir b.txt; echo 3 >b.txt/in; echo 4 >x.log; ln -s /etc link")
	from := parent.checkout()
	opener := w.Say(w.Ann, w.Topics, "a fork")
	place := parent.place()
	place.Root, place.Thread = opener.ID, ""
	w.Must(w.Rig.DB.Update(func(tx *store.Tx) error {
		w.Must(w.Set.Topics.WantWorktree(tx, place, topic.WorktreeWish{Dir: from.where(), Title: "fork", AsItIs: true}))
		return w.Set.Topics.Enter(tx, place, from.where(), session.Input{Text: "[[run echo pwd=$PWD.]]", Vouched: true})
	}))
	fork := w.in(w.dir + "-wt-fork")
	w.Wait(sim.Under(opener), sim.Containing("pwd="+fork.dir+"."))
	fork.holds("a.txt", "2\n", "b.txt/in", "3\n", "c.txt", "1\n", "x.log", absent)
	w.same("its status", fork.git("status", "--porcelain"), from.git("status", "--porcelain"))
	w.same("its commit", fork.git("rev-parse", "HEAD"), from.git("rev-parse", "HEAD"))
	link, _ := os.Readlink(filepath.Join(fork.dir, "link"))
	w.same("a link", strings.TrimSpace(link), "/etc")
}
