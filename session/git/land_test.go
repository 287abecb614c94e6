package git

import (
	"errors"
	"maps"
	"os"
	"strings"
	"testing"
)

func TestACommitHoldsTheTopicsLinesAndNoneOfTheUsers(t *testing.T) {
	eachTrust(t, files{"shared": numbered(nil), "staged": "s\n", "dirty": "d\n", "gone": "g\n"}, func(t *testing.T, c checkout) {
		c.put(files{"staged": "mine\n", "shared": numbered(map[int]string{5: "staged"})})
		c.git("add", "-A")
		c.put(files{"dirty": "mine\n", "untracked": "mine\n", "shared": numbered(map[int]string{5: "staged", 10: "mine"})})
		turn := c.turn(func() {
			c.put(files{"shared": numbered(map[int]string{1: "agent", 5: "staged", 10: "mine"}), "新": "#!new\n", "link": "-> 新"})
			c.rm("gone")
		})
		want := c.files()
		request := Commit{Message: "--amend $(touch x) `id`\n\n# body", Turns: []Turn{turn}}
		result := must(c.Commit(t.Context(), request))
		same(t, "commit", c.git("show", "--name-status", "--format=%H %B"), result.ID+" "+request.Message+"\n\n\nD\tgone\nA\tlink\nM\tshared\nA\t新")
		same(t, "committed", c.git("show", "HEAD:shared")+"\n", numbered(map[int]string{1: "agent"}))
		same(t, "staged", c.git("show", ":shared")+"\n", numbered(map[int]string{1: "agent", 5: "staged"}))
		same(t, "status", c.git("status", "--porcelain"), " M dirty\nMM shared\nM  staged\n?? untracked")
		same(t, "files", c.files(), want)
		same(t, "hunks", len(must(c.Hunks(t.Context(), result.Change, 9, 99))), 4)
		_, err := c.Commit(t.Context(), request)
		refused(t, err, NothingToCommit)
	})
}

func TestACommitThatCannotBeMadeChangesNothing(t *testing.T) {
	t.Parallel()
	c := newCheckout(t, files{"a": "a\n"})
	good := []Turn{c.edit(files{"b": "agent\n"})}
	c.put(files{"a": "mine\n", "draft": "mine\n"})
	_, err := c.Commit(t.Context(), Commit{Message: "m", Turns: []Turn{c.edit(files{"a": "mine, agent\n", "draft": "mine\nagent\n"})}})
	refused(t, err, entangled, "a, draft")
	_, err = c.Commit(t.Context(), Commit{Message: " ", Turns: good})
	refused(t, err, noMessage)
	c.put(files{".git/index.lock": ""})
	_, err = c.Commit(t.Context(), Commit{Message: "m", Turns: good})
	refused(t, err, busy)
	check(os.Remove(c.path(".git/index.lock")))
	c.put(files{".git/hooks/pre-commit": "#!/bin/sh\necho lint failed; exit 1"})
	_, err = c.Commit(t.Context(), Commit{Message: "m", Turns: good})
	refused(t, err, hookRefused, "lint failed")
	same(t, "state", c.git("rev-list", "--count", "HEAD")+c.git("status", "--porcelain"), "1 M a\n?? b\n?? draft")
}

func TestACommitFollowsTheRepositorysRulesAndTheAgentsOwnCommits(t *testing.T) {
	t.Parallel()
	c := newCheckout(t, nil)
	c.put(files{".gitattributes": "*.txt text\n", ".git/info/exclude": ".gitattributes\n"})
	turns := []Turn{c.edit(files{"a.txt": "one\r\n", "out": "built\n"})}
	turns = append(turns, c.turn(func() {
		c.put(files{".gitignore": "out\n", "big": ""})
		check(os.Truncate(c.path("big"), maxFile+1))
	}))
	must(c.Commit(t.Context(), Commit{Message: "the first", Turns: turns}))
	same(t, "first", c.git("ls-tree", "--name-only", "HEAD")+c.git("show", "HEAD:a.txt"), ".gitignore\na.txt\nbigone")
	turns = []Turn{c.turn(func() { c.commit(files{"a.txt": "two\n"}) }), c.edit(files{"a.txt": "three\n"})}
	must(c.Commit(t.Context(), Commit{Message: "m", Turns: turns}))
	same(t, "third", c.git("show", "HEAD:a.txt")+c.git("status", "--porcelain"), "three")
}

