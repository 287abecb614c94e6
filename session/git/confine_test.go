package git

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

var hookNames = []string{
	"pre-commit", "prepare-commit-msg", "commit-msg", "post-commit", "pre-merge-commit", "post-merge",
	"pre-push", "post-checkout", "post-index-change", "reference-transaction", "pre-auto-gc",
}

// plant sets every hook and every setting that names a program to one that notes
// how it was run. It returns a function that reads those notes.
func plant(c checkout) func() []string {
	log := c.beside("log")
	script := func(name string) string {
		return "#!/bin/sh\necho " + name + ":$INSIDE >> '" + log + "'\n"
	}
	program := func(name string) string {
		c.put(files{c.beside(name): script(name) + "exec cat\n"})
		return c.beside(name)
	}
	config := string(must(os.ReadFile(filepath.Join(c.CommonDir, "config")))) + "[commit]\ngpgsign=false\n"
	for key, name := range map[string]string{
		"core.fsmonitor": "fsmonitor", "core.sshCommand": "ssh", "core.pager": "pager", "core.alternateRefsCommand": "alternates",
		`filter "x".clean`: "clean", `filter "x".smudge`: "smudge", `diff "x".textconv`: "textconv", "diff.external": "diff",
		`merge "x".driver`: "driver", "credential.helper": "credential", "gpg.program": "gpg",
		`remote "origin".receivepack`: "receivepack", `remote "origin".uploadpack`: "uploadpack",
	} {
		section, variable, _ := strings.Cut(key, ".")
		config += "[" + section + "]\n" + variable + "=" + program(name) + "\n"
	}
	config += "[hook \"set\"]\ncommand=" + program("set") + "\nevent=" + strings.Join(hookNames, "\nevent=") + "\n" // for newer gits
	c.put(files{filepath.Join(c.CommonDir, "config"): config})
	for _, name := range hookNames {
		c.put(files{filepath.Join(c.CommonDir, "hooks", name): script(name)})
	}
	return func() []string {
		notes, _ := os.ReadFile(log)
		return slices.Compact(slices.Sorted(strings.FieldsSeq(string(notes))))
	}
}

func TestWhatAConfinedAgentWroteRunsInTheSandboxOrNotAtAll(t *testing.T) {
	t.Parallel()
	for name, want := range map[string][]string{
		"no sandbox": nil,
		"sandbox": {"clean:yes", "commit-msg:yes", "post-checkout:yes", "post-commit:yes", "post-merge:yes", "pre-commit:yes",
			"pre-merge-commit:yes", "pre-push:yes", "prepare-commit-msg:yes", "smudge:yes"},
	} {
		t.Run(name, func(t *testing.T) {
			c := newCheckout(t, files{".gitattributes": "*.x filter=x diff=x merge=x\n", "a.x": "a\n"})
			c.withRemote()
			c.commit(files{"b": "b\n"})
			if c.Confined = true; want != nil {
				c.Sandbox = []string{"env", "-i", "PATH=" + os.Getenv("PATH"), "INSIDE=yes"}
			}
			notes := plant(c)
			w, topic := c.worktree("t")
			turn := topic.edit(files{"a.x": "agent\n", "it's $(id).x": "agent\n"})
			must(topic.Hunks(t.Context(), must(topic.Changes(t.Context(), turn)), 9, 9))
			must(topic.Undo(t.Context(), turn))
			must(topic.Redo(t.Context(), turn))
			must(topic.Commit(t.Context(), Commit{Message: "m", Turns: []Turn{turn}}))
			topic.put(files{"a.x": "more\n"})
			must(topic.Commit(t.Context(), Commit{Message: "m", All: true}))
			must(topic.Push(t.Context(), w.Branch))
			p := must(topic.Propose(t.Context(), "main"))
			must(topic.Patch(t.Context(), p.Change, 1<<20))
			must(topic.Merge(t.Context(), p))
			same(t, "closed", must(w.Close(t.Context())).None(), true)
			same(t, "merged", c.files()["a.x"], "more\n")
			same(t, "what ran", notes(), want)
		})
	}
}

