package conformance

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"botmux/session"
	"botmux/session/sessiontest"
	"botmux/terminal/panetest"
)

// newWorktree makes the trial's directory a repository, and returns a worktree of it.
func (tr trial) newWorktree(t *testing.T) string {
	worktree := tr.Dir + "-wt-1"
	script := `git init -q && git config user.name Ann && git config user.email ann@example.com &&
		git commit -q --allow-empty -m first && git worktree add -q -b wt/1 "$0"`
	cmd := exec.CommandContext(t.Context(), "sh", "-c", script, worktree)
	cmd.Dir = tr.Dir
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return worktree
}

// workIn moves the session to dir, where its agent must remember last and make a file.
func (tr trial) workIn(t *testing.T, chat *sessiontest.Chat, dir, last, word string) {
	t.Helper()
	chat.Do(session.Reconfigure(func(w *session.Workspace) { w.Dir = dir }))
	expect(t, chat, chat.Say("[[run touch "+word+"]][[say "+word+"]]"), word)
	if !tr.request(t, chat, "[[say "+word+"]]").Contains("[[say " + last + "]]") {
		t.Errorf("in %s it has forgotten %s", dir, last)
	}
	_, err := os.Stat(filepath.Join(dir, word))
	panetest.Must(t, err)
	if asked := sessiontest.Heard[session.Request](chat); len(asked) > 0 {
		t.Errorf("it asked: %+v", asked)
	}
}

func TestAConversationMovesIntoAWorktreeAndBack(t *testing.T) {
	confinable(t, func(t *testing.T, tr trial) {
		worktree := tr.newWorktree(t)
		tr.Run()
		chat := tr.Open()
		tr.exchange(t, chat, "apple")
		tr.workIn(t, chat, worktree, "apple", "banana")
		tr.workIn(t, chat, tr.Dir, "banana", "cherry")
		settledOnce(t, chat)
	}, nil)
}

func TestAConfinedConversationMovesIntoAWorktree(t *testing.T) {
	confinable(t, func(t *testing.T, tr trial) {
		worktree := tr.newWorktree(t)
		tr.Run()
		chat := tr.openConfined()
		tr.exchange(t, chat, "apple")
		tr.workIn(t, chat, worktree, "apple", "banana")
		settledOnce(t, chat)
	}, nil)
}
