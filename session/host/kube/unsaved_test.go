package kube

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"botmux/session/sandbox"
	"botmux/terminal/panetest"
	"botmux/terminal/testtool"
)

func TestAllWorkThatExistsOnlyOnTheVolumeIsFound(t *testing.T) {
	testtool.Need(t, "git")
	const pushed = `git init -q shop && cd shop && echo built >.gitignore && git add . && git commit -qm one && git update-ref refs/remotes/origin/main HEAD && `
	for script, want := range map[string][]string{
		pushed + `mkdir built ../.claude ../empty ../lost+found && touch built/a ../.claude/log ../.profile ../lost+found/a`: {},

		pushed + `touch new`: {"shop"},
		pushed + `git checkout -qb side && git commit -q --allow-empty -m two && git checkout -q -`: {"shop"},
		pushed + `echo more >>.gitignore && git stash -q`:                                           {"shop"},
		pushed + `git init -q built && touch built/a`:                                               {"shop/built"},
		pushed + `touch ../shop.md && mkdir ../shop2 && touch ../shop2/a`:                           {"shop.md", "shop2/a"},
		pushed + `echo broken >.git/HEAD`:                                                           {"shop"},
		pushed + `git config core.fsmonitor 'touch ../ran'`:                                         {},
		`git init -q .hidden/work && touch .hidden/work/a`:                                          {".hidden/work"},
		`mkdir -p .b/` + sandbox.StandIn + ` && touch .b/` + sandbox.StandIn + `/a`:                 {".b/" + sandbox.StandIn + "/a"},
		`touch a b c d e f`: {"a", "b", "c", "d", "e"},
	} {
		home := t.TempDir()
		cmd := exec.CommandContext(t.Context(), "sh", "-c", script)
		cmd.Dir, cmd.Env = home, []string{
			"PATH=" + os.Getenv("PATH"), "HOME=" + home, "GIT_CONFIG_NOSYSTEM=1", "GIT_AUTHOR_NAME=a", "GIT_COMMITTER_NAME=a", "EMAIL=a@example.com",
		}
		panetest.Must(t, cmd.Run())
		got, err := Unsaved(t.Context(), home)
		if _, absent := os.Stat(filepath.Join(home, "ran")); err != nil || got == nil || !slices.Equal(got, want) || absent == nil {
			t.Errorf("%s: %q, %v", script, got, err)
		}
	}
}