func TestHooksMayChangeACommitButNotAMergeThatWasShown(t *testing.T) {
	eachTrust(t, files{"a": "a\n"}, func(t *testing.T, c checkout) {
		c.Sandbox = []string{"env"}
		_, topic := c.worktree("t")
		c.commit(files{"b": "b\n"})
		c.git("config", "core.hooksPath", c.beside("hooks"))
		c.put(files{
			c.beside("hooks/pre-commit"):       "#!/bin/sh\necho formatted > a; git add a",
			c.beside("hooks/commit-msg"):       "#!/bin/sh\necho Change-Id: 1 >> \"$1\"",
			c.beside("hooks/pre-merge-commit"): "#!/bin/sh\necho unseen > z; git add z",
		})
		must(topic.Commit(t.Context(), Commit{Message: "m", Turns: []Turn{topic.edit(files{"a": "agent\n"})}}))
		same(t, "commit", topic.git("log", "-1", "--format=%B")+topic.git("show", "HEAD:a")+topic.git("status", "--porcelain"), "m\nChange-Id: 1\nformatted")
		_, err := topic.Merge(t.Context(), must(topic.Propose(t.Context(), "main")))
		refused(t, err, Moved)
	})
}

func TestAFileIsNotCommittedWithoutItsRequiredFilter(t *testing.T) {
	t.Parallel()
	c := newCheckout(t, files{".gitattributes": "*.key filter=crypt\n"})
	c.git("config", "filter.crypt.clean", "test -f %f && tr a-z A-Z")
	c.git("config", "filter.crypt.required", "true")
	c.Confined = true
	request := Commit{Message: "m", Turns: []Turn{c.edit(files{"a b.key": "plain\n"})}}
	_, err := c.Commit(t.Context(), request)
	refused(t, err, failed, "crypt")
	c.Sandbox = []string{"env"}
	must(c.Commit(t.Context(), request))
	same(t, "stored", c.git("show", "HEAD:a b.key"), "PLAIN")
}

func TestAReplacedDotGitAndASubmodulesSettingsAreNotUsed(t *testing.T) {
	t.Parallel()
	c := newCheckout(t, files{"a": "a\n"})
	c.Confined = true
	w, topic := c.worktree("t")
	sub := checkout{Repo{Dir: topic.path("sub"), CommonDir: topic.path("sub/.git")}, t}
	topic.git("init", "-q", "sub")
	sub.commit(files{".gitattributes": "* filter=x\n", "x": "x\n"})
	topic.commit(nil)
	topic.rm(".git")
	topic.git("init", "-q")
	sub.Dir, topic.CommonDir = c.Dir, topic.path(".git")
	plant(sub)
	notes := plant(topic)
	topic.Repo = w.Repo
	topic.edit(files{"a": "agent\n", "sub/x": "y\n"})
	must(topic.Commit(t.Context(), Commit{Message: "m", All: true}))
	same(t, "committed", c.git("show", "wt/t:a"), "agent")
	same(t, "kept for", must(w.Close(t.Context())).Files, []string{".git", "sub"})
	same(t, "what ran", notes(), nil)
}

func TestUndoFollowsNoLink(t *testing.T) {
	t.Parallel()
	c := newCheckout(t, files{"out/a": "a\n", "in/pre-commit": "#!/bin/sh\n"})
	outside := checkout{Repo{Dir: c.beside("outside")}, t}
	outside.put(files{"new": "agent\n"})
	c.put(files{".git/hooks/keep": ""})
	turn := c.turn(func() {
		c.rm("out/a", "in")
		c.put(files{"out/new": "agent\n"})
	})
	c.rm("out")
	c.put(files{"out": "-> " + outside.Dir, "in": "-> .git/hooks"})
	same(t, "left", must(c.Undo(t.Context(), turn)).Changed, []string{"in/pre-commit", "out/a"})
	same(t, "outside", outside.files(), files{"new": "agent\n"})
	same(t, "a hook", exists(c.path(".git/hooks/pre-commit")), false)
}

