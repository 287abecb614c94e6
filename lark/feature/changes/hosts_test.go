package changes

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"botmux/assets/texts"
	"botmux/lark/sim"
	"botmux/lark/topic"
	"botmux/session"
	"botmux/session/git"
	"botmux/session/host"
	"botmux/session/sessiontest"
	"botmux/store"
	"botmux/store/config"
	"botmux/terminal/testtool"
)

// afar begins the names of the tests whose worlds have their bot on a host.
const afar = "TestTheScenariosHoldOnAHost"

func TestTheScenariosHoldOnAHost(t *testing.T) {
	testtool.Full(t)
	t.Parallel()
	for name, scenario := range map[string]func(*testing.T){
		"diff":        TestATurnEndsWithItsFiguresAndDiffShowsThem,
		"plain":       TestOutsideARepositoryNothingIsKept,
		"answer":      TestTheAnswerDoesNotWaitForTheSnapshotButTheCardDoes,
		"ahead":       TestTurnsTypedAheadOrInTheTerminalHaveTheirOwnChanges,
		"undo":        TestUndoGoesBackTurnByTurnAndRedoReturns,
		"doubts":      TestUndoAsksFirstWhereOthersMayHaveWritten,
		"guests":      TestOnlyOperatorsAndTheSenderUndoATurn,
		"commit":      TestCommitTakesTheTopicsChangesAndNoOthers,
		"strangers":   TestCommitAsksAboutFilesThatAnotherTopicWrote,
		"worktree":    TestWorktreeMovesATopicAndItsSecondBotWithTheirConversations,
		"closing":     TestClosingKeepsWorkAndResumingReturnsToTheSamePath,
		"every topic": TestEachNewTopicGetsAWorktreeAndAFailureAsks,
		"as it is":    TestAWorktreeCanStartFromAnotherAsItIs,
		"merge":       TestMergeTakesExactlyWhatItsCardShowed,
		"conflict":    TestAConflictChangesNothingAndCanBeHandedToTheAgent,
		"push":        TestPRPushesNeverByForceAndPostsTheLink,
	} {
		t.Run(name, scenario)
	}
}

// stall is a hook that hangs the first time, until it is killed. The function waits for that time.
func (w *world) stall() (script string, reached func()) {
	mark := filepath.Join(w.T.TempDir(), "reached")
	return "[ -e " + mark + " ] || { touch " + mark + "; sleep 600; }", func() {
		w.Eventually("the hook to run", func() bool { _, err := os.Stat(mark); return err == nil })
	}
}

// across cuts the link once work is under way, and returns the outcome, which the topic must be told once.
func (th *thread) across(underWay, whileCut func(), outcome string) sim.Message {
	th.T.Helper()
	all := th.Messages()
	since := sim.After(all[len(all)-1])
	underWay()
	th.far.Cut()
	th.Wait(since, sim.Containing(finishesLater.With("box").En))
	whileCut()
	th.far.Restore()
	told := th.Wait(since, sim.Containing(outcome))
	th.ask("/diff 99", "There is no turn") // which comes after whatever else was to be said
	th.same("notices of "+outcome, len(th.Messages(since, sim.Containing(outcome))), 1)
	return told
}

