package conformance

import (
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"botmux/adapters/mockmodel"
	"botmux/session"
	"botmux/session/sessiontest"
	"botmux/terminal/panetest"
)

func TestAConfinedConversationIsForkedIntoAnotherSandbox(t *testing.T) {
	confinable(t, func(t *testing.T, tr trial) {
		sideways := tr.secondCheckout(t)
		tr.Run()
		parent := tr.Open(session.Spec{Workspace: session.Workspace{Dir: tr.Dir, Confined: true}})
		tr.exchange(t, parent, "pineapple")
		parent.Reach(session.Ready)
		tr.fork(t, parent, sideways)
	}, nil)
}

// secondCheckout makes the trial's directory a repository, and returns another checkout of it.
func (tr trial) secondCheckout(t *testing.T) string {
	dir := filepath.Join(filepath.Dir(tr.Dir), "sideways")
	git := exec.Command("sh", "-ec", `git init -q; git -c user.name=a -c user.email=a@b commit -qm first --allow-empty; git worktree add -q "$0"`, dir)
	git.Dir = tr.Dir
	panetest.Must(t, git.Run())
	return dir
}

func (tr trial) fork(t *testing.T, parent *sessiontest.Chat, dir string) {
	info := parent.Info()
	child := tr.Open(session.Spec{
		Workspace: session.Workspace{Dir: dir, Confined: info.Confined}, CLI: info.CLI, Fork: &session.Fork{Session: info.ID, Conversation: info.Conversation, Dir: info.Dir, At: time.Now()},
	})
	tr.exchange(t, parent, "afterwards")
	if where := child.Answer(child.Say("[[run pwd]]")); !strings.Contains(where, dir) {
		t.Errorf("the fork works in %q", where)
	}
	remembers := func(r mockmodel.Request, word string) bool {
		return slices.ContainsFunc(r.Parts, func(p mockmodel.Part) bool { return strings.Contains(p.Text, word) })
	}
	if sent := tr.exchange(t, child, "sideways"); !remembers(sent, "pineapple") || remembers(sent, "[[say afterwards]]") {
		t.Errorf("the fork has its parent's history: %v, and what came later: %v", remembers(sent, "pineapple"), remembers(sent, "[[say afterwards]]"))
	}
	if remembers(tr.exchange(t, parent, "untouched"), "[[say sideways]]") || parent.Info().Conversation != info.Conversation {
		t.Error("the fork has changed its parent")
	}
	if now := child.Info(); now.Conversation == info.Conversation || now.Fork != nil {
		t.Errorf("the fork is %+v", now)
	}
	if answers := sessiontest.Heard[session.Answer](child); len(answers) != 2 {
		t.Errorf("the history was posted again: %+v", answers)
	}
	settledOnce(t, child)
}