func TestAGitDirectoryThatLeadsElsewhereIsRefused(t *testing.T) {
	t.Parallel()
	for name, tamper := range map[string]func(c, topic checkout){
		"a linked log":  func(c, _ checkout) { c.put(files{".git/logs/refs/heads/main": "-> " + c.beside("outside/file")}) },
		"commondir":     func(c, topic checkout) { c.put(files{topic.GitDir + "/commondir": c.beside("outside")}) },
		"other objects": func(c, _ checkout) { c.put(files{".git/objects/info/alternates": c.beside("outside")}) },
		"a false checkout": func(c, _ checkout) {
			c.git("switch", "-q", "--detach")
			c.git("init", "-q", c.beside("outside"))
			c.put(files{".git/worktrees/x/HEAD": "ref: refs/heads/main\n", ".git/worktrees/x/commondir": "../..\n", ".git/worktrees/x/gitdir": c.beside("outside/.git\n")})
		},
	} {
		c := newCheckout(t, files{"a": "a\n"})
		c.Confined = true
		outside := checkout{Repo{Dir: c.beside("outside")}, t}
		outside.put(files{"file": "mine\n"})
		_, topic := c.worktree("t")
		topic.commit(files{"new": "agent\n"})
		p := must(topic.Propose(t.Context(), "main"))
		tamper(c, topic)
		_, err := topic.Merge(t.Context(), p)
		refused(t, err, tampered)
		same(t, name, outside.files(), files{"file": "mine\n"})
	}
}

func TestAConfinedPushGoesOnlyWhereTheRemoteWas(t *testing.T) {
	t.Parallel()
	c := newCheckout(t, files{"a": "a\n"})
	c.Confined = true
	remote := c.withRemote()
	c.git("branch", "topic")
	c.git("init", "-q", "--bare", "inner.git")
	c.git("config", "url."+c.path("inner.git")+".insteadOf", remote.Dir)
	same(t, "pushed", must(c.Push(t.Context(), "topic")).Head, remote.git("rev-parse", "topic"))
	c.git("config", "remote.origin.pushurl", "inner.git")
	_, err := c.Push(t.Context(), "topic")
	refused(t, err, tampered, "remote.origin.url")
	c.reopen()
	_, err = c.Push(t.Context(), "topic")
	refused(t, err, tampered, "inner.git")
}

func TestASandboxsPlaceholdersAreNoTampering(t *testing.T) {
	t.Parallel()
	c := newCheckout(t, files{"sub/a": "a\n"})
	c.put(files{".git/commondir": ".\n", ".git/config.worktree": "\n"})
	check(os.Mkdir(c.path("sub/.git"), 0o777))
	same(t, "opened", must(Open(t.Context(), c.path("sub"), c.Store)), c.Repo)
	c.Confined = true
	must(c.Commit(t.Context(), Commit{Message: "m", Turns: []Turn{c.edit(files{"sub/a": "one\n"})}}))
	_, topic := c.worktree("t")
	topic.commit(files{"sub/a": "two\n"})
	must(topic.Merge(t.Context(), must(topic.Propose(t.Context(), "main"))))
	same(t, "files", c.files(), files{"sub/a": "two\n"})
}

func TestAConfinedFilterIsHandedNothingThroughALink(t *testing.T) {
	t.Parallel()
	c := newCheckout(t, files{".gitattributes": "*.x filter=x\n", "dir/key.x": "KEY\n", "same.x": "SAME\n"})
	log := c.beside("log")
	c.put(files{c.beside("outside/key.x"): "a secret\n", "same.x": "same\n", "new.x": "new\n"})
	// An entry without a size makes git read the file whenever it compares.
	for _, name := range []string{"dir/key.x", "same.x"} {
		c.git("update-index", "--cacheinfo", "100644,"+c.git("rev-parse", "HEAD:"+name)+","+name)
	}
	c.rm("dir")
	c.put(files{"dir": "-> " + c.beside("outside")})
	c.git("config", "filter.x.clean", "tee -a '"+log+"' | tr a-z A-Z")
	c.git("config", "filter.x.required", "true")
	c.Confined, c.Sandbox = true, []string{"env"}

	same(t, "uncommitted", must(c.Unpushed(t.Context())).Files, []string{"dir", "dir/key.x", "new.x"})
	must(c.Commit(t.Context(), Commit{Message: "m", All: true}))
	same(t, "committed", c.git("ls-tree", "-r", "--name-only", "HEAD")+c.git("show", "HEAD:new.x"), ".gitattributes\ndir\nnew.x\nsame.xNEW")
	same(t, "the filter saw the secret", strings.Contains(string(must(os.ReadFile(log))), "secret"), false)
}