func TestWhatALostLinkCutsShortIsFinishedAndToldOnce(t *testing.T) {
	t.Parallel()
	w := newWorld(t).onHost().start()
	remote := w.withRemote()
	th := w.isolated("", "echo 1 >a.txt")
	tree, nothing := th.checkout(), func() {}
	say := func(text string) { th.Reply(th.Ann, th.opener, "@Claude "+text) }

	prompt := th.stalled("echo 2 >b.txt", "g")
	release := th.holdSnapshots()
	w.Rig.Model.Release("g")
	w.Wait(sim.After(prompt), sim.Mentioning(w.Ann))
	w.Eventually("the turn to end", th.hasChores)
	w.far.Cut()
	w.lacks(th.finished(prompt).Text, "Turn 2")
	release()
	w.far.Restore()
	w.Wait(sim.After(prompt), sim.Containing("Turn 2 · 1 file"), sim.WithButton("Undo"))

	release = th.holdSnapshots()
	th.across(func() { say("/undo"); w.Eventually("the undo to be stored", th.hasChores) }, release, turnUndone.With(2).En)
	tree.holds("a.txt", "1\n", "b.txt", "b\n")

	script, reached := w.stall()
	w.hook("post-commit", script)
	th.across(func() { say("/commit Once"); reached() }, nothing, "Committed")
	w.same("its commits", tree.git("log", "--format=%s"), "Once\nfirst")

	script, reached = w.stall()
	w.Must(os.WriteFile(filepath.Join(remote.dir, "hooks", "post-receive"), []byte("#!/bin/sh\n"+script+"\n"), 0o755))
	th.across(func() { say("/pr"); reached() }, nothing, "is now at")
	w.same("the remote's branch", remote.git("rev-parse", "wt/1"), tree.git("rev-parse", "HEAD"))

	script, reached = w.stall()
	w.hook("post-merge", script)
	shown := th.ask("/merge", "Commits (1)")
	th.across(func() { w.Click(w.Ann, shown, "Merge"); reached() }, nothing, "Merged wt/1 into main")
	w.holds("a.txt", "1\n")
	w.same("the user's status", w.git("status", "--porcelain"), "")
}

func (th *thread) hasChores() bool {
	_, found, _ := store.Bucket[[]chore]("changes-chores").Load(th.Rig.DB, th.id)
	return found
}

func TestWhileItsHostIsAwayATopicIsToldAndNothingIsLeftToHappenLater(t *testing.T) {
	t.Parallel()
	w := newWorld(t).onHost()
	here := w.AddBot("Codex")
	w.Start(here).Rig.Run()
	th, _ := w.begin("[[say hello]]")

	// The same path on another machine is another checkout.
	prompt := th.stalled("echo 1 >a.txt", "g")
	w.Wait(sim.Under(w.Say(w.Ann, w.Topics, "@Codex [[run true]]")), sim.Containing("⏱"), sim.Not(sim.WithButton("Stop")))
	w.Rig.Model.Release("g")
	th.finished(prompt)
	th.ask("/undo", turnUndone.With(2).En)
	branch := func() string { return topic.Branches(t.Context(), w.Rig.Hosts, []session.Info{th.info()})[th.id] }
	w.same("its branch", branch(), "main")

	w.far.Cut()
	w.Eventually("the host to be away", func() bool { return w.Rig.Hosts.State(th.info().At()).Phase == host.Away })
	for _, command := range []string{"/diff", "/redo", "/commit x", "/worktree", "/merge", "/pr"} {
		th.ask(command, "The host box cannot be reached")
	}
	w.same("its branch", branch(), "")
	w.Ask(w.Ann, "@Codex [[run echo 2 >b.txt]]", "1 file")

	th.close()
	w.Eventually("the close to be dealt with", func() bool { h, _, _ := histories.Load(w.Rig.DB, th.id); return h.Cleared > 0 })
	w.far.Restore()
	w.Eventually("the snapshots to be pruned", func() bool {
		for _, parts := range w.Set.Parts {
			w.Must(parts.Prune(time.Now().Add(2 * time.Hour)))
		}
		left, err := os.ReadDir(w.snapshots())
		return err == nil && len(left) == 0
	})
	w.holds("a.txt", "one\ntwo\nthree\n")
	w.same("worktrees", len(w.listed()), 0)
}

// counted notes each call of an op.
type counted struct {
	host.Served
	calls chan<- string
}

func (c counted) Handler(here host.Here) (string, host.Handler) {
	name, handler := c.Served.Handler(here)
	return name, func(ctx context.Context, s *host.Stream) error { c.calls <- name; return handler(ctx, s) }
}

