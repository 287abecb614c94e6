package session_test

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"botmux/adapters/mockmodel"
	"botmux/assets/texts"
	"botmux/session"
	"botmux/session/host"
	"botmux/session/sessiontest"
	"botmux/store"
	"botmux/terminal/panetest"
	"botmux/terminal/tmux"
)

func startFar(t *testing.T) (*sessiontest.Rig, *sessiontest.Far, *sessiontest.Chat) {
	t.Helper()
	t.Parallel()
	rig := sessiontest.New(t)
	far := rig.AddHost("box")
	rig.Run()
	return rig, far, rig.Open(session.Spec{Workspace: far.Workspace()})
}

func answers(t *testing.T, chat *sessiontest.Chat, ref, want string) {
	t.Helper()
	if got := chat.Answer(ref); got != want {
		t.Fatalf("the answer is %q, want %q", got, want)
	}
}

func noticed(chat *sessiontest.Chat, words string) {
	sessiontest.Await(chat, func(n session.Notice) bool { return strings.Contains(n.Text.En, words) })
}

func prompted(rig *sessiontest.Rig, text string) []mockmodel.Request {
	return slices.DeleteFunc(rig.Model.Requests(), func(r mockmodel.Request) bool { return !strings.Contains(r.Prompt, text) })
}

func TestATurnGoesOnWhileItsHostIsAwayAndOthersDoNotWait(t *testing.T) {
	rig, far, chat := startFar(t)
	rig.SetProfile(func(p *session.Profile) { p.MaxLive = 1 })
	running := chat.Say("[[wait gate]][[say first]]")
	chat.Until("the model to be asked", func() bool { return len(prompted(rig, "first")) > 0 })
	pid := chat.Info().PID
	far.Cut()
	noticed(chat, "the cable is cut")
	waiting := chat.Say("[[say second]]")
	rig.Model.Release("gate")

	near := rig.Open()
	answers(t, near, near.Say("[[say near]]"), "near")
	if _, _, err := rig.Watch(t.Context(), chat.ID); !errors.Is(err, host.ErrAway) {
		t.Errorf("watching gives %v", err)
	}
	rig.SetProfile(func(p *session.Profile) { p.MaxLive = 0 })
	rig.Stop()
	rig.Run()

	far.Restore()
	answers(t, chat, running, "first")
	answers(t, chat, waiting, "second")
	notices := sessiontest.Heard[session.Notice](chat)
	if len(notices) != 2 || !strings.Contains(notices[1].Text.En, "is back") || chat.Info().PID != pid || len(prompted(rig, "first")) != 1 {
		t.Errorf("process %d after %d, with the notices %+v", chat.Info().PID, pid, notices)
	}
}

func TestAnAttachmentIsCopiedToTheSessionsHost(t *testing.T) {
	rig, _, chat := startFar(t)
	saved, content := filepath.Join(t.TempDir(), "om_1", "日志 a.txt"), strings.Repeat("line\n", 200_000)
	panetest.Must(t, errors.Join(os.Mkdir(filepath.Dir(saved), 0o700), os.WriteFile(saved, []byte(content), 0o600)))
	input := session.Input{Text: "read <" + saved + "> [[say ok]]", Files: []string{saved}}
	input.Ref = "with a file"
	panetest.Must(t, rig.DB.Update(func(tx *store.Tx) error { return rig.Submit(tx, chat.ID, input) }))
	answers(t, chat, input.Ref, "ok")
	_, named, _ := strings.Cut(prompted(rig, "read <")[0].Prompt, "read <")
	named, _, _ = strings.Cut(named, ">")
	if copied, err := os.ReadFile(named); string(copied) != content || !strings.HasPrefix(named, rig.Hosts.State(chat.Info().At()).Home) {
		t.Errorf("the agent is told of %s, which has %d bytes: %v", named, len(copied), err)
	}
}

func TestAChangeOfHostEndsTheCLIWhereItRuns(t *testing.T) {
	rig, far, chat := startFar(t)
	answers(t, chat, chat.Say("[[run touch there]][[say one]]"), "one")
	chat.Do(session.Reconfigure(func(w *session.Workspace) { w.Host, w.Dir = "", rig.Dir }))
	answers(t, chat, chat.Say("[[run touch here]][[say two]]"), "two")
	sessiontest.Await(chat, func(n session.Notice) bool { return n.Text == texts.ContextLost })
	_, there := os.Stat(filepath.Join(far.Dir, "there"))
	_, here := os.Stat(filepath.Join(rig.Dir, "here"))
	panetest.Must(t, errors.Join(there, here))
	if left := far.Tmux.Run(t, "list-sessions", "-F", "#S"); left != tmux.LinkSession {
		t.Errorf("the host still runs %s", left)
	}
}

func TestAHostThatIsNotInTheConfigurationKeepsItsMessages(t *testing.T) {
	t.Parallel()
	rig := sessiontest.New(t)
	rig.Run()
	chat := rig.Open(session.Spec{Workspace: session.Workspace{Host: "box", Dir: rig.Dir}})
	ref := chat.Say("[[say late]]")
	noticed(chat, "not among the hosts")
	if err := rig.Do(t.Context(), chat.ID, session.Wake{}); !errors.Is(err, host.ErrAway) {
		t.Errorf("waking gives %v", err)
	}
	rig.AddHost("box")
	answers(t, chat, ref, "late")
}