func TestADeniedFileReachesNoFilterAndNoObjectWhateverTheIndexSays(t *testing.T) {
	t.Parallel()
	c := newCheckout(t, files{".gitattributes": "* filter=x\n", ".gitignore": ".env\n"})
	log := c.beside("log")
	c.put(files{".env": "a secret\n", "new": "new\n"})
	secret := c.git("hash-object", ".env")
	c.git("update-index", "--add", "--cacheinfo", "100644,"+c.git("rev-parse", "HEAD:.gitignore")+",.env")
	c.git("config", "filter.x.clean", "tee -a '"+log+"'")
	c.Confined, c.Sandbox, c.Denied = true, []string{"env"}, []string{".env"}

	same(t, "uncommitted", must(c.Unpushed(t.Context())).Files, []string{".env", "new"})
	must(c.Commit(t.Context(), Commit{Message: "m", All: true}))
	same(t, "the filter saw the secret", strings.Contains(string(must(os.ReadFile(log))), "secret"), false)
	same(t, "git has the secret", strings.Contains(c.git("cat-file", "--batch-all-objects", "--batch-check"), secret), false)
}

func TestAPercentSignInTheSandboxLetsNoFileNameOutOfItsQuotes(t *testing.T) {
	t.Parallel()
	c := newCheckout(t, files{".gitattributes": "*.x filter=x\n"})
	c.git("config", "filter.x.clean", `echo "$SIGN" 100%% %f`)
	c.Confined, c.Sandbox = true, []string{"env", "SIGN=%f"}
	c.put(files{"$(echo ran).x": "a\n"})
	must(c.Commit(t.Context(), Commit{Message: "m", All: true}))
	same(t, "stored", c.git("show", "HEAD:$(echo ran).x"), "%f 100% $(echo ran).x")
}

func TestAFilterThatOnlyOurOwnGitDirectoryIncludesDoesNotRun(t *testing.T) {
	c := newCheckout(t, files{"a.x": "a\n"})
	t.Setenv("HOME", c.beside("home"))
	c.put(files{
		c.beside("home/.gitconfig"): "[includeIf \"gitdir:" + c.Store + "/\"]\npath = more\n",
		c.beside("home/more"):       "[filter \"x\"]\nclean = touch '" + c.beside("ran") + "'\n",
		".gitattributes":            "*.x filter=x\n", "a.x": "b\n",
	})
	c.git("update-index", "--cacheinfo", "100644,"+c.git("rev-parse", "HEAD:a.x")+",a.x")
	c.Confined = true
	same(t, "uncommitted", must(c.Unpushed(t.Context())).Files, []string{".gitattributes", "a.x"})
	same(t, "it ran", exists(c.beside("ran")), false)
}

func TestAConfinedMergeRunsNoMergeDriver(t *testing.T) {
	t.Parallel()
	c := newCheckout(t, files{".gitattributes": "*.x merge=x\n", "a.x": "a\n"})
	c.git("config", "merge.x.driver", "touch '"+c.beside("ran")+"'")
	c.Confined, c.Sandbox = true, []string{"env"}
	_, topic := c.worktree("t")
	topic.commit(files{"a.x": "theirs\n"})
	c.commit(files{"a.x": "ours\n"})
	same(t, "conflicts", must(topic.Propose(t.Context(), "main")).Conflicts, []string{"a.x"})
	same(t, "it ran", exists(c.beside("ran")), false)
}