func TestCommitAllTakesTheWholeCheckout(t *testing.T) {
	eachTrust(t, files{"a": "a\n", "d/b": "b\n", "f": "f\n", ".gitignore": "*.log\n"}, func(t *testing.T, c checkout) {
		c.rm("d", "f")
		c.put(files{"a": "new\n", "d": "-> a", "f/g": "g\n", "x.log": "log\n"})
		must(c.Commit(t.Context(), Commit{Message: "m", All: true}))
		same(t, "state", c.git("ls-tree", "-r", "--name-only", "HEAD")+c.git("status", "--porcelain"), ".gitignore\na\nd\nf/g")
		c.put(files{"a": "newer\n", "keys/secret": "s\n"})
		c.Denied = []string{"keys"}
		must(c.Commit(t.Context(), Commit{Message: "m", All: true}))
		same(t, "left out", c.git("status", "--porcelain"), "?? keys/")
	})
}

func TestAKilledCommitIsMadeOnce(t *testing.T) {
	atEachStep(t, func(t *testing.T) (call, func()) {
		c := newCheckout(t, files{"a": "a\n"})
		request := Commit{Message: "m", Turns: []Turn{c.edit(files{"a": "agent\n"})}}
		return call{Name: "commit", Worktree: Worktree{Repo: c.Repo}, Commit: request}, func() {
			if _, err := c.Commit(t.Context(), request); err != nil && !errors.Is(err, NothingToCommit) {
				t.Fatal(err)
			}
			same(t, "state", c.git("rev-list", "--count", "HEAD")+c.git("status", "--porcelain"), "2")
			same(t, "locked", exists(c.path(".git/index.lock")), false)
		}
	})
}

func TestAMergeGivesTheTargetTheTreeThatWasShownAndKeepsOtherWork(t *testing.T) {
	eachTrust(t, files{"a": numbered(nil), "dirty": "d\n", "d/x": "x\n", "f": "f\n", ".gitattributes": "*.bat eol=crlf\n", "r.bat": "1\r\n"}, func(t *testing.T, c checkout) {
		_, topic := c.worktree("t")
		topic.rm("d", "f")
		topic.commit(files{"a": numbered(map[int]string{1: "agent"}), "d": "#!d\n", "f/中": "-> ../a", "r.bat": "2\r\n"})
		topic.put(files{"later": "l\n"})
		c.commit(files{"a": numbered(map[int]string{10: "mine"})})
		c.put(files{"dirty": "mine\n", "staged": "mine\n"})
		c.git("add", "staged")
		p := must(topic.Propose(t.Context(), "main"))
		same(t, "proposal", []any{len(p.Commits), p.Change.Count, p.Uncommitted}, []any{1, 6, []string{"later"}})
		merged := must(topic.Merge(t.Context(), p))
		same(t, "target", c.git("log", "-1", "--format=%H %T %P"), strings.Join([]string{merged.ID, p.Change.To, p.TargetHead, p.Head}, " "))
		same(t, "status", c.git("status", "--porcelain"), " M dirty\nA  staged")
		same(t, "files", c.files()["a"]+c.files()["r.bat"], numbered(map[int]string{1: "agent", 10: "mine"})+"2\r\n")
		c.put(files{".git/index.lock": ""})
		again, err := topic.Merge(t.Context(), p)
		refused(t, err, filesBehind, "index.lock")
		same(t, "a repeat that cannot look at the files", again.ID, merged.ID)
		c.rm(".git/index.lock")
		same(t, "a repeat", must(topic.Merge(t.Context(), p)), Merged{ID: merged.ID, Already: true})
		_, err = topic.Propose(t.Context(), "main")
		refused(t, err, nothingToMerge)
	})
}

func TestAMergeIsRefusedIfEitherSideHasMovedOrTheyConflict(t *testing.T) {
	t.Parallel()
	c := newCheckout(t, files{"a": "a\n"})
	_, topic := c.worktree("t")
	topic.commit(files{"a": "agent\n"})
	for _, side := range []checkout{topic, c} {
		p := must(topic.Propose(t.Context(), "main"))
		side.commit(files{"a": side.Dir})
		_, err := topic.Merge(t.Context(), p)
		refused(t, err, Moved)
	}
	p := must(topic.Propose(t.Context(), "main"))
	same(t, "conflicts", p.Conflicts, []string{"a"})
	_, err := topic.Merge(t.Context(), p)
	refused(t, err, conflicting)
	same(t, "state", c.git("rev-list", "--count", "main")+c.git("status", "--porcelain")+topic.git("status", "--porcelain"), "2")
}

