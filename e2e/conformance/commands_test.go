package conformance

import (
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"botmux/adapters"
	"botmux/adapters/adaptertest"
	"botmux/lark/route"
	"botmux/session"
	"botmux/session/sessiontest"
	"botmux/store/config"
	"botmux/terminal/panetest"
)

func TestNoPassthroughCommandBlocksTheTopic(t *testing.T) {
	for _, id := range []string{"claude-code", "codex", "gemini", "opencode", "qwen", "pi", "copilot"} {
		t.Run(id, func(t *testing.T) { only(t, id, passEachCommand) })
	}
}

func passEachCommand(t *testing.T, tr trial) {
	panetest.Must(t, exec.Command("git", "init", "-q", tr.Dir).Run())
	adaptertest.Write(t, filepath.Join(tr.Dir, "new.txt"), "something for /diff to show\n")
	tr.Run()
	chat := tr.Open()
	tr.exchange(t, chat, "first")
	open, operators := route.Passthrough(config.Bot{})
	for _, command := range slices.Concat(open, operators, []string{"/btw why", "/model nonesuch"}) {
		ref := chat.Say(command)
		if !strings.Contains(command, " ") { // the dialog of one with an argument is left to its sender until a message waits
			chat.Settled(ref)
		}
		tr.exchange(t, chat, "after "+command[1:])
		t.Logf("%s: %.300v", command, chat.Settled(ref))
	}
	settledOnce(t, chat) // so no answer had to be taken from the screen of some other conversation
	for _, r := range sessiontest.Heard[session.Request](chat) {
		if r.Dialog.Kind == adapters.Draft {
			t.Errorf("a command was left in the input box: %+v", r)
		}
	}
}
