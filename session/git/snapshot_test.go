package git

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestADirectoryThatIsNoRepositoryCostsNothing(t *testing.T) {
	dir, store := t.TempDir(), filepath.Join(t.TempDir(), "store")
	t.Setenv("PATH", "") // no git can be started
	if _, err := Open(t.Context(), dir, store); !errors.Is(err, NotARepository) || exists(store) {
		t.Fatal(err)
	}
}

func TestARepositoryThatIsTheHomeIsNoProject(t *testing.T) {
	c := newCheckout(t, files{"sub/a": "a"})
	same(t, "from a subdirectory", must(Open(t.Context(), c.path("sub"), c.Store)), c.Repo)
	_, err := Open(t.Context(), c.Dir, c.path("data/store"))
	refused(t, err, storeInside)
	t.Setenv("HOME", c.Dir)
	_, err = Open(t.Context(), c.path("sub"), c.Store)
	refused(t, err, NotARepository)
}

func TestSnapshotsAndUndoLeaveTheGitDirectoryByteForByte(t *testing.T) {
	t.Parallel()
	c := newCheckout(t, files{"a": "a\n", "b": "b\n"})
	c.put(files{"a": "stashed\n"})
	c.git("stash", "-q")
	c.put(files{"b": "staged\n"})
	c.git("add", "b")
	inner := checkout{Repo{Dir: c.beside("link") + "/."}, t}
	c.put(files{c.beside("link"): "-> " + c.GitDir})
	before := inner.files()
	turn := c.edit(files{"a": "agent\n", "b": "agent\n", "c": "new\n"})
	must(c.Hunks(t.Context(), must(c.Changes(t.Context(), turn)), 10, 10))
	must(c.Undo(t.Context(), turn))
	if len(before) < 5 {
		t.Fatal(before)
	}
	same(t, "git directory", inner.files(), before)
	same(t, "files", c.files(), files{"a": "a\n", "b": "staged\n"})
}

func TestUndoOutlivesGarbageCollectionOfEverything(t *testing.T) {
	t.Parallel()
	c := newCheckout(t, files{"packed": "packed\n"})
	c.git("gc", "-q")
	c.commit(files{"loose": "loose\n"})
	want := c.files()
	turn := c.turn(func() {
		c.git("switch", "-q", "--orphan", "other")
		c.git("branch", "-D", "main")
		c.git("reflog", "expire", "--expire=now", "--all")
		c.git("gc", "-q", "--prune=now")
	})
	same(t, "after the turn", c.files(), files{})
	must(c.Undo(t.Context(), turn))
	same(t, "files", c.files(), want)
}

func TestUndoRestoresTheVeryBytesWhateverTheIndexSays(t *testing.T) {
	t.Parallel()
	c := newCheckout(t, nil)
	c.git("config", "filter.swap.clean", "tr a-z A-Z")
	c.commit(files{".gitattributes": "*.txt text\n*.key filter=swap\n", "dos.txt": "a\r\nb\r\n", "a.key": "plain\n",
		"assumed": "one\n", "skipped": "one\n", "forced.log": "one\n", "empty": ""})
	c.git("update-index", "--assume-unchanged", "assumed")
	c.git("update-index", "--skip-worktree", "skipped")
	c.put(files{"assumed": "two\n", "skipped": "two\n", "intended": "two\n", ".git/info/exclude": "*.log\n"})
	c.git("add", "-N", "intended")
	c.git("update-index", "--split-index")
	want := c.files()
	turn := c.turn(func() {
		for name := range want {
			c.put(files{name: "agent\r\n"})
		}
	})
	same(t, "restored", len(must(c.Undo(t.Context(), turn)).Done), len(want))
	same(t, "files", c.files(), want)
}

