package changes

import (
	"os"
	"path/filepath"
	"testing"

	"botmux/lark/topic"
	"botmux/session"
	"botmux/session/sandbox"
	"botmux/store/config"
	"botmux/terminal/testtool"
)

func TestWhatAConfinedAgentCouldHaveWrittenRunsConfined(t *testing.T) {
	t.Parallel()
	testtool.Need(t, "bwrap")
	w := newWorld(t)
	secret := filepath.Join(w.dir, "secret.txt")
	w.write("secret.txt", "old\n")
	w.Change(w.Claude, func(b *config.Bot) { b.SandboxPaths.Deny = []string{secret} })
	w.Rig.SetProfile(func(p *session.Profile) { p.ConfineAll, p.Sandbox = true, sandbox.Settings{Deny: []string{secret}} })
	// The owner's hook, filter and monitor all run a script of the project, as "npm test" would.
	outside := t.TempDir()
	w.hook("pre-commit", "sh check.sh hook")
	w.git("config", "filter.check.clean", "sh check.sh filter; tr a-z A-Z")
	w.git("config", "core.fsmonitor", "sh check.sh monitor; false")
	w.write(".gitattributes", "*.up filter=check\n")
	w.write("script", "touch $1.log "+outside+"/$1 2>/dev/null; true\n")

	th, first := w.start().begin("[[run cp script check.sh; echo quiet >a.up]]")
	w.Contains(first.Text, "Turn 1 · 2 files")
	prompt := th.stalled("echo 2 >b.txt", "g")
	w.write("secret.txt", "new\n")
	w.Rig.Model.Release("g")
	th.finished(prompt)
	w.lacks(th.ask("/diff", wholeTitle.En).Text, "secret")
	th.ask("/undo", turnUndone.With(2).En)
	w.lacks(th.ask("/commit Confined", "Committed").Text, hooksNotRun.En)
	w.holds("hook.log", "", "filter.log", "", "monitor.log", absent, "secret.txt", "new\n")

	// An operator's own topic in that checkout trusts it no more.
	w.Rig.SetProfile(func(p *session.Profile) { p.ConfineAll = false })
	w.Must(os.Remove(filepath.Join(w.dir, "hook.log")))
	free, _ := w.begin("[[run echo 3 >b.txt]]")
	free.ask("/commit Free", "Committed")
	w.holds("hook.log", "")
	if escaped, _ := os.ReadDir(outside); len(escaped) > 0 {
		t.Errorf("%v ran outside the sandbox", escaped)
	}
	if stored := w.git("-c", "core.fsmonitor=false", "show", "HEAD:a.up"); stored != "QUIET" {
		t.Errorf("the filter made %q", stored)
	}
}

func TestAnAgentCannotHaveADeniedFileHandedToAFilter(t *testing.T) {
	t.Parallel()
	testtool.Need(t, "bwrap")
	w := newWorld(t)
	denied := []string{filepath.Join(w.dir, ".env")}
	w.write(".git/info/exclude", ".env\n.worktreeinclude\n*.log\n")
	w.write(".worktreeinclude", ".env\n")
	w.write(".env", "secret\n")
	w.git("config", "filter.cache.clean", "tee -a cache.log")
	w.set(w.Claude, topic.WorktreeSettings{Worktree: true})
	w.Change(w.Claude, func(b *config.Bot) { b.SandboxPaths.Deny = denied })
	w.Rig.SetProfile(func(p *session.Profile) { p.ConfineAll, p.Sandbox.Deny = true, denied })

	th, _ := w.start().begin("[[run echo '* filter=cache' >.gitattributes; echo new >b.txt; " +
		"git update-index --add --cacheinfo 100644,$(git rev-parse HEAD:a.txt),.env]]")
	th.ask("/commit Planted", "Committed")
	th.ask("/merge", ".env")
	seen, err := os.ReadFile(filepath.Join(th.checkout().dir, "cache.log"))
	w.Must(err)
	w.Contains(string(seen), "new")
	w.lacks(string(seen), "secret")
}

func TestTheScenariosHoldOnAHostInASandbox(t *testing.T) {
	testtool.Full(t)
	t.Parallel()
	t.Run("commit", TestWhatAConfinedAgentCouldHaveWrittenRunsConfined)
	t.Run("worktree", TestAConfinedTopicWorksInAWorktreeAndLandsWithItsHooksConfined)
}