func TestAMergeNeverOverwritesUncommittedWork(t *testing.T) {
	t.Parallel()
	c := newCheckout(t, files{"edited": "e\n", "staged": "s\n", "removed": "r\n", "d/x": "x\n"})
	_, topic := c.worktree("t")
	topic.rm("removed", "d")
	topic.commit(files{"edited": "agent\n", "staged": "agent\n", "untracked": "agent\n", "ignored": "agent\n", "d": "agent\n", "p/x": "agent\n", "q/x": "agent\n", "fine": "agent\n"})
	c.put(files{"staged": "mine\n", "q": "mine\n"})
	c.git("add", "-A")
	c.rm("q")
	c.put(files{"staged": "s\n", "edited": "mine\n", "removed": "mine\n", "untracked": "mine\n", "ignored": "mine\n", "d/y": "mine\n", "p": "mine\n", ".git/info/exclude": "ignored\n"})
	want, status := c.files(), c.git("status", "--porcelain")
	_, err := topic.Merge(t.Context(), must(topic.Propose(t.Context(), "main")))
	refused(t, err, inTheWay, ": d, edited, ignored, p/x, q, removed, staged, untracked.")
	same(t, "files", c.files(), want)
	same(t, "state", c.git("rev-list", "--count", "main")+c.git("status", "--porcelain"), "1"+status)
}

func TestAMergeIntoABranchThatIsNotCheckedOutMovesOnlyThatBranch(t *testing.T) {
	t.Parallel()
	c := newCheckout(t, files{"a": "a\n"})
	_, topic := c.worktree("t")
	topic.commit(files{"a": "agent\n"})
	c.git("switch", "-qc", "mine")
	must(topic.Merge(t.Context(), must(topic.Propose(t.Context(), "main"))))
	same(t, "state", c.git("show", "main:a")+c.git("branch", "--show-current")+c.files()["a"], "agentminea\n")
}

func TestAMergeIsRefusedWhileItsTargetIsBeingRebased(t *testing.T) {
	t.Parallel()
	c := newCheckout(t, files{"a": "a\n"})
	_, topic := c.worktree("t")
	topic.commit(files{"a": "agent\n"})
	c.commit(files{"b": "b\n"})
	p := must(topic.Propose(t.Context(), "main"))
	c.git("-c", "sequence.editor=echo break >", "rebase", "-qi", "HEAD~")
	_, err := topic.Merge(t.Context(), p)
	refused(t, err, unfinished, "main")
	c.git("rebase", "--abort")
	must(topic.Merge(t.Context(), p))
	same(t, "merged", c.files()["a"], "agent\n")
}

func TestAKilledMergeIsDoneOnceOrNotAtAllAndARepeatSaysWhich(t *testing.T) {
	atEachStep(t, func(t *testing.T) (call, func()) {
		c := newCheckout(t, files{"a": "a\n", "gone": "g\n"})
		c.git("worktree", "add", "-q", c.beside("topic"))
		topic := checkout{must(Open(t.Context(), c.beside("topic"), c.Store)), t}
		topic.rm("gone")
		topic.commit(files{"a": "agent\n", "d/new": "agent\n"})
		c.commit(files{"b": "b\n"})
		c.put(files{"b": "mine\n"})
		before, p := c.files(), must(topic.Propose(t.Context(), "main"))
		return call{Name: "merge", Worktree: Worktree{Repo: topic.Repo}, Proposal: p}, func() {
			done := c.git("rev-parse", "main") != p.TargetHead
			if !done {
				same(t, "files of a merge that was not done", c.files(), before)
			}
			same(t, "already", must(topic.Merge(t.Context(), p)).Already, done)
			same(t, "files", c.files(), files{"a": "agent\n", "d/new": "agent\n", "b": "mine\n"})
			same(t, "state", c.git("rev-list", "--count", "main")+c.git("status", "--porcelain"), "4 M b")
			same(t, "locked", exists(c.path(".git/index.lock")), false)
		}
	})
}