func TestSnapshotsWorkWithoutCommitsWithOtherHashesAndWithoutLinks(t *testing.T) {
	t.Parallel()
	borrower := newCheckout(t, nil)
	borrower.rm(".git")
	borrower.git("clone", "-q", "--shared", newCheckout(t, files{"old": "old\n"}).Dir, ".")
	for _, c := range []checkout{newCheckout(t, nil), newCheckout(t, files{"old": "old\n"}, "--object-format=sha256"), borrower} {
		c.put(files{"mine": "mine\n"})
		want := c.files()
		turn := c.edit(files{"old": "agent\n", "mine": "agent\n"})
		must(c.Undo(t.Context(), turn))
		same(t, "files", c.files(), want)
	}
}

func TestUndoAndRedoHandleEveryKindOfChange(t *testing.T) {
	t.Parallel()
	c := newCheckout(t, files{"文档/说明.md": "一\n", "binary": "\x00\x01", "link": "-> a", "file": "f\n", "dir/x": "x\n",
		"tool": "#!/bin/sh\n", "secret": "s\n", "-n \"q\"\n*": "odd\n", ":colon": "c\n", "typed": "t\n"})
	check(os.Chmod(c.path("secret"), 0o600))
	before := c.files()
	turn := c.turn(func() {
		c.rm("文档", "file", "dir", "-n \"q\"\n*")
		c.put(files{"新/说明.md": "一\n", "binary": "\x00\x02", "link": "-> b", "file/in/side": "i\n", "dir": "d\n",
			"secret": "t\n", ":colon": "d\n", "typed": "-> /nowhere"})
		check(os.Chmod(c.path("tool"), 0o644))
	})
	after := c.files()
	same(t, "left", must(c.Undo(t.Context(), turn)).Changed, nil)
	same(t, "undone", c.files(), before)
	same(t, "modes", fmt.Sprint(must(os.Stat(c.path("tool"))).Mode(), must(os.Stat(c.path("secret"))).Mode(), exists(c.path("新"))),
		"-rwxr-xr-x -rw------- false")
	same(t, "left", must(c.Redo(t.Context(), turn)).Changed, nil)
	same(t, "redone", c.files(), after)
}

func TestUndoLeavesAndNamesWhatAnyoneHasChangedSince(t *testing.T) {
	t.Parallel()
	c := newCheckout(t, files{"a": "a\n", "b": "b\n", "gone": "g\n", "other": "o\n", "was": "w\n"})
	turn := c.turn(func() {
		c.put(files{"a": "agent\n", "b": "agent\n", "new": "agent\n", "dir/new": "agent\n"})
		c.rm("gone", "was")
	})
	mine := files{"b": "mine\n", "new": "mine\n", "gone": "mine\n", "other": "mine\n", "dir/mine": "mine\n", "was/mine": "mine\n"}
	c.put(mine)
	same(t, "result", must(c.Undo(t.Context(), turn)), Restored{Done: []string{"a", "dir/new"}, Changed: []string{"b", "gone", "new", "was"}})
	mine["a"] = "a\n"
	same(t, "files", c.files(), mine)
}

func TestAFileThatMerelyCameIntoViewIsNotTheTurns(t *testing.T) {
	t.Parallel()
	c := newCheckout(t, files{".gitignore": ".env\ncache/\n"})
	c.put(files{".env": "secret\n", "cache/x": "x\n", "notes": "mine\n", "nested/y": "y\n"})
	c.git("init", "-q", "nested")
	want := c.files()
	turn := c.turn(func() {
		c.put(files{".gitignore": "notes\n"})
		c.rm("nested/.git")
	})
	same(t, "files in the change", must(c.Changes(t.Context(), turn)).Count, 1)
	must(c.Undo(t.Context(), turn))
	same(t, "files", c.files(), want)
}