func TestAWarmTurnAsksItsHostOnceBeforeThePromptAndOnceAfter(t *testing.T) {
	t.Parallel()
	feature, calls := withPatience(time.Minute), make(chan string, 1000)
	for i, served := range feature.Ops {
		feature.Ops[i] = counted{served, calls}
	}
	made := func() (names string) {
		for len(calls) > 0 {
			names += <-calls + " "
		}
		return names
	}
	th := worldOf(t, feature).onHost().start().isolated("", "true")
	made()
	prompt := th.stalled("echo 1 >a.txt", "g")
	th.same("before the prompt", made(), "changes.snapshot ")
	th.Rig.Model.Release("g")
	th.Contains(th.finished(prompt).Text, "1 file")
	th.same("after it", made(), "changes.settle ")
}

// fleet stands for a host that gives each session a machine of its own. It has only one.
type fleet struct{ *sessiontest.Far }

func (fleet) Prepare(context.Context, string, func(texts.Text)) error { return nil }
func (fleet) Suspend(context.Context, string) error                   { return nil }

func TestAWorktreeOnASessionsOwnMachineGoesOnlyWithThatOrByDiscard(t *testing.T) {
	t.Parallel()
	w := newWorld(t).onHost()
	w.Rig.Hosts.Set(nil, host.Setup{})
	w.Rig.UseHost("box", fleet{w.far})
	w.set(w.Claude, topic.WorktreeSettings{Worktree: true})
	th, first := w.start().begin("Own [[run echo 1 >a.txt]]")
	tree := th.checkout()
	w.Contains(first.Text, "Turn 1 · 1 file")
	th.ask("/commit Mine", "Committed")
	th.press(th.ask("/merge", "Commits (1)"), "Merge", "Merged")
	w.same("worktrees", len(w.listed()), 1)

	th.close()
	question := th.ask("/discard", "holds nothing")
	tree.holds("a.txt", "1\n")
	th.press(question, "Discard", wtDiscarded.With(tree.where()).En)
	tree.holds("a.txt", absent)
}

func TestAHostIsNotBelievedWhenGitCannotHaveSaidIt(t *testing.T) {
	t.Parallel()
	feature := withPatience(time.Minute)
	feature.Ops = slices.DeleteFunc(feature.Ops, func(o host.Served) bool { name, _ := o.Handler(host.Here{}); return name == outgoingOp.Name })
	feature.Ops = append(feature.Ops, host.Op[request[none], git.Outgoing]{Name: outgoingOp.Name, Run: func(context.Context, host.Here, request[none]) (git.Outgoing, error) {
		return git.Outgoing{Branch: "no-commits"}, nil
	}})
	th, _ := worldOf(t, feature).onHost().start().begin("hello")
	th.ask("/pr", hostTalksNonsense.With("box").En)

	for what, sound := range map[string]bool{
		"a relative directory":   soundPlace(git.Place{Dir: "shop"}),
		"a second spelling":      soundPlace(git.Place{Dir: "/a/../shop"}),
		"a short id":             soundMerged(git.Merged{ID: "abc"}),
		"a link that is no page": soundRequest(git.Request{URL: "lark://open"}),
		"too many files":         soundChange(git.Change{Count: 2000, Files: make([]git.File, 2000)}),
	} {
		th.same(what, sound, false)
	}
}

func TestATildeInTheBotsPathsMeansTheHomeOnTheHost(t *testing.T) {
	there := host.Here{Home: config.Home{Env: map[string]string{"HOME": "/home/dev"}}}
	names := botPaths{Paths: []string{"/home/ann/shop/.env", "/home/dev/shop/key", "/home/anna/shop/other"}, UserDir: "/home/ann"}.inside(there, "/home/dev/shop")
	if !slices.Equal(names, []string{"key", ".env"}) {
		t.Errorf("hidden are %q", names)
	}
}