func TestAPushIsNeverForced(t *testing.T) {
	eachTrust(t, files{"a": "a\n"}, func(t *testing.T, c checkout) {
		_, err := c.Push(t.Context(), "main")
		refused(t, err, noRemote)
		remote := c.withRemote()
		c.git("config", "remote.origin.push", "+refs/heads/*:refs/heads/*")
		_, err = c.Push(t.Context(), "main")
		refused(t, err, pushToDefault)
		c.git("switch", "-qc", "+功能")
		c.commit(files{"a": "one\n"})
		pushed := must(c.Push(t.Context(), "+功能"))
		same(t, "pushed", pushed, Pushed{Branch: "+功能", Head: c.git("rev-parse", "origin/+功能"), Base: "main"})
		c.git("commit", "-q", "--amend", "-m", "rewritten")
		_, err = c.Push(t.Context(), "+功能")
		refused(t, err, diverged)
		same(t, "remote", remote.git("rev-parse", "+功能"), pushed.Head)
	})
}

func TestAKilledPushIsDoneOnceOrNotAtAllAndARepeatSaysWhich(t *testing.T) {
	atEachStep(t, func(t *testing.T) (call, func()) {
		c := newCheckout(t, files{"a": "a\n"})
		remote := c.withRemote()
		c.git("switch", "-qc", "topic")
		c.commit(files{"a": "b\n"})
		c.Confined = true
		return call{Name: "push", Worktree: Worktree{Repo: c.Repo, Branch: "topic"}}, func() {
			done := remote.git("branch", "--list", "topic") != ""
			pushed := must(c.Push(t.Context(), "topic"))
			same(t, "pushed", []any{pushed.Already, pushed.Head}, []any{done, remote.git("rev-parse", "topic")})
		}
	})
}

func TestTheLinkFitsTheHostAndHoldsNoPassword(t *testing.T) {
	for _, c := range [][4]string{
		{"git@github.com:o/r.git", "", "gh", "https://github.com/o/r/compare/wt/a%23b?expand=1"},
		{"https://me:secret@github.com/o/r", "", "gh", "https://github.com/o/r/compare/wt/a%23b?expand=1"},
		{"ssh://git@gitlab.example.test:2222/g/s/r.git", "", "glab", "https://gitlab.example.test/g/s/r/-/merge_requests/new?merge_request%5Bsource_branch%5D=wt%2Fa%23b"},
		{"http://code.test:8080/g/r.git", "remote:   http://code.test:8080/g/r/-/merge_requests/new?x  \n", "glab", "http://code.test:8080/g/r/-/merge_requests/new?merge_request%5Bsource_branch%5D=wt%2Fa%23b"},
		{"git@code.test:o/r", "remote:   https://code.test/o/r/pull-requests/new?source=x\n", "", "https://code.test/o/r/pull-requests/new?source=x"},
		{"git@code.test:o/r", "", "", "https://code.test/o/r"},
		{"/srv/a:b.git", "", "", ""},
		{"file:///srv/r.git", "", "", ""},
	} {
		p := Pushed{Branch: "wt/a#b"}
		p.describe(c[0], c[1])
		same(t, c[0], []string{p.Tool, p.Link}, c[2:])
	}
	same(t, "an error", brief("fatal: 'https://me:secret@code.test/r' failed\n"), "fatal: 'https://code.test/r' failed")
}

func TestARequestIsOpenedWithTheToolAndOtherwiseLinked(t *testing.T) {
	c := newCheckout(t, nil)
	t.Setenv("PATH", c.path("bin")+":"+os.Getenv("PATH"))
	p := Pushed{Branch: "wt/x", Project: "https://code.test/o/r", Link: "https://code.test/new"}
	same(t, "no tool", must(c.OpenRequest(t.Context(), p, "t", "b")), Request{URL: p.Link})
	reason := failed.With("gh", "not logged in")
	for _, step := range []struct {
		tool, script string
		want         Request
	}{
		{"gh", "echo not logged in >&2; exit 4", Request{URL: p.Link, Reason: &reason}},
		{"glab", "echo 'Another open merge request already exists for this source branch: !7' >&2; exit 1", Request{URL: p.Project + "/-/merge_requests/7", Open: true}},
		{"gh", "echo https://code.test/o/r/pull/3", Request{URL: p.Project + "/pull/3", Open: true}},
	} {
		c.put(files{"bin/" + step.tool: "#!/bin/sh\nprintf '%s\\n' \"$@\" > \"$0.args\"\n" + step.script})
		p.Tool = step.tool
		same(t, step.script, must(c.OpenRequest(t.Context(), p, "--web $(id)", "b")), step.want)
	}
	same(t, "arguments", c.files()["bin/gh.args"], "pr\ncreate\n--head=wt/x\n--body=b\n--repo=https://code.test/o/r\n--title=--web $(id)\n")
}