func TestIgnoredAndHugeFilesAreNotKept(t *testing.T) {
	t.Parallel()
	c := newCheckout(t, files{".gitignore": "*.log\n"})
	c.put(files{"shrinks": "x", "grows": "x"})
	check(os.Truncate(c.path("shrinks"), maxFile+1))
	turn := c.turn(func() {
		c.put(files{"shrinks": "small\n", "a.log": "log\n", "huge": ""})
		check(os.Truncate(c.path("huge"), 1<<32))
		check(os.Truncate(c.path("grows"), maxFile+1))
	})
	same(t, "an unchanged checkout", c.snap(), turn.After)
	change := must(c.Changes(t.Context(), turn))
	same(t, "files", must(c.Hunks(t.Context(), change, 9, 9)), []File{
		{Path: "grows", Status: "modified", Kind: "large"}, {Path: "huge", Status: "added", Kind: "large"}, {Path: "shrinks", Status: "modified", Kind: "large"},
	})
	same(t, "patch", must(c.Patch(t.Context(), change, 1000)), nil)
	same(t, "undo", must(c.Undo(t.Context(), turn)), Restored{NotKept: []string{"grows", "huge", "shrinks"}})
}

func TestASnapshotThatIsTooSlowOrTooLargeSaysSoAndTheNextWorks(t *testing.T) {
	t.Parallel()
	c := newCheckout(t, files{"a": "a\n"})
	if _, err := c.Snapshot(t.Context(), 0); !errors.Is(err, TooSlow) {
		t.Fatal(err)
	}
	for n := range maxTotal/maxFile + 1 {
		name := fmt.Sprint("data/", n)
		c.put(files{name: ""})
		check(os.Truncate(c.path(name), maxFile))
	}
	_, err := c.Snapshot(t.Context(), patience)
	refused(t, err, full)
	c.rm("data")
	same(t, "files", must(c.Changes(t.Context(), c.edit(files{"a": "b\n"}))).Count, 1)
}

func TestAKilledUndoIsFinishedByARepeat(t *testing.T) {
	atEachStep(t, func(t *testing.T) (call, func()) {
		c := newCheckout(t, files{"a": "a\n", "d/b": "b\n", "c": "c\n"})
		want := c.files()
		turn := c.turn(func() {
			c.rm("d")
			c.put(files{"a": "agent\n", "d": "agent\n", "c": "-> a", "e/new": "agent\n"})
		})
		return call{Name: "undo", Worktree: Worktree{Repo: c.Repo}, Turn: turn}, func() {
			same(t, "left", must(c.Undo(t.Context(), turn)).Changed, nil)
			same(t, "files", c.files(), want)
		}
	})
}

func TestAChangeHasItsFiguresHunksAndAPatchThatApplies(t *testing.T) {
	t.Parallel()
	long := strings.Repeat("同样的一行\n", 20)
	c := newCheckout(t, files{"a.txt": numbered(nil), "binary": "\x00\x01", "gone": "g\n", "mode": "m\n", "typed": "t\n", "旧 名.md": long})
	before := c.files()
	turn := c.turn(func() {
		c.rm("gone", "旧 名.md")
		c.put(files{"a.txt": numbered(map[int]string{1: "diff --git a/x b/x"}), "binary": "\x00\x02", "typed": "-> a.txt", "z": "\xffend", "新 名.md": long})
		check(os.Chmod(c.path("mode"), 0o755))
	})
	change := must(c.Changes(t.Context(), turn))
	same(t, "figures", []int{change.Count, change.Added, change.Deleted}, []int{7, 3, 3})
	same(t, "files", must(c.Hunks(t.Context(), change, 100, 100)), []File{
		{Path: "a.txt", Status: "modified", OldMode: modeFile, Mode: modeFile, Added: 1, Deleted: 1, Hunks: []Hunk{{Lines: []Line{
			{Old: 1, Text: "line 1"}, {New: 1, Text: "diff --git a/x b/x"}, {Old: 2, New: 2, Text: "line 2"}, {Old: 3, New: 3, Text: "line 3"}, {Old: 4, New: 4, Text: "line 4"},
		}}}},
		{Path: "binary", Status: "modified", Kind: "binary", OldMode: modeFile, Mode: modeFile},
		{Path: "gone", Status: "deleted", OldMode: modeFile, Deleted: 1, Hunks: []Hunk{{Lines: []Line{{Old: 1, Text: "g"}}}}},
		{Path: "mode", Status: "modified", OldMode: modeFile, Mode: modeProgram},
		{Path: "typed", Status: "modified", Kind: "symlink", OldMode: modeFile, Mode: modeLink, Added: 1, Deleted: 1, Hunks: []Hunk{
			{Lines: []Line{{Old: 1, Text: "t"}}}, {Lines: []Line{{New: 1, Text: "a.txt", NoNewline: true}}},
		}},
		{Path: "z", Status: "added", Mode: modeFile, Added: 1, Hunks: []Hunk{{Lines: []Line{{New: 1, Text: "\uFFFDend", NoNewline: true}}}}},
		{Path: "新 名.md", OldPath: "旧 名.md", Status: "renamed", OldMode: modeFile, Mode: modeFile},
	})
	var bounded []string
	for _, file := range must(c.Hunks(t.Context(), change, 2, 3)) {
		if file.Cut {
			bounded = append(bounded, fmt.Sprint(file.Path, " ", len(file.Hunks)))
		}
	}
	same(t, "cut", bounded, []string{"a.txt 1", "typed 0", "z 0"})
	_, err := c.Patch(t.Context(), change, 100)
	refused(t, err, patchTooLong)
	c.put(files{c.beside("patch"): string(must(c.Patch(t.Context(), change, 1<<20)))})
	c.git("apply", "--reverse", c.beside("patch"))
	same(t, "after the patch in reverse", c.files(), before)
}