func TestAWorktreeStartsFromTheRemotesDefaultBranchWithItsIncludedFiles(t *testing.T) {
	eachTrust(t, files{".gitignore": ".env\n*.log\n", ".worktreeinclude": ".env\nnotes\n"}, func(t *testing.T, c checkout) {
		remote := c.withRemote()
		c.commit(files{"a": "newer\n"})
		c.git("push", "-q", remote.Dir, "main", "main:theirs")
		want := c.files()
		c.git("switch", "-qc", "mine")
		c.commit(files{"b": "unpushed\n"})
		c.put(files{".env": "e\n", "sub/.env": "-> ../.env", "x.log": "l\n", "notes": "not ignored\n"})
		maps.Copy(want, files{".env": "e\n", "sub/.env": "-> ../.env"})
		w, topic := c.worktree("Fix the 登录 page!")
		same(t, "worktree", []any{w.Branch, w.Target, w.Repo.Dir, w.Stale}, []any{"wt/fix-the-page", "main", c.Dir + "-wt-fix-the-page", false})
		same(t, "files", topic.files(), want)
		same(t, "status", topic.git("status", "--porcelain", "--branch")+c.git("branch", "--show-current"), "## wt/fix-the-pagemine")
		same(t, "size", must(w.Size(t.Context())) > 20, true)
		theirs := must(c.AddWorktree(t.Context(), must(c.FindPlace(t.Context(), "", "theirs"))))
		same(t, "a remote branch", checkout{theirs.Repo, t}.files()["a"], "newer\n")
		check(os.RemoveAll(remote.Dir))
		w, _ = c.worktree("fix the page")
		same(t, "with the remote away", []any{w.Branch, w.Stale}, []any{"wt/fix-the-page-2", true})
	})
}

func TestAWorktreeThatCannotBeMadeSaysWhy(t *testing.T) {
	t.Parallel()
	c := newCheckout(t, nil)
	place := must(c.FindPlace(t.Context(), "修复登录", ""))
	same(t, "branch", place.Branch, "wt/1")
	_, err := c.AddWorktree(t.Context(), place)
	refused(t, err, noCommits)
	same(t, "left behind", exists(place.Dir), false)
	same(t, "the next branch", must(c.FindPlace(t.Context(), "", "", place)).Branch, "wt/2")
	c.commit(files{"a": "a\n"})
	_, err = c.AddWorktree(t.Context(), must(c.FindPlace(t.Context(), "", "main")))
	refused(t, err, branchInUse)
	for _, name := range []string{"--force", "a b", "../x", "@{-1}", "HEAD", "a:b", "refs/heads/main"} {
		_, err = c.FindPlace(t.Context(), "", name)
		refused(t, err, badBranch)
	}
	refused(t, Worktree{Repo: c.Repo}.Discard(t.Context(), must(Worktree{Repo: c.Repo}.Loss(t.Context())).Token), notAWorktree)
}

func TestClosingKeepsEveryKindOfWorkAndDiscardTakesOnlyWhatWasShown(t *testing.T) {
	eachTrust(t, files{"a": "a\n", "assumed": "a\n", "staged": "s\n", ".gitignore": ".env\nout/\n", ".worktreeinclude": ".env\n"}, func(t *testing.T, c checkout) {
		c.put(files{".env": "e\n", "keep/x": "x\n"})
		w, topic := c.worktree("t")
		topic.commit(files{"b": "b\n"})
		topic.git("update-index", "--assume-unchanged", "assumed")
		topic.put(files{"staged": "mine\n"})
		topic.git("add", "staged")
		topic.put(files{"staged": "s\n", "a": "mine\n", "assumed": "mine\n", ".env": "mine\n", "new": "mine\n", "out/x": "x\n", "out/link": "-> " + c.path("keep")})
		topic.git("init", "-q", "nested")
		loss := must(w.Close(t.Context()))
		same(t, "loss", []any{loss.Files, len(loss.Commits), loss.Ignored}, []any{[]string{".env", "a", "assumed", "nested/", "new", "staged"}, 1, []string{".env", "out/"}})
		topic.put(files{"new": "mine, and more\n"})
		refused(t, w.Discard(t.Context(), loss.Token), Moved)
		token := must(w.Loss(t.Context())).Token
		check(w.Discard(t.Context(), token))
		check(w.Discard(t.Context(), token))
		same(t, "after", []any{exists(topic.Dir), c.git("branch"), c.files()["keep/x"], strings.Count(c.git("worktree", "list"), "\n")}, []any{false, "* main", "x\n", 0})
		c.git("branch", w.Branch)
		refused(t, w.Discard(t.Context(), token), Moved)
	})
}