func TestATopicsChangeLeavesOutWhatOthersDidBetweenItsTurns(t *testing.T) {
	t.Parallel()
	c := newCheckout(t, files{"a": numbered(nil)})
	first := c.edit(files{"a": numbered(map[int]string{1: "agent"}), "temp": "t\n"})
	c.put(files{"a": numbered(map[int]string{1: "agent", 5: "mine"}), "mine": "mine\n"})
	second := c.turn(func() {
		c.put(files{"a": numbered(map[int]string{1: "agent", 5: "mine", 10: "agent"})})
		c.rm("temp")
	})
	change := must(c.Changes(t.Context(), first, second))
	same(t, "figures", []int{change.Count, change.Added, change.Deleted}, []int{1, 2, 2})
	same(t, "a turn that changed nothing", must(c.Changes(t.Context(), c.edit(nil))), Change{})
}

func TestASubmoduleIsShownAndLeftAlone(t *testing.T) {
	t.Parallel()
	c := newCheckout(t, files{"a": "a\n"})
	c.git("submodule", "-q", "add", newCheckout(t, files{"x": "x\n"}).Dir, "sub")
	c.commit(nil)
	turn := c.turn(func() { checkout{Repo{Dir: c.path("sub")}, t}.commit(files{"x": "y\n"}) })
	same(t, "kind", must(c.Changes(t.Context(), turn)).Files[0].Kind, "submodule")
	same(t, "undo", must(c.Undo(t.Context(), turn)), Restored{NotKept: []string{"sub"}})
	must(c.Commit(t.Context(), Commit{Message: "m", Turns: []Turn{turn}}))
	same(t, "status", c.git("status", "--porcelain"), "")
}

func FuzzHunksStayWithinTheirBounds(f *testing.F) {
	f.Add("diff --git a/a b/a\n--- a/a\n+++ b/a\n@@ -1,2 +1 @@ func\n-a\n b\n\\ No newline at end of file\n+c\n+d\n")
	f.Add("diff --git a/a b/a\n@@ -1 +1 @@\n\\\n\n+" + strings.Repeat("长", maxLine))
	f.Fuzz(func(t *testing.T, patch string) {
		for _, section := range byFile(patch) {
			var file File
			count := file.parse(section, 3)
			for _, hunk := range file.Hunks {
				for _, line := range hunk.Lines {
					if count--; len(line.Text) > 3*maxLine {
						t.Fatal(line)
					}
				}
			}
			if count != 0 || len(file.Hunks) > 3 {
				t.Fatal(count, file)
			}
		}
	})
}