func TestClosingKeepsALargeIncludedFileThatHasGrown(t *testing.T) {
	t.Parallel()
	c := newCheckout(t, files{".gitignore": "data\n", ".worktreeinclude": "data\n"})
	c.put(files{"data": ""})
	check(os.Truncate(c.path("data"), maxFile))
	w, topic := c.worktree("t")
	check(os.Truncate(topic.path("data"), maxFile+1))
	same(t, "kept for", must(w.Close(t.Context())).Files, []string{"data"})
}

func TestClosingRemovesAWorktreeThatIsMergedSquashedOrPushed(t *testing.T) {
	t.Parallel()
	c := newCheckout(t, files{"a": "a\n"})
	c.withRemote()
	for way, land := range map[string]func(branch string){
		"merged": func(branch string) { c.git("merge", "-q", branch) },
		"pushed": func(branch string) { c.git("push", "-q", "origin", branch) },
		"squashed": func(branch string) {
			c.git("merge", "-q", "--squash", branch)
			c.commit(nil)
			c.commit(files{"squashed": "changed again\n"})
		},
	} {
		w, topic := c.worktree(way)
		topic.commit(files{way: "one\n"})
		turn := topic.turn(func() { topic.commit(files{way: "two\n"}) })
		same(t, way+": commits before", len(must(w.Close(t.Context())).Commits), 2)
		land(w.Branch)
		same(t, way, []bool{must(w.Close(t.Context())).None(), exists(topic.Dir)}, []bool{true, false})
		same(t, way+": its diff", must(topic.Changes(t.Context(), turn)).Added, 1)
		same(t, way+": made again", must(c.AddWorktree(t.Context(), Place{topic.Dir, w.Branch})).Repo.Dir, topic.Dir)
	}
}

func TestAForkDoesNotMakeItsParentsCommitsCountAsMerged(t *testing.T) {
	t.Parallel()
	c := newCheckout(t, files{"a": "a\n"})
	w, topic := c.worktree("t")
	topic.commit(files{"a": "agent\n"})
	check(topic.BranchOff(t.Context(), "wt/fork"))
	same(t, "kept", []any{len(must(w.Close(t.Context())).Commits), exists(topic.Dir)}, []any{1, true})
}

func TestAKilledCreationOfAWorktreeIsFinishedByARepeat(t *testing.T) {
	atEachStep(t, func(t *testing.T) (call, func()) {
		c := newCheckout(t, files{"a": "a\n", ".gitignore": ".env\n", ".worktreeinclude": ".env\n"})
		c.put(files{".env": "e\n"})
		place := Place{c.beside("topic"), "wt/t"}
		return call{Name: "add", Worktree: Worktree{Repo: c.Repo}, Place: place}, func() {
			topic := checkout{must(c.AddWorktree(t.Context(), place)).Repo, t}
			same(t, "files", topic.files(), c.files())
			same(t, "status", topic.git("status", "--porcelain"), "")
		}
	})
}

func TestAKilledCloseIsFinishedByARepeat(t *testing.T) {
	atEachStep(t, func(t *testing.T) (call, func()) {
		c := newCheckout(t, files{"a": "a\n"})
		w, _ := c.worktree("t")
		return call{Name: "close", Worktree: w}, func() {
			same(t, "closed", must(w.Close(t.Context())).None(), true)
			same(t, "left", []any{c.git("branch"), len(must(os.ReadDir(c.beside(""))))}, []any{"* main", 2}) // the checkout and the store
		}
	})
}
